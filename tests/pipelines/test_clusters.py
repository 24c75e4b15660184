"""Dataflow, Dask and cloud storage, against servers that the tests start on loopback."""

import contextlib
import http.server
import io
import json
import tarfile
import threading
import zipfile

import pytest

from pipelines.runners.wheels import newsmill_wheel
from schemas import Dataset, validate_dataset
from tests.jobs import STORY, annotate, free_port, relabel, rows, serving, tar_bytes
from transforms.support import storage

STORIES = tar_bytes({"a.story": STORY.encode(), "b.story": b""})


def upload(path, content):
    storage.write_bytes(path, content, scratch="")


@pytest.mark.parametrize(("scheme", "server"), [("gs", "gcs"), ("s3", "s3")])
def test_cloud_storage_for_input_output_and_reading(request, capsys, scheme, server):
    flags, root = request.getfixturevalue(server), f"{scheme}://bkt/job"
    upload(f"{root}/in/deep/s.tgz", STORIES)
    upload(f"{root}/in/split_lists/test.txt", b"a")
    upload(f"{root}/tables/val.csv", b"id,article\nc,Police arrested a guard.\n")
    upload(f"{root}/out/train/notes.txt", b"Mine")
    flags = [*flags, "--input", f"{root}/in", f"{root}/tables/*.csv", "--output", f"{root}/out"]
    assert annotate(*flags) == 0
    assert {name: row.split for name, row in rows(f"{root}/out").items()} == {
        "a": "test",
        "c": "validation",
    }
    assert annotate(*flags) == 0 and "Already complete" in capsys.readouterr().out
    assert annotate(*flags, "--limit", 1) == 1
    assert annotate(*flags, "--limit", 1, "--overwrite") == 0
    assert list(validate_dataset(Dataset(f"{root}/out"))) == []
    assert rows(f"{root}/out").keys() == {"a"} and storage.exists(f"{root}/out/train/notes.txt")
    assert not storage.walk(f"{root}/out/_newsmill/staging")
    options = request.getfixturevalue(server)
    assert relabel(*options, "--input", f"{root}/out", "--output", f"{root}/again") == 0
    assert rows(f"{root}/again") == rows(f"{root}/out")


def test_dask_gives_the_same_rows_and_clear_errors(corpus, s3, tmp_path, capsys):
    from distributed import Client

    archive, expected = corpus
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    with contextlib.ExitStack() as stack:
        stack.enter_context(serving("dask", "scheduler", f"--port={port}", *local, port=port))
        for _ in range(2):
            stack.enter_context(
                serving("dask", "worker", address, "--nthreads=1", "--no-nanny", *local)
            )
        client = stack.enter_context(Client(address))
        client.wait_for_workers(2, timeout=120)
        flags = [*s3, "--runner", "DaskRunner", "--dask_client_address", address]
        assert annotate(*flags, "--input", archive, "--output", "s3://bkt/dask") == 0
        assert relabel(*flags, "--input", "s3://bkt/dask", "--output", "s3://bkt/again") == 0
        (tmp_path / "cut.tgz").write_bytes(STORIES[:-9])
        assert annotate(*flags, "--input", tmp_path / "cut.tgz", "--output", tmp_path / "out") == 1
    assert rows("s3://bkt/dask") == rows("s3://bkt/again") == expected
    assert "cut.tgz is truncated" in capsys.readouterr().err


@pytest.fixture
def dataflow():
    """A job endpoint that accepts any job and calls it done, without running it."""
    jobs = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            jobs.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.reply({"id": "j1", "name": jobs[-1]["name"], "currentState": "JOB_STATE_RUNNING"})

        def do_GET(self):
            is_job = self.path.partition("?")[0].endswith("/j1")
            self.reply({"id": "j1", "currentState": "JOB_STATE_DONE"} if is_job else {})

        def reply(self, body):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        flags = "--runner=DataflowRunner --project=my-proj --region=us-central1 --no_auth"
        endpoint = f"--dataflow_endpoint=http://localhost:{server.server_port}"
        yield [*flags.split(), endpoint, "--temp_location=gs://bkt/tmp"], jobs
        server.shutdown()


def test_dataflow_gets_a_small_graph_and_all_the_models(gcs, dataflow, monkeypatch, capsys):
    flags, jobs = dataflow
    for number in range(3):
        upload(f"gs://bkt/flow/in/story-{number}.story", STORY.encode())
    paths = ["--input", "gs://bkt/flow/in", "--output", "gs://bkt/flow/out"]
    opened, real_open = [], storage.open_binary
    with monkeypatch.context() as patch:
        patch.setattr(storage, "open_binary", lambda path: opened.append(path) or real_open(path))
        assert annotate(*flags, *paths) == 1
    assert "ended without writing gs://bkt/flow/out/_manifest.json" in capsys.readouterr().err
    assert not [path for path in opened if path.endswith(".story")]

    (job,) = jobs
    assert job["environment"]["workerPools"][0]["machineType"] == "n2d-standard-4"
    staged = {file.path.rpartition("/")[2]: file.path for file in storage.walk("gs://bkt/tmp")}
    graph = storage.read_bytes(staged["pipeline.pb"])
    assert len(graph) < 200_000 and b"story-2" not in graph
    with tarfile.open(fileobj=io.BytesIO(storage.read_bytes(staged["workflow.tar.gz"]))) as package:
        assert any(name.endswith("tagger/weights/encoder.onnx") for name in package.getnames())
    model = storage.read_bytes(staged["en_core_web_sm-3.8.0-py3-none-any.whl"])
    assert (
        "en_core_web_sm/en_core_web_sm-3.8.0/parser/model"
        in zipfile.ZipFile(io.BytesIO(model)).namelist()
    )

    assert annotate(*paths) == 0  # Any runner can complete it.
    assert annotate(*flags, *paths) == 0 and len(jobs) == 1
    assert len(rows("gs://bkt/flow/out")) == 3


def test_dataflow_refuses_paths_that_workers_cannot_reach(dataflow, tmp_path, capsys):
    flags, jobs = dataflow
    assert annotate(*flags, "--input", "gs://bkt/in", "--output", tmp_path) == 1
    assert f"cannot reach {tmp_path}" in capsys.readouterr().err and not jobs


def test_an_installation_without_a_checkout_can_pack_itself(tmp_path):
    with zipfile.ZipFile(newsmill_wheel(tmp_path)) as wheel:
        assert "transforms/annotation/tagger/weights/encoder.onnx" in wheel.namelist()
        (description,) = (name for name in wheel.namelist() if name.endswith("METADATA"))
        assert b"Requires-Dist: spacy" in wheel.read(description)

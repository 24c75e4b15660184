"""Beam's DataflowRunner, against a job endpoint and a storage emulator on loopback."""

import http.server
import io
import json
import tarfile
import threading
import time
import zipfile
from types import SimpleNamespace

import pytest
from apache_beam.runners.dataflow import dataflow_runner

from pipelines.runners.user_code import OUR_PACKAGES, tree
from pipelines.runners.wheels import model_wheels, newsmill_wheel
from tests.jobs import ROOT, STORY, annotate, rows
from transforms.annotation.settings import AnnotationSettings
from transforms.support import storage

IMAGE = ["--sdk_container_image=example.invalid/newsmill", "--sdk_location=container"]


def upload(path, content):
    storage.write_bytes(path, content, scratch="")


@pytest.fixture
def dataflow(gcs, monkeypatch):
    """A service that accepts any job without running it, and says that it is in `state`."""
    service = SimpleNamespace(jobs=[], state="DONE")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            service.jobs.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.reply(self.job("RUNNING"))

        def do_GET(self):
            last = self.path.partition("?")[0].rpartition("/")[2]
            jobs = [self.job(service.state)] if service.jobs else []
            self.reply({"j1": jobs and jobs[0], "jobs": {"jobs": jobs}}.get(last, {}))

        def job(self, state):
            name = service.jobs[-1]["name"]
            return {"id": "j1", "name": name, "currentState": f"JOB_STATE_{state}"}

        def reply(self, body):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    hurried = SimpleNamespace(**vars(time) | {"sleep": lambda _: time.sleep(0.01)})
    monkeypatch.setattr(dataflow_runner, "time", hurried)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        flags = "--runner=DataflowRunner --project=my-proj --region=us-central1 --no_auth"
        endpoint = f"--dataflow_endpoint=http://localhost:{server.server_port}"
        service.flags = [*flags.split(), endpoint, "--temp_location=gs://bkt/tmp"]
        yield service
        server.shutdown()


def test_dataflow_gets_a_small_graph_and_all_the_models(dataflow, monkeypatch, capsys):
    flags, jobs = dataflow.flags, dataflow.jobs
    for number in range(3):
        upload(f"gs://bkt/flow/in/story-{number}.story", STORY.encode())
    paths = ["--input", "gs://bkt/flow/in", "--output", "gs://bkt/flow/out"]
    opened = []
    with monkeypatch.context() as patch:
        for name in ("open_binary", "read_bytes"):
            real = getattr(storage, name)
            patch.setattr(storage, name, lambda path, real=real: opened.append(path) or real(path))
        assert annotate(*flags, *paths) == 1
    assert "ended without writing gs://bkt/flow/out/_manifest.json" in capsys.readouterr().err
    assert not [path for path in opened if path.endswith(".story")]

    (job,) = jobs
    assert job["environment"]["workerPools"][0]["machineType"] == "n2d-standard-4"
    staged = {file.path.rpartition("/")[2]: file.path for file in storage.walk("gs://bkt/tmp")}
    assert "pickled_main_session" not in staged
    graph = storage.read_bytes(staged["pipeline.pb"])
    assert len(graph) < 200_000 and b"story-2" not in graph
    with tarfile.open(fileobj=io.BytesIO(storage.read_bytes(staged["workflow.tar.gz"]))) as package:
        packed = {name.partition("/")[2] for name in package.getnames()}
    assert "transforms/annotation/tagger/weights/encoder.onnx" in packed
    assert [file for name in OUR_PACKAGES for file in tree(ROOT / name, name).keys() - packed] == []
    assert not [name for name in staged if name.endswith(".whl")]

    assert annotate(*paths) == 0  # Any runner can complete it.
    with monkeypatch.context() as patch:
        patch.setattr(storage, "read_bytes", lambda path: opened.append(path) or real(path))
        assert annotate(*flags, *paths) == 0 and len(jobs) == 1
    assert not [path for path in opened if path.endswith(".parquet")]
    assert len(rows("gs://bkt/flow/out")) == 3


def test_a_rerun_cannot_harm_a_running_job(dataflow, capsys):
    upload("gs://bkt/busy/in/a.story", STORY.encode())
    paths = ["--input=gs://bkt/busy/in", "--output=gs://bkt/busy/out"]
    submit = [*dataflow.flags, *IMAGE, *paths, "--no_wait"]
    dataflow.state = "QUEUED"
    assert annotate(*submit, "--num_workers=10") == 0
    assert dataflow.jobs[0]["environment"]["workerPools"][0]["numWorkers"] == 10
    before = storage.walk("gs://bkt/busy/out")

    for change in ([], ["--overwrite"], ["--job_name=other", "--region=europe-west1"]):
        assert annotate(*submit, *change) == 1
        assert "jobs cancel j1 --project my-proj --region us-central1" in capsys.readouterr().err
    for change in (["--overwrite"], ["--no_clean"]):
        assert annotate(*paths, *change) == 1
        assert "Dataflow job j1 may still be writing" in capsys.readouterr().err
    assert storage.walk("gs://bkt/busy/out") == before

    storage.delete(file.path for file in before if file.path.endswith("/dataflow.json"))
    assert annotate(*submit) == 1 and len(dataflow.jobs) == 1  # It is known by its name too.
    dataflow.state = "CANCELLED"
    assert annotate(*submit) == 0 and len(dataflow.jobs) == 2


def test_layers_are_staged_and_their_libraries_asked_for(dataflow, user_layer, tmp_path, capsys):
    upload("gs://bkt/layered/in/a.story", STORY.encode())
    flags = [*dataflow.flags, "--input=gs://bkt/layered/in", "--output=gs://bkt/layered/out"]
    flags += ["--layer", user_layer, "--no_wait", "--staging_location=gs://bkt/layered/staged"]
    with open(tmp_path / "project/layer_helper.py", "a") as helper:
        helper.write("def later():\n    import hypothesis\n")
    assert annotate(*flags) == 1 and "need hypothesis (for --layer)" in capsys.readouterr().err
    assert annotate(*flags, *IMAGE) == 0
    (wheel,) = storage.expand("gs://bkt/layered/staged/**/*.whl")
    names = zipfile.ZipFile(io.BytesIO(storage.read_bytes(wheel.path))).namelist()
    assert [name for name in names if "dist-info" not in name] == ["mine.py", "layer_helper.py"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--output=/local"], "cannot reach /local"),
        (["--input=s3://bkt/in"], "need boto3"),
        (["--device=cuda", *IMAGE], "worker_accelerator"),
        (["--srl_archive=/local/model.tar.gz"], "--srl_archive needs an --sdk_container_image"),
        (["--runner=FlinkRunner"], "use DirectRunner, DaskRunner or DataflowRunner"),
    ],
)
def test_what_workers_would_fail_on_is_refused_here(dataflow, s3, capsys, flags, message):
    assert annotate(*dataflow.flags, "--input=gs://bkt/in", "--output=gs://bkt/out", *flags) == 1
    assert message in capsys.readouterr().err and not dataflow.jobs


def test_an_installation_without_a_checkout_can_pack_itself(tmp_path):
    with zipfile.ZipFile(newsmill_wheel(tmp_path)) as wheel:
        assert "transforms/annotation/tagger/weights/encoder.onnx" in wheel.namelist()
        (description,) = (name for name in wheel.namelist() if name.endswith("METADATA"))
        assert b"Requires-Dist: spacy" in wheel.read(description)


def test_a_tagger_of_format_1_brings_spacys_model(tmp_path):
    (tmp_path / "tagger.json").write_text('{"format": 1}')
    (path,) = model_wheels(tmp_path, AnnotationSettings(tagger=str(tmp_path)))
    with zipfile.ZipFile(path) as wheel:
        assert "en_core_web_sm/en_core_web_sm-3.8.0/parser/model" in wheel.namelist()

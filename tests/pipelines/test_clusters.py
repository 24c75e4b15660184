"""Dask and cloud storage, against servers that the tests start on loopback."""

import contextlib
import os

import pytest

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


@pytest.fixture(scope="module")
def cluster(s3):
    """A client of two workers, with the job's flags for them."""
    from distributed import Client

    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    with contextlib.ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED", "False")  # These two cost much.
        patch.setenv("DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL", "500ms")
        stack.enter_context(serving("dask", "scheduler", f"--port={port}", *local, port=port))
        for _ in range(2):
            stack.enter_context(
                serving("dask", "worker", address, "--nthreads=1", "--no-nanny", *local)
            )
        client = stack.enter_context(Client(address))
        client.wait_for_workers(2, timeout=120)
        client.flags = [*s3, "--runner", "DaskRunner", "--dask_client_address", address]
        yield client


def test_dask_gives_the_same_rows_and_runs_a_layer(corpus, cluster, user_layer, tmp_path):
    (archive, expected), flags = corpus, cluster.flags
    assert annotate(*flags, "--input", archive, "--output", "s3://bkt/dask") == 0
    assert relabel(*flags, "--input", "s3://bkt/dask", "--output", "s3://bkt/again") == 0
    assert rows("s3://bkt/dask") == rows("s3://bkt/again") == expected
    layered = ["--input", "s3://bkt/dask", "--output", tmp_path / "layered"]
    assert relabel(*flags, *layered, "--layer", user_layer) == 0
    lengths = {name: row.layers["length"] for name, row in rows(tmp_path / "layered").items()}
    assert lengths == {name: len(row.text) for name, row in expected.items()}


def test_an_error_on_dask_is_one_line(cluster, tmp_path, capsys):
    (tmp_path / "cut.tgz").write_bytes(STORIES[:-9])
    job = ["--input", tmp_path / "cut.tgz", "--output", tmp_path / "out"]
    assert annotate(*cluster.flags, *job) == 1
    assert capsys.readouterr().err.splitlines()[-1].startswith(f"error: {job[1]} is truncated")


def test_a_worker_with_a_disk_of_its_own_is_found_out_first(cluster, tmp_path, capsys):
    def have_an_empty_folder(folder):
        os.path.exists = lambda path, real=os.path.exists: (
            not str(path).startswith(f"{folder}/") and real(path)
        )

    cluster.run(have_an_empty_folder, str(tmp_path))
    assert annotate(*cluster.flags, "--output", tmp_path / "new/out") == 1
    assert "Use a shared folder" in capsys.readouterr().err and not list(tmp_path.iterdir())

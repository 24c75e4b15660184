"""Dask and cloud storage, against servers that the tests start on loopback."""

import contextlib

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


def test_dask_gives_the_same_rows_and_clear_errors(corpus, s3, user_layer, tmp_path, capsys):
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
        layered = ["--input", "s3://bkt/dask", "--output", tmp_path / "layered"]
        assert relabel(*flags, *layered, "--layer", user_layer) == 0
        (tmp_path / "cut.tgz").write_bytes(STORIES[:-9])
        assert annotate(*flags, "--input", tmp_path / "cut.tgz", "--output", tmp_path / "out") == 1
    assert rows("s3://bkt/dask") == rows("s3://bkt/again") == expected
    assert "cut.tgz is truncated" in capsys.readouterr().err
    lengths = {name: row.layers["length"] for name, row in rows(tmp_path / "layered").items()}
    assert lengths == {name: len(row.text) for name, row in expected.items()}

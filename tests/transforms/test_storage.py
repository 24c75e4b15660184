"""A disk and both clouds, the latter as emulators on loopback, must behave alike."""

import hashlib
import http.server
import threading

import boto3
import pytest
from apache_beam.io.filesystems import FileSystems

from schemas.errors import NewsmillError
from transforms.support import clouds, storage

NAMES = ["raw/a.story", "raw/a.story.bak", "raw/cnn/b.story", "raw/cnn/deep/c.story", "raw/d.txt"]
NAMES += ["raw2/e.story", "news [1]/f.story", "news 1/g.story"]


@pytest.fixture(params=["disk", "gcs", "s3"])
def root(request, tmp_path):
    if request.param == "disk":
        return str(tmp_path / "root")
    request.getfixturevalue(request.param)
    return f"{'gs' if request.param == 'gcs' else 's3'}://bkt/{tmp_path.name}"


@pytest.fixture
def write(tmp_path):
    return lambda path, content=b"text": storage.write_bytes(path, content, str(tmp_path / "tmp"))


def found(root, pattern):
    return [file.path.removeprefix(f"{root}/") for file in storage.expand(f"{root}/{pattern}")]


def test_names_folders_and_globs(root, write):
    for name in NAMES:
        write(f"{root}/{name}")
    stories = ["raw/a.story", "raw/cnn/b.story", "raw/cnn/deep/c.story"]
    expected = {
        "raw": NAMES[:5],
        "raw/*": NAMES[:5],
        "raw/**": NAMES[:5],
        "raw/a.story": stories[:1],
        "raw/*.story": stories[:1],
        "raw/**.story": stories[:1],
        "raw/**/*.story": stories,
        "raw/**/deep": stories[2:],
        "raw/*/**": stories[1:],
        "ra?/[bc]nn/*.story": stories[1:2],
        "**/e.*": ["raw2/e.story"],
        "news [1]": ["news [1]/f.story"],
        "news [12]": ["news 1/g.story"],
        "ra": [],
        "none/*": [],
    }
    assert {pattern: found(root, pattern) for pattern in expected} == expected
    assert [file.size for file in storage.walk(f"{root}/news [1]")] == [4]
    if storage.is_remote(root):
        bucket = root.rpartition("/")[0]
        assert {*storage.walk(root)} <= {*storage.expand(bucket)} and not storage.exists(bucket)


def test_reading_moving_and_deleting_many(root, write, monkeypatch):
    contents = [b"x" * size for size in range(12)]
    old, new = ([f"{root}/{folder}/{n:02}[0]" for n in range(12)] for folder in ("old", "new"))
    for path, content in zip(old, contents, strict=True):
        write(path, content)
    storage.move(zip(old, new, strict=True))
    assert not storage.walk(f"{root}/old") and list(storage.read_many(new)) == contents
    with storage.open_binary(new[9]) as first, storage.open_binary(new[5]) as second:
        assert (first.seek(-2, 2), second.read(1), first.read()) == (7, b"x", b"xx")

    with monkeypatch.context() as patch:
        for store in (clouds.Gcs, clouds.S3):
            patch.setattr(store, "read", None)  # Nothing is downloaded,
            patch.setattr(store, "__init__", None)  # and no client is built.
        digests = [hashlib.sha256(content).hexdigest() for content in contents]
        assert storage.checksums([*new, old[0]]) == [*digests, None]

    storage.delete([*new[1:], old[0]])
    assert [file.path for file in storage.walk(root)] == new[:1]
    storage.delete_folder(f"{root}/new")
    with pytest.raises(NewsmillError, match=r"Cannot read .*new/00"):
        storage.read_bytes(new[0])


def test_an_object_that_another_program_replaced_has_its_true_checksum(s3, write):
    write("s3://bkt/replaced")
    boto3.client("s3").put_object(Bucket="bkt", Key="replaced", Body=b"test")
    assert storage.checksums(["s3://bkt/replaced"]) == [hashlib.sha256(b"test").hexdigest()]


def test_links_never_repeat_a_folder_or_lead_outside(tmp_path, write):
    for name in ("in/train/a.txt", "neighbour.txt", "elsewhere/b.txt"):
        write(f"{tmp_path}/{name}")
    links = {"train/up": "..", "train/here": ".", "out": "..", "latest": "train", "self": "self"}
    for name, target in (links | {"more": "../elsewhere"}).items():
        (tmp_path / "in" / name).symlink_to(target)
    assert found(tmp_path, "in/**/*.txt") == ["in/more/b.txt", "in/train/a.txt"]
    everything = ["in/more/b.txt", "in/self", "in/train/a.txt"]
    assert found(tmp_path, "in") == found(tmp_path, "in/*") == everything
    assert found(tmp_path, "in/latest") == ["in/latest/a.txt"]
    with pytest.raises(NewsmillError, match="in/self"):
        storage.read_bytes(f"{tmp_path}/in/self")


@pytest.mark.parametrize("scheme", ["gs", "s3"])
def test_a_refusal_is_told_from_other_failures(gcs, s3, monkeypatch, scheme):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(403)

        do_HEAD = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", url)
        monkeypatch.setattr(FileSystems, "_pipeline_options", {"s3_endpoint_url": url})
        for action in (storage.walk, storage.exists, storage.read_bytes):
            with pytest.raises(storage.AccessDenied, match="://bkt/private"):
                action(f"{scheme}://bkt/private")
        server.shutdown()

"""Invented input, and ways to run the command on it."""

import contextlib
import io
import json
import socket
import subprocess
import sys
import tarfile
import time
from pathlib import Path

from pipelines import relabel as relabelling
from pipelines.annotate import main
from pipelines.options import SAMPLE
from schemas import read_documents

ROOT = Path(__file__).parent.parent
STORIES = [path.read_bytes() for path in sorted(Path(SAMPLE).glob("*.story"))]
STORY = "A fire destroyed a mill on Monday.\n\nPolice arrested a guard.\n\n@highlight\n\nMill burns"
USER_PROJECT = {
    "mine.py": """
import pyarrow as pa
from layer_helper import length
from transforms.layers import Layer

LENGTH = Layer("length", pa.int32(), "1", length)
""",
    "layer_helper.py": """
import sys

def length(document):
    unused = {"boto3", "google.auth", "pandas", "scipy", "torch"} & sys.modules.keys()
    print(f"Measuring, with {sorted(unused)}\\n", end="", file=sys.stderr)
    return len(document.text)
""",
    **{f"{name}.py": "raise SystemExit('shadowed')" for name in ("models", "transforms")},
}


def tar_bytes(members, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def story_archive(path, count):
    members = {
        f"./cnn/stories/s{n}.story": b"Report %d was filed.\n\n" % n + STORIES[n % len(STORIES)]
        for n in range(count)
    }
    path.write_bytes(tar_bytes(members))
    return path


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def annotate(*flags):
    """Runs the command in this process, with one worker, where the models stay loaded."""
    return main(["--direct_num_workers=1", *map(str, flags)])


def relabel(*flags):
    return relabelling.main(list(map(str, flags)))


def start(*flags, python=sys.executable, **options):
    """Starts the command as a user would, in a process group of its own."""
    return subprocess.Popen(
        [python, "-m", "pipelines.annotate", *map(str, flags)],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        **options,
    )


def rows(output):
    documents = list(read_documents(output))
    by_id = {document.doc_id: document for document in documents}
    assert len(by_id) == len(documents)
    return by_id


def rejects(output):
    files = sorted(Path(output).glob("_rejects/*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def shard_times(output):
    return {path.name: path.stat().st_mtime_ns for path in Path(output).glob("*/*.parquet")}


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextlib.contextmanager
def serving(module, *flags, port=None):
    """Runs `python -m module` for the length of a block, once it listens on a loopback port."""

    def listening():
        assert process.poll() is None, f"{module} exited"
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    command = [sys.executable, "-m", module, *map(str, flags)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=ROOT, stdout=quiet, stderr=quiet) as process:
        try:
            if port:
                wait_for(listening)
            yield process
        finally:
            process.kill()

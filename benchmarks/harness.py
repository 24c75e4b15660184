"""Samples stories, and measures commands."""

import contextlib
import os
import random
import subprocess
import sys
import tarfile
import time
from collections.abc import Container, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from schemas import Dataset, Manifest

TINY = b"Crews put out a fire on Monday.\n\n@highlight\n\nCrews put out a fire"


class Usage(NamedTuple):
    """What a command and its children used."""

    seconds: float
    cpu_seconds: float
    peak_megabytes: float  # Of the largest process.


def sample_stories(
    archives: Sequence[Path], count: int, ids: Container[str] | None = None
) -> dict[str, bytes]:
    """A seeded sample of the `.story` files in some archives, or of those with `ids`, by name."""
    stories = {}
    for path in archives:
        with tarfile.open(path, "r|*") as archive:
            for member in archive:
                if member.name.endswith(".story") and (file := archive.extractfile(member)):
                    stories[Path(member.name).name] = file.read()
    names = sorted(name for name in stories if ids is None or Path(name).stem in ids)
    random.Random(0).shuffle(names)
    if len(names) < count:
        sys.exit(f"The archives hold {len(names)} stories, but {count} are needed.")
    return {name: stories[name] for name in names[:count]}


def write_stories(stories: Sequence[tuple[str, bytes]], folder: Path) -> Path:
    """Makes a folder of stories."""
    folder.mkdir()
    for name, content in stories:
        (folder / name).write_bytes(content)
    return folder


def annotate_command(source: Path, output: Path, workers: int) -> list[str]:
    """The whole job, as a user runs it."""
    paths = ["--input", str(source), "--output", str(output), "--overwrite"]
    return [sys.executable, "-m", "pipelines.annotate", *paths, f"--direct_num_workers={workers}"]


def manifest_of(folder: Path) -> Manifest:
    """A finished job's manifest."""
    manifest = Dataset(folder).manifest
    assert manifest is not None
    return manifest


def share_a_core(*commands: Sequence[str], folders: Sequence[Path] = ()) -> list[float]:
    """Each command's processor seconds. Taking turns on one core, they see the same machine."""
    core, quiet = {min(os.sched_getaffinity(0))}, subprocess.DEVNULL
    processes = [
        subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
        for command, folder in zip(commands, folders or [Path()] * len(commands), strict=True)
    ]
    for process in processes:
        os.sched_setaffinity(process.pid, core)
    seconds = []
    for process, command in zip(processes, commands, strict=True):
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        _check(process.returncode, command)
        seconds.append(usage.ru_utime + usage.ru_stime)
    return seconds


def _check(status: int, command: Sequence[str]) -> None:
    if status:
        sys.exit(f"Exit status {status} from: {' '.join(command)}")


def measure(*commands: Sequence[str]) -> Usage:
    """Runs commands side by side, sampling their processes ten times a second."""
    began = time.perf_counter()
    quiet = subprocess.DEVNULL
    roots = [psutil.Popen(command, stdout=quiet, stderr=quiet) for command in commands]
    cpu: dict[int, float] = {}
    peak = 0
    while None in [root.poll() for root in roots]:
        for root in roots:
            with contextlib.suppress(psutil.Error):
                for process in (root, *root.children(recursive=True)):
                    cpu[process.pid] = sum(process.cpu_times()[:2])
                    peak = max(peak, process.memory_info().rss)
        time.sleep(0.1)
    for root, command in zip(roots, commands, strict=True):
        _check(root.returncode, command)
    return Usage(time.perf_counter() - began, sum(cpu.values()), peak / 1e6)

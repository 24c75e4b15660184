"""Real processes, really killed. Each rerun must end with exactly a clean run's rows."""

import contextlib
import errno
import os
import pty
import shutil
import signal
import subprocess
import sys
import termios
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest

from pipelines.options import SAMPLE
from tests.jobs import ROOT, STORY, annotate, rows, shard_times, start, wait_for, write_files


def assert_resumes(archive, output, expected):
    assert not (output / "_manifest.json").exists()
    for shard in output.glob("*/*.parquet"):
        assert pq.read_table(shard).num_rows
    finished = shard_times(output)
    assert annotate("--input", archive, "--output", output) == 0
    assert finished.items() <= shard_times(output).items()
    assert rows(output) == expected


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (lambda driver, workers: driver.kill(), -9, ""),
        (lambda driver, workers: workers[0].kill(), 1, "error: A worker died"),
        (lambda driver, workers: os.killpg(driver.pid, signal.SIGINT), 130, "Interrupted"),
    ],
    ids=["driver_killed", "worker_killed", "ctrl_c"],
)
def test_a_stopped_job_leaves_no_process_and_resumes(
    corpus, tmp_path, capsys, fault, status, message
):
    archive, expected = corpus
    output = tmp_path / "out"
    flags = ["--input", archive, "--output", output]
    default_interrupt = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with start(*flags, "--direct_num_workers", 2, preexec_fn=default_interrupt) as driver:
        wait_for(lambda: shard_times(output) or driver.poll() is not None)
        workers = psutil.Process(driver.pid).children()
        os.killpg(driver.pid, signal.SIGSTOP)  # Hold it still, so that it cannot finish first.
        sockets = [c for p in (psutil.Process(driver.pid), *workers) for c in p.net_connections()]
        rival = annotate(*flags)
        fault(driver, workers)
        os.killpg(driver.pid, signal.SIGCONT)
        printed = driver.communicate(timeout=120)[0]
    assert rival == 1 and "Another job is writing" in capsys.readouterr().err
    assert len(workers) == 2 and driver.returncode == status
    hosts = {c.laddr.ip.removeprefix("::ffff:") for c in sockets if c.status == psutil.CONN_LISTEN}
    assert hosts and hosts <= {"127.0.0.1", "::1"}
    assert message in printed and "Traceback" not in printed, printed
    wait_for(lambda: all(map(is_gone, workers)))
    assert_resumes(archive, output, expected)


@pytest.mark.parametrize("writes", [0, 2, 4, 7, 9, 13, 14])
def test_a_disk_that_fills_at_any_write(sample_output, tmp_path, monkeypatch, capsys, writes):
    budget = iter(range(writes))

    def fsync(descriptor):
        if next(budget, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert annotate("--output", tmp_path) == 1
    assert f"error: Cannot write {tmp_path}" in (printed := capsys.readouterr().err)
    assert printed.endswith("No space left on device\n")
    assert not list(tmp_path.glob("_newsmill/staging/tmp/*"))
    assert_resumes(SAMPLE, tmp_path, rows(sample_output))


def test_an_error_in_a_worker_is_one_line(corpus, tmp_path):
    (tmp_path / "cut.tgz").write_bytes(corpus[0].read_bytes()[:-99])
    flags = ["--input", tmp_path / "cut.tgz", "--output", tmp_path / "out"]
    with start(*flags, "--direct_num_workers", 2) as job:
        *_, last = lines = job.communicate(timeout=120)[0].splitlines()
    assert job.returncode == 1 and len(lines) == 2, lines
    assert last.startswith(f"error: {tmp_path}/cut.tgz is truncated")


def test_two_workers_on_a_terminal_in_an_ascii_locale_with_spaces_in_paths(corpus, tmp_path):
    archive, expected = corpus
    archive = shutil.copy(archive, tmp_path)  # Rows' sources start where the inputs' paths part.
    (tmp_path / "my env").symlink_to(sys.prefix)
    extra = write_files(tmp_path / "caf\u00e9 news", {"zo\u00eb.story": STORY})
    python = tmp_path / "my env" / Path(sys.executable).relative_to(sys.prefix)
    flags = ["--input", archive, extra, "--output", tmp_path / "out", "--direct_num_workers", "2"]
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    screen, terminal = pty.openpty()
    command = [python, "-m", "pipelines.annotate", *flags]
    termios.tcsetwinsize(terminal, (24, 100))
    shown = ""
    with subprocess.Popen(command, cwd=ROOT, env=os.environ | locale, stderr=terminal) as job:
        os.close(terminal)
        with contextlib.suppress(OSError):  # How Linux says that the other end has closed.
            while chunk := os.read(screen, 4096):
                shown += chunk.decode(errors="replace")
    assert job.returncode == 0, shown
    assert "61 of 61 documents" in shown and "left" in shown
    found = rows(tmp_path / "out")
    assert found.pop("zo\u00eb").events and found == expected


def test_workers_are_lean_find_a_layer_and_keep_their_stderr(user_layer, tmp_path):
    stories = write_files(tmp_path / "in", {"a.story": STORY})
    command = [sys.executable, "-P", "-m", "newsmill", "annotate", "--direct_num_workers=2"]
    flags = ["--input", stories, "--output", tmp_path / "out", "--layer", user_layer]
    variables = os.environ | {"PYTHONPATH": str(ROOT)}
    job = subprocess.run([*command, *flags], env=variables, capture_output=True, text=True)
    assert job.returncode == 0 and "Measuring, with []" in job.stderr, job.stderr
    (row,) = rows(tmp_path / "out").values()
    assert row.layers == {"length": len(row.text)}

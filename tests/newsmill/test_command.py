import importlib.metadata
import subprocess
import sys

import pytest

from newsmill.command import COMMANDS
from tests.jobs import ROOT

OLD_SHARDS = ROOT / "tests/data/release_0_2_0/dataset"
EACH_HELP = """
import sys
from newsmill.command import COMMANDS, main
for name in COMMANDS:
    sys.argv = ["newsmill", name, "--help"]
    try:
        main()
    except SystemExit as exit:
        assert not exit.code
assert not {"apache_beam", "spacy", "torch"} & sys.modules.keys()
"""


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_and_version_import_no_library(python, flag):
    done = python("-X", "importtime", "-m", "newsmill", flag)
    assert done.returncode == 0 and "pyarrow" not in done.stderr
    expected = COMMANDS if flag == "--help" else [importlib.metadata.version("newsmill")]
    assert all(word in done.stdout for word in expected)


def test_each_commands_usage_names_what_was_typed(python):
    done = python("-c", EACH_HELP)
    assert (done.returncode, done.stderr) == (0, "")
    usages = [line.split()[1:3] for line in done.stdout.splitlines() if line.startswith("usage:")]
    assert usages == [["newsmill", name] for name in COMMANDS]
    command = [sys.executable, "-m", "pipelines.export", "--help"]
    usage = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert usage.startswith("usage: python -m pipelines.export ")


def test_a_commands_status_is_passed_on(python):
    assert python("-m", "newsmill", "validate", OLD_SHARDS).stdout.endswith("no faults\n")
    assert python("-m", "newsmill", "validate", "nowhere").returncode == 1
    unknown = python("-m", "newsmill", "anotate")
    assert unknown.returncode == 2 and "'annotate'" in unknown.stderr

import os
import subprocess
import sys

import pytest

from tests.jobs import ROOT


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A user's folder, whose own modules have the names of newsmill's packages."""
    folder = tmp_path_factory.mktemp("project")
    for name in ("models", "transforms", "schemas"):
        (folder / f"{name}.py").write_text("MINE = True\n")
    (folder / "pipelines").mkdir()
    (folder / "pipelines/__init__.py").write_text("MINE = True\n")
    return folder


@pytest.fixture(scope="module")
def python(project):
    """Runs Python in that folder. It may download the bundled models' encoder."""
    variables = os.environ | {"PYTHONPATH": str(ROOT), "HF_HUB_OFFLINE": "0"}

    def run(*flags, **options):
        command = [sys.executable, *map(str, flags)]
        options |= {"capture_output": True, "encoding": "utf-8", "timeout": 300}
        return subprocess.run(command, cwd=project, env=variables, **options)

    return run

"""Changes that docs/architecture.md promises to be small are made here, at that size."""

import shutil
import subprocess
import sys
from dataclasses import dataclass, replace

import apache_beam as beam
import pytest

from pipelines.runners import running
from schemas import Dataset, validate_dataset
from tests.jobs import ROOT, STORY, rows, write_files
from transforms.articles import Article
from transforms.batches import Batch
from transforms.job.planning import Plan
from transforms.job.raw_files import prepare_annotation
from transforms.job.settings import JobSettings
from transforms.job.units import Unit

USE_THE_COLUMN = """
import sys, schemas, schemas.arrow as arrow
old = next(schemas.read_documents(sys.argv[1]))
print(arrow.to_table([old])["mood"].type, old.mood, arrow.meanings(schemas.Document)["mood"])
"""


def test_a_column_is_one_field(tmp_path):
    records = shutil.copytree(ROOT / "schemas", tmp_path / "schemas") / "records.py"
    last, new = "    layers: dict", '    mood: Annotated[int | None, "Its mood."] = None\n'
    records.write_text(records.read_text().replace(last, new + last))
    command = [sys.executable, "-c", USE_THE_COLUMN, ROOT / "tests/data/release_0_2_0/dataset"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "int32 None Its mood.\n"


@pytest.fixture
def prepare(tmp_path):
    source = write_files(tmp_path / "in", {"a.story": STORY})
    return lambda settings: prepare_annotation([str(source)], str(tmp_path / "out"), settings)[0]


@pytest.mark.parametrize("part", [None, "reading", "annotation", "labelling"])
def test_a_setting_is_one_field(prepare, part):
    @dataclass(frozen=True)
    class Extended(type(getattr(JobSettings(), part)) if part else JobSettings):
        depth: int = 1

    old, new = (
        prepare(JobSettings(**{part: settings}) if part else settings).identity
        for settings in (Extended(), Extended(depth=2))
    )
    assert old.fingerprint() != new.fingerprint()
    assert new.differences(old) == ["depth was 1, now 2"]


class Wire:
    verb, gives_articles = "Annotating", True

    def stage(self, job, group):
        pass

    def plan(self, job):
        return Plan([Unit(job.unit_name(0, 0), documents=1, chars=8)], {}, [], 0)

    def load(self, job, unit):
        return Batch([Article("flash", "It sank.", split="test")], name=unit.name)


def test_a_kind_of_job_is_one_source(prepare, tmp_path):
    with beam.Pipeline("FnApiRunner") as pipeline:
        running.build(pipeline, replace(prepare(JobSettings()), source=Wire()))
    assert rows(tmp_path / "out").keys() == {"flash"}
    assert list(validate_dataset(Dataset(tmp_path / "out"))) == []

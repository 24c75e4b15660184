import os

import pytest
from hypothesis import settings

# Set before any cloud client is imported, so that none looks for credentials.
os.environ.update(NO_GCE_CHECK="true", AWS_EC2_METADATA_DISABLED="true", OMP_NUM_THREADS="1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def annotator():
    from transforms.annotation_settings import AnnotationSettings
    from transforms.annotator import shared_annotator

    return shared_annotator(AnnotationSettings())


@pytest.fixture(scope="session")
def sample_output(tmp_path_factory):
    """The bundled sample's shards. Copy them before changing them."""
    from tests.jobs import annotate

    output = tmp_path_factory.mktemp("sample") / "shards"
    assert annotate("--runner", "DirectRunner", "--output", output) == 0
    return output


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """An archive large enough for several units, and the rows of a clean run on it."""
    from tests.jobs import annotate, rows, story_archive

    folder = tmp_path_factory.mktemp("corpus")
    archive = story_archive(folder / "stories.tgz", 60)
    assert annotate("--input", archive, "--output", folder / "shards") == 0
    return archive, rows(folder / "shards")

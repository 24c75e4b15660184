import gc
import gzip
import os
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock
from hypothesis import settings

# Set before any cloud client is imported, so that none looks for credentials.
os.environ.update(NO_GCE_CHECK="true", AWS_EC2_METADATA_DISABLED="true", OMP_NUM_THREADS="1")
os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1", SE_OFFLINE="true")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_collection(session):
    gc.set_threshold(100_000)  # Else Python would often scan all that Beam and PyTorch import.


def pytest_collection_finish(session):
    gc.freeze()


@pytest.fixture(scope="session")
def annotator():
    from transforms.annotation.annotator import shared_annotator
    from transforms.annotation.settings import AnnotationSettings

    return shared_annotator(AnnotationSettings())


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """`built_once(name, build)` is a folder that `build(folder)` fills once for all processes."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def folder_for(name, build):
        folder, done = root / "shared" / name, root / "shared" / f"{name}.done"
        with FileLock(root / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(parents=True)
                build(folder)
                done.touch()
        return folder

    return folder_for


@pytest.fixture(scope="session")
def sample_output(built_once):
    """The bundled sample's shards. Copy them before changing them."""
    from tests.jobs import annotate

    def build(folder):
        assert annotate("--runner", "DirectRunner", "--output", folder / "shards") == 0

    return built_once("sample", build) / "shards"


@pytest.fixture(scope="session")
def corpus(built_once):
    """An archive large enough for several units, and the rows of a clean run on it."""
    from tests.jobs import annotate, rows, story_archive

    def build(folder):
        archive = story_archive(folder / "stories.tgz", 60)
        assert annotate("--input", archive, "--output", folder / "shards") == 0

    folder = built_once("corpus", build)
    return folder / "stories.tgz", rows(folder / "shards")


@pytest.fixture(scope="session")
def documents(sample_output):
    from schemas import read_documents

    return list(read_documents(sample_output))


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """A tiny random BERT with a real tokenizer, so that nothing is downloaded."""
    import torch
    from tokenizers import Tokenizer
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    from transforms.annotation.tagger.settings import BUNDLED, TOKENIZER

    folder = tmp_path_factory.mktemp("encoder")
    with gzip.open(f"{BUNDLED}/{TOKENIZER}") as file:
        pieces = Tokenizer.from_buffer(file.read())
    special = {f"{name}_token": f"[{name.upper()}]" for name in ("cls", "sep", "pad", "unk")}
    PreTrainedTokenizerFast(tokenizer_object=pieces, **special).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    BertModel(BertConfig(num_hidden_layers=2, **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def bundled_encoder():
    """Puts the bundled models' encoder in the hub's cache, from which it loads offline."""
    from models.common.pretrained import downloaded
    from models.common.settings import SMALL_ENCODER as name
    from tests.jobs import ROOT

    if downloaded(name) == name:
        code = f"import models.common.pretrained as p; p.load_text_encoder({name!r})"
        online = os.environ | {"HF_HUB_OFFLINE": "0"}
        subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=online, check=True)


@pytest.fixture(scope="session")
def gcs():
    """A storage emulator on loopback, with the bucket `gs://bkt`. Gives the job's flags for it."""
    from apache_beam.internal.gcp import auth

    from tests.jobs import free_port, serving

    port = free_port()
    flags = ["start", "--host=localhost", f"--port={port}", "--in-memory", "--default-bucket=bkt"]
    with serving("gcp_storage_emulator", *flags, port=port), pytest.MonkeyPatch.context() as patch:
        patch.setenv("STORAGE_EMULATOR_HOST", f"http://localhost:{port}")
        patch.setattr(auth._Credentials, "_credentials_init", True)  # Go on anonymously at once.
        yield []


@pytest.fixture(scope="session")
def s3():
    """Likewise, with the bucket `s3://bkt`."""
    import boto3

    from tests.jobs import free_port, serving

    port = free_port()
    url = f"http://127.0.0.1:{port}"
    variables = {"ENDPOINT_URL": url, "ACCESS_KEY_ID": "x", "SECRET_ACCESS_KEY": "x"}
    with (
        serving("moto.server", "-H127.0.0.1", f"-p{port}", port=port),
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, value in (variables | {"DEFAULT_REGION": "us-east-1"}).items():
            patch.setenv(f"AWS_{name}", value)
        boto3.client("s3").create_bucket(Bucket="bkt")
        yield [f"--s3_{name.lower()}={value}" for name, value in variables.items()]


@pytest.fixture
def user_layer(tmp_path, monkeypatch):
    """Works from `tmp_path/project`, which has a layer in two modules, and namesakes of ours."""
    from tests.jobs import USER_PROJECT, write_files

    monkeypatch.chdir(write_files(tmp_path / "project", USER_PROJECT))
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield "mine:LENGTH"
    for name in ("mine", "layer_helper"):
        sys.modules.pop(name, None)

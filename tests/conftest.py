import gzip
import os

import pytest
from hypothesis import settings

# Set before any cloud client is imported, so that none looks for credentials.
os.environ.update(NO_GCE_CHECK="true", AWS_EC2_METADATA_DISABLED="true", OMP_NUM_THREADS="1")
os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1", SE_OFFLINE="true")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def annotator():
    from transforms.annotation.annotator import shared_annotator
    from transforms.annotation.settings import AnnotationSettings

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


@pytest.fixture(scope="session")
def documents(sample_output):
    from schemas import read_documents

    return list(read_documents(sample_output))


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """A tiny random BERT with a real tokenizer, since tests download nothing."""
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

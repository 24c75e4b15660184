import gzip

import pytest


def _save_summariser(folder, kind, template, **config):
    """A tiny random encoder and decoder, with a real vocabulary."""
    import torch
    import transformers
    from tokenizers import Tokenizer, processors

    from transforms.annotation.tagger.settings import BUNDLED, TOKENIZER

    with gzip.open(f"{BUNDLED}/{TOKENIZER}") as file:
        pieces = Tokenizer.from_buffer(file.read())
    pad, first, last = map(pieces.token_to_id, ("[PAD]", "[CLS]", "[SEP]"))
    marks = [("[CLS]", first), ("[SEP]", last)]
    pieces.post_processor = processors.TemplateProcessing(template, special_tokens=marks)
    special = {"pad_token": "[PAD]", "eos_token": "[SEP]", "unk_token": "[UNK]"}
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=pieces, **special)
    tokenizer.save_pretrained(folder)
    config |= {"pad_token_id": pad, "eos_token_id": last, "decoder_start_token_id": pad}
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **config)
    torch.manual_seed(0)
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def t5(tmp_path_factory):
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    tasks = {"summarization": {"prefix": "summarize: "}}
    folder = tmp_path_factory.mktemp("t5")
    return _save_summariser(folder, "t5", "$A [SEP]", task_specific_params=tasks, **sizes)


@pytest.fixture(scope="session")
def bart(tmp_path_factory):
    each = {"layers": 1, "attention_heads": 2, "ffn_dim": 16}
    sizes = {f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in each.items()}
    sizes |= {"d_model": 16, "max_position_embeddings": 128}
    return _save_summariser(tmp_path_factory.mktemp("bart"), "bart", "[CLS] $A [SEP]", **sizes)

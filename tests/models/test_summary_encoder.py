from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from models.common import summary_encoder
from models.common.summary_encoder import SummaryEncoder


def repeated(document, times):
    step = len(document.text) + 1
    starts = [n * step + start for n in range(times) for start in document.token_starts]
    text = "\n".join([document.text] * times)
    return replace(document, text=text, tokens=document.tokens * times, token_starts=starts)


def read(encoder, document):
    return encoder.vectors(encoder.example(document))


@pytest.mark.parametrize("kind", ["t5", "bart", "encoder"])
def test_every_token_of_a_long_article_gets_nearly_its_exact_vector(
    kind, request, documents, monkeypatch
):
    name, document = request.getfixturevalue(kind), repeated(documents[0], 12)
    fast = SummaryEncoder(name)
    monkeypatch.setattr(summary_encoder, "speed_up", lambda *_: None)
    found, exact = read(fast, document), read(SummaryEncoder(name), document)
    assert len(fast.example(document)["encoder_cuts"]) > 3
    assert found.shape == (len(document.tokens), 16)
    assert torch.cosine_similarity(found, exact).min() > 0.99


def test_a_token_gets_its_own_pieces_whatever_the_spacing(t5, documents):
    text, tokens, starts = (
        "Men\n\n  fled \tWendbury.",
        ["Men", "fled", "Wendbury", "."],
        [0, 7, 13, 21],
    )
    encoder = SummaryEncoder(t5)
    example = encoder.example(replace(documents[0], text=text, tokens=tokens, token_starts=starts))
    found = [example["encoder_pieces"][a:b].tolist() for a, b in example["encoder_tokens"]]
    assert found == encoder.split_words(tokens)


@given(st.integers(1, 3000), st.sets(st.integers(0, 3000)), st.sampled_from([20, 126, 509]))
def test_windows_cover_an_article_and_fit_the_encoder(count, stops, room):
    cuts = summary_encoder._cuts(count, np.array(sorted(stops), int), room)
    sizes = np.diff(cuts)
    assert (cuts[0], cuts[-1]) == (0, count)
    assert sizes.min() > 0 and sizes[0] <= room and all(sizes[1:] + room // 10 <= room)


def test_an_article_is_encoded_once_however_it_is_annotated(t5, documents, tmp_path):
    first = read(SummaryEncoder(t5, cache=tmp_path), documents[0])
    again = SummaryEncoder(t5, cache=tmp_path)
    again._encode = None
    assert torch.equal(read(again, replace(documents[0], doc_id="other", events=[])), first)


def test_changed_bytes_in_the_cache_are_noticed_and_mended(t5, documents, tmp_path, caplog):
    first = read(SummaryEncoder(t5, cache=tmp_path), documents[0])
    (path,) = tmp_path.glob("*/*/*")
    content = path.read_bytes()
    path.write_bytes(content[:99] + bytes([content[99] ^ 1]) + content[100:])
    assert torch.equal(read(SummaryEncoder(t5, cache=tmp_path), documents[0]), first)
    assert f"{path} is damaged" in caplog.text and path.read_bytes() == content

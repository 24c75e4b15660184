import shutil

import numpy as np
import onnx

from tests.jobs import STORIES
from transforms.annotation.tagger.dequantise import dequantise
from transforms.annotation.tagger.settings import ARGUMENTS, BUNDLED, EDUS, ENCODER
from transforms.annotation.tagger.tagger import Tagger


def test_the_graphs_for_gpus_have_no_integer_products_and_agree(annotator, tmp_path):
    folder = shutil.copytree(BUNDLED, tmp_path / "tagger")
    for name in (ENCODER, ARGUMENTS, EDUS):
        (folder / name).write_bytes(dequantise((folder / name).read_bytes()))
        operators = {node.op_type for node in onnx.load(folder / name).graph.node}
        assert not [op for op in operators if "Dynamic" in op or "Integer" in op]
    sentences = annotator.parser.parse(b"\n\n".join(STORIES[:3]).decode())
    expected = annotator.tagger.tag(sentences)
    triggers = [[predicate.token for predicate in tagging.predicates] for tagging in expected]
    found = Tagger(str(folder)).tag(sentences, triggers=triggers)
    pairs = [
        pair
        for ours, theirs in zip(found, expected, strict=True)
        for pair in zip(ours.predicates, theirs.predicates, strict=True)
    ]
    assert np.mean([set(a.arguments) == set(b.arguments) for a, b in pairs]) > 0.9
    assert all(np.corrcoef(a.vector, b.vector)[0, 1] > 0.95 for a, b in pairs)

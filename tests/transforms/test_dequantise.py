import shutil

import numpy as np
import onnx

from tests.jobs import STORIES
from transforms.annotation.tagger.dequantise import dequantise
from transforms.annotation.tagger.settings import BUNDLED
from transforms.api import AnnotationSettings, annotate_text


def test_the_graphs_for_gpus_have_no_integer_products_and_agree(tmp_path):
    folder = shutil.copytree(BUNDLED, tmp_path / "tagger")
    for path in folder.glob("*.onnx"):
        path.write_bytes(dequantise(path.read_bytes()))
        operators = {node.op_type for node in onnx.load(path).graph.node}
        assert not [op for op in operators if "Dynamic" in op or "Integer" in op]
    text = b"\n\n".join(STORIES[:3]).decode()
    ours, real = annotate_text(text), annotate_text(text, settings=AnnotationSettings(str(folder)))
    assert np.mean(np.equal(ours.heads, real.heads)) > 0.97
    found = [{(e.trigger, e.frame, *e.arguments) for e in row.events} for row in (ours, real)]
    assert len(found[0] & found[1]) > 0.85 * len(found[0])

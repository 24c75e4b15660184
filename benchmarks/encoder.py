"""The encoder's fast layers against plain ones: `python -m benchmarks.encoder SHARDS`."""

import argparse
import itertools
import time
from unittest import mock

import torch

from models.common import summary_encoder
from models.common.settings import SMALL_ENCODER
from models.common.summary_encoder import SummaryEncoder
from schemas import read_documents


def main() -> None:
    """Encodes each story both ways in turn, on one core, since a machine's speed drifts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shards")
    parser.add_argument("--encoder", default=SMALL_ENCODER)
    parser.add_argument("--limit", type=int, default=20)
    flags = parser.parse_args()
    torch.set_num_threads(1)
    fast = SummaryEncoder(flags.encoder)
    with mock.patch.object(summary_encoder, "speed_up"):
        plain = SummaryEncoder(flags.encoder)
    seconds, cosines = [0.0, 0.0], []
    for document in itertools.islice(read_documents(flags.shards), flags.limit):
        example, vectors = fast.example(document), []
        for index, encoder in enumerate((fast, plain)):
            began = time.process_time()
            vectors.append(encoder.vectors(example))
            seconds[index] += time.process_time() - began
        cosines.append(torch.cosine_similarity(vectors[0], vectors[1]))
    stories, tokens = len(cosines), torch.cat(cosines)
    print(
        f"{stories} stories of {len(tokens) // stories} tokens: {seconds[0] / stories:.2f} s per "
        f"story, {seconds[1] / seconds[0]:.2f} times as fast as 32-bit layers. Cosine with their "
        f"vectors: mean {tokens.mean():.4f}, first percentile {tokens.quantile(0.01):.4f}."
    )


if __name__ == "__main__":
    main()

"""Time the real AllenNLP predictor on one thread. Run with the Python that setup.sh installs.

The model is BERT-base in size, with random weights. The last line printed is JSON: `seconds` for
`words` white-space-separated words, and `startup_seconds` for the imports and for loading an
unpacked archive. Building the model and choosing the batch size count towards neither.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

# 1 stands for a `predict` call a sentence, which batches that sentence's predicates unpadded.
BATCH_SIZES = (1, 8, 32)


def time_predictions(predictor: Any, sentences: Sequence[str], batch_size: int) -> float:
    started = time.perf_counter()
    for start in range(0, len(sentences), batch_size):
        if batch_size == 1:
            predictor.predict(sentences[start])
        else:
            batch = sentences[start : start + batch_size]
            predictor.predict_batch_json([{"sentence": sentence} for sentence in batch])
    return time.perf_counter() - started


def fastest_batch_size(predictor: Any, sentences: Sequence[str]) -> int:
    """Try each size on the middle of `sentences`, which are sorted by length."""
    start = max(0, (len(sentences) - max(BATCH_SIZES)) // 2)
    sample = sentences[start : start + max(BATCH_SIZES)]
    time_predictions(predictor, sample[:2], 1)  # warm-up
    seconds = {size: time_predictions(predictor, sample, size) for size in BATCH_SIZES}
    for size, taken in seconds.items():
        print(f"Batch size {size}: {taken:.2f} s for {len(sample)} sentences")
    return min(seconds, key=seconds.__getitem__)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a JSON list of stories, each a list of sentences")
    stories = json.loads(parser.parse_args().file.read_text(encoding="utf-8"))

    # The numerical libraries read these when they are imported.
    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    started = time.perf_counter()
    import reference

    startup = time.perf_counter() - started
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tokenizer = reference.write_bert_tokenizer(folder)
        reference.write_model(folder, tokenizer, {"model_type": "bert"})
        started = time.perf_counter()
        predictor = reference.load_predictor(folder)
        startup += time.perf_counter() - started

    given = [sentence for story in stories for sentence in story]
    # Sorting keeps padding down. Only a sentence of over 510 characters can have too many pieces.
    sentences = sorted((s for s in given if len(s) <= 510 or reference.fits(predictor, s)), key=len)
    batch_size = fastest_batch_size(predictor, sentences)
    print(f"Using batch size {batch_size}; {len(given) - len(sentences)} sentences are too long")
    seconds = time_predictions(predictor, sentences, batch_size)
    words = sum(len(sentence.split()) for sentence in sentences)
    print(json.dumps({"startup_seconds": startup, "seconds": seconds, "words": words}))


if __name__ == "__main__":
    main()

"""Record the real AllenNLP predictor's tags. Run with the Python that setup.sh installs.

record.py fixture             rewrite the tests' recording
record.py text FILE FOLDER    record the sentences of FILE in FOLDER, for compare.py
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import spacy
from allennlp.models.archival import archive_model
from allennlp.predictors import Predictor
from reference import fits, fixture, load_predictor, write_bert_tokenizer, write_model

INVENTED = [
    "The U.S. envoy said the bridge was closed on Monday.",
    "Zoë Müller opened a café in Orléans and hired José.",
    "They didn't know she'd left, and we won't ask why it's raining.",
    "A well-known ex-mayor re-opened the 40-year-old river crossing.",
    "Dr. O'Dell has paid $3,200.50 to repair the mill's wheel.",
    "“Stop!” shouted the GUARD — but 東京 kept calling.",
    f"The sign read {'o' * 101} and nobody laughed.",
    "Run.",
    "No verbs here.",
]
SMALL_ENCODER = {**fixture.ENCODER, "vocab_size": 30522, "max_position_embeddings": 512}


def build_archive(folder: Path, tokenizer: Path, encoder: dict[str, Any]) -> dict[str, list[int]]:
    """Have AllenNLP pack `folder/model.tar.gz`, and return the shapes of its weights."""
    shapes = write_model(folder, tokenizer, encoder)
    archive_model(folder, weights="weights.th")
    return shapes


def record(predictor: Predictor, sentence: str) -> dict[str, Any]:
    """The sentence's words, its predicates' indices and a string of tags for each predicate."""
    output = predictor.predict(sentence)
    # The output names each verb but not its position.
    instances = predictor._sentence_to_srl_instances({"sentence": sentence})
    return {
        "words": output["words"],
        "predicates": [instance["metadata"]["verb_index"] for instance in instances],
        "tags": [" ".join(verb["tags"]) for verb in output["verbs"]],
    }


def record_fixture() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shapes = build_archive(folder, fixture.write_tokenizer(folder), fixture.ENCODER)
        predictor = load_predictor(folder / "model.tar.gz")
        lines = [json.dumps(record(predictor, text), ensure_ascii=False) for text in INVENTED]
    sentences = ",\n".join(lines)
    text = f'{{"shapes": {json.dumps(shapes)},\n"sentences": [\n{sentences}\n]}}\n'
    fixture.RECORDING.write_text(text, encoding="utf-8")


def read_sentences(path: Path) -> Iterator[str]:
    splitter = spacy.blank("en")
    splitter.add_pipe("sentencizer")
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            yield from (sentence.text for sentence in splitter(line.strip()).sents)


def record_text(path: Path, folder: Path, frames: int, archive: Path | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if archive is None:
        build_archive(folder, write_bert_tokenizer(folder), SMALL_ENCODER)
        archive = folder / "model.tar.gz"
    predictor = load_predictor(archive)
    sentences = []
    for sentence in read_sentences(path):
        if fits(predictor, sentence):
            sentences.append(record(predictor, sentence))
            frames -= len(sentences[-1]["predicates"])
        if frames <= 0:
            break
    recording = {"archive": str(archive.resolve()), "sentences": sentences}
    (folder / "recording.json").write_text(json.dumps(recording))


def main() -> None:
    parser = argparse.ArgumentParser(description="Record the real AllenNLP predictor's tags.")
    modes = parser.add_subparsers(dest="mode", required=True)
    modes.add_parser("fixture", help="rewrite the tests' recording")
    text = modes.add_parser("text", help="record a text file's sentences, for compare.py")
    text.add_argument("file", type=Path)
    text.add_argument("folder", type=Path)
    text.add_argument("--frames", type=int, default=500, help="stop after this many predicates")
    text.add_argument("--archive", type=Path, help="use this archive, not a random one")
    args = parser.parse_args()
    if args.mode == "fixture":
        record_fixture()
    else:
        record_text(args.file, args.folder, args.frames, args.archive)


if __name__ == "__main__":
    main()

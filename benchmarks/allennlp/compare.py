"""Check `SrlArchive` against what `record.py text` recorded. Run with the project's Python."""

import argparse
import json
import sys
from pathlib import Path

from transforms.annotation.allennlp.archive import SrlArchive


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder given to record.py")
    recording = json.loads((parser.parse_args().folder / "recording.json").read_text())
    archive = SrlArchive(Path(recording["archive"]))
    equal = frames = 0
    seen: set[str] = set()
    for sentence in recording["sentences"]:
        words, predicates = sentence["words"], sentence["predicates"]
        ours = archive.tags(words, predicates)
        for predicate, tags, expected in zip(predicates, ours, sentence["tags"], strict=True):
            frames += 1
            seen.update(tags)
            if tags == expected.split():
                equal += 1
            else:
                print(f"Word {predicate} of {words}\n  real: {expected}\n  ours: {' '.join(tags)}")
    print(
        f"{equal} of {frames} frames are equal "
        f"({len(recording['sentences'])} sentences, {len(seen)} distinct tags)"
    )
    return 0 if 0 < equal == frames else 1


if __name__ == "__main__":
    sys.exit(main())

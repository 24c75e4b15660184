"""The detector's commands."""

from argparse import Namespace

from models.common.files import write_json, write_json_lines, write_metrics, write_text
from models.common.shards import Shards
from models.salience.evaluation import paper_tables
from models.salience.evaluation.comparison import NORMALISED, ORIGINAL, compare, comparison_table
from models.salience.evaluation.corpus_statistics import case_study, dataset_statistics
from models.salience.evaluation.metrics import measure
from models.salience.predictions import predict_documents
from models.salience.systems import (
    BATCH,
    Network,
    baselines,
    check_shards,
    encoders,
    examples_for,
    load,
    score,
    system_name,
)
from models.salience.training import train_detector


def train(flags: Namespace) -> None:
    """Trains one detector."""
    shards, encoder = Shards(flags.shards), encoders(flags.device, flags.cache)
    train_detector(
        flags.settings, shards, encoder, flags.run, flags.cache, flags.device, flags.overwrite
    )


def evaluate(flags: Namespace) -> None:
    """Scores the run's detector beside LOCATION and FREQUENCY."""
    shards = Shards(flags.shards)
    model = _trained(flags, shards)
    examples, name = (
        examples_for(model, shards, flags.split, flags.cache),
        system_name(model.settings),
    )
    systems = baselines(examples) | {name: score(model, examples.batches(BATCH))}
    scores = {system: measure(scored, flags.unique_by) for system, scored in systems.items()}
    unique, plain = (
        compare({system: found[kind] for system, found in scores.items()}, {name: "FREQUENCY"})
        for kind in ("unique", "plain")
    )
    left_out = examples.documents - len(examples)
    header = _header(flags, len(examples), left_out)
    write_metrics(flags.run, header | {"unique": unique, "plain": plain})
    print(
        f"{len(examples):,} {flags.split} documents; {left_out:,} with no salient event are left "
        "out. Margins are over FREQUENCY, and * is p < 0.05.",
        comparison_table(f"Unique by {flags.unique_by}", unique, NORMALISED),
        comparison_table("Every mention", plain, ORIGINAL),
        sep="\n\n",
    )


def predict(flags: Namespace) -> None:
    """Writes each document's events, best first."""
    shards = Shards(flags.shards)
    model = _trained(flags, shards)
    chunks = shards.chunks(flags.split, flags.limit, BATCH)
    records = (record for chunk in chunks for record in predict_documents(model, chunk))
    print(f"Wrote {write_json_lines(flags.output, records):,} documents to {flags.output}")


def tables(flags: Namespace) -> None:
    """Trains each of the paper's systems in a folder of its own, and compares them."""
    shards = Shards(flags.shards)
    shards.of(flags.split)
    check_shards(flags.settings, shards)
    systems = paper_tables.systems(flags.settings)
    trained, encoder = {}, encoders(flags.device, flags.cache)
    for settings in dict.fromkeys(systems.values()):
        folder = flags.run / paper_tables.folder_name(settings)
        train_detector(
            settings, shards, encoder, folder, flags.cache, flags.device, flags.overwrite
        )
        model = load(folder, encoder, flags.device)
        examples = examples_for(model, shards, flags.split, flags.cache)
        trained[settings] = measure(score(model, examples.batches(BATCH)), flags.unique_by)
    scores = {name: measure(s, flags.unique_by) for name, s in baselines(examples).items()}
    scores |= {name: trained[settings] for name, settings in systems.items()}
    found = _header(flags, len(examples), examples.documents - len(examples))
    found |= dataset_statistics(shards) | paper_tables.results(scores)
    found["case_study"] = case_study(shards, flags.split)
    write_json(flags.run / "tables.json", found)
    write_text(flags.run / "tables.md", text := paper_tables.render(found))
    print(text)


def _trained(flags: Namespace, shards: Shards) -> Network:
    """The run's or the bundled detector. `predict` reads the cache, but adds nothing to it."""
    encoder = encoders(flags.device, flags.cache, read_only=flags.command == "predict")
    model = load(flags.trained, encoder, flags.device)
    check_shards(model.settings, shards)
    return model


def _header(flags: Namespace, documents: int, left_out: int) -> dict[str, object]:
    described = {name: getattr(flags, name) for name in ("shards", "split", "unique_by")}
    return described | {"documents": documents, "left_out": left_out}

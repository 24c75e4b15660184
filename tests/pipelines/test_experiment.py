import importlib
import shutil
import subprocess

from newsmill.command import COMMANDS
from pipelines import experiment
from schemas import SCHEMA
from tests.jobs import annotate


def test_one_command_does_everything_once(sample_output, encoder, tmp_path, monkeypatch):
    def run_here(command, **_):  # Saves importing PyTorch six times.
        name, *flags = command[4:]
        module = COMMANDS[name][0]
        calls.append(flags[0] if module.startswith("models") else name)
        return subprocess.CompletedProcess(command, importlib.import_module(module).main(flags))

    calls = []
    monkeypatch.setattr(experiment.subprocess, "run", run_here)
    shutil.copytree(sample_output, tmp_path / "shards")
    steps = " ".join(f"--{stage}_max_steps 1" for stage in ("select", "fuse", "rl"))
    flags = [f"--output={tmp_path}", f"--salience_flags=--encoder '{encoder}' --max_steps 1"]
    flags.append(f"--edusum_flags=--encoder none {steps}")
    assert experiment.main(flags) == 0
    page = (tmp_path / "report.html").read_text()
    assert "Predicted salience" in page and "Generated summary" in page
    calls.clear()
    (tmp_path / "edusum/metrics.json").write_text('{"split": "validation"}')
    assert experiment.main(flags) == 0
    assert calls == ["annotate", "train", "train", "evaluate"]


def test_what_an_experiment_writes_inside_its_input_is_not_input(tmp_path, monkeypatch):
    def annotate_only(command, **_):
        status = annotate(*command[5:]) if command[4] == "annotate" else 0
        for name in ("salience", "edusum", "cache"):
            (output / name).mkdir(exist_ok=True)
            (output / name / "predictions.jsonl").write_text('{"doc_id": "a"}\n')
        return subprocess.CompletedProcess(command, status)

    output = tmp_path / "experiment"
    (tmp_path / "a.txt").write_text("The mill burned down on Monday, and two workers fled.")
    monkeypatch.setattr(experiment.subprocess, "run", annotate_only)
    assert [experiment.main([f"--input={tmp_path}", f"--output={output}"]) for _ in "12"] == [0, 0]


def test_a_failed_step_ends_the_experiment(tmp_path, capfd):
    assert experiment.main([f"--output={tmp_path}", "--limit=0"]) == 1
    assert "annotate ended with status 2" in capfd.readouterr().err


def test_the_card_names_every_column_and_comes_back_if_lost(sample_output, tmp_path):
    output = shutil.copytree(sample_output, tmp_path / "shards")
    card = (output / "_README.md").read_text()
    fields = [field.name for field in SCHEMA.field("events").type.value_type]
    assert [name for name in SCHEMA.names + fields if f"`{name}`" not in card] == []
    assert "| Rows in train | 14 |" in card and '| `oracle` | `"greedy"` |' in card
    (output / "_README.md").unlink()
    assert annotate("--output", output) == 0 and (output / "_README.md").read_text() == card

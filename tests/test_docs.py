import re

import pytest

from tests.jobs import ROOT

PAGES = [ROOT / "README.md", ROOT / "NOTICE.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
    if "Layer(" not in code  # That one is a module, which test_layers.py gives to a job.
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_runs_and_prints(code, sample_output, capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_DATASETS_CACHE", str(tmp_path))
    exec(code.replace("output/sample", str(sample_output)), {"__name__": "__main__"})
    assert capsys.readouterr().out.strip()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

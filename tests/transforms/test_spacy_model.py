import subprocess

import pytest

from schemas import NewsmillError
from transforms.annotation import spacy_model


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """Stand-ins for a conda client and for `python -m spacy`, so that nothing is downloaded."""

    def install(name, flag, works):
        script = tmp_path / name
        folder = f'"$2/x/{spacy_model.FOLDER}"'
        fill = f"mkdir -p {folder}; echo {name} > {folder}/config.cfg"
        body = (
            f'while [ "$1" != {flag} ]; do shift; done; {fill}'
            if works
            else "echo down >&2; exit 1"
        )
        script.write_text(f"#!/bin/sh\n{body}\n")
        script.chmod(0o755)
        return str(script)

    def tools(conda, spacy):
        client = install("conda", "--prefix", conda)
        monkeypatch.setattr(spacy_model.shutil, "which", lambda name: client)
        monkeypatch.setattr(spacy_model.sys, "executable", install("spacy", "--target", spacy))

    monkeypatch.setenv("NEWSMILL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(spacy_model.importlib.util, "find_spec", lambda name: None)
    return tools


@pytest.mark.parametrize(("conda", "source"), [(True, "conda"), (False, "spacy")])
def test_the_model_is_fetched_once_from_the_first_source_that_works(
    tools, monkeypatch, conda, source
):
    tools(conda, spacy=True)
    assert (spacy_model.find_model() / "config.cfg").read_text().strip() == source
    monkeypatch.delattr(subprocess, "run")
    assert spacy_model.find_model().is_dir()


def test_failure_names_each_source_and_the_remedy(tools):
    tools(conda=False, spacy=False)
    with pytest.raises(NewsmillError, match=r"conda-forge: down; spaCy's releases: down.*copy"):
        spacy_model.find_model()

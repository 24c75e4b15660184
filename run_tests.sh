#!/usr/bin/env bash
# Installs the development extras on first use, then runs the tests. Flags go to pytest.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")"
scripts/install.sh dev
.venv/bin/python -m transforms.annotation.spacy_model >/dev/null # For training a tagger.
exec .venv/bin/python -m pytest --numprocesses 2 --dist worksteal "$@"

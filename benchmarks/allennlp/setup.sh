#!/usr/bin/env bash
# Build the reference environment: allennlp-models 2.10.1 on Python 3.10, CPU only, about 2 GB.
# Needs micromamba and a network. Usage: benchmarks/allennlp/setup.sh DIR
set -euo pipefail

prefix=$(realpath -m "${1:?usage: setup.sh DIR}")
conda=(--yes --prefix "$prefix" --override-channels --channel conda-forge)

micromamba create "${conda[@]}" python=3.10 'pytorch=1.12.1=cpu*' 'torchvision=0.13.*=cpu*' \
  'numpy<1.24' pip 'setuptools<70'

install=("$prefix/bin/python" -m pip install)
if command -v uv > /dev/null; then
  install=(uv pip install --python "$prefix/bin/python")
fi
"${install[@]}" allennlp-models==2.10.1 'numpy<1.24' 'pyarrow<15' 'typing_extensions<4.6' \
  'setuptools<70'

# By URL, because by name the solver would replace pip's spaCy with a conda build.
url=$(micromamba search --override-channels --channel conda-forge \
  'spacy-model-en_core_web_sm=3.3' | grep -m 1 -o 'https\?://[^ ]*')
micromamba install "${conda[@]}" "$url"

# The released model's tokenizer, so that the scripts can run without a network.
PREFIX=$prefix "$prefix/bin/python" - << 'PYTHON'
import os
import shutil
from pathlib import Path

from huggingface_hub import hf_hub_download

folder = Path(os.environ["PREFIX"], "share", "bert-base-uncased")
folder.mkdir(parents=True, exist_ok=True)
shutil.copyfile(hf_hub_download("google-bert/bert-base-uncased", "vocab.txt"), folder / "vocab.txt")
PYTHON

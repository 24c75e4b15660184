#!/usr/bin/env bash
# Installs newsmill into .venv at the tested versions: scripts/install.sh [EXTRA,EXTRA].
# It does nothing if they are installed already. $PYTHON chooses the interpreter.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
stamps=$venv/installed-$(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum | cut -d' ' -f1)

missing=()
for extra in base $(tr ',' ' ' <<<"${1:-}"); do
  [[ -e $stamps/$extra ]] || missing+=("$extra")
done
[[ ${#missing[@]} -gt 0 ]] || exit 0

if [[ ! -x $venv/bin/pip ]]; then
  python=${PYTHON:-$(command -v python3.11 || command -v python3.12 || echo python3)}
  if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "error: newsmill needs Python 3.11 or newer. Name one with PYTHON=/path/to/python." >&2
    exit 1
  fi
  "$python" -m venv "$venv"
fi

extras=$(printf '%s\n' "${missing[@]}" | sed '/^base$/d' | paste -sd, -)
echo "Installing newsmill${extras:+[$extras]} into $venv. This takes a few minutes, once." >&2
if [[ ,$extras, =~ ,(train|dev), && $(uname) == Linux && ! -e $venv/bin/torchrun ]]; then
  echo "PyPI's PyTorch brings several GB of CUDA. To avoid that, first run: $venv/bin/pip install" \
    "--no-deps -c $root/constraints.txt torch --index-url https://download.pytorch.org/whl/cpu" >&2
fi
(cd "$root" && "$venv/bin/python" -m pip install --quiet --constraint constraints.txt \
  --editable ".${extras:+[$extras]}") >&2
mkdir -p "$stamps"
for extra in "${missing[@]}"; do touch "$stamps/$extra"; done

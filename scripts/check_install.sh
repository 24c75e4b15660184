#!/usr/bin/env bash
# Installs the last commit from its wheel, its sdist and its git URL, in a clean environment outside
# the checkout, and runs every command from each: scripts/check_install.sh [PYTHON].
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
if [[ $(git -C "$root" rev-parse --is-shallow-repository) == true ]]; then
  echo "error: run git fetch --unshallow first: pip's clone of a shallow one can loop." >&2
  exit 1
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH PYTHONDONTWRITEBYTECODE
cd "$work"
"${1:-python3}" -m venv venv
PATH=$work/venv/bin:$PATH
pip=(python -m pip)
if command -v uv >/dev/null; then pip=(env "VIRTUAL_ENV=$work/venv" uv pip); fi # It is quicker.
install=("${pip[@]}" install --quiet --constraint "$root/constraints.txt")

git clone --quiet "$root" clone
commit=$(git -C clone rev-parse HEAD)
"${install[@]}" build
python -m build --outdir dist clone >/dev/null
wheel=$(echo dist/*.whl)
python -m zipfile --extract "$wheel" unpacked
for package in newsmill schemas transforms pipelines models tagger_training; do
  diff --recursive --brief clone/$package unpacked/$package # No weights or data are left out.
done
rm -rf clone unpacked

without_torch() {
  python -m pipelines.annotate --output shards --overwrite
  python -m schemas shards
  python -m pipelines.relabel --input shards --output pairs --oracle best_pair --overwrite
  python -m pipelines.report --shards pairs --output report.html
  (
    cd project
    newsmill --version
    newsmill annotate --output shards --overwrite --direct_num_workers 2
    newsmill validate shards
    newsmill report --shards shards --output report.html
    for file in all.{spacy,conllu,csv,parquet}; do
      newsmill export --shards shards --output $file --overwrite
    done
  )
}

# A user's folder may have modules with the names of ours.
mkdir project
for name in models transforms schemas pipelines; do
  echo 'raise SystemExit("shadowed")' >project/$name.py
done
echo 'A fire destroyed a mill on Monday. Police arrested a guard.' >project/story.txt

"${install[@]}" "$wheel"
python -c 'import importlib.util as util; assert not util.find_spec("torch")'
without_torch
(cd project && ! newsmill summarise story.txt 2>refusal && grep -q train refusal)

"${install[@]}" "${wheel}[train]"
(
  cd project
  newsmill summarise story.txt
  python -c 'import newsmill; print(next(newsmill.analyse(open("story.txt").read())).summary)'
  for trainer in salience edusum; do
    newsmill $trainer predict --bundled --shards shards --output $trainer.jsonl
  done
)
python -m pipelines.experiment --output experiment --salience_flags='--max_steps 2' \
  --edusum_flags='--select_max_steps 2 --fuse_max_steps 2 --rl_max_steps 2'
python -m tagger_training --help >/dev/null

installed() {
  python -c 'from importlib.metadata import files
print(*sorted(f"{f} {f.hash.value}" for f in files("newsmill") if f.hash and ".dist-info" not in str(f)), sep="\n")'
}

# The trainers need not run again, if each source installs the very same files.
installed >wheel.txt
for source in dist/*.tar.gz "git+file://$root@$commit"; do
  python -m pip uninstall --quiet --yes newsmill
  "${install[@]}" "$source"
  installed | diff wheel.txt -
  without_torch
done
echo "Every command ran on $(python --version)."

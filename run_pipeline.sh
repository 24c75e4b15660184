#!/usr/bin/env bash
# Sets up .venv on first use, then annotates. Flags go to `newsmill annotate`.
# NEWSMILL_EXTRAS=train,gcp adds extras; those that the flags call for are added anyway.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
extras=${NEWSMILL_EXTRAS:-}
flags=$(printf '%s ' "$@" | tr '[:upper:]' '[:lower:]')
[[ $flags == *dataflow* || $flags == *gs://* ]] && extras+=,gcp
[[ $flags == *s3://* ]] && extras+=,aws
[[ $flags == *daskrunner* ]] && extras+=,dask
[[ $flags == *--srl_archive* ]] && extras+=,train

"$root/scripts/install.sh" "$extras"
exec "$root/.venv/bin/newsmill" annotate "$@"

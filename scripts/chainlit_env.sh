#!/usr/bin/env bash
# Makes .venv-chainlit, since Chainlit needs an older mcp than .venv has. Does nothing if it is there already.
# With --pin, installs the newest versions instead, and writes them to constraints-chainlit.txt.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

folder=.venv-chainlit
pins=constraints-chainlit.txt
fingerprint() { { pwd -P; cat pyproject.toml compat/pyproject.toml "$pins"; } | cksum; }
pip() { "$folder/bin/python" -m pip --disable-pip-version-check "$@" </dev/null; }

if [[ ${1:-} == --pin ]]; then
    rm -rf "$folder"
    constraint=()
elif [[ -x $folder/bin/python && -f $folder/installed && $(<"$folder/installed") == "$(fingerprint)" ]]; then
    exit 0
else
    constraint=(--constraint "$pins")
fi

if ! pip --version >/dev/null 2>&1; then
    [[ -x .venv/bin/python ]] || scripts/setup.sh server
    .venv/bin/python -m venv --clear "$folder" >&2
fi
echo "Installing stepwell[chainlit,files] into $folder (once)" >&2
pip install --quiet ${constraint[@]+"${constraint[@]}"} --editable ".[chainlit,files]" --editable compat >&2

if [[ ${1:-} == --pin ]]; then
    {
        echo "# The versions that CI tests the chat page with. Written by scripts/chainlit_env.sh --pin."
        pip list --format freeze --exclude-editable --exclude pip --exclude setuptools
    } >"$pins"
fi
fingerprint >"$folder/installed"

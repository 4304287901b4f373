#!/usr/bin/env bash
# The tests that are too long for CI. Arguments, if any, go to pytest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
scripts/setup.sh all,dev
source scripts/programs.sh
scripts/chainlit_env.sh
scripts/base_image.sh
conda_program ollama 'ollama=*=cpu*'
conda_program uv uv
conda_program python311 python=3.11 pip
conda_program python313 python=3.13 pip
npm_program @modelcontextprotocol/inspector@2.12.0
npm_program @modelcontextprotocol/conformance@0.1.16

FORBID_SKIPS=1 exec ./scripts/test.sh -m slow --timeout 1800 "$@"

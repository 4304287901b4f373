#!/usr/bin/env bash
# The tests that start no process, use no socket and run no real model.
# tests/support/split.py finds them. Arguments, if any, go to pytest.
set -euo pipefail
exec "$(dirname "${BASH_SOURCE[0]}")/test.sh" -p tests.support.split -m "not integration" "$@"

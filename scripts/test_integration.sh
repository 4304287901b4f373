#!/usr/bin/env bash
# The tests that start a process, use a socket or run a real model: all that scripts/test_unit.sh leaves out.
# tests/support/split.py finds them. Arguments, if any, go to pytest.
set -euo pipefail
exec "$(dirname "${BASH_SOURCE[0]}")/test.sh" -p tests.support.split -m "integration and not slow" "$@"

#!/usr/bin/env bash
# Sets everything up and runs the tests. Arguments, if any, go to pytest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
scripts/setup.sh all,dev

# The tests start hundreds of processes, each of which would otherwise compile Stepwell again.
.venv/bin/python -m compileall -q src compat/src
# One worker more than the cores, since many tests wait for a process or a timer.
workers=$(.venv/bin/python -c 'import os; print(min(4, (os.cpu_count() or 1) + 1))')
exec .venv/bin/python -m pytest --numprocesses "$workers" --dist loadgroup -ra "$@"

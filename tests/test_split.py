import os
import subprocess
import sys

import pytest

from tests.support.shared import ROOT

ECHO = '#!/bin/sh\nprintf "%s\\n" "$@"\n'
SAMPLE = ["tests/compat/test_aixtools_persisted_dict.py", "tests/compat/test_aixtools_agents.py"]


def chosen_by(script):
    """What the script would ask of pytest, without the install that comes first."""
    os.makedirs("scripts", exist_ok=True)
    for name, text in {script: (ROOT / "scripts" / script).read_text(), "test.sh": ECHO}.items():
        with open(f"scripts/{name}", "w", opener=lambda path, flags: os.open(path, flags, 0o755)) as file:
            file.write(text)
    return collected(*subprocess.check_output([f"scripts/{script}", *SAMPLE], text=True).splitlines())


def collected(*arguments):
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q", "-p", "no:cacheprovider", *arguments]
    return {line.partition("::")[2] for line in subprocess.check_output(command, cwd=ROOT, text=True).splitlines()} - {
        ""
    }


@pytest.mark.slow
def test_each_test_is_in_one_of_the_two_scripts():
    unit, integration = chosen_by("test_unit.sh"), chosen_by("test_integration.sh")
    assert (unit & integration, unit | integration) == (set(), collected(*SAMPLE))
    assert {"test_get_model", "test_two_handles_behave_as_one_dict"} <= unit
    assert {"test_processes_and_threads_lose_no_keys", "test_typed_output_and_an_mcp_context"} <= integration

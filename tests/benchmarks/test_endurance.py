import subprocess
import sys

import pytest

from benchmarks import endurance
from benchmarks.harness import ROOT


def endure(*words):
    command = [sys.executable, "-m", "benchmarks.endurance", *words]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_every_kind_of_run_ends_as_it_should():
    assert "| 500 " in endure("--runs", "500")


@pytest.mark.parametrize(("what", "each"), [("megabytes", 2), ("blocks", 10_000), ("threads", 5), ("descriptors", 5)])
def test_steady_growth_is_caught_and_warming_up_is_not(what, each):
    flat = endurance.Sample(0, 60.0, 200_000, 7, 45, 1.0)
    leaking = [flat._replace(**{what: getattr(flat, what) + each * part}) for part in range(10)]
    assert [problem.split()[0] for problem in endurance.growth(leaking)] == [what]
    assert endurance.growth([flat, *[leaking[-1]] * 9]) == []


@pytest.mark.slow
def test_a_hundred_thousand_runs_leave_nothing_behind():
    assert "| 100,000 " in endure()

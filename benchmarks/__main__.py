"""Stepwell beside its peers, which are installed in an environment of their own. Exits 1 if a target is missed."""

import argparse
import sys

from benchmarks import scaling, workflow_steps
from benchmarks.agents import compare
from benchmarks.agents.work import WORK
from benchmarks.harness import compile_stepwell

PARTS = [*WORK, "workflows", "scaling"]

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("--rounds", type=int, default=3, help="how many processes each figure is the median of")
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
options = parser.parse_args()

compile_stepwell()
met = [compare.compare(options.rounds, options.only)] if WORK.keys() & set(options.only) else []
for name, part in (("workflows", workflow_steps), ("scaling", scaling)):
    if name in options.only:
        print()
        met.append(part.compare(options.rounds))
sys.exit(0 if all(met) else "A target was missed.")

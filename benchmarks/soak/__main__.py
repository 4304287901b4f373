"""Kill workers at random instants, and check that nothing was repeated or lost."""

import argparse
import asyncio
import contextlib
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import print_table
from benchmarks.soak.audit import CHECKS, Audit, audit
from benchmarks.soak.board import PLACES
from benchmarks.soak.killing import Soak, forked, no_guard
from benchmarks.soak.ledger import Ledger
from benchmarks.soak.worker import Jobs
from stepwell.errors import StepwellError
from stepwell.journal.location import open_journal

SHOWN_BREACHES = 3
KILLS_TO_REACH_EVERY_PLACE = 500


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--kills", type=int, default=1000, metavar="N", help="default 1,000")
    parser.add_argument("--seed", type=int, metavar="S", help="fixes the jobs, but not the timing (default: random)")
    parser.add_argument("--journal", metavar="URL", help="a path or a Postgres URL (default: a temporary SQLite file)")
    parser.add_argument("--without-guard", action="store_true", help="repeat interrupted writes: the soak must fail")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="keep the ledger and the journal in this new folder"
    )
    options = parser.parse_args()
    if options.kills < 1:
        parser.error("--kills must be at least 1")
    if not hasattr(os, "fork"):
        parser.error("the soak forks its workers, which this system cannot. Run it on Linux")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists. Name a new folder")
    folder = options.keep or Path(tempfile.mkdtemp(prefix="stepwell-soak-"))
    jobs = Jobs(f"soak{os.urandom(3).hex()}", random.randrange(10**6) if options.seed is None else options.seed)
    ledger, location = Ledger(folder), options.journal or str(folder / "journal.db")
    os.environ |= {"STEPWELL_JOURNAL": location, "STEPWELL_FLEET": "", "no_proxy": "127.0.0.1"}
    with forked(_try_journal) as trial:
        trial.join()
    if trial.exitcode:
        shutil.rmtree(folder)
        return 2
    soak = Soak(jobs, ledger)
    with no_guard() if options.without_guard else contextlib.nullcontext():
        soak.run(options.kills)
    found = asyncio.run(audit(location, jobs.tag, jobs.begun(), ledger))
    _report(soak, found, jobs.seed)
    if found.failed or options.keep:
        print(f"The ledger is in {folder}")
    else:
        shutil.rmtree(folder)
    missed = [words for place, words in PLACES.items() if not soak.places[place]]
    if missed and options.kills >= KILLS_TO_REACH_EVERY_PLACE:
        sys.exit(f"FAILED: no worker was killed {' or '.join(missed)}, so that is not shown to be safe.")
    return 1 if found.failed else 0


def _try_journal() -> None:
    """In a process of its own, so that the parent has no connection to hand down."""
    try:
        asyncio.run(open_journal().row("none"))
    except StepwellError as error:
        sys.exit(str(error))


def _report(soak: Soak, found: Audit, seed: int) -> None:
    places = PLACES | {"between": "between all of these"}
    rows = [["kills", f"{soak.kills:,}"]]
    rows += [[f"killed {words}", f"{soak.places[place]:,}"] for place, words in places.items()]
    rows += [[what, f"{count:,}"] for what, count in sorted(found.counts.items())]
    for check, words in CHECKS.items():
        rows.append([words, f"FAILED: {len(found.breaches[check]):,}" if found.breaches[check] else "ok"])
    print_table([f"Seed {seed}", "Result"], rows)
    print("A worker drives several runs at once, so one kill can land in several places.")
    for check in found.failed:
        print(f"\nFAILED: {CHECKS[check]}", *found.breaches[check][:SHOWN_BREACHES], sep="\n  ")


if __name__ == "__main__":
    sys.exit(main())

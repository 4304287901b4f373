"""The public surface, one fact a line.

`python -m tests.freeze.surface [NAME ...]` adds what is new to the listing, and any names of compat that it is given.
"""

import subprocess
import sys
from pathlib import Path

from tests.freeze import outer_facts, python_facts

LISTING = Path(__file__).with_name("promised.txt")


def facts(promised):
    outer = (outer_facts.commands, outer_facts.routes, outer_facts.agentfile_keys, outer_facts.installation)
    return {*python_facts.facts(promised), *(fact for kind in outer for fact in kind())}


def listed(listing=LISTING):
    return set(listing.read_text(encoding="utf-8").splitlines())


def ever_listed(listing=LISTING):
    """Deleting a line does not take back its promise. With no git or no history, as in an sdist, it is the file."""
    command = ["git", "log", "-p", "--format=", "--no-color", "--no-ext-diff", "--", listing.name]
    try:
        log = subprocess.run(command, cwd=listing.parent, capture_output=True).stdout.decode()
    except FileNotFoundError:
        log = ""
    return {line[1:] for line in log.splitlines() if line[:1] == "+" and line[:3] != "+++"} | listed(listing)


def breaks(promised, now):
    """What is gone, and what something that was promised has come to require."""
    gone = {fact for fact in promised - now if " requires " not in fact}
    return sorted(gone | {fact for fact in now - promised if fact.partition(" requires ")[0] in promised})


if __name__ == "__main__":
    now = facts(ever_listed() | {*sys.argv[1:]})
    if unknown := {*sys.argv[1:]} - now:
        raise SystemExit(f"There is no {', '.join(sorted(unknown))}. For a member, name its class too.")
    if broken := breaks(ever_listed(), now):
        raise SystemExit("\n".join(["These would break programs that work today:", *broken]))
    LISTING.write_text("".join(f"{fact}\n" for fact in sorted(listed() | now)), encoding="utf-8", newline="\n")

"""`stepwell resume --all`. Each run gets a process, so one project's modules and crashes cannot touch another's."""

import asyncio
import json
import os
import sys
from typing import Any

from stepwell.agent import entry
from stepwell.agent.due import due_runs
from stepwell.agent.runner import configured_runner
from stepwell.cli.agent_options import build_agent
from stepwell.cli.driving import summary
from stepwell.cli.live import reserved_stdout
from stepwell.cli.main import FAILED, FINISHED
from stepwell.cli.terminal import note, one_line, print_json
from stepwell.errors import RunBusy, StepwellError
from stepwell.journal.location import open_journal
from stepwell.journal.lookups import reference_of
from stepwell.journal.store import Journal, RunRow

PROCESSES = 4


def resume_all(location: str | None, *, as_json: bool) -> int:
    outcomes = asyncio.run(_resume_all(location))
    if as_json:
        print_json(outcomes)
    elif not outcomes:
        note("No run is due.")
    return FAILED if any(outcome["error"] for outcome in outcomes) else FINISHED


async def _resume_all(location: str | None) -> list[dict[str, Any]]:
    journal, slots = open_journal(location, create=False), asyncio.Semaphore(PROCESSES)

    async def one(row: RunRow) -> dict[str, Any]:
        async with slots:
            outcome = {"id": row.id, "status": row.status, "output": None, "error": None}
            outcome |= await _go_on(journal, location, row)
        said = outcome["error"] or outcome.get("reason")
        note(f"Run {row.id} is {outcome['status']}" + (f": {one_line(str(said))}" if said else "."))
        return outcome

    return await asyncio.gather(*map(one, await due_runs(journal)))


async def _go_on(journal: Journal, location: str | None, row: RunRow) -> dict[str, Any]:
    reference = await reference_of(journal, row.id)
    if not reference or reference.get("imported"):
        return {"reason": f"Left as it is. Name its code: stepwell resume {row.id} --agent FILE.py:NAME"}
    if runner := configured_runner():
        await runner.wake(journal, row.id)
        return {"reason": "Handed to the fleet."}
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__, row.id),
        env=os.environ | ({"STEPWELL_JOURNAL": location} if location else {}),  # a URL may hold a password
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
    )
    printed, _ = await child.communicate()
    return dict(json.loads(printed)) if printed else {"error": f"Its process ended with status {child.returncode}."}


async def _drive(run_id: str) -> dict[str, object]:
    journal = open_journal()
    try:
        agent = build_agent(await reference_of(journal, run_id))
        return summary(await entry.resume(agent, journal, run_id, None, None, unattended=True))
    except RunBusy:
        return {"status": "running"}
    except StepwellError as error:
        return {"error": str(error)}


if __name__ == "__main__":
    with reserved_stdout() as stdout:
        print(json.dumps(asyncio.run(_drive(sys.argv[1]))), file=stdout)

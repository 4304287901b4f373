"""Which runs should be driven now, with nobody asking."""

import time

from stepwell.agent.recorder import load
from stepwell.agent.state import State
from stepwell.agent.waiting import children_of
from stepwell.journal.store import Journal, Query, RunRow

MAX_DEATHS = 3
KILLS_ITS_DRIVER = (
    f"Its process died {MAX_DEATHS} times in a row with no progress, so it is not resumed again unasked. "
    "Find out why, then resume it."
)


def is_due(row: RunRow) -> bool:
    return row.status == "interrupted" or (row.wake_at is not None and row.wake_at <= time.time())


async def due_runs(journal: Journal, *, agent: str | None = None) -> list[RunRow]:
    """The top-level runs that have no driver or whose time has come, oldest first. An eval is not one."""
    orphaned = await journal.rows(Query(status="interrupted", parent="", agent=agent))
    woken = await journal.rows(Query(due_by=time.time(), parent="", agent=agent))
    return sorted({row.id: row for row in (*orphaned, *woken) if row.model}.values(), key=lambda row: row.created)


async def deaths(journal: Journal, state: State) -> int:
    """How many drivers have died since the run, or a run that it waits for, last made progress."""
    if state.status != "running" or state.queued:
        return 0
    inner = [await deaths(journal, await load(journal, child)) for _, child in await children_of(journal, state)]
    return min(state.deaths + 1, max(inner, default=state.deaths + 1))

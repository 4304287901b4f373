"""Questions about a stored run that need no fold."""

from typing import Any

from stepwell.events import Configured, RunFinished
from stepwell.journal.store import Journal, Query, RunRow


async def driving_run(journal: Journal, row: RunRow) -> RunRow:
    """The outermost agent's run around `row`. A parent with no model, such as an eval, cannot drive its children."""
    while row.parent and (parent := await journal.row(row.parent)) and parent.model:
        row = parent
    return row


async def reference_of(journal: Journal, run_id: str) -> dict[str, Any]:
    """Where the run last said that its agent is defined."""
    described = [event for event in await journal.events(run_id) if isinstance(event, Configured)]
    return described[-1].reference if described else {}


async def final_output(journal: Journal, row: RunRow) -> Any:
    """None unless the run has finished."""
    last = await journal.events(row.id, after=row.seq - 1) if row.status == "finished" else []
    return last[0].output if last and isinstance(last[0], RunFinished) else None


async def outermost(journal: Journal, rows: list[RunRow]) -> list[RunRow]:
    """Those of `rows` that have no parent in the journal."""
    present = {row.id for row in rows}
    present |= {parent for parent in {row.parent for row in rows} - present if parent and await journal.row(parent)}
    return [row for row in rows if row.parent not in present]


async def family(journal: Journal, top: RunRow) -> list[RunRow]:
    """The run and all its descendants, each after its parent."""
    members = [top]
    for row in members:
        members += [child for child in await journal.rows(Query(parent=row.id)) if child.id != top.id]
    return members

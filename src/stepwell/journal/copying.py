"""Copying runs from one journal to another, under the same ids."""

import asyncio
from dataclasses import dataclass, field, replace

from stepwell.errors import RunBusy
from stepwell.journal.lookups import family, outermost
from stepwell.journal.store import Journal, Query, RunRow

AT_ONCE = 16


@dataclass
class Copied:
    copied: list[str] = field(default_factory=list)
    unchanged: int = 0
    skipped: dict[str, str] = field(default_factory=dict)
    """A run's id, and why."""


async def copy_runs(source: Journal, target: Journal) -> Copied:
    """Give `target` every run and event that it lacks. A run arrives whole or not at all."""
    report = Copied()
    tops = await outermost(source, await source.rows(Query()))
    tops.sort(key=lambda row: row.created)
    for start in range(0, len(tops), AT_ONCE):
        await asyncio.gather(*(_copy_family(source, target, top, report) for top in tops[start : start + AT_ONCE]))
    return report


async def _copy_family(source: Journal, target: Journal, top: RunRow, report: Copied) -> None:
    """Children go first: a parent that was resumed without them would start them again."""
    members = await family(source, top)
    if live := next((row for row in members if row.status == "running"), None):
        # Its copy would look interrupted, and a second driver would take it up.
        report.skipped[top.id] = f"{'it' if live is top else f'its child {live.id}'} is running. Copy again later"
        return
    for row in reversed(members):
        if trouble := await _copy_run(source, target, row, report):
            report.skipped[top.id] = f"{'it' if row is top else f'its child {row.id}'} {trouble}"
            return


async def _copy_run(source: Journal, target: Journal, row: RunRow, report: Copied) -> str:
    there = await target.row(row.id)
    if there:
        last = min(there.seq, row.seq) - 1
        if await source.events(row.id, last, 1) != await target.events(row.id, last, 1):
            return "has other events in the target. Delete one of the two"
        if there.seq >= row.seq:
            report.unchanged += 1
            return ""
    after = there.seq if there else 0
    events = await source.events(row.id, after, row.seq - after + 1)
    if len(events) != row.seq - after:
        return "changed meanwhile. Copy again"
    release = await target.hold(row.id)
    if release is None:
        return "is in use in the target. Copy again later"
    try:
        await target.append(
            replace(row, status="running") if row.status == "interrupted" else row, events, durable=True
        )
    except RunBusy:
        return "changed meanwhile. Copy again"
    finally:
        release()
    report.copied.append(row.id)
    return ""

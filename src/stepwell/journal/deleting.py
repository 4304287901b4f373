"""Deleting runs with their children, but never one that another run still needs."""

import asyncio
import collections
import contextlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from stepwell.journal.lookups import family, outermost
from stepwell.journal.store import Journal, Query, RunRow, conversation_lock

AT_ONCE = 16

Family = list[RunRow]


@dataclass
class Deleted:
    deleted: list[str] = field(default_factory=list)
    kept: dict[str, str] = field(default_factory=dict)
    """A run's id, and why."""


class Deletion:
    """`continuations` maps each run that continues another to that other."""

    def __init__(self, journal: Journal, continuations: Mapping[str, str], *, dry_run: bool = False) -> None:
        self._journal, self._dry_run = journal, dry_run
        self._previous = continuations
        self._later: dict[str, set[str]] = collections.defaultdict(set)
        for later, earlier in continuations.items():
            self._later[earlier].add(later)
        self._report = Deleted()

    async def of_runs(self, rows: Sequence[RunRow]) -> Deleted:
        """Whatever their status, unless they are running."""
        tops = await outermost(self._journal, list({row.id: row for row in rows}.values()))
        families = [await family(self._journal, top) for top in tops]
        covered = {row.id for members in families for row in members}
        self._report.kept = {
            row.id: f"it is part of run {row.parent}. Delete that one" for row in rows if row.id not in covered
        }
        return await self._delete(families)

    async def of_age(self, before: float, also: Collection[str] = ()) -> Deleted:
        """Those last written to before that time which have finished, or have a status in `also`."""
        families = []
        for top in await outermost(self._journal, await self._journal.rows(Query(before=before))):
            members = await family(self._journal, top)
            if any(row.updated >= before for row in members):
                continue
            # A child that failed under a parent that finished has been dealt with. One that waits has not.
            open_ones = [top, *(row for row in members if row.status in ("paused", "interrupted"))]
            if row := next((row for row in open_ones if row.status not in ("finished", "running", *also)), None):
                self._keep(members, row, f"is {row.status}. To delete it, add: --also {row.status}")
            else:
                families.append(members)
        return await self._delete(families)

    async def _delete(self, families: list[Family]) -> Deleted:
        """Later turns go first, so that stopping at any point leaves every conversation readable."""
        left = {members[0].id: members for members in families}
        top_of = {row.id: members[0].id for members in families for row in members}
        ready = [members for members in families if not self._needed_by(members)]
        while ready:
            wave, ready = ready[:AT_ONCE], ready[AT_ONCE:]
            for members in wave:
                del left[members[0].id]
            for members, gone in zip(wave, await asyncio.gather(*map(self._delete_family, wave)), strict=True):
                freed = {self._forget(row.id) for row in members} if gone else set()
                tops = {top_of[earlier] for earlier in freed if earlier in top_of} & left.keys()
                ready += [left[top] for top in tops if not self._needed_by(left[top])]
        for members in left.values():
            self._keep(members, members[0], f"is continued by run {self._needed_by(members)}, which stays")
        return self._report

    async def _delete_family(self, members: Family) -> bool:
        top = members[0]
        if live := next((row for row in members if row.status == "running"), None):
            return self._keep(members, live, f"is running. Stop it first: stepwell cancel {live.id}")
        if not self._dry_run:
            with contextlib.ExitStack() as holds:
                turns = [conversation_lock(top.conversation, top.owner)] if top.conversation else []
                for name in (*turns, *(row.id for row in members)):
                    if (release := await self._journal.hold(name)) is None:
                        return self._keep(members, top, "is in use. Try again later")
                    holds.callback(release)
                if await self._has_changed(members):
                    return self._keep(members, top, "changed meanwhile")
                for row in members:  # the parent first: resumed without its children, it would start them again
                    await self._journal.delete(row.id)
        self._report.deleted += [row.id for row in members]
        return True

    async def _has_changed(self, members: Family) -> bool:
        top = members[0]
        if top.conversation:
            for turn in await self._journal.rows(Query(conversation=top.conversation, owner=top.owner, limit=1)):
                first = await self._journal.events(turn.id, limit=1) if turn.id != top.id else []
                if first and getattr(first[0], "previous", "") == top.id:
                    return True
        return any([(now := await self._journal.row(row.id)) and now.seq != row.seq for row in members])

    def _needed_by(self, members: Family) -> str | None:
        own = {row.id for row in members}
        return min(
            (later for row in members for later in self._later.get(row.id, ()) if later not in own), default=None
        )

    def _forget(self, run_id: str) -> str:
        earlier = self._previous.get(run_id, "")
        self._later[earlier].discard(run_id)
        return earlier

    def _keep(self, members: Family, row: RunRow, why: str) -> bool:
        self._report.kept[members[0].id] = f"{'it' if row is members[0] else f'its child {row.id}'} {why}"
        return False

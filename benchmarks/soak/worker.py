"""The process that gets killed. It drives jobs, and plays the person who settles their pauses."""

import asyncio
import contextlib
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.soak import plans
from benchmarks.soak.board import Board, shared_integers
from benchmarks.soak.cast import make_cast
from benchmarks.soak.ledger import Ledger
from stepwell import Agent, Run, events
from stepwell.agent import entry
from stepwell.agent.due import is_due
from stepwell.agent.recorder import load
from stepwell.errors import RunBusy, UsageError
from stepwell.journal.location import open_journal
from stepwell.journal.store import RunRow

LANES = 8
RUNS_AT_ONCE = 3
MODEL_FAILURES = ("unavailable", "timeout")
_STALE_DECISION = ("is not waiting", "has been tried again", "does not apply")
_PLACE_OF_CALL = {"remote": "mcp", "helper": "child", "errand": "child"}
_ENDS_CALL = (events.CallFinished, events.CallLost, events.ChildStopped)


@dataclass
class Jobs:
    """Each lane has one job at a time. Any worker may take any lane, so they race for orphans and decisions."""

    tag: str
    seed: int

    def __post_init__(self) -> None:
        self.finished = shared_integers(LANES)

    def name(self, lane: int, number: int) -> str:
        return plans.job_name(self.tag, self.seed, lane, number)

    def begun(self) -> list[str]:
        return [self.name(lane, number) for lane in range(LANES) for number in range(self.finished[lane] + 1)]


class Worker:
    def __init__(self, jobs: Jobs, url: str, ledger: Ledger, board: Board) -> None:
        self._jobs, self._ledger, self._board = jobs, ledger, board
        self._cast = make_cast(url, ledger, board)
        self._journal = open_journal()
        self._append, self._journal.append = self._journal.append, self._watched_append
        self._open_calls: dict[str, str] = {}
        self._resuming: dict[str, contextlib.ExitStack] = {}
        self._busy: set[int] = set()

    async def work_until_killed(self) -> None:
        await asyncio.gather(*(self._take_lanes() for _ in range(RUNS_AT_ONCE)))

    async def finish_up(self) -> None:
        async def finish(name: str) -> None:
            while not await self._advance(name):
                await asyncio.sleep(0.01)

        await asyncio.gather(*(finish(self._jobs.name(*lane)) for lane in enumerate(self._jobs.finished)))

    async def _take_lanes(self) -> None:
        while True:
            lane = random.choice([lane for lane in range(LANES) if lane not in self._busy])
            number = self._jobs.finished[lane]
            self._busy.add(lane)
            if await self._advance(self._jobs.name(lane, number)):
                self._jobs.finished[lane] = max(number + 1, self._jobs.finished[lane])
            self._busy.remove(lane)
            await asyncio.sleep(0.001)

    async def _advance(self, name: str) -> bool:
        """Take the job to its next stop, and say whether it has finished."""
        agent, row = self._cast[plans.kind_of(name)], await self._journal.row(name)
        try:
            if row is None:
                await agent.run(name, run_id=name, owner=self._jobs.tag, on_event=self._heard)
            elif row.status != "finished":
                with contextlib.ExitStack() as self._resuming[name]:
                    self._resuming[name].enter_context(self._board.at("resume"))
                    await self._go_on(agent, row)
        except RunBusy:
            self._ledger.note("refusals", "second driver")
        except UsageError as error:
            if not any(words in str(error) for words in _STALE_DECISION):
                raise
            self._ledger.note("refusals", "stale decision")
        return row is not None and row.status == "finished"

    async def _go_on(self, agent: Agent, row: RunRow) -> None:
        if row.status == "running" or is_due(row):  # as a server does. While a driver lives, this must be refused.
            await entry.resume(agent, self._journal, row.id, None, self._heard, unattended=True)
            return
        run = Run.of(await load(self._journal, row.id))
        if run.status == "failed" and run.error_kind not in MODEL_FAILURES:
            raise AssertionError(f"Run {run.id} failed: {run.error}")
        if run.status == "failed" or run.pending or run.reason:
            decisions = [self._decide(pending) for pending in run.pending] if run.status == "paused" else []
            await agent.resume(run.id, *decisions, on_event=self._heard)

    def _decide(self, pending: events.Pending) -> events.Decision:
        if pending.reason == "input":
            return pending.result(plans.done(pending.arguments["question"]))
        key = pending.arguments["prompt"]
        if pending.reason == "approval":
            return pending.approve() if plans.is_approved(key) else pending.deny()
        if any(done == key for done, _ in self._ledger.effects(plans.job_of(key))):
            return pending.result(plans.done(key))
        if pending.name == "remote":  # the dead worker's request may still be on its way
            self._ledger.note("abandoned", key)
            return pending.deny()
        return pending.retry()

    def _heard(self, event: events.Event | events.Delta) -> None:
        if isinstance(event, events.Event):
            self._ledger.acknowledge(event)
        if isinstance(event, events.RunResumed) and event.run_id in self._resuming:
            self._resuming[event.run_id].close()

    async def _watched_append(self, row: RunRow, batch: Sequence[events.Event], **options: Any) -> None:
        for event in batch:
            if isinstance(event, _ENDS_CALL) and event.call_id in self._open_calls:
                self._board.move(self._open_calls.pop(event.call_id), -1)
        with self._board.at("append"):
            await self._append(row, batch, **options)
        self._board.count_append()
        for event in batch:
            if row.parent:  # a child has no listener
                self._ledger.acknowledge(event)
            is_watched = isinstance(event, events.CallStarted) and event.name in _PLACE_OF_CALL
            if is_watched and event.call_id not in self._open_calls:
                self._open_calls[event.call_id] = _PLACE_OF_CALL[event.name]
                self._board.move(_PLACE_OF_CALL[event.name], 1)

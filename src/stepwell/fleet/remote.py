"""Resuming a run from a machine that will not drive it, and may have neither its code nor its model's key."""

import functools
from collections.abc import Callable
from typing import Any

from stepwell import events
from stepwell.agent import outside
from stepwell.agent.agent import Agent
from stepwell.agent.run import Run
from stepwell.errors import UsageError
from stepwell.events import Decision, Listener
from stepwell.journal.store import Journal, RunRow, find_run


class RemoteAgent(Agent):
    """Stands for the agent that the workers build. `build` is called only for a decision that its code must check."""

    def __init__(self, journal: Journal, row: RunRow, reference: dict[str, Any], build: Callable[[], Agent]) -> None:
        super().__init__(name=row.agent, journal=journal)
        self.reference = reference
        self._build = functools.cache(build)
        vars(self)["needs_model"] = row.model != events.WORKFLOW

    async def resume(
        self, run_id: str, *decisions: Decision, deps: Any = None, on_event: Listener | None = None
    ) -> Run:
        journal = self.open_journal()
        row = await find_run(journal, run_id)
        for decision in decisions:
            if not await self._record(journal, row, decision):
                raise UsageError(f"That call no longer waits. Someone else may have decided: stepwell show {row.id}")
        if row.status != "finished":
            await outside.wake(journal, row.id, self.reference)
        return await self._outcome(journal, row.id, row.seq, on_event)

    async def _record(self, journal: Journal, row: RunRow, decision: Decision) -> bool:
        if decision.verdict != "result" and decision.arguments is None:
            return await outside.record_decision(None, journal, row.id, decision, None, None)
        try:
            agent = self._build()
        except UsageError as error:
            raise UsageError(f"A result, or edited arguments, must be checked by the agent's code. {error}") from error
        return await outside.record_decision(agent, journal, row.id, decision, None, None)

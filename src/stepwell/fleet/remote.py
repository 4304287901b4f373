"""Resuming a run from a machine that will not drive it, and may have neither its code nor its model's key."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from stepwell import events, overrides
from stepwell.agent import outside
from stepwell.agent.agent import Agent
from stepwell.agent.run import Run
from stepwell.agent.runner import Runner
from stepwell.errors import UsageError
from stepwell.events import Decision, Emit, Listener, Reply
from stepwell.journal.store import Journal, RunRow, find_run
from stepwell.models.choose import resolve_model
from stepwell.models.model import Request


class RemoteAgent(Agent):
    """Stands for the agent that the workers build. `build` is called only for a decision that its code must check."""

    def __init__(
        self, runner: Runner, journal: Journal, row: RunRow, reference: dict[str, Any], build: Callable[[], Agent]
    ) -> None:
        super().__init__(name=row.agent, journal=journal)
        self.reference = reference
        self._runner, self._build = runner, functools.cache(build)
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
        await self._runner.expect(journal, row.id)  # under an override, recording tells no runner
        with overrides.overriding(functools.partial(_needing_no_key, recorded=row.model)):
            return await outside.record_decision(agent, journal, row.id, decision, None, None)


def _needing_no_key(agent: Agent, recorded: str) -> Agent:
    try:
        _ = resolve_model(agent.model, recorded=recorded).name  # an agentfile's model is made only now
    except UsageError as error:
        return overrides.changed(agent, model=_Unusable(recorded, error), max_cost=None)
    return agent


@dataclass
class _Unusable:
    name: str
    why: UsageError

    async def complete(self, request: Request, emit: Emit | None) -> Reply:
        raise self.why

"""One look at one run: drive it if it is due, and say when to look again."""

import asyncio
import contextlib
import logging
import threading
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from stepwell import events, overrides
from stepwell.agent import entry, outside
from stepwell.agent.agent import Agent
from stepwell.agent.decide import lost_calls
from stepwell.agent.due import is_due
from stepwell.agent.loop import stop
from stepwell.agent.open_call import child_id
from stepwell.agent.recorder import Recorder, holding, load
from stepwell.agent.runner import drives_here
from stepwell.agent.setup import own_tools, tools_by_name
from stepwell.agent.subagent import AgentTool
from stepwell.errors import JournalError, RunBusy, StepwellError
from stepwell.fleet.agents import Agents, naming_models
from stepwell.journal.lookups import reference_of
from stepwell.journal.store import Journal, RunRow

log = logging.getLogger("stepwell.fleet")

WORKER_LOST = "its worker stopped answering while it ran; if that worker is only frozen, the call may still take effect"
BUSY_SECONDS = 2.0
LONGEST_TIMER = 365 * 86400.0
_BRIEF_WAITS = (0.01, 0.03, 0.1, 0.3)


class Takeover(NamedTuple):
    """Temporal has given up on an earlier look, whose worker may still hold the run."""

    patience: float
    is_current: Callable[[], Awaitable[bool]]
    """Whether Temporal still counts on this look. It does not if this worker has been frozen too."""


class Look:
    def __init__(self, journal: Journal, agents: Agents, run_id: str, takeover: Takeover | None) -> None:
        self.draining = threading.Event()
        self._journal, self._agents, self._run_id, self._takeover = journal, agents, run_id, takeover

    async def take(self) -> float | None:
        """The seconds until the next look, or None if only a person can make the run due again."""
        drives_here.set(True)
        if self._takeover:
            await self._take_over(self._takeover)
        for wait in _BRIEF_WAITS:  # whoever woke the run may not have let go of it yet
            if self.draining.is_set():
                return 0.0
            with contextlib.suppress(RunBusy):
                return await self._drive_if_due()
            await asyncio.sleep(wait)
        return BUSY_SECONDS

    async def _take_over(self, takeover: Takeover) -> None:
        journal, run_id = self._journal, self._run_id
        if not (row := await journal.row(run_id)):
            return
        # A worker that lost only Temporal lets go by itself, after its call. That leaves no outcome unknown.
        deadline = time.monotonic() + takeover.patience
        while not (release := await journal.hold(run_id)):
            if time.monotonic() > deadline or self.draining.is_set():
                seize = getattr(journal, "seize", None)
                if seize and await takeover.is_current() and await seize(run_id):
                    log.warning("Run %s is taken from a worker that stopped answering.", run_id)
                break
            await asyncio.sleep(0.25)
        else:
            release()
        if row.status in ("running", "interrupted") and await journal.stop_requested(run_id):
            with contextlib.suppress(RunBusy):  # resuming would void a cancellation that its worker never heard
                log.info("Run %s %s.", run_id, (await outside.cancel(journal, run_id)).status)

    async def _drive_if_due(self) -> float | None:
        journal, run_id = self._journal, self._run_id
        row = await journal.row(run_id)
        if not (row and is_due(row)):
            # Whoever said that it would be due holds it until it is, or until they die.
            async with holding(journal, run_id):
                row = await journal.row(run_id)
            if row is None:
                log.warning("Run %s is not in this worker's journal: it was never stored, or is in another.", run_id)
                return None
            if row.status != "running" and not is_due(row):
                return _seconds_until(row.wake_at)
        try:
            return await self._drive(row)
        except JournalError:
            raise
        except (Exception, SystemExit) as error:
            cause = str(error) if isinstance(error, StepwellError) else f"{type(error).__name__}: {error}"
            log.error("Run %s failed: %s", run_id, cause, exc_info=not isinstance(error, StepwellError))
            return await self._fail(row, f"A worker could not set up the agent. {cause}")

    async def _drive(self, row: RunRow) -> float | None:
        agent = await self._agents.of(row, await reference_of(self._journal, row.id))
        if row.steps and row.status in ("running", "interrupted"):
            await self._note_lost_calls(row.id, agent)
        with overrides.overriding(naming_models(agent, row.model)):
            run = await entry.resume(agent, self._journal, row.id, None, None, unattended=True, draining=self.draining)
        if run.status == "interrupted":
            log.info("Run %s is handed back.", row.id)
            return 0.0
        log.info("Run %s %s.", row.id, run.status)
        return _seconds_until(run.wake_at)

    async def _note_lost_calls(self, run_id: str, agent: Agent | None) -> None:
        """The loop would say that their process has ended, which nobody knows."""
        tools = tools_by_name(own_tools(agent.tools)) if agent else {}
        async with holding(self._journal, run_id):
            recorder = Recorder(self._journal, run_id, await load(self._journal, run_id))
            calls = [] if recorder.state.queued else recorder.state.frame.unanswered
            for lost in lost_calls(calls, tools, WORKER_LOST):
                recorder.record(lost)
            await recorder.commit()
            for call in calls:
                if call.phase == "started" and await self._journal.row(child := child_id(call.call.id)):
                    tool = tools.get(call.call.name)
                    inner = tool.agent_for(call.arguments) if isinstance(tool, AgentTool) else None
                    await self._note_lost_calls(child, inner)

    async def _fail(self, row: RunRow, reason: str) -> float | None:
        """Another try would only fail again. An error inside the loop is already recorded, and the run not due."""
        async with holding(self._journal, row.id):
            recorder = Recorder(self._journal, row.id, await load(self._journal, row.id))
            state = recorder.state
            if state.status == "running" or is_due(state.row):
                recorder.record(events.RunResumed())
                stop(recorder, {}, events.RunFailed(reason, "error"), WORKER_LOST)
                await recorder.commit()
            return _seconds_until(state.wake_at)


def _seconds_until(wake_at: float | None) -> float | None:
    return None if wake_at is None else min(max(wake_at - time.time(), 0.0), LONGEST_TIMER)

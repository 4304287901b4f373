"""One look at one run: drive it if it is due, and say when to look again."""

import asyncio
import contextlib
import functools
import logging
import random
import threading
import time
from typing import Protocol

from stepwell import events, overrides
from stepwell.agent import entry, outside
from stepwell.agent.agent import Agent
from stepwell.agent.decide import lost_calls
from stepwell.agent.due import MAX_DEATHS, is_due
from stepwell.agent.loop import stop
from stepwell.agent.open_call import child_id
from stepwell.agent.recorder import Recorder, holding
from stepwell.agent.runner import drives_here
from stepwell.agent.setup import own_tools, tools_by_name
from stepwell.agent.subagent import AgentTool
from stepwell.errors import JournalError, RunBusy, StepwellError
from stepwell.fleet.agents import Agents, naming_models
from stepwell.journal.lookups import reference_of
from stepwell.journal.store import Journal, RunRow

log = logging.getLogger("stepwell.fleet")

WORKER_LOST = "its worker stopped answering while it ran; if that worker is only frozen, the call may still take effect"
KILLS_ITS_WORKER = (
    f"Its worker died {MAX_DEATHS} times in a row while importing or setting up its agent, so it is not resumed again "
    "unasked. Find out why in the workers' logs, then resume it."
)
BUSY_SECONDS = 2.0
LONGEST_TIMER = 365 * 86400.0
_BRIEF_WAITS = (0.01, 0.03, 0.1, 0.3)


class Attempt(Protocol):
    """Temporal's side of a look."""

    is_retry: bool
    """Temporal has given up on an earlier attempt, whose worker may still hold the run."""
    patience: float

    async def is_current(self) -> bool:
        """Whether Temporal still counts on this attempt. It does not if this worker has been frozen too."""

    def deaths_at(self, seq: int) -> int:
        """How many workers have died setting up the run since its event `seq`."""

    async def begin_set_up(self, seq: int) -> None:
        """If this worker dies before the run has another event, that is one more."""


class Look:
    def __init__(self, journal: Journal, agents: Agents, run_id: str, attempt: Attempt) -> None:
        self.draining = threading.Event()
        self._journal, self._agents, self._run_id, self._attempt = journal, agents, run_id, attempt

    async def take(self) -> float | None:
        """The seconds until the next look, or None if only a person can make the run due again."""
        drives_here.set(True)
        if self._attempt.is_retry:
            await self._take_over()
        for wait in _BRIEF_WAITS:  # whoever woke the run may not have let go of it yet
            if self.draining.is_set():
                return 0.0
            with contextlib.suppress(RunBusy):
                return await self._drive_if_due()
            await asyncio.sleep(wait)
        return BUSY_SECONDS

    async def _take_over(self) -> None:
        journal, run_id = self._journal, self._run_id
        if not (row := await journal.row(run_id)):
            return
        # A worker that lost only Temporal lets go by itself, after its call. That leaves no outcome unknown.
        deadline = time.monotonic() + self._attempt.patience
        while not (release := await journal.hold(run_id)):
            if time.monotonic() > deadline or self.draining.is_set():
                seize = getattr(journal, "seize", None)
                if seize and await self._attempt.is_current() and await seize(run_id):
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
        if (deaths := self._attempt.deaths_at(row.seq)) >= MAX_DEATHS:
            log.error("Run %s is paused. %s", run_id, KILLS_ITS_WORKER)
            return await self._end(row, events.RunPaused(KILLS_ITS_WORKER))
        if deaths and not await self._give_way():
            return 0.0
        try:
            return await self._drive(row)
        except JournalError:
            raise
        except BaseException as error:
            if isinstance(error, GeneratorExit) or (task := asyncio.current_task()) is None or task.cancelling():
                raise
            cause = str(error) if isinstance(error, StepwellError) else f"{type(error).__name__}: {error}"
            log.error("Run %s failed: %s", run_id, cause, exc_info=not isinstance(error, StepwellError))
            return await self._end(row, events.RunFailed(f"A worker could not set up the agent. {cause}", "error"))

    async def _give_way(self) -> bool:
        """Runs that lost their worker with this one get ahead first, or they would be paused too. False on a drain."""
        until = time.monotonic() + self._attempt.patience * random.uniform(0.5, 1.5)
        while time.monotonic() < until and not self.draining.is_set():
            await asyncio.sleep(0.1)
        return not self.draining.is_set()

    async def _drive(self, row: RunRow) -> float | None:
        begin_set_up = functools.partial(self._attempt.begin_set_up, row.seq)
        agent = await self._agents.of(row, await reference_of(self._journal, row.id), begin_set_up)
        if self._attempt.is_retry:  # toolsets and models run the user's code too. A first attempt is spared the request
            await begin_set_up()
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
            recorder = await Recorder.loaded(self._journal, run_id)
            calls = [] if recorder.state.queued else recorder.state.frame.unanswered
            for lost in lost_calls(calls, tools, WORKER_LOST):
                recorder.record(lost)
            await recorder.commit()
            for call in calls:
                if call.phase == "started" and await self._journal.row(child := child_id(call.call.id)):
                    tool = tools.get(call.call.name)
                    inner = tool.agent_for(call.arguments) if isinstance(tool, AgentTool) else None
                    await self._note_lost_calls(child, inner)

    async def _end(self, row: RunRow, ending: events.Event) -> float | None:
        """Another try would only fail again. An error inside the loop is already recorded, and the run not due."""
        async with holding(self._journal, row.id):
            recorder = await Recorder.loaded(self._journal, row.id)
            state = recorder.state
            if state.status == "running" or is_due(state.row):
                recorder.record(events.RunResumed())
                stop(recorder, {}, ending, WORKER_LOST)
                await recorder.commit()
            return _seconds_until(state.wake_at)


def _seconds_until(wake_at: float | None) -> float | None:
    return None if wake_at is None else min(max(wake_at - time.time(), 0.0), LONGEST_TIMER)

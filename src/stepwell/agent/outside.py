"""What people do to a run from outside its loop: decide on a waiting call, or cancel it."""

from __future__ import annotations

import asyncio
import contextlib
import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

from stepwell import events, plain
from stepwell.agent.asking import screen
from stepwell.agent.calling import attempt_lock
from stepwell.agent.decide import CRASHED
from stepwell.agent.driver import Driver
from stepwell.agent.entry import driver_for
from stepwell.agent.loop import stop
from stepwell.agent.open_call import TRANSITIONS, WAITS_FOR, OpenCall, child_id
from stepwell.agent.recorder import Recorder, holding, load
from stepwell.agent.results import screen_result
from stepwell.agent.run import Run
from stepwell.agent.runner import configured_runner
from stepwell.agent.subagent import AgentTool, deps_for
from stepwell.agent.waiting import children_of, note_lost_calls, waiting_calls
from stepwell.errors import Blocked, RunBusy, ToolError, UsageError
from stepwell.events import Decision, Listener, Verdict
from stepwell.journal.store import Journal

if TYPE_CHECKING:
    from stepwell.agent.agent import Agent

CANCEL_PATIENCE = 10.0


async def record_decision(
    agent: Agent | None, journal: Journal, run_id: str, decision: Decision, deps: Any, listener: Listener | None
) -> bool:
    """Store the decision in whichever of the run and its sub-agents has the call. False if none has.

    With no agent none of the user's code is needed, but arguments cannot be edited.
    """
    async with holding(journal, run_id):
        state = await load(journal, run_id)
        recorder = (
            await driver_for(agent, journal, state, deps, listener) if agent else Recorder(journal, run_id, state)
        )
        note_lost_calls(recorder)
        call = state.frame.calls.get(decision.call_id)
        runner = configured_runner() if state.was_queued and not state.started.call_id else None
        if runner:
            await runner.expect(journal, run_id)
        if call and call.phase in WAITS_FOR:
            recorder.record(await _checked(recorder, call, decision))
            await recorder.commit(durable=True)
            return True
        reported = [each for each in state.frame.unanswered if any(p.id == decision.call_id for p in each.pending)]
        known = [(each.call.name, child_id(each.call.id)) for each in reported if each.child]
        for name, child in known or await children_of(journal, state):
            if all(waiting.id != decision.call_id for waiting in await waiting_calls(journal, child)):
                continue
            if state.status == "paused" and not (state.wake_at and state.wake_at <= time.time()):
                # First, so that no decision is ever stored below a run that nothing will wake.
                recorder.record(events.RunPaused(wake_at=time.time()))
                await recorder.commit()
            inner, inner_deps = None, None
            if isinstance(recorder, Driver) and isinstance(tool := recorder.setup.tools.get(name), AgentTool):
                outer = next(each for each in state.frame.unanswered if child_id(each.call.id) == child)
                inner = tool.agent_for(outer.arguments)
                inner_deps = deps_for(inner, recorder)
            if await record_decision(inner, journal, child, decision, inner_deps, None):
                return True
        return False


async def wake(journal: Journal, run_id: str, reference: dict[str, Any] | None = None) -> None:
    """Make a run due, for a server or a worker to go on with. A live or finished one is left alone."""
    runner = configured_runner()
    with contextlib.suppress(RunBusy):
        async with holding(journal, run_id):
            if runner:
                await runner.expect(journal, run_id)
            recorder = await Recorder.loaded(journal, run_id)
            state = recorder.state
            if state.status != "finished":
                if reference and state.configured and state.configured.reference != reference:
                    recorder.record(replace(state.configured, reference=reference))
                if not state.queued:
                    recorder.record(events.RunQueued())
                await recorder.commit(durable=True)
    if runner:
        await runner.wake(journal, run_id)


async def cancel(journal: Journal, run_id: str) -> Run:
    """Ask a live driver to stop and wait for it; with none, record the cancellation here."""
    deadline = time.monotonic() + CANCEL_PATIENCE
    while (release := await journal.hold(run_id)) is None:
        if time.monotonic() > deadline:
            raise RunBusy(f"Run {run_id} was asked to stop, and has not in {CANCEL_PATIENCE:g} s. End its process.")
        await journal.request_stop(run_id)
        await asyncio.sleep(0.05)
    try:
        recorder = await Recorder.loaded(journal, run_id)
        if recorder.state.status == "paused" or recorder.state.wake_at:
            recorder.record(events.RunCancelled())
        stop(recorder, {}, events.RunCancelled(), CRASHED)
        await recorder.commit()
        for _, child in await children_of(journal, recorder.state):
            await cancel(journal, child)
        return Run.of(recorder.state)
    finally:
        release()


async def _checked(driver: Recorder, call: OpenCall, decision: Decision) -> Decision:
    """Refuses, before anything is stored, a decision that cannot be carried out."""
    name, allowed = call.call.name, [step for step in TRANSITIONS[call.phase] if step in get_args(Verdict)]
    if decision.verdict not in allowed:
        why = "may or may not have run" if call.phase == "lost" else f"waits for {WAITS_FOR[call.phase]}"
        raise UsageError(f"{name} {why}, so {decision.verdict} does not apply. Choose: {', '.join(allowed)}.")
    if decision.attempt not in (None, call.attempts):
        raise UsageError(
            f"{name} has been tried again since that decision was made. See what attempt {call.attempts} did."
        )
    if decision.verdict == "retry":
        busy = f"The first attempt at {name} is still running. Wait for it to end, then see what it did."
        async with holding(driver.journal, attempt_lock(call.call.id), busy):
            pass
    if decision.verdict == "result" and isinstance(driver, Driver) and not decision.screened:
        text = await screen_result(driver.setup, name, decision.text, driver.run_id, call.call.id)
        return replace(decision, text=text, screened=True)
    if decision.arguments is None or call.step:  # a workflow checks edits itself, before the call starts
        return replace(decision)
    if not isinstance(driver, Driver):
        raise UsageError(f"Edited arguments must be checked by the code of {name}. Use: stepwell resume --agent")
    try:
        arguments = await screen(driver, call.call, plain.as_json(decision.arguments))
        if name in driver.setup.tools:
            driver.setup.tools[name].parameters.validate(arguments)
    except (Blocked, ToolError) as error:
        raise UsageError(f"The edited arguments of {name} are refused ({error}). The call still waits.") from error
    return replace(decision, arguments=arguments, screened=True)

"""The ways into the loop: a new run, a conversation's next run, and a run that goes on."""

from __future__ import annotations

import contextlib
import os
import re
import threading
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from stepwell import events, plain
from stepwell.agent.asking import prepare
from stepwell.agent.compressing import offer_paging
from stepwell.agent.decide import CRASHED, MAY_HAVE_HAPPENED
from stepwell.agent.driver import Driver, current_parent
from stepwell.agent.due import KILLS_ITS_DRIVER, MAX_DEATHS, deaths, is_due
from stepwell.agent.loop import drive, stop
from stepwell.agent.output import typed_output
from stepwell.agent.prompt import check_history
from stepwell.agent.recorder import Recorder, holding, load
from stepwell.agent.run import Run
from stepwell.agent.runner import configured_runner
from stepwell.agent.setup import Setup
from stepwell.agent.state import State
from stepwell.errors import Blocked, RunBusy, UsageError
from stepwell.events import Listener
from stepwell.journal.store import Journal, Query, conversation_lock
from stepwell.messages import Attachment, Message, ToolSpec

if TYPE_CHECKING:
    from stepwell.agent.agent import Agent

_RUN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:-]{0,99}")
_TWIN_PATIENCE = 2.0
NO_REFERENCE = (
    "STEPWELL_FLEET is set, and a worker could not find this agent. Make it a top-level variable of a module "
    '(or of a script with an `if __name__ == "__main__"` guard), and give any deps to the agent, not to run.'
)


class RunOptions(TypedDict, total=False):
    """docs/agents.md explains each."""

    conversation: str | None
    history: Sequence[Message]
    files: Sequence[str | os.PathLike[str] | Attachment]
    deps: Any
    run_id: str | None
    owner: str
    metadata: Mapping[str, Any]
    client_tools: Sequence[ToolSpec]


async def start(
    agent: Agent,
    journal: Journal,
    prompt: str | events.Prompt,
    options: RunOptions,
    listener: Listener | None,
    *,
    draining: threading.Event | None = None,
) -> Run:
    run_id = run_id_from(options)
    if await _exists(journal, run_id, options):
        return await resume(agent, journal, run_id, options.get("deps"), listener, draining=draining)
    async with _new_run(agent, journal, run_id, prompt, options, listener) as (driver, first):
        driver.draining = draining
        await drive(driver, first)
    return Run.of(driver.state, driver.setup.output)


async def submit(agent: Agent, journal: Journal, prompt: str | events.Prompt, options: RunOptions) -> str:
    """Store a new run for a server or a worker to drive, and return its id. An id that exists is left as it is."""
    run_id = run_id_from(options)
    if not await _exists(journal, run_id, options):
        try:
            await _store_new(agent, journal, run_id, prompt, options)
        except RunBusy:
            if options.get("run_id"):  # another caller may be storing the same run
                await journal.wait(run_id, 0, _TWIN_PATIENCE)
            if not await _exists(journal, run_id, options):
                raise
    return run_id


async def _store_new(
    agent: Agent, journal: Journal, run_id: str, prompt: str | events.Prompt, options: RunOptions
) -> None:
    runner = configured_runner()
    async with _new_run(agent, journal, run_id, prompt, options, None, queues=True) as (driver, first):
        if await _exists(journal, run_id, options):  # stored by another caller since
            return
        if runner:
            if not driver.setup.reference:
                raise UsageError(NO_REFERENCE)
            await runner.expect(journal, run_id)
        try:
            await prepare(driver, first)
            driver.record(events.RunQueued())
        except Blocked as error:
            driver.record(events.RunFailed(f"Blocked: {error}", "blocked"))
        await driver.commit(durable=True)
    if runner:
        await runner.wake(journal, run_id)


async def resume(
    agent: Agent,
    journal: Journal,
    run_id: str,
    deps: Any,
    listener: Listener | None,
    *,
    unattended: bool = False,
    draining: threading.Event | None = None,
) -> Run:
    """`unattended` is for a caller that nobody asked: it goes on only with a run that is due."""
    async with holding(journal, run_id):
        state = await load(journal, run_id)
        if state.status == "finished" or (unattended and state.status != "running" and not is_due(state.row)):
            return Run.of(state, typed_output(agent.output_type))
        if unattended and await deaths(journal, state) >= MAX_DEATHS:
            recorder = Recorder(journal, run_id, state, listener)
            stop(recorder, {}, events.RunPaused(KILLS_ITS_DRIVER), CRASHED)
            await recorder.commit()
            return Run.of(state)
        driver = await driver_for(agent, journal, state, deps, listener)
        driver.draining = draining
        driver.record(events.RunResumed())
        await driver.commit()  # at once, since it voids any stop that a dead driver was asked for
        offer_paging(driver)
        hooked = state.configured and driver.setup.before_request  # their instructions stand until they next run
        driver.configure(state.configured.instructions if state.configured and hooked else agent.instructions)
        await drive(driver)
        return Run.of(state, driver.setup.output)


def run_id_from(options: RunOptions) -> str:
    run_id = options.get("run_id") or os.urandom(8).hex()
    if not _RUN_ID.fullmatch(run_id) or run_id == "last":
        raise UsageError(f"{run_id!r} cannot be a run's id. Use up to 100 letters, digits, and _ . : -")
    return run_id


async def driver_for(agent: Agent, journal: Journal, state: State, deps: Any, listener: Listener | None) -> Driver:
    setup = await Setup.of(agent, deps, state.configured.model if state.configured else "", state.started.tools)
    return Driver(journal, state.started.run_id, state, setup, listener)


async def _exists(journal: Journal, run_id: str, options: RunOptions) -> bool:
    row = await journal.row(run_id) if options.get("run_id") else None
    if row and row.owner != options.get("owner", ""):
        raise UsageError(f"The run id {run_id} is taken. Choose another.")
    return row is not None


@contextlib.asynccontextmanager
async def _new_run(
    agent: Agent,
    journal: Journal,
    run_id: str,
    prompt: str | events.Prompt,
    options: RunOptions,
    listener: Listener | None,
    *,
    queues: bool = False,
) -> AsyncIterator[tuple[Driver, events.Prompt]]:
    """The driver of a run whose start is recorded, while it holds the run and its conversation."""
    first = await agent._prompt(prompt, options.get("files", ())) if isinstance(prompt, str) else prompt
    started, state, model = _started(agent, journal, run_id, options), State(), ""
    async with contextlib.AsyncExitStack() as held:
        previous = None
        if name := options.get("conversation"):
            named = await journal.row(name)
            name = started.conversation = named.conversation if named and named.owner == started.owner else name
            busy = f"Conversation {name} has a run in progress. Wait for it to end."
            await held.enter_async_context(holding(journal, conversation_lock(name, started.owner), busy))
            turns = await journal.rows(Query(conversation=name, owner=started.owner))
            if previous := max(turns, key=lambda row: row.created, default=None):
                model = previous.model
                if queues and previous.status in ("running", "interrupted"):
                    raise RunBusy(busy)
        setup = await Setup.of(agent, options.get("deps"), model, started.tools)
        if previous:
            state = await _wind_up(journal, previous.id)
            started.previous, started.previous_seq = previous.id, state.seq
        await held.enter_async_context(holding(journal, run_id))
        driver = Driver(journal, run_id, state, setup, listener)
        driver.record(started)
        yield driver, first


def _started(agent: Agent, journal: Journal, run_id: str, options: RunOptions) -> events.RunStarted:
    inside, metadata = current_parent.get(), options.get("metadata") or {}
    if not isinstance(metadata, Mapping):
        raise UsageError(f"metadata is a {type(metadata).__name__}. Give a dict.")
    outer = inside.recorder.state.started if inside else events.RunStarted()
    return events.RunStarted(
        agent.name,
        conversation=run_id,
        history=check_history(options.get("history", ())),
        parent=inside.recorder.run_id if inside and inside.recorder.journal is journal else "",
        owner=options.get("owner") or outer.owner,
        call_id=inside.call.call.id if inside and inside.call else "",
        hold_writes=outer.hold_writes,
        metadata=outer.metadata | (plain.as_json(dict(metadata)) if metadata else {}),
        tools=tuple(options.get("client_tools", ())),
    )


async def _wind_up(journal: Journal, run_id: str) -> State:
    """Give each call that a stopped run left open a result, so that the conversation can go on."""
    async with holding(journal, run_id):
        recorder = await Recorder.loaded(journal, run_id)
        state = recorder.state
        if state.status == "paused" or state.queued:
            raise UsageError(
                f"Run {run_id} of this conversation waits for a {'driver' if state.queued else 'decision'}. "
                f"Settle it (stepwell resume {run_id}) or drop it (stepwell cancel {run_id}) first."
            )
        ending = events.RunCancelled("the conversation went on")
        if state.wake_at:
            recorder.record(ending)
        stop(recorder, {}, ending, CRASHED)
        close_open_calls(recorder)
        await recorder.commit()
        return state


def close_open_calls(recorder: Recorder) -> None:
    state = recorder.state
    while call := next(iter(state.frame.unanswered), state.frame.entry):
        if call.phase == "settled" and call.decision and call.decision.verdict == "result":
            recorder.record(events.CallFinished(call.call.id, call.decision.text))
        elif call.may_have_acted or call.phase == "subtask":
            text = f"This call was interrupted. {MAY_HAVE_HAPPENED}"
            recorder.record(events.CallFinished(call.call.id, text, "unknown"))
        else:
            recorder.record(events.CallFinished(call.call.id, "The run stopped before this call.", "skipped"))

"""Crashing an agent at every point of a run, to see that it recovers."""

import asyncio
import inspect
import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from stepwell import overrides
from stepwell.agent.agent import Agent
from stepwell.agent.driver import current_parent
from stepwell.agent.run import Run
from stepwell.errors import JournalError
from stepwell.events import Decision, Event, Pending
from stepwell.journal.memory import MemoryJournal
from stepwell.journal.store import RunRow
from stepwell.testing.cache import ResponseCache, Shelf
from stepwell.threads import ThreadCall
from stepwell.tools.tool import AnyTool, Tool
from stepwell.workflow.rehearsal import Rehearsal

_RUN = "crash-test"
MAX_DECISIONS = 1000


async def crash_test(
    agent: Agent,
    prompt: str,
    *,
    reset: Callable[[], object] | None = None,
    check: Callable[[Run], object] | None = None,
    deps: Any = None,
) -> int:
    """Run once undisturbed, then again with a crash after each event in turn. Returns the number of crashes.

    Each run must end with the first one's output and repeat no write. Your real tools run, so `reset` is called
    before each run, and `check` after it, to assert on what they did. The model is asked only new questions.
    """
    __tracebackhide__ = True
    shelf = Shelf()

    async def attempt(journal: _Mortal) -> Run:
        await _call(reset)
        run = await _see_through(agent, prompt, deps, journal, shelf)
        assert run.status == "finished", f"the run is {run.status}: {run.error}"
        await _call(check, run)
        return run

    expected = await attempt(undisturbed := _Mortal(None, late=False))
    # Dying late lets whatever follows the event happen unrecorded: the window in which effects get repeated.
    points = list(itertools.product(range(1, undisturbed.stored), (False, True)))
    for number, late in points:
        journal = _Mortal(number, late=late)
        try:
            run = await attempt(journal)
            assert run.output == expected.output, f"the output is {run.output!r}, not {expected.output!r}"
        except AssertionError as error:
            when = f"event {number} ({journal.last}){' and what it led to' if late else ''}"
            raise AssertionError(f"After a crash following {when}: {error}") from error
    return len(points)


class _Crash(JournalError):
    """The loop records nothing after a journal's error, just as a dead process would not."""


class _Mortal(MemoryJournal):
    def __init__(self, lifetime: int | None, *, late: bool) -> None:
        super().__init__(keep=None)
        self.lifetime, self.stored, self.last = lifetime, 0, ""
        self.results: dict[str, object] = {}
        self.repeated: list[str] = []
        self._late = late

    async def append(self, row: RunRow, batch: Sequence[Event], *, durable: bool = False) -> None:
        room = len(batch) if self.lifetime is None else self.lifetime - self.stored
        fits = batch if batch[0].seq == 1 and room > 0 else batch[: max(room, 0)]  # a run's start is one piece
        if fits:
            await super().append(
                row if len(fits) == len(batch) else replace(row, seq=fits[-1].seq, status="running"), fits
            )
            self.stored += len(fits)
            self.last = self.last if self.lifetime is None else fits[-1].type
        if self.lifetime is not None and self.stored >= self.lifetime and (len(fits) < len(batch) or not self._late):
            raise _Crash("crashed on purpose")


async def _see_through(agent: Agent, prompt: str, deps: Any, journal: _Mortal, shelf: Shelf) -> Run:
    def cast(agent: Agent) -> Agent:
        if not agent.needs_model:
            return overrides.changed(agent, _rehearsal=_Watching(journal))
        tools = [
            _watched(each, journal) if isinstance(each, Tool) and not each.delegates else each for each in agent.tools
        ]
        return overrides.changed(agent, model=ResponseCache(agent.model, shelf), tools=tools)

    agent, decisions = overrides.changed(agent, journal=journal), list[Decision]()
    with overrides.overriding(cast):
        for _ in range(MAX_DECISIONS):
            try:
                going = (
                    agent.resume(_RUN, *decisions, deps=deps)
                    if decisions
                    else agent.run(prompt, run_id=_RUN, deps=deps)
                )
                run = await going
            except _Crash:
                journal.lifetime, decisions = None, []
                continue
            if not (decisions := [_as_an_operator(call, journal) for call in run.pending[:1]]):
                break
    assert not journal.repeated, f"{journal.repeated[0]} is a write and ran twice"
    return run


class _Watching(Rehearsal):
    def __init__(self, journal: _Mortal) -> None:
        self._journal = journal

    def cast(self, tool: AnyTool) -> AnyTool:
        return _watched(tool, self._journal)


def _as_an_operator(call: Pending, journal: _Mortal) -> Decision:
    """Approves, and settles an unknown outcome by what really happened."""
    if call.reason == "approval":
        return call.approve()
    assert call.reason == "unknown", f"{call.name} waits for input, which a crash test cannot give. Mock it."
    return call.result(journal.results[call.id]) if call.id in journal.results else call.retry()


def _watched(tool: AnyTool, journal: _Mortal) -> AnyTool:
    async def watch(*positional: object, **named: object) -> object:
        parent = current_parent.get()
        assert parent is not None
        assert parent.call is not None
        if tool.effect == "write" and parent.call.call.id in journal.results:
            journal.repeated.append(tool.name)
        value = await ThreadCall(lambda: tool.function(*positional, **named)).result()
        value = journal.results[parent.call.call.id] = await value if inspect.isawaitable(value) else value
        return value

    return tool.standing_in(watch)


async def _call(function: Callable[..., object] | None, *arguments: object) -> None:
    if function and asyncio.iscoroutine(result := function(*arguments)):
        await result

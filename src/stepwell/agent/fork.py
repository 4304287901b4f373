"""A new run that begins with a copy of part of another."""

import os
import time
from dataclasses import replace
from typing import Any, TypedDict

from stepwell import events, plain
from stepwell.agent.asking import new_call_id
from stepwell.agent.entry import close_open_calls
from stepwell.agent.hooks import RequestDraft, run_hooks
from stepwell.agent.open_call import child_id
from stepwell.agent.recorder import Recorder, conversation_events
from stepwell.agent.results import screen_result
from stepwell.agent.setup import Setup
from stepwell.agent.state import fold
from stepwell.errors import Blocked, UsageError
from stepwell.events import Event
from stepwell.journal.codec import from_plain, to_plain
from stepwell.journal.rename import renamed
from stepwell.journal.store import Journal, Query
from stepwell.tools.tool import check_choice


class Edits(TypedDict, total=False):
    """docs/replay.md explains each."""

    message: str
    result: Any
    allow_writes: bool


async def fork(journal: Journal, source: str, at: int, edits: Edits, setup: Setup | None = None) -> str:
    """Store the fork, ready to be resumed, and return its id. With `setup`, its hooks see the edits first."""
    for edit in edits:
        check_choice("An option of fork", edit, list(Edits.__annotations__))
    if not edits.get("message", "given").strip():
        raise UsageError("The fork's message is empty. Say what the agent should do.")
    history = await conversation_events(journal, source)
    earlier = [event for event in history if event.run_id != source]
    if setup:
        edits = await _screened(edits, setup, [*earlier, *history[len(earlier) :][:at]])
    kept = _kept(history[len(earlier) :], earlier, at, edits)
    copier = _Copier(journal, until=kept[-1].time, hold_writes=not edits.get("allow_writes"))
    fork_id = copier.ids[source] = os.urandom(8).hex()
    copied = copier.copy(kept, parent="")
    recorder = Recorder(journal, fork_id, fold([*earlier, *copied]))
    _edit(recorder, source, kept[-1], edits)
    await copier.copy_children(source)  # first, so that a fork that exists is whole
    await journal.append(recorder.state.row, [*copied, *recorder.staged])
    return fork_id


async def _screened(edits: Edits, setup: Setup, history: list[Event]) -> Edits:
    edits, state, last = edits.copy(), fold(history), history[-1] if history else None
    if "message" in edits and last:
        draft = RequestDraft(edits["message"], setup.agent.instructions, (), state.steps + 1, last.run_id, setup.deps)
        try:
            await run_hooks(setup.before_request, draft)
        except Blocked as error:
            raise UsageError(f"That message is blocked ({error}). Give another.") from error
        edits["message"] = draft.prompt or ""
    if "result" in edits and last and setup.after_result:
        names = {call.id: call.name for event in history for call in getattr(event, "calls", ())}
        call_id = getattr(last, "call_id", None) or next(reversed(names), "")
        text = plain.as_text(edits["result"])
        edits["result"] = await screen_result(setup, names.get(call_id, ""), text, last.run_id, call_id)
    return edits


def _kept(own: list[Event], earlier: list[Event], at: int, edits: Edits) -> list[Event]:
    first = next((event.seq for event in own if isinstance(event, events.Prompt)), None)
    if first is None or not 1 <= at <= len(own):
        raise UsageError(f"Run {own[0].run_id} has no event {at} to fork at. See: stepwell show {own[0].run_id}")
    kept = own[: max(at, first)]
    if isinstance(kept[-1], events.RunFinished | events.CallStarted):  # the fork ends, or makes that call, itself
        kept.pop()
    last = kept[-1]
    if "message" in edits and isinstance(last, events.Prompt):
        kept[-1] = replace(last, text=edits["message"], arguments=None)
    elif "result" in edits and isinstance(last, events.CallFinished):
        output = plain.as_json(edits["result"]) if last.exits else None
        kept[-1] = replace(last, **_as_result(edits["result"]), output=output)
    elif not edits.keys() & {"message", "result"}:
        state = fold([*earlier, *kept])
        if state.frame.answer and not state.frame.entry:  # nothing is left but to answer, so that is done again
            del kept[max(index for index, event in enumerate(kept) if isinstance(event, events.Reply)) :]
    return kept


def _as_result(value: object) -> dict[str, Any]:
    is_json = not isinstance(plain.as_json(value), str)
    return {
        "text": plain.as_text(value),
        "outcome": "ok",
        "attachments": (),
        "clip": 0,
        "is_json": is_json,
        "raised": {},
        "of_class": "",
    }


def _edit(recorder: Recorder, source: str, last: Event, edits: Edits) -> None:
    """Record the edits that `_kept` could not make in place."""
    state = recorder.state
    recorder.record(events.Forked(source))
    if "result" in edits and last.type != "call_finished":
        if len(state.frame.unanswered) != 1:
            raise UsageError("That event is not one call's start or result. Fork at the result that you want to edit.")
        recorder.record(events.CallFinished(state.frame.unanswered[0].call.id, **_as_result(edits["result"])))
    if "message" in edits and last.type != "prompt":
        if state.configured and state.configured.model == events.WORKFLOW:
            raise UsageError("A workflow takes no message on its way. Fork at its prompt, or edit a step's result.")
        close_open_calls(recorder)
        recorder.record(events.Prompt(edits["message"]))


class _Copier:
    """Every run and call gets a new id, and times move so that the copy ends now."""

    def __init__(self, journal: Journal, until: float, hold_writes: bool) -> None:
        self.ids: dict[str, str] = {}
        self._journal, self._until, self._hold_writes = journal, until, hold_writes
        self._shift = time.time() - until

    def copy(self, run: list[Event], parent: str) -> list[Event]:
        for event in run:
            for call in (*getattr(event, "calls", ()), *getattr(event, "pending", ())):
                self.ids[child_id(call.id)] = child_id(self.ids.setdefault(call.id, new_call_id()))
        copies = [from_plain(renamed(to_plain(event), lambda old: self.ids.get(old, old))) for event in run]
        for event in copies:
            event.time += self._shift
        started = copies[0]
        assert isinstance(started, events.RunStarted)
        started.parent, started.conversation, started.hold_writes = parent, started.run_id, self._hold_writes
        return copies

    async def copy_children(self, parent: str) -> None:
        for row in await self._journal.rows(Query(parent=parent)):
            history = [event for event in await conversation_events(self._journal, row.id) if event.time <= self._until]
            if own := [event for event in history if event.run_id == row.id]:
                new_id = self.ids.setdefault(row.id, os.urandom(8).hex())
                copied = self.copy(own, parent=self.ids[parent])
                recorder = Recorder(self._journal, new_id, fold([*history[: -len(own)], *copied]))
                if recorder.state.status != "finished":
                    recorder.record(events.Forked(row.id))
                await self.copy_children(row.id)
                await self._journal.append(recorder.state.row, [*copied, *recorder.staged])

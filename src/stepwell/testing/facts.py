"""What happened in a run, without ids, times or the order in which parallel calls ended."""

import contextlib
import difflib
import itertools
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from stepwell import events, plain
from stepwell.agent.calling import HELD
from stepwell.agent.output import OUTPUT_TOOL
from stepwell.context.paging import PAGING_TOOL
from stepwell.events import Event
from stepwell.messages import Attachment
from stepwell.testing.masking import matches

MAX_DIFF_LINES = 40
_CONTEXT = 60
_PROMPT, _CUT, _REQUEST, _REPLY, _CALL, _VERDICT, _END = range(7)

Place = tuple[int, ...]


@dataclass
class Fact:
    place: Place
    """The step, then the position within it. The same place in two runs can be compared."""
    seq: int
    parts: dict[str, str]


@dataclass
class Difference:
    what: str
    step: int
    before: str
    after: str
    event: int | None = None
    """Its number in the first run."""
    other_event: int | None = None
    run_id: str = ""

    @property
    def diff(self) -> str:
        lines = list(difflib.unified_diff(self.before.split("\n"), self.after.split("\n"), n=1, lineterm=""))[3:]
        lines = _focused([line for line in lines if line not in ("-", "+") or (self.before and self.after)])
        more = [f"… and {len(lines) - MAX_DIFF_LINES} more lines"] if len(lines) > MAX_DIFF_LINES else []
        return "\n".join([*lines[:MAX_DIFF_LINES], *more])

    def __str__(self) -> str:
        where = f", event {self.event}" if self.event else ""
        return f"Different at step {self.step}{where} of run {self.run_id}: {self.what}\n{self.diff}"


def compare(before: Fact | None, after: Fact | None, run_id: str) -> Difference | None:
    old, new = before.parts if before else {}, after.parts if after else {}
    if old != new:
        for what in {**old, **new}:
            if what not in old or what not in new or not matches(old[what], new[what]):
                step = max(1, next(fact.place[0] for fact in (before, after) if fact))
                numbers = before.seq if before else None, after.seq if after else None
                return Difference(what, step, old.get(what, ""), new.get(what, ""), *numbers, run_id)
    return None


class FactReader:
    """Give it one run's events in order."""

    def __init__(self) -> None:
        self._step = 0
        self._setup: dict[str, str] = {}
        self._calls: dict[str, tuple[Place, str]] = {}
        self._gated: set[str] = set()

    def read(self, event: Event) -> Fact | None:
        step = self._step
        if isinstance(event, events.CallEvent):
            return self._about_call(event)
        match event:
            case events.Configured():
                self._setup = _setup(event)
            case events.Prompt():
                return Fact((step + 1, _PROMPT), event.seq, {"the prompt": _with(event.text, event.attachments)})
            case events.Compressed():
                return Fact((step + 1, _CUT), event.seq, {"the messages kept": f"{event.kept}\n{event.summary}"})
            case events.Requested():
                return Fact((step + 1, _REQUEST), event.seq, self._setup)
            case events.Reply():
                self._step += 1
                self._calls |= {call.id: ((step + 1, _CALL, n), call.name) for n, call in enumerate(event.calls)}
                calls = [f"{call.name} {_json(call.arguments)} {call.blocked}".strip() for call in event.calls]
                return Fact((step + 1, _REPLY), event.seq, {"the reply": "\n".join([event.text, *calls]).strip()})
            case events.Step():
                position = tuple(map(int, re.split(r"[./]", event.key)))
                self._step, name = max(step, position[0]), event.call.name
                place = (position[0], _CALL, *position[1:], -1)
                self._calls[event.call.id] = place, name
                return Fact(place, event.seq, {f"step {event.key}": f"{name} {_json(event.call.arguments)}"})
            case events.Feedback():
                return Fact((step, _VERDICT), event.seq, {"the feedback on the answer": event.text})
            case events.RunFinished():
                return Fact((step, _END), event.seq, {"the output": plain.as_text(_ordered(event.output))})
        return None

    def _about_call(self, event: events.CallEvent) -> Fact | None:
        place, name = self._calls[event.call_id]
        if name == PAGING_TOOL:  # its pages depend on the model's window, and come from a result that is compared
            return None
        asked = isinstance(event, events.ApprovalRequested)
        if (
            asked or isinstance(event, events.CallStarted | events.InputRequested)
        ) and event.call_id not in self._gated:
            self._gated.add(event.call_id)
            if not (isinstance(event, events.ApprovalRequested) and event.detail == HELD):
                return Fact((*place, 0), event.seq, {f"whether {name} needs approval": "yes" if asked else "no"})
        if isinstance(event, events.SubtaskOpened):
            return Fact((*place, 1), event.seq, {f"the subtask of {name}": event.text})
        if isinstance(event, events.CallFinished):
            text = event.text
            if name == OUTPUT_TOOL:  # it repeats the arguments, in their order
                with contextlib.suppress(ValueError):
                    text = _json(plain.loads(text))
            return Fact((*place, 2), event.seq, {f"the result of {name}": _with(text, event.attachments)})
        return None


def facts_of(run: Iterable[Event]) -> dict[Place, Fact]:
    reader = FactReader()
    return {fact.place: fact for event in run if (fact := reader.read(event))}


def first_difference(first: list[Event], second: list[Event]) -> Difference | None:
    one, other = facts_of(first), facts_of(second)
    places = sorted(one.keys() | other.keys())
    return next(filter(None, (compare(one.get(at), other.get(at), first[0].run_id) for at in places)), None)


def _setup(event: events.Configured) -> dict[str, str]:
    tools = {tool.name: _ordered(tool) for tool in event.tools if tool.name != PAGING_TOOL}
    return {
        "the instructions": event.instructions,
        "the list of tools": "\n".join(sorted(tools)),
        **{f"the tool {name}": json.dumps(tools[name], indent=1, ensure_ascii=False) for name in sorted(tools)},
        "the dialect": event.dialect,
        "the model settings": "\n".join(f"{name}: {value!r}" for name, value in _ordered(event.settings).items()),
    }


def _ordered(value: object) -> Any:
    """The order of an object's keys means nothing, and a formatter may have changed it in a recording."""
    return json.loads(plain.dumps(value), object_pairs_hook=lambda pairs: dict(sorted(pairs)))


def _json(value: object) -> str:
    return plain.dumps(_ordered(value))


def _with(text: str, attachments: Iterable[Attachment]) -> str:
    return text + "".join(f"\n[{each.media_type} {plain.digest(each.base64)}]" for each in attachments)


def _focused(lines: list[str]) -> list[str]:
    """Long lines cut down to where they differ."""
    removed, added = ([line[1:] for line in lines if line.startswith(sign)] for sign in "-+")
    start = 0
    if removed and added:
        pairs = itertools.zip_longest(removed[0], added[0])
        start = next((position for position, (old, new) in enumerate(pairs) if old != new), 0)
    skip = max(0, start - _CONTEXT)

    def focus(line: str) -> str:
        begin = skip if line[1:] in removed[:1] + added[:1] else 0
        text = line[1 + begin :]
        return line[:1] + "…" * bool(begin) + text[: _CONTEXT * 3] + "…" * (len(text) > _CONTEXT * 3)

    return list(map(focus, lines))

"""Keeping any Python object in the journal."""

import dataclasses
import itertools
import os
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel

from stepwell import events, plain
from stepwell.agent.driver import current_parent
from stepwell.agent.recorder import Recorder
from stepwell.agent.state import State
from stepwell.journal.location import open_journal
from stepwell.journal.memory import MemoryJournal
from stepwell.journal.privacy import is_private
from stepwell.threads import blocking
from stepwell.tools.context import current_branch

MAX_DEPTH = 20
MAX_ITEMS = 1000
MAX_CHARACTERS = 1_000_000
_COST_OF_A_VALUE = 20


def log(value: object, label: str = "") -> None:
    """Inside a tool, a grader or a workflow, add `value` to that run. Elsewhere it becomes a small run of its own."""
    key = branch.next_key("log") if (branch := current_branch.get()) else ""
    if parent := current_parent.get():
        if key not in parent.recorder.state.logged_keys:
            parent.recorder.record_soon(events.Logged(snapshot(value), label, key))
    else:
        with Logbook(label or "log") as book:
            book.log(value, label)


class Logbook:
    """A run that holds only logged values. It blocks for each write, so it needs no event loop."""

    def __init__(self, title: str, journal: str | os.PathLike[str] | None = None) -> None:
        self.id = os.urandom(8).hex()
        self._journal = MemoryJournal() if is_private() and journal is None else open_journal(journal)
        self._state = State()
        self._release = blocking(self._journal.hold(self.id))
        self._write(events.RunStarted("log", conversation=self.id), events.Prompt(title))

    def log(self, value: object, label: str = "") -> None:
        self._write(events.Logged(snapshot(value), label))

    def close(self) -> None:
        if self._release:
            self._write(events.RunFinished())
            self._release()
            self._release = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _write(self, *new: events.Event) -> None:
        async def write() -> None:
            recorder = Recorder(self._journal, self.id, self._state)
            for event in new:
                recorder.record(event)
            await recorder.commit()

        blocking(write())


def snapshot(value: object) -> Any:
    """`value` as JSON data of bounded size. What has no JSON form becomes its `repr`."""
    return _Snapshot().of(value, ())


class _Snapshot:
    def __init__(self) -> None:
        self._room = MAX_CHARACTERS

    def of(self, value: Any, within: tuple[int, ...]) -> Any:
        self._room -= _COST_OF_A_VALUE
        if id(value) in within:
            return "<cycle>"
        if len(within) > MAX_DEPTH:
            return "<nested too deep>"
        try:
            return self._convert(value, (*within, id(value)))
        except Exception as error:  # noqa: BLE001  (logging must not break the program)
            return f"<{type(value).__name__} that raised {type(error).__name__}>"

    def _convert(self, value: Any, within: tuple[int, ...]) -> Any:
        if isinstance(value, BaseModel):
            value = dict(value)
        elif dataclasses.is_dataclass(value) and not isinstance(value, type):
            value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.repr}
        if isinstance(value, Mapping):
            pairs = {str(self.of(key, within)): self.of(item, within) for key, item in self._some(value.items())}
            return pairs | ({"…": f"{len(value) - len(pairs):,} more"} if len(pairs) < len(value) else {})
        if isinstance(value, list | tuple | set | frozenset):
            items = [self.of(item, within) for item in self._some(value)]
            return items + ([f"… {len(value) - len(items):,} more"] if len(items) < len(value) else [])
        if value is None or isinstance(value, bool | float) or (isinstance(value, int) and value.bit_length() < 64):
            return plain.as_json(value)
        if isinstance(value, bytes | bytearray):
            value = value[:MAX_CHARACTERS]
        text = value if isinstance(value, str) else value.isoformat() if hasattr(value, "isoformat") else repr(value)
        room, self._room = max(self._room, 100), self._room - len(text)
        return str(text) if len(text) <= room else f"{text[:room]}… {len(text) - room:,} more characters"

    def _some(self, items: Any) -> Any:
        return itertools.takewhile(lambda _: self._room > 0, itertools.islice(items, MAX_ITEMS))

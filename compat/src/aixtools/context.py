"""Values that components share, and that concurrent tasks and runs do not."""

import asyncio
import contextlib
import threading
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from typing import Any
from weakref import WeakKeyDictionary, ref

from stepwell.agent.driver import current_parent

user_id_var: ContextVar[str | None] = ContextVar("user_id", default=None)
session_id_var: ContextVar[str | None] = ContextVar("session_id", default=None)
auth_token_var: ContextVar[str | None] = ContextVar("auth_token", default=None)

_Values = WeakKeyDictionary["Context", Mapping[str, Any]]
_of_task: ContextVar[_Values | None] = ContextVar("of_task", default=None)
"""Replaced at each change, so that a task keeps what it started with."""
_of_runs: ContextVar[tuple[_Values, ...]] = ContextVar("of_runs", default=())
"""Changed in place, since each tool may have a thread or a task of its own. The innermost run is first."""
_of_served_runs: WeakKeyDictionary[object, _Values] = WeakKeyDictionary()
_changing = threading.Lock()


class Context:
    """A task starts with its starter's values, and a bare thread with the creator's. Their changes are their own.

    The tools of one run share theirs, and hand them to the run's caller when it ends.
    """

    def __init__(self, values: Mapping[str, Any] | None = None, /, **named: Any) -> None:
        self._creator = ref(_worker())
        self._of_creator: Mapping[str, Any] = {}
        """For a thread that inherits nothing."""
        self.update(values, **named)

    def get(self, key: str, default: Any = None) -> Any:
        return self._values().get(key, default)

    def set(self, key: str, value: Any) -> None:
        self.update({key: value})

    def update(self, values: Mapping[str, Any] | None = None, /, **named: Any) -> None:
        with _changing:
            self._store({**self._values(), **(values or {}), **named})

    def delete(self, key: str) -> None:
        with _changing:
            self._store({name: value for name, value in self._values().items() if name != key})

    def clear(self) -> None:
        self._store({})

    def to_dict(self) -> dict[str, Any]:
        return dict(self._values())

    def __getitem__(self, key: str) -> Any:
        return self._values()[key]

    def __contains__(self, key: object) -> bool:
        return key in self._values()

    __setitem__, __delitem__ = set, delete

    def __repr__(self) -> str:
        return f"<Context with {', '.join(map(str, self._values())) or 'nothing'}>"

    def _values(self) -> Mapping[str, Any]:
        layers = (*_runs(), _of_task.get())
        return next((each[self] for each in layers if each and self in each), self._of_creator)

    def _store(self, values: Mapping[str, Any]) -> None:
        if runs := _runs():
            runs[0][self] = values
        else:
            _of_task.set(WeakKeyDictionary({**(_of_task.get() or {}), self: values}))
        if self._creator() is _worker() and not runs:
            self._of_creator = values


@contextlib.contextmanager
def shared_by_one_run() -> Iterator[None]:
    changed: _Values = WeakKeyDictionary()
    token = _of_runs.set((changed, *_runs()))
    try:
        yield
    finally:
        _of_runs.reset(token)
        for context, values in list(changed.items()):
            context._store(values)


def _runs() -> tuple[_Values, ...]:
    if (runs := _of_runs.get()) or not (parent := current_parent.get()):
        return runs
    return (_of_served_runs.setdefault(parent.recorder, WeakKeyDictionary()),)


def _worker() -> object:
    try:
        return asyncio.current_task() or threading.current_thread()
    except RuntimeError:
        return threading.current_thread()

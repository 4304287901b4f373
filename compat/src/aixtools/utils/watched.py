"""JSON values that report when they are changed in place, at any depth."""

import copy
import json
from collections.abc import Callable
from typing import Any


class Watch:
    """One value. `on_change` is called after each change to it, until it is set to None."""

    def __init__(self, value: Any, on_change: Callable[["Watch"], None]) -> None:
        self.on_change: Callable[[Watch], None] | None = on_change
        self.saved = json.dumps(value, ensure_ascii=False)
        """The value as it last was, which shows what a change was."""
        self.value = self._watched(value)

    def changed(self, part: Any) -> None:
        if self.on_change:
            self.on_change(self)
            self._adopt(part)

    def _watched(self, value: Any) -> Any:
        if not isinstance(value, dict | list) or getattr(value, "watch", None) is self:
            return value
        twin: Any = _Dict(value) if isinstance(value, dict) else _List(value)
        twin.watch = self
        self._adopt(twin)
        return twin

    def _adopt(self, part: Any) -> None:
        kind: Any = dict if isinstance(part, dict) else list
        for place, item in list(part.items() if kind is dict else enumerate(part)):
            kind.__setitem__(part, place, self._watched(item))


def three_way(before: Any, ours: Any, theirs: Any) -> Any:
    """Two changes to `before` as one. Objects merge by key, and what we appended goes on their list. Otherwise ours."""
    if all(isinstance(each, dict) for each in (before, ours, theirs)):
        result = {key: value for key, value in theirs.items() if key in ours or key not in before}
        for key, value in ours.items():
            if key not in before or not _same(value, before[key]):
                result[key] = three_way(before.get(key), value, theirs.get(key))
        return result
    are_lists = all(isinstance(each, list) for each in (before, ours, theirs))
    if are_lists and _same(ours[: len(before)], before):
        return theirs + ours[len(before) :]
    return ours


def _same(one: Any, other: Any) -> bool:
    return json.dumps(one) == json.dumps(other)  # to ==, 1 is True and NaN is not itself


def _reporting(kind: type, *methods: str) -> Any:
    def report(name: str) -> Callable[..., Any]:
        def method(self: Any, *args: Any, **kwargs: Any) -> Any:
            result = getattr(kind, name)(self, *args, **kwargs)
            self.watch.changed(self)
            return self[args[0]] if name == "setdefault" else result

        return method

    def as_plain(self: Any, _protocol: int) -> Any:
        return kind, (copy.deepcopy(kind(self)),)

    members = {name: report(name) for name in ("__setitem__", "__delitem__", "pop", "clear", *methods)}
    return type(kind.__name__, (kind,), {**members, "__reduce_ex__": as_plain})


_Dict = _reporting(dict, "__ior__", "update", "setdefault", "popitem")
_List = _reporting(list, "__iadd__", "__imul__", "append", "extend", "insert", "remove", "sort", "reverse")

"""The one kind of registry behind every extension point."""

import importlib
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar, cast

from stepwell.errors import UsageError

T = TypeVar("T")


class Registry(Generic[T]):
    """Things by name: built in, registered by the user, or declared as entry points of `group`.

    Built-ins are given as `module:attribute` and imported on first use. Entry points are
    scanned only when a name is not otherwise known, since the scan is slow.
    """

    def __init__(self, kind: str, group: str, built_in: Mapping[str, str]) -> None:
        self._kind = kind
        self._group = group
        self._paths = dict(built_in)
        self._loaded: dict[str, T] = {}
        self._scanned = False

    def register(self, name: str, item: T) -> None:
        """Add `item`, replacing any other of that name."""
        self._loaded[name] = item

    def get(self, name: str) -> T:
        if name not in self:
            raise UsageError(f"There is no {self._kind} {name!r}. Choose one of: {', '.join(self.names())}.")
        if name not in self._loaded:
            module, _, attributes = self._paths[name].partition(":")
            item: object = importlib.import_module(module)
            for attribute in filter(None, attributes.split(".")):
                item = getattr(item, attribute)
            self._loaded[name] = cast(T, item)
        return self._loaded[name]

    def names(self) -> list[str]:
        self._scan()
        return sorted({*self._paths, *self._loaded})

    def __contains__(self, name: str) -> bool:
        if name not in self._loaded and name not in self._paths:
            self._scan()
        return name in self._loaded or name in self._paths

    def _scan(self) -> None:
        if not self._scanned:
            from importlib.metadata import entry_points

            for point in entry_points(group=self._group):
                self._paths.setdefault(point.name, f"{point.module}:{point.attr or ''}")
            self._scanned = True


def lazy_exports(package: str, **homes: str) -> tuple[list[str], Callable[[str], object]]:
    """A package's `__all__` and `__getattr__`, which import each name from its module on first use."""

    def find(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{package}.{homes[name]}"), name)

    return list(homes), find

"""Memory that a worker shares with its parent, which reads there what the worker was doing when it died."""

import contextlib
import mmap
import threading
from collections.abc import Iterator

PLACES = {
    "before_effect": "inside a write, before its effect",
    "after_effect": "inside a write, after its effect",
    "append": "inside an append to the journal",
    "mcp": "inside an MCP call",
    "request": "waiting for the model",
    "stream": "in a model's stream",
    "summary": "compressing",
    "child": "inside a sub-agent or a child workflow",
    "workflow": "inside a workflow",
    "resume": "deciding or resuming, before the run goes on",
}


def shared_integers(count: int) -> memoryview:
    """Zeros that every process forked from now on sees and changes."""
    return memoryview(mmap.mmap(-1, 8 * count)).cast("q")


class Board:
    def __init__(self) -> None:
        self._counts = shared_integers(len(PLACES) + 1)
        self._mutex = threading.Lock()

    @property
    def appends(self) -> int:
        return self._counts[-1]

    def count_append(self) -> None:
        self._counts[-1] += 1

    def move(self, place: str, by: int) -> None:
        with self._mutex:
            self._counts[list(PLACES).index(place)] += by

    @contextlib.contextmanager
    def at(self, place: str) -> Iterator[None]:
        self.move(place, 1)
        try:
            yield
        finally:
            self.move(place, -1)

    def places(self) -> list[str]:
        return [place for place, count in zip(PLACES, self._counts, strict=False) if count]

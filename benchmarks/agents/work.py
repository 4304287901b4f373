"""The kinds of work, which the server and each measuring process both know."""

from typing import NamedTuple

WORD = " word"
ARGUMENT_CHUNK = 20
PACE = 0.001
SLOW_REPLY = 0.05


class Work(NamedTuple):
    kind: str
    size: int
    runs: int
    """One after another, or at once if the kind is `slow`. With none, it is the cold start."""
    units: float
    """What the milliseconds of all those runs are divided by."""


WORK = {
    "cold": Work("steps", 1, 0, 1),
    "step10": Work("steps", 10, 20, 200),
    "step200": Work("steps", 200, 1, 200),
    "chunk": Work("text", 5000, 2, 10),
    "argument": Work("argument", 200_000, 1, 1),
    "paced": Work("paced", 1500, 1, 1.5),
    "concurrent": Work("slow", 5, 200, 1),
}


def long_text(size: int) -> str:
    line = 'print("a line of a file that the model writes")\n'
    return (line * (size // len(line) + 1))[:size]

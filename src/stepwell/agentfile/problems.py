"""What is wrong with an agentfile, and where."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from stepwell.agentfile.finding import shown
from stepwell.errors import UsageError

Key = tuple[str | int, ...]
Level = Literal["error", "unready", "warning"]
"""`unready`: the file is sound, but cannot run until something is supplied. It stops a run, and otherwise warns."""


@dataclass(frozen=True)
class Problem:
    level: Level
    file: str
    line: int
    key: str
    message: str
    suggestion: str

    def __str__(self) -> str:
        level = "error" if self.level == "error" else "warning"
        parts = f"{self.file}:{self.line}", level, self.key, f"{self.message} {self.suggestion}".strip()
        return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in ": ".join(filter(None, parts)))


class AgentfileError(UsageError):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = [replace(each, level="error") for each in problems]
        super().__init__("\n".join(map(str, self.problems)))


@dataclass
class Report:
    path: Path
    lines: dict[Key, int] = field(default_factory=dict)
    _found: dict[Problem, None] = field(default_factory=dict)

    def add(self, level: Level, key: Key, message: str, suggestion: str = "", *, line: int = 0) -> None:
        nearest = next((self.lines[key[:end]] for end in range(len(key), 0, -1) if key[:end] in self.lines), 1)
        self._found[Problem(level, shown(self.path), line or nearest, dotted(key), message, suggestion)] = None

    def error(self, key: Key, message: str, suggestion: str = "") -> None:
        self.add("error", key, message, suggestion)

    def warn(self, key: Key, message: str, suggestion: str = "") -> None:
        self.add("warning", key, message, suggestion)

    def at(self, *levels: Level) -> list[Problem]:
        return sorted((each for each in self._found if each.level in levels), key=lambda each: each.line)

    def raise_for(self, *levels: Level) -> None:
        if problems := self.at(*levels):
            raise AgentfileError(problems)


def dotted(key: Key) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).removeprefix(".")


def closest(name: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    by_spelling = {each.lower(): each for each in known}
    matches = difflib.get_close_matches(name.lower(), by_spelling, n=1, cutoff=cutoff)
    return by_spelling[matches[0]] if matches else None


def choose_from(name: str, known: Iterable[str]) -> str:
    known = list(known)
    if close := closest(name, known):
        return f"Did you mean {close}?"
    return f"Choose one of: {', '.join(known)}." if known else "There is none to choose from: remove it."

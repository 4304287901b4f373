"""Any Python text in a database's text column, which takes neither NUL nor lone surrogates."""

import dataclasses
import re
from collections.abc import Iterable
from typing import Any

from stepwell.journal.store import RunRow

ROW_COLUMNS = [field.name for field in dataclasses.fields(RunRow)]

_MARK = "\ufdd0"  # a noncharacter, which Unicode sets aside for such uses
_UNSTORABLE = re.compile(f"[\0\ud800-\udfff{_MARK}]")
_ESCAPE = re.compile(f"{_MARK}([0-9a-f]{{4}})")


def escaped(text: str) -> str:
    """Different texts stay different, and a prefix stays a prefix."""
    if text.isascii() and "\0" not in text:
        return text
    return _UNSTORABLE.sub(lambda match: f"{_MARK}{ord(match[0]):04x}", text)


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if _MARK in text else text


def stored(values: Iterable[object]) -> list[Any]:
    return [escaped(value) if isinstance(value, str) else value for value in values]


def row_from(values: Iterable[Any]) -> RunRow:
    fields: list[Any] = [unescaped(value) if isinstance(value, str) else value for value in values]
    return RunRow(*fields)

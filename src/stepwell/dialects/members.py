"""Parameter deltas from a JSON object that is still being written.

This only finds where values begin and end. The arguments themselves come from a real JSON parser.
"""

import re
from collections.abc import Collection
from json.decoder import scanstring  # type: ignore[attr-defined]

from stepwell.dialects.scanner import Scanner

_NAME = r'(?:[^"\\]|\\.){0,256}'
_MEMBER = re.compile(
    rf'[\s,]*(?:"({_NAME})"\s{{0,64}}:\s{{0,64}}(?=\S)|((?:"{_NAME}(?:\\|"\s{{0,64}}(?::\s{{0,64}})?)?)?\Z))?',
    re.DOTALL,
)
_SHORT_CHUNK = 256
_HEX = "[0-9a-fA-F]"
_HIGH = rf"\\u[dD][89abAB]{_HEX}{{2}}"
_ESCAPE = rf'\\["\\/bfnrt]|\\u(?![dD][89abAB]){_HEX}{{4}}|{_HIGH}\\u[dD][c-fC-F]{_HEX}{{2}}'
_DECODABLE = re.compile(rf'[^"\\]*(?:(?:{_ESCAPE})[^"\\]*)*')
_UNFINISHED_ESCAPE = re.compile(rf"(?:{_HIGH})?(?:\\(?:u{_HEX}{{0,3}})?)?\Z")
_LONE_HALF = re.compile(_HIGH)
_SCALAR = re.compile(r"[\w.+-]*")
_IN_STRING = r'[^"\\]*(?:\\.[^"\\]*)*'
_REST_OF_STRING = re.compile(_IN_STRING, re.DOTALL)
_TO_BRACKET = re.compile(rf'[^"{{}}\[\]<]*(?:"{_IN_STRING}"[^"{{}}\[\]<]*)*', re.DOTALL)


def end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    """For a pattern that matches anywhere, if only the empty string."""
    return pattern.match(text, at).end()  # type: ignore[union-attr]


class Members(Scanner):
    """Enter `_member` after the opening brace, with `_depth` braces open. `_object_ended` is called at the last."""

    _depth = 0
    _value_depth = 0
    """The depth at which the open array or object ends, or 0 while text is only being passed over."""
    _quoted = False
    started = 0
    """How many parameters have begun."""

    def _object_ended(self, text: str, at: int) -> int:
        raise NotImplementedError

    def _member(self, text: str, at: int) -> int:
        found = _MEMBER.match(text, at)
        assert found
        name, at = found[1], found.end()
        if name is None:
            if found[2] is not None:
                self._held = found[2]
            else:
                self._value_depth, self._state = 0, self._nested
            return at
        self.started += 1
        self._begin_value(_decoded(name) if "\\" in name else name)
        first = text[at]
        if first == '"':
            self._state = self._string
            return at + 1
        self._value_depth = self._depth
        self._state = self._nested if first in "[{" else self._scalar
        return at

    def _string(self, text: str, at: int) -> int:
        size = len(text)
        if size < _SHORT_CHUNK and text[-1] != "\\" and "\\u" not in text:  # no escape is unfinished
            try:
                piece, end = scanstring(text + '"', at, False)
            except ValueError:
                return self._any_string(text, at)
            if end > size:
                self._write(piece)
                return size
            self._end_value(piece)
            self._state = self._member
            return int(end)
        return self._any_string(text, at)

    def _any_string(self, text: str, at: int) -> int:
        end = end_of(_DECODABLE, text, at)
        piece = _decoded(text[at:end])
        if text.startswith('"', end):
            self._end_value(piece)
            self._state = self._member
            return end + 1
        self._write(piece)
        return end if end == len(text) else self._odd_escape(text, end)

    def _odd_escape(self, text: str, at: int) -> int:
        if _UNFINISHED_ESCAPE.match(text, at):
            return self._hold(text, at)
        end = at + (6 if _LONE_HALF.match(text, at) else 2)
        self._write(_decoded(text[at:end]))
        return end

    def _scalar(self, text: str, at: int) -> int:
        end = end_of(_SCALAR, text, at)
        if end == len(text):
            self._write(text[at:])
        else:
            self._end_value(text[at:end])
            self._state = self._member
        return end

    def _nested(self, text: str, at: int) -> int:
        end, size = at, len(text)
        if self._quoted:
            end = text.find('"', at)
            if end < 0 or text[end - 1] == "\\":
                end = end_of(_REST_OF_STRING, text, at)
            if end < size and text[end] == '"':
                self._quoted, end = False, end + 1
        while not self._quoted and (end := _TO_BRACKET.match(text, end).end()) < size:  # type: ignore[union-attr]
            mark = text[end]
            if mark == "<":  # a tag, so the JSON is broken
                self._write(text[at:end] if self._value_depth else "")
                return self._object_ended(text, end)
            end += 1
            if mark == '"':  # a string that goes on in the next chunk
                self._quoted, end = True, end_of(_REST_OF_STRING, text, end) if text[-1] == "\\" else size
                break
            self._depth += 1 if mark in "[{" else -1
            if self._depth <= self._value_depth:
                if not self._value_depth:
                    return self._object_ended(text, end)
                self._end_value(text[at:end])
                self._state = self._member
                return end
        if self._value_depth:
            self._write(text[at:end])
        return size if end == size else self._hold(text, end)


class ArgumentParser(Members):
    """Reads the arguments of one native call."""

    def __init__(self, index: int, streamable: Collection[str]) -> None:
        super().__init__()
        self._index, self._streamable, self._state = index, streamable, self._before

    def let_go(self) -> None:
        """Its state refers back to it, which would leave it to the garbage collector."""
        del self._state

    def _before(self, text: str, at: int) -> int:
        if not (rest := text[at:].lstrip()):
            return len(text)
        self._depth, self._state = 1, self._member if rest[0] == "{" else self._ignore
        return len(text) - len(rest) + 1

    def _object_ended(self, text: str, at: int) -> int:
        self._state = self._ignore
        return at


def _decoded(escaped: str) -> str:
    try:
        return str(scanstring(escaped + '"', 0, False)[0])
    except ValueError:
        return escaped

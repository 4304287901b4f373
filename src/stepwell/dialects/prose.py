"""The text around calls. What is quoted in it is never a call: fenced code, inline code, leading thoughts."""

import re
from collections.abc import Callable

from stepwell.dialects.members import end_of
from stepwell.dialects.scanner import Scanner
from stepwell.events import Text

SPACE = re.compile(r"\s*")
_BLANKS = re.compile(r"[ \t\r]*")
_RUNS = {"`": re.compile("`*"), "~": re.compile("~*")}
_SHORT_SPAN = re.compile(r"`[^`\n]+`(?=[^`])")
_IN_SPAN = re.compile(r"[^`\n]*")
_LANGUAGE = re.compile(r"[\w+#. \r-]*")
_THINK, _END_THINK = "<think>", "</think>"
_FENCE_LENGTH = 3
_FENCE_SLACK = 3
"""Markdown lets a closing fence stand this much further right than its opening."""


def unfinished(*words: str) -> str:
    """A pattern for the beginning of any of `words` at the end of the text."""
    options = []
    for word in words:
        rest = ""
        for letter in reversed(word[1:]):
            rest = f"(?:{re.escape(letter)}{rest})?"
        options.append(rf"{re.escape(word[0])}{rest}\Z")
    return "|".join(options)


def marks(openings: str) -> re.Pattern[str]:
    """All that `Prose` stops at, given a pattern for where a call may begin."""
    return re.compile(f"`|~|{openings}")


_THOUGHTS_END = re.compile(f"({_END_THINK})|{unfinished(_END_THINK)}")


class Prose(Scanner):
    """Calls `_opening` wherever one of its `marks` stands unquoted."""

    def __init__(self, stops: re.Pattern[str], *, may_think: bool = True) -> None:
        super().__init__()
        self._marks = stops
        self._said: list[str] = []
        self._since = 0
        """Where in `_said` the text after the last call begins."""
        self._state = self._start if may_think else self._prose

    @property
    def text(self) -> str:
        return "".join(self._said)

    def _opening(self, text: str, at: int) -> int:
        raise NotImplementedError

    def _say(self, piece: str) -> None:
        if piece:
            self._said.append(piece)
            self._out.append(Text(piece))

    def _pass(self, text: str, at: int, end: int) -> int:
        self._say(text[at:end])
        return end

    def _indent(self) -> int | None:
        """How far into its line the next character is, or None if words stand before it."""
        width = 0
        for position in range(len(self._said) - 1, self._since - 1, -1):
            piece = self._said[position]
            kept = piece.rstrip(" \t>")
            width += len(piece) - len(kept)
            if kept:
                return width if kept[-1] == "\n" else None
        return width

    def _prose(self, text: str, at: int) -> int:
        found = self._marks.search(text, at)
        if found is None:
            piece = text[at:]
            self._said.append(piece)
            self._out.append(Text(piece))
            return len(text)
        start = found.start()
        if text[start] == "`" and (span := _SHORT_SPAN.match(text, start)):
            return self._pass(text, at, span.end())
        if start > at:
            self._say(text[at:start])
        if text[start] in "`~":
            return self._begin_run(text, start, self._open_code)
        return self._opening(text, start)

    def _start(self, text: str, at: int) -> int:
        at = self._pass(text, at, end_of(SPACE, text, at))
        if text.startswith(_THINK, at):
            self._state = self._thoughts
        elif _THINK.startswith(text[at : at + len(_THINK)]):
            return self._hold(text, at)
        else:
            self._state = self._prose
        return at

    def _thoughts(self, text: str, at: int) -> int:
        found = _THOUGHTS_END.search(text, at)
        if found and found[1]:
            self._state = self._prose
            return self._pass(text, at, found.end())
        return self._hold(text, self._pass(text, at, found.start() if found else len(text)))

    def _begin_run(self, text: str, at: int, then: Callable[[], None]) -> int:
        self._mark, self._length, self._column, self._then = text[at], 0, self._indent(), then
        self._state = self._run
        return at

    def _run(self, text: str, at: int) -> int:
        end = self._pass(text, at, end_of(_RUNS[self._mark], text, at))
        self._length += end - at
        if end < len(text):
            self._then()
        return end

    def _open_code(self) -> None:
        self._opened, self._opened_at = self._length, self._column
        self._may_fence = self._length >= _FENCE_LENGTH
        if self._mark == "`":
            self._state = self._span
        else:
            self._state = self._fence if self._may_fence and self._column is not None else self._prose

    def _span(self, text: str, at: int) -> int:
        """Inline code ends with its line, where three backticks turn out to have opened a fence."""
        end = self._pass(text, at, end_of(_IN_SPAN, text, at))
        if self._may_fence and self._opened_at is None and not _LANGUAGE.fullmatch(text, at, end):
            self._may_fence = False
        if text.startswith("`", end):
            return self._begin_run(text, end, self._close_span)
        if end < len(text):
            self._state = self._fence if self._may_fence else self._prose
        return end

    def _close_span(self) -> None:
        self._state = self._prose if self._length == self._opened else self._span

    def _fence(self, text: str, at: int) -> int:
        end = text.find(self._mark, at)
        if end < 0:
            return self._pass(text, at, len(text))
        return self._begin_run(text, self._pass(text, at, end), self._close_fence)

    def _close_fence(self) -> None:
        column, opened_at = self._column, self._opened_at
        in_place = column is not None and (opened_at is None or column <= opened_at + _FENCE_SLACK)
        self._state = self._fence_end if in_place and self._length >= self._opened else self._fence

    def _fence_end(self, text: str, at: int) -> int:
        end = self._pass(text, at, end_of(_BLANKS, text, at))
        if end < len(text):
            self._state = self._prose if text[end] == "\n" else self._fence
        return end


class _Unquoted(Prose):
    def __init__(self) -> None:
        super().__init__(marks(r"[^`~]"))
        self.kept: list[str] = []

    def _opening(self, text: str, at: int) -> int:
        end = end_of(re.compile(r"[^`~]*"), text, at)
        self.kept.append(text[at:end])
        return self._pass(text, at, end)


def unquoted(reply: str) -> str:
    """The reply without what it quotes, for a parser that knows nothing of code fences."""
    reader = _Unquoted()
    reader.feed(reply)
    return "".join(reader.kept)


def unopened_thoughts(reply: str, said: str) -> str:
    """The thoughts that begin `reply`, if a chat template put their `<think>` in the prompt.

    `said` is the reply without its calls: a closing tag in a value, or in quoted code, ends no thoughts.
    """
    if _END_THINK not in said or _THINK in reply or reply.count(_END_THINK) > 1 or _END_THINK not in unquoted(said):
        return ""
    thoughts, tag, answer = reply.partition(_END_THINK)
    return thoughts + tag if answer.strip() else ""

"""Printing a run as it goes: the answer on stdout, everything else on stderr."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TextIO

from stepwell import events
from stepwell.cli.terminal import one_line, put, safe
from stepwell.cli.wording import Narrator
from stepwell.events import Delta, Event

LINE_WIDTH = 300
_QUIET = (
    "started",
    "setup",
    "prompt",
    "request",
    "step",
    "timer",
    "queued",
    "reply",
    "waiting",
    "unknown",
    "resumed",
    "paused",
    "log",
    "finished",
)
_REPORTED_AT_THE_END = ("failed", "cancelled")


@contextlib.contextmanager
def reserved_stdout() -> Iterator[TextIO]:
    """The real stdout. Meanwhile, what tools and their child processes print goes to stderr."""
    sys.stdout.flush()
    with open(os.dup(1), "w", encoding=sys.stdout.encoding, errors="backslashreplace") as real:
        os.dup2(2, 1)
        try:
            with contextlib.redirect_stdout(sys.stderr):
                yield real
        finally:
            sys.stdout.flush()
            os.dup2(real.fileno(), 1)


class LivePrinter:
    """Text streams only to a terminal. A pipe cannot take back half a reply, so it gets the answer at the end."""

    def __init__(self, stdout: TextIO, *, stream_text: bool) -> None:
        self.narrator = Narrator()
        self.run_id = ""
        self.last_streamed = ""
        self._stdout = stdout
        self._stream_text = stream_text and stdout.isatty()
        self._colour = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
        self._open_line: TextIO | None = None

    def __call__(self, event: Event | Delta) -> None:
        self.run_id = event.run_id
        if isinstance(event, events.Text):
            if self._stream_text:
                self._write(self._stdout, safe(event.text))
        elif isinstance(event, events.Reasoning):
            if sys.stderr.isatty():
                self._write(sys.stderr, self._dim(safe(event.text)))
        elif isinstance(event, events.Discard):
            if self._open_line is self._stdout:
                self._line("discarded", "the reply above broke off, and is not the answer")
        elif isinstance(event, Event):
            self._stored(event)

    def end_line(self) -> None:
        if self._open_line:
            put("", self._open_line)
            self._open_line = None

    def _stored(self, event: Event) -> None:
        if isinstance(event, events.Reply):
            self.last_streamed = event.text if self._open_line is self._stdout else ""
            if event.calls and event.text.strip() and not self._stream_text:
                self._line("model", event.text)
        label, text = self.narrator.tell(event)
        if isinstance(event, events.CallFinished) or label not in (*_QUIET, *_REPORTED_AT_THE_END):
            self._line(label, text)
        self.end_line()

    def _write(self, stream: TextIO, text: str) -> None:
        if self._open_line is not stream:
            self.end_line()
        put(text, stream, end="")
        self._open_line = stream

    def _line(self, label: str, text: str) -> None:
        self.end_line()
        put(self._dim(f"{label:>10}  {one_line(text[: LINE_WIDTH * 4], LINE_WIDTH)}"), sys.stderr)

    def _dim(self, text: str) -> str:
        return f"\x1b[2m{text}\x1b[0m" if self._colour else text

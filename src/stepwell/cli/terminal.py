"""Writing to a terminal, where text from users, models and tools must stay text."""

import json
import os
import re
import sys
from typing import TextIO

# C0 and C1 controls but for tab and newline, the bidirectional overrides, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: str) -> str:
    """`text` with everything that a terminal would obey written out as an escape."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, width: int | None = None) -> str:
    """`text` made safe, on one line, and cut to `width` characters."""
    line = safe(" ".join(text.split()))
    return line if width is None or len(line) <= width else line[: width - 1] + "…"


def put(text: str, stream: TextIO, end: str = "\n") -> None:
    """A reader that leaves early, as `head` and `grep -q` do, changes neither the work nor the exit code."""
    try:
        print(text, file=stream, end=end, flush=True)
    except BrokenPipeError:
        with open(os.devnull, "wb") as nowhere:  # for what is still in the buffer
            os.dup2(nowhere.fileno(), stream.fileno())


def answer(text: str) -> None:
    """Print a result: made safe for a terminal, exact for a pipe or a file."""
    put(safe(text) if sys.stdout.isatty() else text, sys.stdout)


def note(text: str) -> None:
    """Print progress."""
    put(safe(text), sys.stderr)


def print_json(value: object) -> None:
    put(json.dumps(value), sys.stdout)

"""Printing for a command whose exit code is its verdict."""

import os
from typing import TextIO


def print_verdict(text: str, stream: TextIO) -> None:
    """A reader that leaves early, as `head` and `grep -q` do, must not turn a failure into exit code 0."""
    try:
        print(text, file=stream, flush=True)
    except BrokenPipeError:
        with open(os.devnull, "wb") as nowhere:  # for what is still in the buffer
            os.dup2(nowhere.fileno(), stream.fileno())

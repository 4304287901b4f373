"""The errors that Stepwell raises. Each message names the cause and the cure."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

__all__ = [
    "Blocked",
    "JournalError",
    "MissingExtra",
    "ModelError",
    "OutcomeUnknown",
    "RunBusy",
    "RunIncomplete",
    "StepwellError",
    "ToolError",
    "UsageError",
]

ModelErrorKind = Literal["unavailable", "timeout", "too_long", "refused"]


class StepwellError(Exception):
    """Base of every error that Stepwell raises on purpose."""


class UsageError(StepwellError, ValueError):
    """An argument, a setting or a file that the user gave cannot be used."""


class MissingExtra(UsageError, ImportError):
    """A feature needs an extra that is not installed."""


class JournalError(StepwellError):
    """The journal cannot be read or written. The run stops before doing anything unrecorded."""


class RunBusy(JournalError):
    """Another driver has this run."""


class RunIncomplete(StepwellError):
    """An answer was required, and the run paused, failed or was cancelled instead."""

    def __init__(self, message: str, run_id: str = "", status: str = "") -> None:
        super().__init__(message)
        self.run_id = run_id
        self.status = status


class ModelError(StepwellError):
    """A request to a model gave no usable reply.

    `unavailable` and `timeout` are retried, `too_long` is compressed and retried, `refused` is final.
    """

    def __init__(self, message: str, kind: ModelErrorKind = "unavailable", retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after


class ToolError(StepwellError):
    """Raise it in a tool to tell the model, in your own words, what went wrong and what to do."""


class OutcomeUnknown(StepwellError):
    """Raise it in a tool that cannot tell whether its side effect happened."""


class Blocked(StepwellError):
    """Raise it in a hook to stop a request, a call or a result. The message is the reason."""


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Turn a failed import inside the block into one line with the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(f"{feature} needs {error.name}. Install it with: pip install 'stepwell[{extra}]'") from error

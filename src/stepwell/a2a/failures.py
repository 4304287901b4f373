"""What went wrong with a remote agent, and whether it may have acted all the same."""

import contextlib
from collections.abc import Iterator

import httpx
from a2a.client import A2AClientError
from a2a.types import Task
from a2a.utils.errors import A2AError, InternalError, InvalidAgentResponseError, TaskNotFoundError
from google.protobuf.json_format import ParseError

from stepwell.errors import StepwellError


class RemoteError(StepwellError):
    """A remote agent could not be reached, or refused a request."""

    may_have_arrived = False
    """The request may have been acted on."""
    passing = False
    """The same request may succeed later."""


class TaskGone(RemoteError):
    """The remote agent has no such task."""


class TaskTimeout(RemoteError, TimeoutError):
    """The wait ended first. The remote work goes on; `task` is the last that was seen of it, if anything was."""

    may_have_arrived = True

    def __init__(self, message: str, task: Task | None = None) -> None:
        super().__init__(message)
        self.task = task


@contextlib.contextmanager
def explained(address: str) -> Iterator[None]:
    """Turn the SDK's errors into a `RemoteError`."""
    try:
        yield
    except (A2AError, ParseError, ValueError) as error:
        if isinstance(error, StepwellError):
            raise
        raise _explain(address, error) from error


def _explain(address: str, error: Exception) -> RemoteError:
    cause = error.__cause__
    arrived = passing = False
    if isinstance(error, TaskNotFoundError):
        return TaskGone(f"The agent at {address} has no such task: {error}")
    if isinstance(cause, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        what, passing = f"cannot be reached ({cause or 'timed out'}). Check the URL, and that it runs", True
    elif isinstance(cause, httpx.RequestError):
        what, arrived, passing = f"did not answer ({type(cause).__name__})", True, True
    elif isinstance(cause, httpx.HTTPStatusError):
        status = cause.response.status_code
        what = f"answered {status} to {cause.request.url.path}: {_advice(cause.response, error)}"
        arrived, passing = status >= 500, status >= 500 or status in (408, 429)
    elif isinstance(error, A2AClientError | InternalError | InvalidAgentResponseError | ParseError | ValueError):
        what, arrived = f"gave no usable answer: {error}", True
    else:
        what = f"refused the request: {error}"
    failure = RemoteError(f"The agent at {address} {what.rstrip('.')}.")
    failure.may_have_arrived, failure.passing = arrived, passing
    return failure


def _advice(response: httpx.Response, error: Exception) -> str:
    if response.status_code in (401, 403):
        return "it wants other credentials. Pass token= or headers="
    if response.is_redirect:
        return f"it has moved to {response.headers.get('location')}. Use that URL"
    if not isinstance(error, A2AClientError):
        return str(error)
    return "check that this is the URL of an A2A agent" if response.status_code == 404 else response.reason_phrase

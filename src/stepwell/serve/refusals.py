"""Why a server turns a request down. Each protocol words these in its own way; a plain `UsageError` is bad input."""

from stepwell.errors import JournalError, RunBusy, StepwellError, UsageError


class Refusal(StepwellError):
    status = 400
    code = "bad_request"


class Unauthorized(Refusal):
    status, code = 401, "unauthorized"


class Forbidden(Refusal):
    status, code = 403, "forbidden"


class NotFound(Refusal):
    """Also for another user's run, which must look the same as one that does not exist."""

    status, code = 404, "not_found"


class Conflict(Refusal):
    """The run or its conversation is not in a state that allows this."""

    status, code = 409, "conflict"


class TooLarge(Refusal):
    status, code = 413, "too_large"


class Overloaded(Refusal):
    """The queue is full. Nothing was stored."""

    status, code = 429, "overloaded"


class Unavailable(Refusal):
    """The server is shutting down. Its runs go on after the restart."""

    status, code = 503, "unavailable"


def explain(error: StepwellError) -> tuple[int, str, str]:
    """The HTTP status, a code, and a message that is fit for the caller to see."""
    if isinstance(error, Refusal):
        return error.status, error.code, str(error)
    if isinstance(error, RunBusy):
        return Conflict.status, Conflict.code, "The run is in progress. Try again when it has stopped."
    if isinstance(error, UsageError):
        return Refusal.status, Refusal.code, str(error)
    part = "journal" if isinstance(error, JournalError) else "agent"  # their messages name the server's files and hosts
    return Unavailable.status, Unavailable.code, f"The server's {part} is not available. Try again shortly."

"""A run that did not finish, as the error that a program written for pydantic-ai catches."""

import functools
import sys
from typing import Any

from stepwell.agent.run import Run
from stepwell.errors import RunIncomplete

_ERRORS = {
    **dict.fromkeys(("max_steps", "max_total_tokens", "max_cost", "limit"), "UsageLimitExceeded"),
    **dict.fromkeys(("retries", "cut_off", "filtered"), "UnexpectedModelBehavior"),
    **dict.fromkeys(("unavailable", "timeout", "too_long", "refused"), "ModelAPIError"),
}


def output_of(run: Run) -> Any:
    """Raises `RunIncomplete` unless the run finished: one that is also what pydantic-ai would have raised."""
    try:
        return run.require_output()
    except RunIncomplete as error:
        raise run_error(run.error_kind or "", str(error), run.id, run.status) from None


def run_error(kind: str, message: str, run_id: str, status: str) -> RunIncomplete:
    if not sys.modules.get("pydantic_ai"):
        return RunIncomplete(message, run_id, status)
    return _both(_ERRORS.get(kind, "AgentRunError"))(message, run_id, status)


@functools.cache
def _both(name: str) -> type[RunIncomplete]:
    from pydantic_ai import exceptions

    def __init__(self: Any, message: str, run_id: str = "", status: str = "") -> None:
        Exception.__init__(self, message)
        vars(self).update(message=message, run_id=run_id, status=status, body=None, model_name="")

    members = {"__init__": __init__, "__str__": Exception.__str__, "__module__": "aixtools"}
    return type(name, (RunIncomplete, getattr(exceptions, name)), members)

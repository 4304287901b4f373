"""pydantic-ai's output types and output validators."""

import copy
import inspect
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Union

from aixtools.agents.foreign.context import context_of_caller
from aixtools.agents.foreign.refusal import is_sdk, refusal, refuse_given
from aixtools.agents.foreign.tools import called
from stepwell.agent.agent import Grader
from stepwell.agent.driver import current_parent

validated: ContextVar[dict[str, Any] | None] = ContextVar("validated", default=None)
"""By run id, what validators made of an answer. Set by a caller that can hand that on."""


def output_type_of(given: Any) -> Any:
    if isinstance(given, list | tuple):
        return Union[tuple(map(output_type_of, given))]  # noqa: UP007
    if is_sdk(given, "ToolOutput"):
        refuse_given("ToolOutput", **{name: value for name, value in vars(given).items() if name != "output"})
        return output_type_of(given.output)
    if is_sdk(given, "NativeOutput", "PromptedOutput", "TextOutput"):
        raise refusal(type(given).__name__, "output_type", "Give the type itself")
    if inspect.isroutine(given):
        raise refusal(f"the output function {given.__name__}", "output_type", "Give a type, and call it on the output")
    if getattr(given, "__name__", "") in ("DeferredToolRequests", "BinaryImage"):
        raise refusal(given.__name__, "output_type")
    return given


def validator_check(function: Callable[..., Any]) -> Grader:
    """An output validator as a grader. `ModelRetry` sends its message back to the model."""
    takes_context = len(inspect.signature(function).parameters) > 1

    async def check(response: Any, _answer: Any, _params: Any) -> dict[str, Any]:
        parent, changed = current_parent.get(), validated.get()
        run_id = parent.recorder.run_id if parent else ""
        value = (changed or {}).pop(run_id, response)
        before = copy.deepcopy(value)
        try:
            value = await called(function, *([context_of_caller(), value] if takes_context else [value]))
        except Exception as error:
            if is_sdk(error, "ModelRetry"):
                return {"is_correct": False, "feedback": str(error)}
            raise
        if changed is not None:
            changed[run_id] = value
        elif value != before:
            where = "a served, resumed or batched run"
            raise refusal(f"the change that {check.__name__} makes to the output", where, "Raise ModelRetry instead")
        return {"is_correct": True}

    check.__name__ = getattr(function, "__name__", "output_validator")
    return check

"""A scripted model that takes aixtools' and pydantic-ai's response parts."""

import asyncio
import inspect
from collections.abc import Iterable
from typing import Any

from aixtools.agents.foreign.either import EitherModel
from aixtools.agents.foreign.messages import as_sdk_messages
from aixtools.agents.nodes import ToolCallPart
from stepwell import plain
from stepwell.agent.output import OUTPUT_TOOL
from stepwell.events import Emit, Reply
from stepwell.messages import Call
from stepwell.models.model import Request
from stepwell.testing import Scripted, call

DEFAULT_RESPONSE = "Test response"


class AixTestModel(EitherModel):
    """One response per request. With no responses it always gives `DEFAULT_RESPONSE`."""

    name = "aix-test"

    def __init__(self, responses: Iterable[Any] | None = None, sleep_time: float | None = None) -> None:
        self.messages: list[Any] = []
        self.sleep_time = sleep_time
        self._responses = None if responses is None else iter(responses)

    @property
    def last_message(self) -> Any:
        return self.messages[-1] if self.messages else None

    async def complete(self, request: Request, emit: Emit | None) -> Reply:
        self.messages = as_sdk_messages(request.messages)
        if self.sleep_time:
            await asyncio.sleep(self.sleep_time)
        response = DEFAULT_RESPONSE if self._responses is None else next(self._responses, None)
        if callable(response):
            response = response(self, self.messages)
            response = await response if inspect.isawaitable(response) else response
        assert response is not None, "AixTestModel has no responses left, and the agent asked for another."
        return await Scripted(as_step(response, request)).complete(request, emit)


def final_result_tool(result: Any) -> ToolCallPart:
    """The call that gives `result` as a typed output."""
    data = plain.as_json(result)
    return ToolCallPart(OUTPUT_TOOL, data if isinstance(data, dict) else {"response": data})


def as_step(response: Any, request: Request) -> Any:
    """A response, a part or a list of parts as a step of `Scripted`. Any other value is the answer itself."""
    if isinstance(response, Reply | BaseException) or callable(response):
        return response
    given = response.parts if type(response).__name__ == "ModelResponse" else response
    parts = given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(part, str | Call) or hasattr(part, "part_kind") for part in parts):
        if not any(tool.name == OUTPUT_TOOL for tool in request.tools):
            return plain.as_text(response)
        parts = [final_result_tool(response)]
    return [
        call(part.tool_name, **part.args_as_dict()) if hasattr(part, "tool_name") else getattr(part, "content", part)
        for part in parts
        if getattr(part, "part_kind", "") != "thinking"
    ]

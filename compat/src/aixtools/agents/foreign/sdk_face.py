"""The methods of pydantic-ai's `Model`, for a class that has those of Stepwell's."""

import contextlib
import uuid
from collections.abc import AsyncIterator
from typing import Any

from pydantic_ai import ModelAPIError, ModelResponse, RequestUsage, TextPart, ToolCallPart
from pydantic_ai.models import Model
from pydantic_ai.models.function import AgentInfo, DeltaToolCall, FunctionModel

from aixtools.agents.foreign.messages import history_of
from aixtools.agents.foreign.prompts import joined
from aixtools.agents.foreign.refusal import refuse_given
from aixtools.agents.foreign.settings import model_with_settings
from stepwell import events, plain
from stepwell.agent.streaming import stream_of
from stepwell.errors import ModelError
from stepwell.messages import Call, ToolSpec
from stepwell.models.model import Request, with_defaults
from stepwell.models.with_dialect import with_dialect

_FINISHES: dict[str, Any] = {"stop": "stop", "length": "length", "filter": "content_filter"}


class SdkFace(Model):
    name: str

    @property
    def model_name(self) -> str:
        return self.name.partition(":")[2] or self.name

    @property
    def system(self) -> str:
        return "stepwell"

    async def request(self, *args: Any, **named: Any) -> ModelResponse:
        return await self._as_function_model().request(*args, **named)

    def request_stream(self, *args: Any, **named: Any) -> Any:
        return self._as_function_model().request_stream(*args, **named)

    def _as_function_model(self) -> FunctionModel:
        return FunctionModel(
            self._whole, stream_function=self._pieces, model_name=self.model_name, profile=self.profile
        )

    async def _whole(self, messages: list[Any], info: AgentInfo) -> ModelResponse:
        reply = await self._ask(messages, info, None)
        calls = [ToolCallPart(call.name, _arguments(call), _id(call)) for call in reply.calls]
        used = reply.tokens
        return ModelResponse(
            [TextPart(reply.text), *calls] if reply.text else calls,
            usage=RequestUsage(input_tokens=used.input, output_tokens=used.output) if used else RequestUsage(),
            finish_reason=_FINISHES.get(reply.finish),
        )

    async def _pieces(self, messages: list[Any], info: AgentInfo) -> AsyncIterator[Any]:
        replies, shown = list[events.Reply](), ""

        async def ask(listener: events.Listener) -> None:
            replies.append(await self._ask(messages, info, listener))

        async with contextlib.aclosing(stream_of(ask)) as stream:
            async for event in stream:
                if isinstance(event, events.Text):
                    shown += event.text
                    yield event.text
                elif isinstance(event, events.Discard) and shown:
                    raise ModelAPIError(self.name, "The reply broke off, and its pieces cannot be taken back.")
        [reply] = replies
        if not shown and (reply.text or not reply.calls):
            yield reply.text
        for index, call in enumerate(reply.calls):
            yield {index: DeltaToolCall(call.name, _arguments(call), tool_call_id=_id(call))}

    async def _ask(self, messages: list[Any], info: AgentInfo, emit: Any) -> events.Reply:
        refuse_given(f"a request to {self.name}", native_tools=bool(info.model_request_parameters.native_tools))
        history, system = history_of(messages)
        tools = [
            ToolSpec(each.name, each.description or "", each.parameters_json_schema)
            for each in (*info.function_tools, *info.output_tools)
        ]
        settings = with_defaults(model_with_settings(None, info.model_settings)[1])
        if tools and not info.allow_text_output:
            settings.setdefault("tool_choice", "required")
        request = Request(history, joined([*system, info.instructions or ""]), tools, settings)
        ours: Any = self
        try:
            return await with_dialect(ours, "native").complete(request, emit)
        except ModelError as error:
            raise ModelAPIError(self.name, str(error)) from error


def _arguments(call: Call) -> str:
    """A broken call must not run with no arguments, so it stays something that is not JSON."""
    return call.problem or plain.dumps(call.arguments)


def _id(call: Call) -> str:
    return call.wire_id or f"call_{uuid.uuid4().hex[:24]}"

"""A model behind one of pydantic-ai's model classes."""

from collections.abc import Callable, Iterable

from pydantic_ai import direct
from pydantic_ai import messages as sdk
from pydantic_ai.models import Model as SdkModel
from pydantic_ai.models import ModelRequestParameters, StreamedResponse

from stepwell.errors import ModelError
from stepwell.events import Delta, Emit, Reply
from stepwell.messages import ToolSpec
from stepwell.models.bridge import clients, errors, history, options, replies, responses_api, schemas
from stepwell.models.bridge.kinds import is_a, unwrapped
from stepwell.models.chat.http import Silence
from stepwell.models.model import ModelSettings, Request


class BridgeModel:
    """`source` gives the pydantic-ai model to use on the running event loop. It is tried at once with `usual`."""

    def __init__(
        self, name: str, source: Callable[[ModelSettings], SdkModel], key_variable: str, usual: ModelSettings
    ) -> None:
        self.name = name
        self.context_window = source(usual).context_window or 0
        self._source = source
        self._key_variable = key_variable

    async def complete(self, request: Request, emit: Emit | None) -> Reply:
        try:
            return await self._attempt(request, emit)
        except ModelError as error:
            # A signature can be bound to a history that was since compressed, or to another account.
            if not errors.refuses_signatures(error) or not history.drop_signatures(request.messages, self.name):
                raise
        return await self._attempt(request, emit)

    async def _attempt(self, request: Request, emit: Emit | None) -> Reply:
        model = self._source(request.settings)
        exchange = _Exchange(self.name, model, request, emit)
        try:
            return await exchange.reply()
        except Exception as error:  # an SDK can raise anything at a reply that it does not expect
            if exchange.emitting:
                raise
            failure = errors.model_error(error, self.name, model.base_url, exchange.attempt, self._key_variable)
        headers = [request.settings.get("extra_headers") or {}, (model.settings or {}).get("extra_headers") or {}]
        said = errors.without_secrets(str(failure), exchange.attempt, model.base_url, *headers)
        raise ModelError(said, failure.kind, failure.retry_after)


class _Exchange:
    def __init__(self, name: str, model: SdkModel, request: Request, emit: Emit | None) -> None:
        self._name, self._model, self._request, self._emit = name, model, request, emit
        self._deltas = replies.Deltas()
        self.attempt = clients.Attempt(clients.Timeouts.of(request.settings))
        self.emitting = False
        """An error raised meanwhile is the listener's own."""

    async def reply(self) -> Reply:
        _, first, between = self.attempt.timeouts
        silence = Silence(first, between)
        try:
            async with clients.using(self._model, self.attempt):
                with silence:
                    response = await self._ask(silence)
        except TimeoutError:
            if self.emitting:
                raise
            waited = (
                f"{between:g} s in mid-reply (chunk_timeout)" if silence.heard else f"{first:g} s (first_byte_timeout)"
            )
            raise ModelError(f"{self._name} sent nothing for {waited}.", "timeout") from None
        return replies.reply_of(response, self._name)

    async def _ask(self, silence: Silence) -> sdk.ModelResponse:
        model, parameters = self._model, self._parameters()
        settings = options.sdk_settings(self._name, model, self._request)
        alternate = is_a(model, "BedrockConverseModel", "GoogleModel")
        messages = history.sdk_messages(self._request.messages, self._name, alternate=alternate)
        responses_api.type_every_message(model)
        if not _streams(model):
            whole = await direct.model_request(
                model, messages, model_settings=settings, model_request_parameters=parameters
            )
            for index, part in enumerate(whole.parts):
                if isinstance(part, sdk.TextPart | sdk.ThinkingPart | sdk.ToolCallPart):
                    self._show(self._deltas.of_part(index, part))
            return whole
        async with direct.model_request_stream(
            model, messages, model_settings=settings, model_request_parameters=parameters
        ) as stream:
            self.attempt.sent = True
            responses_api.identify_every_call(stream)
            async for event in stream:
                silence.alive()
                if self._emit:
                    self._show(self._deltas.of(event))
            response = stream.get()
        if _ended_early(model, stream, response):
            raise ModelError(f"{self._name} ended its stream in the middle of the reply.")
        responses_api.mark_if_cut_off(model, response, settings.get("max_tokens"))
        return response

    def _parameters(self) -> ModelRequestParameters:
        request = self._request
        specs = request.tools
        if not specs and is_a(self._model, "BedrockConverseModel"):  # it refuses calls in a request with no tools
            called = {history.valid_name(call.name) for message in request.messages for call in message.calls}
            specs = [ToolSpec(name, "No longer available. Do not call it.", {}) for name in sorted(called)]
        instructions = history.valid_text(request.instructions)
        return ModelRequestParameters(
            function_tools=[schemas.definition(spec, self._name, self._model) for spec in specs],
            instruction_parts=[sdk.InstructionPart(instructions)] if instructions.strip() else None,
        )

    def _show(self, deltas: Iterable[Delta]) -> None:
        if self._emit:
            self.emitting = True
            for delta in deltas:
                self._emit(delta)
            self.emitting = False


def _streams(model: SdkModel) -> bool:
    inner = unwrapped(model)
    has_its_own = any("request_stream" in vars(kind) for kind in type(inner).__mro__ if kind is not SdkModel)
    return has_its_own and not is_a(inner, "MCPSamplingModel") and getattr(inner, "stream_function", True) is not None


def _ended_early(model: SdkModel, stream: StreamedResponse, response: sdk.ModelResponse) -> bool:
    """A connection that closes cleanly raises nothing. Only the missing finish reason shows it."""
    if replies.stated_finish(response) or response.finish_reason == "content_filter":
        return False
    made_up = is_a(stream, "OpenAIStreamedResponse")  # it reports "stop" when the server said nothing
    return response.state == "incomplete" or made_up or (response.finish_reason is None and model.provider is not None)

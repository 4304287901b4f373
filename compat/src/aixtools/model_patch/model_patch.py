"""Replacing what models say."""

import contextlib
import inspect
from collections.abc import Callable
from typing import Any, Self

from aixtools.agents.foreign.either import EitherModel
from aixtools.agents.foreign.messages import as_sdk_messages
from aixtools.testing.aix_test_model import as_step
from stepwell import overrides
from stepwell.agent.agent import Agent
from stepwell.errors import UsageError
from stepwell.events import Emit, Reply
from stepwell.models.model import Request
from stepwell.testing import Scripted


class _Patched(EitherModel):
    def __init__(self, name: str, respond: Callable[[Request], Any]) -> None:
        self.name, self._respond = name, respond

    async def complete(self, request: Request, emit: Emit | None) -> Reply:
        response = self._respond(request)
        response = await response if inspect.isawaitable(response) else response
        return await Scripted(as_step(response, request)).complete(request, emit)


class ModelPatch:
    """Within the block, every agent gives the response that was last applied."""

    def __init__(self) -> None:
        self._model: _Patched | None = None
        self._stack = contextlib.ExitStack()

    def apply_response_override(self, response: Any) -> None:
        self._model = _Patched("patched", lambda request: response)

    def __enter__(self) -> Self:
        self._stack.enter_context(overrides.overriding(self._patch))
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _patch(self, agent: Agent) -> Agent:
        return overrides.changed(agent, model=self._model) if self._model else agent


def model_patch(model: Any, request_method: Callable[..., Any], request_stream_method: object = None) -> _Patched:
    """A model whose replies come from `request_method(model, messages, settings, request)`.

    Stepwell has one way to ask a model, so `request_method` serves streamed runs too.
    """
    if not callable(request_method):
        raise UsageError("Stepwell cannot honour request_stream_method alone in model_patch. Give request_method.")
    name = model if isinstance(model, str) else getattr(model, "name", "patched")
    return _Patched(
        name, lambda request: request_method(model, as_sdk_messages(request.messages), request.settings, request)
    )

"""Models that Stepwell can ask, and pydantic-ai too: its `Agent` and `LLMJudge` take only a `Model` of its own."""

import functools
import importlib.util
from typing import Any, Self

from stepwell.events import Emit, Reply
from stepwell.models.model import Model, Request


class EitherModel:
    """Where pydantic-ai is installed, an instance is also its `Model`. Only making one imports it."""

    def __new__(cls, *_: Any, **__: Any) -> Self:
        kind: Any = cls
        made: Self = object.__new__(_with_sdk_face(kind) if importlib.util.find_spec("pydantic_ai") else kind)
        return made


class Offered(EitherModel):
    """One of Stepwell's models, as it is handed to a program."""

    def __init__(self, model: Model) -> None:
        self.model, self.name = model, model.name

    @property
    def context_window(self) -> int | None:
        return getattr(self.model, "context_window", None)

    async def complete(self, request: Request, emit: Emit | None) -> Reply:
        return await self.model.complete(request, emit)


@functools.cache
def _with_sdk_face(kind: type) -> Any:
    from aixtools.agents.foreign.sdk_face import SdkFace

    if issubclass(kind, SdkFace):
        return kind
    return type(kind.__name__, (kind, SdkFace), {"__module__": kind.__module__})

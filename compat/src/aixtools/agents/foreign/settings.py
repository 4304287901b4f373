"""pydantic-ai's models and model settings."""

import copy
from collections.abc import Mapping
from typing import Any, cast

from aixtools.agents.foreign.either import EitherModel, Offered
from aixtools.agents.foreign.refusal import is_sdk, refusal
from stepwell.models.model import ModelSettings

_RENAMED = {
    "stop_sequences": "stop",
    "openai_reasoning_effort": "reasoning_effort",
    "thinking": "reasoning_effort",
    "first_event_timeout": "first_byte_timeout",
}
_EFFORTS = {True: "medium", False: "none"}
_IN_THE_BODY = (
    *("presence_penalty", "frequency_penalty", "logit_bias", "top_k", "service_tier"),
    *("openai_user", "openai_service_tier", "openai_store", "openai_prompt_cache_key", "openai_prediction"),
)


def model_with_settings(model: Any, given: Any) -> tuple[Any, ModelSettings]:
    """Settings that Stepwell has no name for go to a pydantic-ai model as they are, or else in the request's body."""
    if not isinstance(given, Mapping | None):
        raise refusal("a function", "model_settings", "Give a dict")
    if isinstance(model, Offered):
        model = model.model
    elif model == "test":
        from pydantic_ai.models.test import TestModel

        model = TestModel()
    settings = {name: value for name, value in (given or {}).items() if value is not None}
    if "thinking" in settings:
        settings["thinking"] = _EFFORTS.get(settings["thinking"], settings["thinking"])
    settings = _timeouts(settings.pop("timeout", None)) | {
        _RENAMED.get(name, name): settings[name] for name in settings
    }
    if isinstance(choice := settings.get("tool_choice", ""), list) and len(choice) == 1:
        settings["tool_choice"] = choice[0]
    elif not isinstance(choice, str):
        raise refusal("a tool_choice among several tools", "model_settings", "Name one tool, or give 'required'")
    others = {name: settings.pop(name) for name in list(settings) if name not in ModelSettings.__annotations__}
    is_theirs = is_sdk(model, "Model") and not isinstance(model, EitherModel)
    if others and is_theirs and not is_sdk(model, "FallbackModel", "WrapperModel"):
        model = copy.copy(model)
        model._settings = {**(model.settings or {}), **others}
    elif others:
        for name in others.keys() - set(_IN_THE_BODY):
            raise refusal(name, "model_settings", "Put it in extra_body, or give a pydantic-ai model object")
        body = {name.removeprefix("openai_"): value for name, value in others.items()}
        settings["extra_body"] = body | dict(settings.get("extra_body", {}))
    return model, cast(ModelSettings, settings)


def _timeouts(given: Any) -> dict[str, Any]:
    """From seconds, or from httpx's `Timeout`."""
    read, connect = getattr(given, "read", given), getattr(given, "connect", None)
    named = {"first_byte_timeout": read, "chunk_timeout": read, "connect_timeout": connect}
    return {name: seconds for name, seconds in named.items() if seconds is not None}

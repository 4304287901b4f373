"""Our model settings as pydantic-ai's. It drops what a model does not take; here that is refused by name."""

from collections.abc import Mapping
from typing import Any, cast, get_args

from pydantic_ai.models import Model as SdkModel
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings as SdkSettings
from pydantic_ai.settings import ThinkingEffort

from stepwell.errors import ModelError
from stepwell.models.bridge import clients
from stepwell.models.bridge.kinds import is_a, unwrapped
from stepwell.models.model import Request, with_defaults

_SAME_NAME = ("temperature", "top_p", "max_tokens", "seed")
_OUR_NAME = {"stop_sequences": "stop", "thinking": "reasoning_effort"}
_EFFORTS = ("none", *get_args(ThinkingEffort))
_SAMPLING = ("temperature", "top_p")
# Later versions of the API, which its SDK asks for by default, refuse every sampling setting.
_ANTHROPIC_WITH_SAMPLING = {"anthropic-version": "2023-06-01"}
# Unless the model object says otherwise. The second keeps pydantic-ai from adding to the instructions.
_DEFAULTS = {"cache": True, "framing_announcement": "never"}


def sdk_settings(name: str, model: SdkModel, request: Request) -> SdkSettings:
    chosen = _translated(name, request)
    if "extra_body" in chosen and is_a(model, "BedrockConverseModel"):
        chosen["bedrock_additional_model_requests_fields"] = chosen.pop("extra_body")
    if is_a(model, "AnthropicModel") and {*chosen, *chosen.get("extra_body", ())} & {*_SAMPLING, "top_k"}:
        chosen["extra_headers"] = _ANTHROPIC_WITH_SAMPLING | chosen.get("extra_headers", {})
    inner = unwrapped(model)
    unsupported = getattr(inner, "_unsupported_settings", lambda: inner.unsupported_settings)()
    if chosen.get("parallel_tool_calls") and "parallel_tool_calls" in unsupported:
        del chosen["parallel_tool_calls"]  # these models always may
    if refused := [_OUR_NAME.get(key, key) for key in chosen if key in unsupported]:
        raise _refusal(name, refused)
    if refused := _dropped(model, chosen):
        raise _refusal(name, refused, " with these settings")
    connect = clients.Timeouts.of(request.settings).connect
    if not clients.connects_within(model, connect) and connect != with_defaults(None)["connect_timeout"]:
        raise _refusal(name, ["connect_timeout"], ", since its client has a limit of its own")
    if "max_retries" not in unsupported:
        chosen["max_retries"] = 0
    own: dict[str, Any] = dict(model.settings or {})
    for key in ("extra_headers", "extra_body"):
        if key in chosen and isinstance(own.get(key), dict):
            chosen[key] = own[key] | chosen[key]
    return cast(SdkSettings, {key: value for key, value in _DEFAULTS.items() if key not in own} | chosen)


def _translated(name: str, request: Request) -> dict[str, Any]:
    given: dict[str, Any] = {key: value for key, value in request.settings.items() if value is not None}
    chosen = {key: given[key] for key in _SAME_NAME if key in given}
    chosen |= {key: dict(given[key]) for key in ("extra_body", "extra_headers") if given.get(key)}
    for header, value in chosen.get("extra_headers", {}).items():
        if not isinstance(header, str) or not isinstance(value, str):
            raise ModelError(f"Header {header!r} must have text as its name and its value.", "refused")
        if not (header + value).isprintable() or not (header + value).isascii():
            raise ModelError(
                f"Header {header!r} holds a line break or a character outside ASCII. Retype it.", "refused"
            )
    if stop := given.get("stop"):
        chosen["stop_sequences"] = [stop] if isinstance(stop, str) else list(stop)
    if effort := given.get("reasoning_effort"):
        if effort not in _EFFORTS:
            raise ModelError(f"reasoning_effort is {effort!r}. For {name}, choose: {', '.join(_EFFORTS)}.", "refused")
        chosen["thinking"] = effort != "none" and effort
    if request.tools:
        if choice := given.get("tool_choice"):
            chosen["tool_choice"] = choice if choice in ("auto", "none", "required") else [choice]
        if "parallel_tool_calls" in given:
            chosen["parallel_tool_calls"] = given["parallel_tool_calls"]
    return chosen


def _dropped(model: SdkModel, chosen: Mapping[str, Any]) -> list[str]:
    """What a model's class takes, but not for this model or not in this combination."""
    if model.provider is None or chosen.keys().isdisjoint((*_SAMPLING, "thinking", "extra_body")):
        return []
    prepared, parameters = model.prepare_request(cast(SdkSettings, dict(chosen)), ModelRequestParameters())
    kept = cast(Any, dict(prepared or {}))
    if is_a(model, "OpenAIChatModel", "OpenAIResponsesModel"):  # these decide later
        from pydantic_ai.models.openai._reasoning import drop_sampling_params_for_reasoning

        drop_sampling_params_for_reasoning(cast(Any, model.profile), kept, parameters)
    dropped = [key for key in _SAMPLING if key in chosen and key not in kept]
    dropped += [f"extra_body's {key}" for key in chosen.get("extra_body", ()) if key not in kept.get("extra_body", ())]
    if chosen.get("thinking") is False:
        return [*dropped, "reasoning_effort 'none'"] if model.profile.get("thinking_always_enabled") else dropped
    return [*dropped, "reasoning_effort"] if "thinking" in chosen and not parameters.thinking else dropped


def _refusal(name: str, keys: list[str], why: str = "") -> ModelError:
    them = "it" if len(keys) == 1 else "them"
    return ModelError(f"{name} does not take {' or '.join(keys)}{why}. Remove {them} from model_settings.", "refused")

"""From an agentfile's provider and model to a model of ours."""

import os

from stepwell import settings
from stepwell.errors import UsageError
from stepwell.models.choose import configured_model, resolve_model
from stepwell.models.model import Model

DEFAULT_PROVIDER, DEFAULT_MODEL = "anthropic", "claude-sonnet-4-6"

# These speak chat completions, so they need no SDK. Each has its URL and the variables that may hold its key.
_CHAT = {
    "mistral": ("https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
    "groq": ("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    "deepseek": ("https://api.deepseek.com", "DEEPSEEK_API_KEY"),
    "together": ("https://api.together.xyz/v1", "TOGETHERAI_API_KEY", "TOGETHER_API_KEY"),
    "cerebras": ("https://api.cerebras.ai/v1", "CEREBRAS_API_KEY"),
    "fireworks": ("https://api.fireworks.ai/inference/v1", "FIREWORKS_API_KEY"),
    "minimax": ("https://api.minimax.io/v1", "MINIMAX_API_KEY"),
}
_RENAMED = {"together_ai": "together", "fireworks_ai": "fireworks"}
_AZURE = {"AZURE_API_KEY": "AZURE_OPENAI_API_KEY", "AZURE_API_BASE": "AZURE_OPENAI_ENDPOINT"}
_AWS = ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN", "BEARER_TOKEN_BEDROCK", "REGION", "DEFAULT_REGION")
_VARIABLES = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
    "openai": ("OPENAI_API_KEY", "OPENAI_BASE_URL"),
    "google": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "openrouter": ("OPENROUTER_API_KEY", "OPENROUTER_API_URL"),
    "bedrock": tuple(f"AWS_{name}" for name in _AWS),
    "azure": (*_AZURE, *_AZURE.values(), "AZURE_OPENAI_API_VERSION"),
    "ollama": ("OLLAMA_URL", "OLLAMA_LOCAL_URL", "OLLAMA_API_KEY"),
    "ai-gateway": ("AI_GATEWAY_URL", "AI_GATEWAY_KEY"),
    "local": (),
} | {name: (*keys, f"{name.upper()}_BASE_URL") for name, (_, *keys) in _CHAT.items()}
PROVIDERS = (*(name for name in _VARIABLES if name not in _RENAMED.values()), *_RENAMED)


def model_name(provider: str, model: str) -> str | None:
    """`provider:name`, or None if the file leaves the choice open."""
    provider = provider.lower()
    if not provider and (model == "local" or model.partition(":")[0] in (*PROVIDERS, *_VARIABLES)):
        provider, _, model = model.partition(":")
    if provider == "local":
        return provider
    if not provider and not model:
        return None
    return f"{_RENAMED.get(provider, provider) or DEFAULT_PROVIDER}:{model or DEFAULT_MODEL}"


def default_model() -> str | None:
    """For a file that names none. None leaves the choice to the settings, and in the end to the embedded model."""
    chosen = any(map(settings.get, ("STEPWELL_MODEL", "MODEL_FAMILY", "ANTHROPIC_MODEL_NAME")))
    return f"{DEFAULT_PROVIDER}:{DEFAULT_MODEL}" if settings.get("ANTHROPIC_API_KEY") and not chosen else None


def effective(name: str | None) -> str:
    return name or default_model() or configured_model() or "local"


def is_ours(name: str | None) -> bool:
    """Whether only `make_model` can make it."""
    return name is not None and "," not in name and name.partition(":")[0] in (*_CHAT, "azure")


def make_model(name: str | None) -> Model:
    provider, _, model = (name or "").partition(":")
    if provider == "azure":
        for theirs, ours in _AZURE.items():
            if (value := settings.get(theirs)) and not settings.get(ours):
                os.environ[ours] = value
    if provider not in _CHAT or not is_ours(name):
        return resolve_model(name)
    from stepwell.models.chat.model import ChatModel

    url, *variables = _CHAT[provider]
    variable = next(filter(settings.get, variables), None)
    if variable is None:
        raise UsageError(f"{name} needs {variables[0]}. Set it in the environment or in .env.")
    url = settings.get(f"{provider.upper()}_BASE_URL") or url
    return ChatModel(model, url, settings.get(variable), name=name, key_variable=variable)


def extras_for(name: str) -> set[str]:
    providers = {each.strip().partition(":")[0] for each in name.split(",")}
    bridged = providers - {"local", "openai", "azure", "openrouter", "ollama", "ai-gateway", *_CHAT}
    return (providers & {"local"}) | ({"providers"} if bridged else set())


def variables_of(name: str) -> list[str]:
    """The settings that a model, or a chain of them, reads."""
    providers = [each.strip().partition(":")[0].removesuffix("-responses") for each in name.split(",")]
    return [variable for each in providers for variable in _VARIABLES.get(each, (f"{each.upper()}_API_KEY",))]

"""`Config`, and each setting as a constant that is read when it is asked for."""

import contextlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_origin

from pydantic import BaseModel, ConfigDict, PrivateAttr, PydanticUserError, TypeAdapter, ValidationError

from stepwell import settings
from stepwell.errors import UsageError
from stepwell.models.model import SILENCE_TIMEOUT

_KNOWN = re.compile(
    r"MODEL_FAMILY|POSTGRES_URL|AWS_REGION|VDB_EMBEDDINGS_MODEL_FAMILY|[A-Z_]+_MODEL_NAME|OPENAI_API_KEY|"
    r"AZURE_OPENAI_(ENDPOINT|API_KEY|API_VERSION)|OLLAMA_(LOCAL_)?URL|OPENROUTER_API_(KEY|URL)|"
    r"AI_GATEWAY_(URL|KEY|PROVIDER)"
)
_FOLDERS = {
    "DATA_DIR": ("MAIN_PROJECT_DIR", "data"),
    "DATA_DB_DIR": ("DATA_DIR", "db"),
    "PROMPTS_DIR": ("MAIN_PROJECT_DIR", "prompts"),
    "LOGS_DIR": ("MAIN_PROJECT_DIR", "logs"),
}


class Config(BaseModel):
    """A field's value is its argument, else its variable (its name in capitals), else a file's, else its default."""

    model_config = ConfigDict(extra="forbid", protected_namespaces=(), validate_assignment=True)
    _from_files: dict[str, Any] = PrivateAttr(default_factory=dict)

    def __init__(self, from_files: Mapping[str, Any] | None = None, /, **arguments: Any) -> None:
        filed = {name.upper(): value for name, value in (from_files or {}).items()}
        found = {}
        for name, field in type(self).model_fields.items():
            key = field.alias or name
            if key not in arguments and (value := _look_up(key, filed)) is not None:
                found[key] = _unpacked(value, field.annotation)
        try:
            super().__init__(**found, **arguments)
        except ValidationError as error:
            raise UsageError(f"{type(self).__name__}: {_problems(error, arguments)}") from None
        self._from_files = filed

    def get(self, name: str, default: Any = None, type: Any = None) -> Any:
        """A field or any other setting, as `type`: a type that pydantic knows, or a function of the value."""
        fields = {field.upper(): value for field, value in self}
        value = fields[name.upper()] if name.upper() in fields else _look_up(name, self._from_files)
        if value is None:
            return default
        try:
            return value if type is None else _converted(value, type)
        except (ValueError, TypeError):
            raise UsageError(f"{name} is not a valid {getattr(type, '__name__', type)}. Correct it.") from None


def _look_up(name: str, filed: Mapping[str, Any]) -> Any:
    return settings.get(name) or settings.get(name.upper()) or filed.get(name.upper())


def _converted(value: Any, kind: Any) -> Any:
    if kind is str:
        return str(value)
    if isinstance(kind, type) or get_origin(kind):
        try:
            return TypeAdapter(kind).validate_python(_unpacked(value, kind))
        except PydanticUserError:  # a class that pydantic does not know is called like a function
            pass
    return kind(value)


def _unpacked(value: Any, kind: Any) -> Any:
    """A variable holds a structure as JSON, or a list as items with commas between them."""
    if not isinstance(value, str):
        return value
    adapter, readings = TypeAdapter(kind), list[Any]([value])
    with contextlib.suppress(ValueError):
        readings.append(json.loads(value))
    if not value.startswith(("[", "{")):
        readings.append([item.strip() for item in value.split(",") if item.strip()])
    for reading in readings:
        try:
            adapter.validate_python(reading)
        except ValidationError:
            continue
        return reading
    return value


def _problems(error: ValidationError, arguments: Mapping[str, Any]) -> str:
    """Without the values, any of which may be a key."""
    lines = []
    for problem in error.errors():
        field, *inside = map(str, problem["loc"] or ("",))
        name = ".".join([field if field in arguments else field.upper(), *inside])
        if problem["type"] == "missing" and not inside:
            lines.append(f"{name} is not set. Set it in the environment or in .env.")
        else:
            lines.append(f"{name}: {problem['msg']}.".removeprefix(": "))
    return " ".join(lines)


def __getattr__(name: str) -> Any:
    if name == "MAIN_PROJECT_DIR":
        return Path(os.getcwd())
    if name in _FOLDERS:
        parent, usual = _FOLDERS[name]
        return Path(settings.get(name) or __getattr__(parent) / usual)
    if name == "MODEL_TIMEOUT":
        return settings.number(name, SILENCE_TIMEOUT)
    if name == "MCP_TOOLS_MAX_RETRIES":
        return settings.integer(name, 10, minimum=0)
    if _KNOWN.fullmatch(name) or (name.isupper() and settings.get(name)):
        return settings.get(name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

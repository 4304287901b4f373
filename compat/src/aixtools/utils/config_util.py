"""Settings from the environment and from files."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from aixtools.utils.config import Config
from aixtools.utils.files import FilePath, read_file
from stepwell import settings
from stepwell.errors import UsageError

_PARSERS: dict[str, Any] = {
    ".json": json.loads,
    ".toml": tomllib.loads,
    ".yaml": yaml.safe_load,
    ".yml": yaml.safe_load,
}


def load_config(*paths: FilePath, config_class: type[Config] = Config) -> Any:
    """The environment beats `.env`, which beats the files; a later file beats an earlier one."""
    filed = {name.upper(): value for path in paths for name, value in _flattened(_read(Path(path)))}
    settings.export_env_file()
    return config_class(filed)


def get_variable_env(name: str, allow_empty: bool = True, default: Any = None) -> Any:
    value = settings.get(name) or default
    if not allow_empty and value in (None, ""):
        raise UsageError(f"{name} is not set. Set it in the environment or in .env.")
    return value


def _read(path: Path) -> Mapping[Any, Any]:
    if not path.is_file():
        raise UsageError(f"There is no settings file {path}. Check the path.")
    if path.name.lower().endswith(".env") or path.name.startswith(".env."):
        status = path.stat()
        lines = settings._parse_env_file(str(path.absolute()), status.st_mtime_ns, status.st_size)
        return {name: value for name, value in lines.items() if value.strip()}
    if path.suffix.lower() not in _PARSERS:
        raise UsageError(f"{path} is of no known kind. Give a file that ends in .env, {', '.join(_PARSERS)}.")
    text = read_file(path)
    try:
        found = _PARSERS[path.suffix.lower()](text) if text.strip() else None
    except yaml.YAMLError as error:  # its text quotes the line, which may hold a key
        where = f", line {mark.line + 1}," if (mark := getattr(error, "problem_mark", None)) else ""
        raise UsageError(f"{path}{where} is not valid YAML. Correct it.") from None
    except ValueError as error:
        raise UsageError(f"{path} cannot be read: {error}. Correct it.") from None
    if not isinstance(found, Mapping | None):
        raise UsageError(f"{path} holds a {type(found).__name__}. Give names with their values.")
    return found or {}


def _flattened(values: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """`model: {name: x}` is MODEL, and also MODEL_NAME."""
    for key, value in values.items():
        yield f"{prefix}{key}", value
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}_")

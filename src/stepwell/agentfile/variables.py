"""`${NAME}` in an agentfile, and the AGENTFILE_ variables that override it."""

import re
from typing import Any

from stepwell import settings
from stepwell.agentfile.format import is_read
from stepwell.agentfile.problems import Key, Report
from stepwell.mcp.config import VARIABLE

OVERRIDES = ("provider", "model", "temperature", "max_tokens", "max_turns", "tool_timeout", "history_window_tokens")
_ESCAPED_OR_VARIABLE = re.compile(rf"\$\$\{{|{VARIABLE.pattern}")
_VERBATIM = ("output_type", "packages", "dependencies", "bucket")
_NOT_LOADED = re.compile(r"\s*(?!mcp:|builtin:|file:)\w+://", re.IGNORECASE)
NEEDS_VARIABLE = "It needs the variable"
UNSET = object()
"""Stands for a value that needs a variable which is not set."""


def expanded(value: Any, report: Report, key: Key = ()) -> Any:
    is_a_name = len(key) == 2  # of an agent or a volume
    if (key and key[-1] in _VERBATIM and not is_a_name) or not is_read(key):
        return value
    if isinstance(value, dict):
        return {name: expanded(item, report, (*key, name)) for name, item in value.items()}
    if isinstance(value, list):
        return [expanded(item, report, (*key, index)) for index, item in enumerate(value)]
    if not isinstance(value, str) or "${" not in value:
        return value
    return value if key[2:3] in (("tools",), ("skills",)) and _NOT_LOADED.match(value) else _text(value, report, key)


def is_secret(value: str) -> bool:
    """Whether it holds the value of a variable that is named like a secret, or the password of a URL variable."""
    from stepwell.testing.masking import Masker

    return bool(Masker().value(value) != value)


def _text(text: str, report: Report, key: Key) -> Any:
    is_prose, unset = "metadata" in key[2:3], list[str]()
    is_needed = not {"volumes", "triggers", "base_image"} & {*key[:1], *key[2:]}

    def replace(match: re.Match[str]) -> str:
        if not match[1]:
            return "${"
        value = settings.get(match[1])
        if value and is_secret(value):
            message = f"{match[1]} looks like a secret, which would be stored with every run, so it is not filled in."
            report.add(
                "error" if is_needed and not is_prose else "warning",
                key,
                message,
                "Read it in a tool, or in an mcpServers file.",
            )
        elif (value or match[2]) is not None:
            return value or match[2]
        elif is_prose:
            report.warn(key, f"{match[1]} is not set, so it stays as written.", f"Set it, or write ${match[0]}.")
        else:
            cure = f"Set it in the environment or in .env, or give a default: ${{{match[1]}:-VALUE}}"
            report.add("unready" if is_needed else "warning", key, f"{NEEDS_VARIABLE} {match[1]}.", cure)
            unset.extend([match[1]] * is_needed)
        return match[0]

    filled = _ESCAPED_OR_VARIABLE.sub(replace, text)
    return UNSET if unset else filled


def runtime_overrides() -> dict[str, str]:
    return {name: value for name in OVERRIDES if (value := settings.get(f"AGENTFILE_{name.upper()}"))}

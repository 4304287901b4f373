"""Servers as people write them down: in an `mcpServers` file, or after `--mcp`."""

import json
import os
import re
from pathlib import Path
from typing import Any

from stepwell import settings
from stepwell.errors import UsageError
from stepwell.mcp.address import is_url, split_command
from stepwell.mcp.client import McpServer

VARIABLE = re.compile(r"\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}")
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*.*?\*/)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[\]}}])")
_KINDS = ("stdio", "http", "streamablehttp")
_PASSED_ON = ("only", "approval", "retries", "protocol", "quiet", "connect_timeout")
_EXAMPLE = '{"mcpServers": {"NAME": {"command": "...", "args": []}}}'


def load_servers(path: str | os.PathLike[str], *, trusted: bool = False) -> list[McpServer]:
    """The enabled servers of an `mcpServers` file. With `trusted`, all are trusted that do not say otherwise."""
    return _from_file(path, trusted, None)


def servers_from(text: str, *, trusted: bool = False, cwd: str | None = None) -> list[McpServer]:
    """What `--mcp` names: a URL, a command or a file."""
    if is_file(text):
        return _from_file(text, trusted, cwd)
    words = [text] if is_url(text) else split_command(text)
    words = [expand(word) for word in words]  # after splitting, so that a value stays one word
    if len(words) == 1 and is_url(words[0]):
        return [McpServer(words[0], trusted=trusted)]
    return [McpServer(words, trusted=trusted, cwd=cwd)]


def is_file(text: str) -> bool:
    """As opposed to a command whose last word is such a file."""
    is_json = not is_url(text) and text.lower().endswith((".json", ".jsonc"))
    return is_json and (len(text.split()) == 1 or os.path.isfile(os.path.expanduser(text)))


def expand(text: str) -> str:
    """`${NAME}`, `${env:NAME}` and `${NAME:-default}`, from the settings."""

    def value(match: re.Match[str]) -> str:
        if (found := settings.get(match[1]) or match[2]) is None:
            raise UsageError(f"An MCP server needs the variable {match[1]}. Set it, in the environment or in .env.")
        return found

    return VARIABLE.sub(value, text)


def parse(text: str) -> Any:
    """JSON with the comments and trailing commas that editors allow in this file."""
    for pattern in (_COMMENT, _LAST_COMMA):
        text = pattern.sub(lambda match: re.sub(r"[^\n]", " ", match[0]) if match[1] else match[0], text)
    return json.loads(text)


def _from_file(path: str | os.PathLike[str], trusted: bool, cwd: str | None) -> list[McpServer]:
    if not (entries := entries_in(path)):
        raise UsageError(f"{path} lists no servers. Write it like {_EXAMPLE}")
    servers = [server_in(path, name, entry, trusted=trusted, cwd=cwd) for name, entry in entries.items()]
    return [server for server in servers if server]


def entries_in(path: str | os.PathLike[str]) -> dict[str, dict[str, Any]]:
    """The servers of an `mcpServers` file as they are written, with no variable filled in."""
    try:
        text = settings.decode_text(Path(path).expanduser().read_bytes())
        document = parse(re.sub(r"\r\n?", "\n", text))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Give the path of an mcpServers file.") from error
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}, line {error.lineno}, is not valid JSON: {error.msg}. Correct it.") from error
    except (RecursionError, ValueError):
        raise UsageError(f"{path} cannot be read as JSON. Write it like {_EXAMPLE}") from None
    entries = document.get("mcpServers", document.get("servers")) if isinstance(document, dict) else None
    if not isinstance(entries, dict):
        raise UsageError(f"{path} lists no servers. Write it like {_EXAMPLE}")
    for name, entry in entries.items():
        if not isinstance(entry, dict):
            raise UsageError(f'{path}, server {name!r}: Give an object with a "command" or a "url".')
    return entries


def server_in(
    path: str | os.PathLike[str], name: str, entry: dict[str, Any], *, trusted: bool = False, cwd: str | None = None
) -> McpServer | None:
    """One of `entries_in(path)`, or None if it is disabled."""
    try:
        enabled = not _flag(entry, "disabled", False) and _flag(entry, "enabled", True)
        return _server(name, entry, trusted, cwd) if enabled else None
    except UsageError as error:
        raise UsageError(f"{path}, server {name!r}: {error}") from error


def _server(name: str, entry: dict[str, Any], trusted: bool, cwd: str | None) -> McpServer:
    entry = {key: value for key, value in entry.items() if value is not None}
    kind = str(entry.get("type") or entry.get("transport") or "stdio")
    if re.sub(r"[-_]", "", kind.lower()) not in _KINDS:
        raise UsageError(f"Its type is {kind!r}. Use stdio, or the server's streamable HTTP URL with type http.")
    options = {key: entry[key] for key in _PASSED_ON if key in entry}
    options |= {"name": name, "trusted": _flag(entry, "trusted", trusted)}
    if (timeout := entry.get("timeout")) is not None:  # some clients count it in milliseconds
        options["timeout"] = timeout / 1000 if isinstance(timeout, int | float) and timeout >= 5000 else timeout
    url, command = entry.get("url") or entry.get("serverUrl") or entry.get("httpUrl"), entry.get("command")
    if bool(url) == bool(command):
        raise UsageError('Give either a "command" or a "url".')
    if url:
        if not is_url(url := _text(url)):
            raise UsageError('Its "url" must begin with http:// or https://.')
        return McpServer(url, headers=_named_texts(entry, "headers"), **options)
    if not isinstance(arguments := entry.get("args", []), list):
        raise UsageError('Its "args" must be a list.')
    folder = os.path.join(cwd or ".", os.path.expanduser(_text(entry.get("cwd", "."))))
    if isinstance(command, str):
        is_program = "args" in entry or os.path.isfile(os.path.join(folder, command))  # a path may hold spaces
        command = [command] if is_program else split_command(command)
    words = [_text(word) for word in (*(command if isinstance(command, list) else [command]), *arguments)]
    return McpServer(words, env=_named_texts(entry, "env"), cwd=folder, **options)


def _flag(entry: dict[str, Any], key: str, default: bool) -> bool:
    if not isinstance(value := entry.get(key), bool | None):
        raise UsageError(f'Its "{key}" must be true or false, without quotes.')
    return default if value is None else value


def _named_texts(entry: dict[str, Any], key: str) -> dict[str, str]:
    if not isinstance(given := entry.get(key, {}), dict):
        raise UsageError(f'Its "{key}" must be an object of names and values.')
    return {name: _text(value) for name, value in given.items() if value is not None}


def _text(value: object) -> str:
    if isinstance(value, dict | list):
        raise UsageError(f"It has {'an object' if isinstance(value, dict) else 'a list'} where text belongs.")
    if isinstance(value, str) and "${input:" in value:
        raise UsageError("Stepwell does not ask for ${input:...} values. Write ${NAME}, and set that variable.")
    return expand(value) if isinstance(value, str) else json.dumps(value)

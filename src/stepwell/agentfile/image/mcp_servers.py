"""An MCP server's entry as an image may hold it: with its scripts, and with no secret or path of this machine."""

import os
import re
import shlex
from pathlib import Path, PurePath
from typing import Any

from stepwell.agentfile.image.dockerfile import Recipe
from stepwell.agentfile.image.project import Project, module_files
from stepwell.agentfile.problems import Key, Report
from stepwell.mcp.address import split_command
from stepwell.mcp.config import VARIABLE
from stepwell.mcp.secrets import Recorded

_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh")
_URLS = ("url", "serverUrl", "httpUrl")
_KEPT = ("type", "transport", "only", "approval", "retries", "protocol", "quiet", "trusted", "disabled", "enabled")


def looks_secret(*words: str) -> bool:
    """Judged with the default of each variable in its place."""
    literal = [VARIABLE.sub(lambda match: match[2] or "${X}", word) for word in words]
    if not literal:
        return False
    given = shlex.join(["program", *literal, "end"])
    return Recorded.of(given) != given


def portable(
    name: str, entry: dict[str, Any], folder: Path, project: Project, recipe: Recipe, report: Report, at: Key
) -> dict[str, Any]:
    kept = {key: entry[key] for key in (*_KEPT, *_URLS, "timeout", "connect_timeout") if entry.get(key) is not None}
    if entry.get("command"):
        place = Path(os.path.abspath(folder / os.path.expanduser(str(entry.get("cwd") or "."))))
        words = _command(_words_of(entry, place), place, project, recipe)
        kept |= {"command": words[0], "args": words[1:]}
        for word in filter(os.path.exists, (os.path.join(place, each) for each in words[1:] if each.strip("."))):
            if os.path.abspath(word) not in map(str, project.files.values()):
                message = f"The server {name} is given {word}, which the image may lack."
                report.warn(at, message, "Add it with --include, or mount it as a volume.")
        if place != project.folder and place.is_relative_to(project.folder):
            kept["cwd"] = place.relative_to(project.folder).as_posix()
    if looks_secret(*kept.get("args", ()), *(str(kept[key]) for key in _URLS if key in kept)):
        cure = "Write ${NAME} in its place, and set that variable when the image is run."
        report.error(at, f"The arguments or URL of the server {name} hold what looks like a secret.", cure)
    for group, separator in (("env", "="), ("headers", ": ")):
        for key, value in (entry[group] if isinstance(entry.get(group), dict) else {}).items():
            if value is not None and looks_secret(f"{key}{separator}{value}"):
                value = _by_variable(str(value), key if group == "env" else f"{name}_{key}".upper())
                report.warn(
                    at, f"{key} of the server {name} is left out of the image.", f"It is now {value}: set that."
                )
            kept.setdefault(group, {})[key] = value
    return kept


def _by_variable(value: str, name: str) -> str:
    if whole := VARIABLE.fullmatch(value):
        return f"${{{whole[1]}}}"
    return "${" + re.sub(r"\W|^(?=\d)", "_", name) + "}"


def _words_of(entry: dict[str, Any], place: Path) -> list[str]:
    command, arguments = entry["command"], entry.get("args")
    if not isinstance(command, list):
        is_program = arguments is not None or os.path.isfile(place / str(command))
        command = [command] if is_program else split_command(str(command))
    return [str(word) for word in (*command, *(arguments if isinstance(arguments, list) else ()))]


def _command(words: list[str], place: Path, project: Project, recipe: Recipe) -> list[str]:
    program = PurePath(words[0]).name.removesuffix(".exe").removesuffix(".cmd")
    if re.fullmatch(r"python[\d.]*|py", program):
        words = ["python", *words[1:]]
    elif program in ("node", "npx", "uv", "uvx"):
        words = [program, *words[1:]]
        recipe.pip += ["uv"] * program.startswith("uv")
        recipe.apt += ["nodejs", "npm"] * program.startswith("n")
    moved = []
    for previous, word in zip(["", *words], words, strict=False):
        path = Path(os.path.abspath(place / os.path.expanduser(word)))
        if word.endswith(_SCRIPTS) and os.path.isfile(path):
            word = "/app/" + (project.add_code(path) if word.endswith(".py") else project.add(path))
        elif previous == "-m":
            for file in module_files([place], [*word.split("."), "__main__"]):
                project.add_code(file)
        moved.append(word)
    return moved

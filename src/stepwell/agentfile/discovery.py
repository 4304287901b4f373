"""Finding the tools of Python files in a child process, which is this module run as a script."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from stepwell.agentfile.tool_files import missing_module, tools_of
from stepwell.errors import UsageError

SECONDS = 120.0
MAX_STAND_INS = 100


@dataclass
class Found:
    tools: list[dict[str, Any]] = field(default_factory=list)
    """Each has a name, description, parameters, effect, and the `origin` that tells one function from another."""
    error: str = ""
    missing: list[str] = field(default_factory=list)
    """Modules that are not installed."""


def discover(
    paths: Sequence[Path], project: Path, *, forgiving: Collection[Path] = (), seconds: float = SECONDS
) -> dict[Path, Found]:
    """The `forgiving` are imported with stand-ins for missing modules, which their image will have."""
    found: dict[Path, Found] = {}
    while waiting := [path for path in dict.fromkeys(paths) if path not in found]:
        with tempfile.TemporaryDirectory() as folder:
            results = Path(folder, "results")
            results.touch()
            job = [str(results), str(project), [[str(path), path in forgiving] for path in waiting]]
            quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            try:
                command = [sys.executable, "-B", "-P", "-m", __name__]
                code = subprocess.run(command, input=json.dumps(job).encode(), timeout=seconds, **quiet).returncode
                why = f"it ended the process, with code {code}"
            except subprocess.TimeoutExpired:
                why = f"it took over {seconds:g} s. Move slow work from the top of the file into its tools"
            lines = results.read_text(encoding="ascii").split("\n")[:-1]
        found |= {path: Found(**json.loads(line)) for path, line in zip(waiting, lines, strict=False)}
        if len(lines) < len(waiting):
            found[waiting[len(lines)]] = Found(error=f"Cannot import {waiting[len(lines)]}: {why}.")
    return found


def _examine(path: Path, project: Path, *, forgiving: bool) -> Found:
    missing: list[str] = []
    while True:
        try:
            tools = [
                {"name": tool.name, "description": tool.spec.description, "parameters": tool.spec.parameters}
                | {"effect": tool.effect, "origin": id(tool)}
                for tool in tools_of(path, project)
            ]
        except UsageError as error:
            name = missing_module(error)
            if not (name and forgiving) or name in missing or len(missing) > MAX_STAND_INS:
                return Found(error=str(error), missing=[name] if name else [])
            from unittest.mock import MagicMock

            missing.append(name)
            sys.modules[name] = MagicMock(__path__=[], __spec__=None, __name__=name)
        else:
            return Found(tools, missing=missing)


def _main() -> None:
    results, project, jobs = json.load(sys.stdin)
    with open(results, "a", encoding="ascii") as file:
        for path, forgiving in jobs:
            print(json.dumps(asdict(_examine(Path(path), Path(project), forgiving=forgiving))), file=file, flush=True)
    os._exit(0)  # a tool file may have started threads


if __name__ == "__main__":
    _main()

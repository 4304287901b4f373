"""Finding the tools of Python files."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ninetrix.registry import _registry
from ninetrix.tool import definition_of
from stepwell import settings
from stepwell.agentfile.tool_files import tools_of
from stepwell.errors import UsageError
from stepwell.tools.tool import AnyTool

Manifest = dict[str, Any]
File = str | os.PathLike[str]
SUBPROCESS_SECONDS = 30


def discover_tools_in_file(file_path: File) -> list[Manifest]:
    path, registered, modules = _existing(file_path), _registry.snapshot(), set(sys.modules)
    try:
        specs = [tool.spec for tool in _tools(path)]
        return [_manifest(path, spec.name, spec.description, spec.parameters) for spec in specs]
    finally:
        files = {str(path), *(each.source_file for each in _registry.all() if each.name not in registered)}
        _registry.clear()
        for definition in registered.values():
            _registry.register(definition)
        for name in set(sys.modules) - modules:  # so that importing those files later still registers their tools
            if getattr(sys.modules[name], "__file__", None) in files:
                del sys.modules[name]


def discover_tools_in_files(file_paths: Iterable[File]) -> list[Manifest]:
    found: dict[str, Manifest] = {}
    for manifest in (each for path in file_paths for each in discover_tools_in_file(path)):
        found.setdefault(manifest["name"], manifest)
    return list(found.values())


def discover_tools_subprocess(file_path: File) -> list[Manifest]:
    from stepwell.agentfile.discovery import discover

    path = Path(file_path).resolve()
    found = discover([path], path.parent, seconds=SUBPROCESS_SECONDS)[path]
    if found.error:
        raise RuntimeError(found.error)
    return [_manifest(path, each["name"], each["description"], each["parameters"]) for each in found.tools]


def write_tools_manifest(manifests: list[Manifest], output_path: File) -> None:
    Path(output_path).parent.mkdir(parents=True, exist_ok=True)
    Path(output_path).write_text(json.dumps(manifests, indent=2), encoding="utf-8")


def read_tools_manifest(path: File) -> list[Manifest]:
    return list(json.loads(settings.decode_text(Path(path).read_bytes())))


def load_local_tools(tool_files: Iterable[File]) -> None:
    for path in tool_files:
        try:
            for tool in _tools(Path(path).resolve()):
                _registry.register(definition_of(tool))
        except ValueError as error:
            raise RuntimeError(f"Cannot load {path}: {error}") from error


def _existing(file_path: File) -> Path:
    if not (path := Path(file_path).resolve()).is_file():
        raise FileNotFoundError(f"There is no tool file {path}.")
    return path


def _tools(path: Path) -> list[AnyTool]:
    try:
        return tools_of(path, path.parent)
    except UsageError as error:
        raise RuntimeError(str(error)) from error


def _manifest(path: Path, name: str, description: str, parameters: dict[str, Any]) -> Manifest:
    place = {"source_file": str(path), "source_module": path.stem}
    return {"name": name, "description": description, "parameters": parameters, **place}

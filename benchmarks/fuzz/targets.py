"""The targets by name. Each is imported only when asked for, so that atheris can instrument what it imports."""

import importlib

from benchmarks.fuzz.target import Target

HOMES = {
    **dict.fromkeys(["stream", "native", "json", "xml", "lines"], "replies"),
    "rpc": "rpc",
    "sets": "sets",
    "recording": "files",
    "csv": "files",
}


def load(name: str) -> Target:
    return getattr(importlib.import_module(f"benchmarks.fuzz.{HOMES[name]}"), name.upper())

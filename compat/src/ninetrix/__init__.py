"""The ninetrix import names, on Stepwell."""

import importlib
from typing import TYPE_CHECKING

from ninetrix.discover import discover_tools_in_file, discover_tools_in_files, load_local_tools
from ninetrix.registry import ToolDef, ToolRegistry, _registry
from ninetrix.tool import Tool
from stepwell import __version__

if TYPE_CHECKING:
    from ninetrix.agent import Agent
    from ninetrix.workflow import Workflow

__all__ = [
    "Agent",
    "Tool",
    "ToolDef",
    "ToolRegistry",
    "Workflow",
    "__version__",
    "_registry",
    "discover_tools_in_file",
    "discover_tools_in_files",
    "load_local_tools",
]

if not TYPE_CHECKING:

    def __getattr__(name):  # a tool file needs neither
        if name not in ("Agent", "Workflow"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{name.lower()}"), name)

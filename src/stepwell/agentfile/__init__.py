"""Agents written in YAML. docs/agentfiles.md is the manual."""

from typing import TYPE_CHECKING

from stepwell.registry import lazy_exports

if TYPE_CHECKING:
    from stepwell.agentfile.assemble import load_agent as load_agent
else:  # every `stepwell run` looks for an agentfile, and most need no YAML parser
    __all__, __getattr__ = lazy_exports(__name__, load_agent="assemble")

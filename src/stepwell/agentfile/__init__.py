"""Agents written in YAML. docs/agentfiles.md is the manual."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stepwell.agentfile.assemble import load_agent

__all__ = ["load_agent"]

if not TYPE_CHECKING:

    def __getattr__(name):  # every `stepwell run` looks for an agentfile, and most need no YAML parser
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from stepwell.agentfile.assemble import load_agent

        return load_agent

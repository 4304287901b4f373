"""Stepwell's `Tool`, entered in the registry as it is defined."""

import inspect
from typing import Any, ParamSpec, TypeVar, Unpack

from ninetrix.registry import ToolDef, _registry
from ninetrix.schema import LenientParameters, parse_docstring
from stepwell import tools
from stepwell.agentfile.tool_files import importing
from stepwell.tools.tool import AnyTool, ToolOptions

P = ParamSpec("P")
R = TypeVar("R")


class Tool(tools.Tool[P, R]):
    parameters_class = LenientParameters
    __ninetrix_tool__ = True

    def __new__(cls, fn: Any = None, **options: Any) -> Any:
        return super().__new__(cls, fn, **options)

    def __init__(self, fn: Any = None, **options: Unpack[ToolOptions]) -> None:
        super().__init__(fn, **options)
        self.__ninetrix_tool_name__ = self.name
        summary, _ = parse_docstring(self.__doc__)
        self.options["description"] = self.options.get("description") or summary or f"Tool: {self.name}"
        if (made := importing.get()) is not None and not _is_unbound(fn):
            made.append(self)
        # A registered method may now be bound, and two agents of an agentfile may each have a tool of one name.
        if not ((inspect.ismethod(fn) or made is not None) and self.name in _registry):
            _registry.register(definition_of(self))


def _is_unbound(fn: Any) -> bool:
    return inspect.isfunction(fn) and next(iter(inspect.signature(fn).parameters), "") in ("self", "cls")


def definition_of(tool: AnyTool) -> ToolDef:
    source = getattr(getattr(inspect.unwrap(tool.function), "__code__", None), "co_filename", "")
    description = tool.options.get("description") or tool.spec.description
    return ToolDef(tool.name, description, tool.parameters.schema, tool.function, source)

"""Stepwell's `Tool`, entered in the registry as it is defined."""

import inspect
from typing import Any, ParamSpec, TypeVar, Unpack

from ninetrix.registry import ToolDef, _registry
from stepwell import tools
from stepwell.agentfile.tool_files import importing
from stepwell.tools.docstring import Docstring
from stepwell.tools.parameters import Parameters
from stepwell.tools.tool import ToolOptions

P = ParamSpec("P")
R = TypeVar("R")


class _LenientParameters(Parameters):
    """A parameter whose type is missing or unknown is text."""

    def missing_hint(self, parameter: inspect.Parameter) -> Any:
        return Any if parameter.kind is parameter.VAR_KEYWORD else str

    def unusable_hint(self, parameter: inspect.Parameter, why: str) -> Any:
        return str


class Tool(tools.Tool[P, R]):
    parameters_class = _LenientParameters
    __ninetrix_tool__ = True

    def __new__(cls, fn: Any = None, **options: Any) -> Any:
        return super().__new__(cls, fn, **options)

    def __init__(self, fn: Any = None, **options: Unpack[ToolOptions]) -> None:
        super().__init__(fn, **options)
        self.__ninetrix_tool_name__ = self.name
        summary = " ".join(Docstring.parse(self.__doc__).summary.split())
        description = self.options["description"] = self.options.get("description") or summary or f"Tool: {self.name}"
        # A registered method may now be bound, and two agents of an agentfile may each have a tool of one name.
        if not ((inspect.ismethod(fn) or importing.get()) and self.name in _registry):
            source = getattr(getattr(inspect.unwrap(fn), "__code__", None), "co_filename", "")
            _registry.register(ToolDef(self.name, description, self.parameters.schema, self.function, source))

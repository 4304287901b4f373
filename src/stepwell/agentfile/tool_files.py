"""The `@Tool` functions of a Python file that an agentfile names."""

import sys
from contextvars import ContextVar
from pathlib import Path

from stepwell.tools.tool import AnyTool, Tool
from stepwell.usercode import import_file

importing: ContextVar[list[AnyTool] | None] = ContextVar("importing", default=None)
"""Meanwhile, a list for the tools that count as soon as they are made, whether or not the file names them."""

_imported: dict[Path, list[AnyTool]] = {}


def tools_of(path: Path, project: Path) -> list[AnyTool]:
    """The file can import its neighbours, and from the agentfile's folder."""
    path = path.resolve()
    if str(project) not in sys.path:
        sys.path.append(str(project))
    if path not in _imported:
        _prefer_neighbours(path.parent)
    made: list[AnyTool] = []
    token = importing.set(made)
    try:
        module = import_file(path)
    finally:
        importing.reset(token)
    own = [tool for tool in made if getattr(tool.function, "__module__", None) == module.__name__]
    _imported[path] = own or _imported.get(path, [])  # a second import runs nothing
    named = {id(value): value for value in vars(module).values() if isinstance(value, Tool)}
    taken = {tool.name for tool in named.values()}
    return [*named.values(), *{tool.name: tool for tool in _imported[path] if tool.name not in taken}.values()]


def _prefer_neighbours(folder: Path) -> None:
    """Two tool folders may each have a helpers.py."""
    if str(folder) in sys.path:
        sys.path.remove(str(folder))
        sys.path.insert(0, str(folder))
    others = {each.parent for each in _imported} - {folder}
    for neighbour in folder.glob("*.py") if others else ():
        origin = getattr(sys.modules.get(neighbour.stem), "__file__", None)
        if origin and Path(origin).parent in others and Path(origin) not in _imported:
            del sys.modules[neighbour.stem]


def missing_module(error: BaseException) -> str | None:
    return error.__cause__.name if isinstance(error.__cause__, ModuleNotFoundError) else None


def how_to_install(module: str | None) -> str:
    if module == "ninetrix":
        return "Install stepwell-compat, or write: from stepwell import Tool"
    return "Install it, and list it under dependencies: for the image." if module else ""

"""The `@Tool` functions of a Python file that an agentfile names."""

import sys
from contextvars import ContextVar
from pathlib import Path

from stepwell.tools.tool import AnyTool, Tool
from stepwell.usercode import import_file

importing: ContextVar[bool] = ContextVar("importing", default=False)
"""True meanwhile. Names need then be unique only within one agent, which is checked later."""

_imported: set[Path] = set()


def tools_of(path: Path, project: Path) -> list[AnyTool]:
    """The file can import its neighbours, and from the agentfile's folder."""
    path = path.resolve()
    if str(project) not in sys.path:
        sys.path.append(str(project))
    if path not in _imported:
        _prefer_neighbours(path.parent)
    token = importing.set(True)
    try:
        module = import_file(path)
    finally:
        importing.reset(token)
    _imported.add(path)
    return list({id(value): value for value in vars(module).values() if isinstance(value, Tool)}.values())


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

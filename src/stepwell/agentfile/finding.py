"""Which file, and which of its agents, a name means."""

import os
import re
from pathlib import Path

from stepwell.errors import UsageError

NAMES = ("agentfile.yaml", "agentfile.yml")
_NAMED = re.compile(r"(.*\.ya?ml)(?::([^/\\]+))?", re.IGNORECASE | re.DOTALL)


def find_in(folder: str | os.PathLike[str] = ".") -> Path | None:
    paths = (Path(os.path.abspath(folder), name) for name in NAMES)
    return next((path for path in paths if path.is_file()), None)


def is_agentfile(name: str) -> bool:
    return bool(_NAMED.fullmatch(name)) or os.path.isdir(name)


def locate(name: str | os.PathLike[str] | None) -> tuple[Path, str | None]:
    """The file and the agent's key in `FILE.yaml`, `FILE.yaml:KEY` or a folder. None is the current folder."""
    text = os.path.expanduser(os.fspath(name or "."))
    if os.path.isdir(text):
        if found := find_in(text):
            return found, None
        raise UsageError(f"There is no {NAMES[0]} in {os.path.abspath(text)}. Name one, or make one: stepwell init")
    named = _NAMED.fullmatch(text)
    return Path(os.path.abspath(named[1] if named else text)), named[2] if named else None


def shown(path: Path) -> str:
    """A path as short as it can be from here."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)

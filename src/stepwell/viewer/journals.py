"""The journals that the page may open."""

import os
from pathlib import Path

from stepwell.errors import UsageError
from stepwell.journal.location import journal_location
from stepwell.journal.postgres.url import PostgresUrl
from stepwell.journal.sqlite_file import APPLICATION_ID

MAX_DEPTH = 3
_SUFFIXES = (".db", ".sqlite", ".sqlite3")
_SKIPPED = ("node_modules", "__pycache__", "venv")


class Journals:
    """A database, a file that need not exist yet, or a folder's files. The page names them, never giving a path."""

    def __init__(self, location: str | None) -> None:
        found = journal_location(location)
        self._url = found.with_secrets if isinstance(found, PostgresUrl) else None
        self._root = Path(found if isinstance(found, str) else os.devnull)
        self._found: dict[str, Path] = {}
        if location and not self._url and not self._root.exists():
            raise UsageError(f"There is no {location}. Give a journal, or a folder that holds some.")

    def scan(self) -> list[str]:
        """The names, with the one last written to first."""
        if self._root.is_dir():
            known = set(self._found.values())  # never opened again: closing a file drops SQLite's locks on it
            paths = [path for path in self._candidates() if path in known or _is_journal(path)]
            paths.sort(key=_last_written, reverse=True)
            self._found = {path.relative_to(self._root).as_posix(): path for path in paths}
        return list(self._found)

    def path(self, name: str | None) -> Path | str:
        """What to give `open_journal`. A URL includes its password, so it is not for showing."""
        if not self._root.is_dir():
            return self._url or self._root
        if name not in self._found and not (names := self.scan()):
            return self._root / ".stepwell" / "journal.db"
        if name and name not in self._found:
            raise UsageError(f"This folder has no journal {name!r}.")
        return self._found[name or names[0]]

    def _candidates(self) -> list[Path]:
        found = []
        for folder, inner, files in os.walk(self._root):
            deep = len(Path(folder).relative_to(self._root).parts) >= MAX_DEPTH
            inner[:] = [n for n in inner if not deep and n not in _SKIPPED and (n == ".stepwell" or n[0] != ".")]
            found += [Path(folder, name) for name in files if name.endswith(_SUFFIXES)]
        return found


def _is_journal(path: Path) -> bool:
    """A new journal's mark may still be in its log, but it has a locks file from its first run."""
    if Path(f"{path}-locks").exists():
        return True
    try:
        with path.open("rb") as file:
            return file.read(72)[68:] == APPLICATION_ID.to_bytes(4)
    except OSError:
        return False


def _last_written(path: Path) -> float:
    return max((each.stat().st_mtime for each in (path, Path(f"{path}-wal")) if each.exists()), default=0)

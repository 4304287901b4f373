"""`filesystem`: reading, listing and writing inside one folder."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from stepwell.agent.driver import current_parent
from stepwell.errors import ToolError
from stepwell.files.folders import Folders
from stepwell.files.result import ReadError
from stepwell.files.tool import file_tool
from stepwell.tools.tool import AnyTool, Tool

MAX_LISTED = 1000


class Workspace:
    """Hidden files, such as `.env`, are out of reach. So are the `secret`, and the `fixed` cannot be written."""

    def __init__(self, root: Path, fixed: Iterable[Path] = (), secret: Iterable[Path] = ()) -> None:
        self._root, self._secret = Path(os.path.realpath(root)), list(secret)
        self._fixed = [*fixed, *self._secret]

    def tools(self) -> list[AnyTool]:
        def read_file(**arguments: Any) -> Any:
            if _among(place := self._existing(arguments["path"]), self._secret):
                raise ToolError(f"{arguments['path']} may hold keys, and cannot be read.")
            if _is_of_journal(place):  # closing it would also give up this process's locks on it
                raise ToolError(f"{arguments['path']} holds the runs, and cannot be read.")
            return file_tool(self._root).function(**arguments)

        reader = file_tool(self._root.anchor)  # for its schema: the workspace may not exist yet
        return [reader.standing_in(read_file), Tool(self.write_file), Tool(self.list_dir, effect="read")]

    def list_dir(self, path: str = ".") -> str:
        """List a folder of the workspace.

        Args:
            path: The folder. "." is the top one.
        """
        place = self._existing(path)
        try:
            entries = Folders([self._root], hidden=False).listing(path, place)
        except OSError as error:
            raise ToolError(f"Cannot list {path}: {error.strerror}.") from None
        more = [f"and {len(entries) - MAX_LISTED:,} more. Search them with read_file."] * (len(entries) > MAX_LISTED)
        return "\n".join(entries[:MAX_LISTED] + more) or "The folder is empty."

    def write_file(self, path: str, content: str) -> str:
        """Write a text file in the workspace, replacing any of that name. Folders are made as needed.

        Args:
            path: The file.
            content: All of its text.
        """
        place, data = self._writable(path), content.encode("utf-8", "replace")
        partial = place.with_name(f".{os.urandom(8).hex()}.partial")
        try:
            place.parent.mkdir(parents=True, exist_ok=True)
            try:
                partial.write_bytes(data)
                if place.exists():
                    partial.chmod(stat.S_IMODE(place.stat().st_mode))
                partial.replace(place)  # whole or not at all, and never through a hard link
            finally:
                partial.unlink(missing_ok=True)
        except OSError as error:
            raise ToolError(f"Cannot write {path}: {error.strerror}.") from None
        return f"Wrote {len(data):,} bytes to {path}."

    def _existing(self, path: str) -> Path:
        try:
            self._root.mkdir(parents=True, exist_ok=True)
            return Folders([self._root], hidden=False).locate(path)
        except (ReadError, OSError) as error:
            raise ToolError(str(error)) from None

    def _writable(self, path: str) -> Path:
        odd = "\0" in path or path.replace("/", "\\").startswith("\\\\")
        if odd or not (place := Path(os.path.realpath(self._root / path))).is_relative_to(self._root):
            raise ToolError(f"{path} is outside the workspace, {self._root}. Give a path inside it.")
        if any(name.startswith(".") or name == "__pycache__" for name in place.relative_to(self._root).parts):
            raise ToolError(f"{path} is hidden, and hidden files are not allowed.")
        if place == self._root or (os.path.lexists(place) and not os.path.isfile(place)):
            raise ToolError(f"{path} is not a file. Give a file's path.")
        if _among(place, self._fixed) or _is_of_journal(place):
            raise ToolError(f"{path} defines this agent or holds its runs, and cannot be written.")
        if os.path.exists(place) and not os.access(place, os.W_OK):
            raise ToolError(f"{path} is read-only.")
        return place


def _among(place: Path, paths: Iterable[Path]) -> bool:
    """Ignoring case, as some file systems do."""
    return any(os.path.realpath(path).casefold() == str(place).casefold() for path in paths)


def _is_of_journal(place: Path) -> bool:
    """The database, or one of its companions, such as NAME-wal, which need not exist yet."""
    inside = current_parent.get()
    path = getattr(getattr(inside and inside.recorder.journal, "file", None), "path", None)
    return path is not None and f"{place}-".casefold().startswith(f"{os.path.realpath(path)}-".casefold())

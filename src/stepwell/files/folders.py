"""Opening files only inside chosen folders."""

import os
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from stepwell.errors import UsageError
from stepwell.files.result import ReadError
from stepwell.files.source import OPEN_FLAGS, open_regular, require_regular


class Folders:
    def __init__(self, folders: Iterable[str | os.PathLike[str]], *, hidden: bool) -> None:
        self.roots = [Path(os.path.realpath(os.path.expanduser(folder))) for folder in folders]
        self._hidden = hidden
        if not self.roots:
            raise UsageError("The file tool needs at least one folder to read in, as in file_tool('data').")
        for root in self.roots:
            if not root.is_dir():
                raise UsageError(f"{root} is not a folder. Give the file tool folders that exist.")

    def locate(self, path: str) -> Path:
        """The real place of `path`. A relative one starts in a folder, or with a folder's own name."""
        if "\0" in path or path.replace("/", "\\").startswith("\\\\"):  # resolving a share would contact it
            raise self._outside(path)
        starts = [*self.roots, *(root.parent for root in self.roots)]
        places = [Path(os.path.realpath(start / path)) for start in starts]
        inside = [place for place in places if self._root_of(place)]
        if not inside:
            raise self._outside(path)
        visible = [place for place in inside if self._is_visible(place)]
        if not visible:
            raise ReadError(f"{path} is hidden, and hidden files are not allowed.")
        for place in visible:
            if os.path.exists(place):
                return place
        raise ReadError(f"File not found: {path}. Read a folder, such as '.', to list what it holds.")

    def open(self, place: Path) -> BinaryIO:
        """Open what `locate` found, following no link: one may have been put in its way since."""
        root = self._root_of(place)
        assert root
        if sys.platform == "win32" or os.open not in os.supports_dir_fd:
            return open_regular(place)
        with ExitStack() as stack:
            folder = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, folder)
            for name in place.relative_to(root).parts[:-1]:
                folder = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
                stack.callback(os.close, folder)
            require_regular(os.stat(place.name, dir_fd=folder), place)
            return os.fdopen(os.open(place.name, OPEN_FLAGS | os.O_NOFOLLOW, dir_fd=folder), "rb")

    def listing(self, path: str, place: Path) -> list[str]:
        lines = []
        is_top = len(self.roots) > 1 and Path(path) == Path()
        for folder in self.roots if is_top else [place]:
            for entry in sorted(folder.iterdir()):
                real = Path(os.path.realpath(entry))
                if self._is_visible(real) and self._is_visible(entry) and os.path.exists(real):
                    name = " ".join(str(entry if is_top else entry.name).splitlines())
                    lines.append(f"{name}/" if real.is_dir() else f"{name} ({real.stat().st_size} bytes)")
        return lines

    def _root_of(self, place: Path) -> Path | None:
        return max(
            (root for root in self.roots if place.is_relative_to(root)), key=lambda root: len(root.parts), default=None
        )

    def _is_visible(self, place: Path) -> bool:
        root = self._root_of(place)
        return root is not None and (
            self._hidden or not any(name.startswith(".") for name in place.relative_to(root).parts)
        )

    def _outside(self, path: str) -> ReadError:
        return ReadError(f"{path} is outside the folders that may be read: {', '.join(map(str, self.roots))}.")

"""The user's files that go into an image, and where each goes."""

import ast
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from stepwell.errors import UsageError


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: dict[str, Path] = {}
        """By their path in the image's folder."""
        self.imports: set[str] = set()
        """The top-level modules that the Python files take from elsewhere."""
        self._outside: list[Path] = []

    def add(self, path: Path, root: Path | None = None) -> str:
        """Returns its path in the image. A file outside the project keeps only its path from `root`."""
        if path.is_relative_to(self.folder):
            name = path.relative_to(self.folder).as_posix()
        else:
            root = next((each for each in self._outside if path.is_relative_to(each)), root or path.parent)
            self._outside += [root] * (root not in self._outside)
            name = f"outside/{self._outside.index(root) + 1}/{path.relative_to(root).as_posix()}"
        self.files[name] = path
        return name

    def add_code(self, path: Path) -> str:
        """With the local modules that it imports, also inside functions, and theirs."""
        top = path.parent
        while (top / "__init__.py").is_file() and top.name.isidentifier():
            top = top.parent
        roots, found = [path.parent, top, self.folder], [path, *_inits(top, path)]
        for file in found:
            self.add(file, top)
            for start, parts in _imported_by(file):
                modules = module_files([start] if start else roots, parts)
                self.imports |= {parts[0]} if parts and not (modules or start) else set()
                found += [each for each in modules if each not in found]
        return self.add(path, top)

    def include(self, given: Path) -> None:
        """A file, or a folder without its hidden files."""
        if given.name.startswith(".env"):
            raise UsageError(f"{given.name} never goes into an image. Pass its variables when the image is run.")
        if not given.exists() or not given.is_relative_to(self.folder):
            raise UsageError(f"{given} is not a file or folder beside the agentfile. Correct --include.")
        if given.is_file():
            self.add_code(given) if given.suffix == ".py" else self.add(given)
        for folder, folders, names in os.walk(given):
            folders[:] = [each for each in folders if each[0] != "." and each != "__pycache__"]
            if {"pyvenv.cfg", "Dockerfile"} & set(names) and Path(folder) != given:  # an environment, or a context
                folders.clear()
                continue
            for path in (Path(folder, name) for name in names):
                if path.is_file() and not path.name.startswith(".") and not path.is_symlink():
                    self.include(path)


def module_files(roots: Sequence[Path], parts: Sequence[str]) -> list[Path]:
    """What importing the dotted name would run, from the first root that has any of it."""
    for root in roots:
        places = [root.joinpath(*parts[:end]) for end in range(1, len(parts) + 1)]
        candidates = [each for place in places for each in (place / "__init__.py", place.with_suffix(".py"))]
        if found := [each for each in candidates if each.is_file()]:
            return found
    return []


def _inits(top: Path, path: Path) -> list[Path]:
    return [folder / "__init__.py" for folder in path.parents if folder.is_relative_to(top) and folder != top]


def _imported_by(file: Path) -> Iterator[tuple[Path | None, list[str]]]:
    """Each dotted name, and for a relative import the folder that it starts in."""
    try:
        tree = ast.parse(file.read_bytes(), str(file))
    except SyntaxError as error:
        raise UsageError(f"Cannot import {file}, line {error.lineno}: {error.msg}") from error
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((None, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = file.parents[min(node.level, len(file.parents)) - 1] if node.level else None
            yield from ((start, [*filter(None, (node.module or "").split(".")), alias.name]) for alias in node.names)
            if start:
                yield start, ["__init__"]
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
            name = getattr(node.args[0], "value", None) if node.args else None
            if isinstance(name, str) and all(map(str.isidentifier, name.split("."))):
                yield None, name.split(".")

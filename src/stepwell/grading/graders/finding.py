"""Finding a grader from a name, a file or a module."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from stepwell import usercode
from stepwell.errors import UsageError
from stepwell.grading.importing import without_serving
from stepwell.grading.results import Result
from stepwell.grading.servers.base import Server
from stepwell.registry import Registry

Grader = Callable[[Any, Any, Any], Result | Mapping[str, Any] | Awaitable[Result | Mapping[str, Any]]]

graders: Registry[Grader] = Registry(
    "grader",
    "stepwell.graders",
    {
        "exact": "stepwell.grading.graders.text:exact",
        "json": "stepwell.grading.graders.structure:json_match",
        "numeric": "stepwell.grading.graders.numbers:numeric",
        "regex": "stepwell.grading.graders.text:regex",
        "sets": "stepwell.grading.graders.sets:set_equivalence",
    },
)

_USUAL_NAMES = ("evaluation_function", "evaluate", "grade")


def find_grader(reference: str) -> Grader:
    """The grader that a registered name, `file.py:name` or `file.py` refers to.

    A bare file gives the eval handler of its server, or else a function with one of the usual names.
    """
    path, _, name = reference.rpartition(":")
    if not path or not name.isidentifier():
        path, name = reference, ""
    if not name and not path.endswith(".py"):
        return graders.get(reference)
    with without_serving():
        found = vars(usercode.import_file(path))
    servers = [value for value in found.values() if isinstance(value, Server)]
    for candidate in [found.get(name)] if name else [*servers, *map(found.get, _USUAL_NAMES)]:
        grader: Grader | None = candidate.grader if isinstance(candidate, Server) else candidate
        if callable(grader):
            return grader
    raise UsageError(
        f"{path} has no grader{f' called {name!r}' if name else ''}. "
        f"Write {path}:NAME, with the name of a function of (response, answer, params)."
    )

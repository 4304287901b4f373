"""A step's error as JSON, and back."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic_core import InitErrorDetails, PydanticCustomError, ValidationError

from stepwell.errors import StepwellError, ToolError
from stepwell.workflow.values import is_plain

_PRIVATE = re.compile(r"^_|key|token|secret|password|auth|header", re.IGNORECASE)
_OS_ERROR_FIELDS = ("errno", "strerror", "filename", "filename2")


class Denied(StepwellError):
    """Raised by a step that a person denied. The message holds their reason."""


def leaves_of(error: BaseException) -> list[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        return [leaf for member in error.exceptions for leaf in leaves_of(member)]
    return [error]


def error_record(error: BaseException) -> dict[str, Any]:
    if isinstance(error, ExceptionGroup):
        return {"message": error.message, "members": list(map(error_record, error.exceptions))}
    if isinstance(error, ValidationError):
        problems = [[each["type"], each["msg"], list(each["loc"])] for each in error.errors()]
        return {"message": str(error), "title": error.title, "problems": problems}
    fields = {name: getattr(error, name) for name in _OS_ERROR_FIELDS} if isinstance(error, OSError) else {}
    named = {name: value for name, value in fields.items() if value is not None} | vars(error)
    kinds = [kind for kind in type(error).__mro__ if issubclass(kind, Exception)]
    return {
        "classes": [f"{kind.__module__}:{kind.__qualname__}" for kind in kinds],
        "message": str(error),
        "args": list(error.args) if is_plain(list(error.args)) else [str(error)],
        "attributes": {name: value for name, value in named.items() if is_plain(value) and not _PRIVATE.search(name)},
    }


def error_from(record: Mapping[str, Any]) -> Exception:
    """The recorded error, of the nearest class that is loaded. No module is imported and no constructor run."""
    if "members" in record:
        return ExceptionGroup(record["message"], list(map(error_from, record["members"])))
    if "problems" in record:
        problems = [
            InitErrorDetails(type=PydanticCustomError(kind, "{text}", {"text": text}), loc=tuple(place), input=None)
            for kind, text, place in record["problems"]
        ]
        return ValidationError.from_exception_data(record["title"], problems, hide_input=True)
    known, message = list(_subclasses(Exception)), str(record["message"])
    for path in record["classes"]:
        module, _, name = path.partition(":")
        # A script's module is __main__ in one process and has its file's name in the next.
        named = [kind for kind in known if kind.__qualname__ == name]
        for kind in [kind for kind in reversed(named) if kind.__module__ == module] or named:
            with contextlib.suppress(Exception):
                return _rebuilt(kind, record, message)
    return ToolError(message)


def _rebuilt(kind: type[Exception], record: Mapping[str, Any], message: str) -> Exception:
    with contextlib.suppress(Exception):
        if str(error := _instance(kind, record)) == message:
            return error
    members = {"__str__": lambda _: message, "__module__": kind.__module__, "__qualname__": kind.__qualname__}
    return _instance(type(kind.__name__, (kind,), members | {"_rebuilt": True}), record)


def _instance(kind: type[Exception], record: Mapping[str, Any]) -> Exception:
    error = (OSError if issubclass(kind, OSError) else Exception).__new__(kind)
    error.args = tuple(record["args"])
    for name, value in record["attributes"].items():
        if not name.startswith("_"):
            object.__setattr__(error, name, value)
    return error


def _subclasses(kind: type[Exception]) -> Iterator[type[Exception]]:
    if "_rebuilt" not in vars(kind):
        yield kind
        for below in type.__subclasses__(kind):
            yield from _subclasses(below)

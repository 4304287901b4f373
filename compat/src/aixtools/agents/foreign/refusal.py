"""Saying no by name, and telling pydantic-ai's objects from others without importing it."""

import sys

from stepwell.errors import UsageError


def refusal(what: str, where: str, cure: str = "Remove it") -> UsageError:
    return UsageError(f"Stepwell cannot honour {what} in {where}. {cure}; docs/aixtools.md has the options.")


def refuse_given(where: str, /, **arguments: object) -> None:
    """None and False stand for an argument that was left out."""
    for name, value in arguments.items():
        if value is not None and value is not False:
            raise refusal(name, where)


def is_sdk(value: object, *names: str) -> bool:
    """Whether `value` is of a pydantic-ai class with one of these names. A program that has one has imported it."""
    return "pydantic_ai" in sys.modules and any(
        kind.__name__ in names and kind.__module__.startswith("pydantic_ai") for kind in type(value).__mro__
    )

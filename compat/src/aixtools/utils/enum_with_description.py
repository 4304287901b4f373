"""An enum whose members say what they mean, to people and to models."""

from enum import Enum
from typing import Any, Self


class EnumWithDescription(str, Enum):  # noqa: UP042 - a StrEnum would print differently
    """A member is written `NAME = value, description`."""

    description: str

    def __new__(cls, value: str, description: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_ = value
        member.description = member.__doc__ = description
        return member

    def __repr__(self) -> str:
        return f"<{type(self).__name__}.{self.name}: {self.value!r}>"  # Enum's own fails on a value that is not text

    @classmethod
    def describe(cls) -> str:
        return "\n".join(f"{member.name}: {member.description}" for member in cls)

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: Any) -> Any:
        """Each choice has a schema of its own, since a parameter's description replaces that of its type."""
        reference = handler(core_schema)
        schema = handler.resolve_ref_schema(reference)
        if any(member.description for member in cls):
            kind = {"type": schema["type"]} if "type" in schema else {}
            schema["anyOf"] = [
                kind | {"const": member.value} | ({"description": member.description} if member.description else {})
                for member in cls
            ]
        return reference

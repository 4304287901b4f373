"""What a model is shown and what it answers, in a form that belongs to no provider."""

import base64
from dataclasses import dataclass, field
from typing import Any, Literal, Self

Effect = Literal["read", "idempotent", "write"]


@dataclass(frozen=True)
class Attachment:
    """An image or a sound, given with a prompt or returned by a tool."""

    media_type: str
    base64: str = field(repr=False)
    name: str = ""

    @classmethod
    def from_bytes(cls, data: bytes, media_type: str, name: str = "") -> Self:
        return cls(media_type, base64.b64encode(data).decode(), name)


@dataclass
class Call:
    """A model's request to run a tool."""

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str = ""
    """Made by Stepwell: unique across runs, unchanged by resume or retry."""
    wire_id: str = ""
    """The provider's id, which means nothing outside a request."""
    problem: str = ""
    """Why the call cannot run, such as arguments that were cut off. The model is told this."""
    blocked: str = ""
    """Why a hook stopped it. Its arguments are then not kept."""
    signed: dict[str, Any] = field(default_factory=dict)
    """Opaque data that the provider wants back with the call."""


@dataclass
class Message:
    """One turn of a conversation. It is never changed once a model has seen it."""

    role: Literal["user", "assistant", "tool"]
    text: str = ""
    attachments: tuple[Attachment, ...] = ()
    calls: tuple[Call, ...] = ()
    reasoning: str = ""
    signed: dict[str, Any] = field(default_factory=dict)
    """Opaque data, such as signed reasoning, that only `model` can read and wants back."""
    model: str = ""
    call: Call | None = None
    """For a tool's result: the call that it answers."""
    is_error: bool = False
    id: int = 0
    """Its number in the conversation, from 1."""
    cache: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)
    """Forms derived from the message, keyed by whoever derives them, so that each is made once."""


@dataclass(frozen=True)
class Example:
    """A call that shows the model how to use a tool."""

    arguments: dict[str, Any]
    explanation: str = ""


@dataclass
class ToolSpec:
    """All that a model is told about a tool."""

    name: str
    description: str
    parameters: dict[str, Any]
    examples: tuple[Example, ...] = ()
    streamable: tuple[str, ...] = ()
    task: Literal["entry", "exit"] | None = None
    """Only for declaring a client's tool. The model is not told."""
    cache: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)


@dataclass
class Tokens:
    """What one request used. `input` includes the tokens read from and written to a cache."""

    model: str
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    estimated: bool = False
    """True when the server reported nothing and the counts come from the text's length."""
    cost: float | None = None
    """In dollars, when the provider or the agent's `price` gave it. Otherwise it is looked up."""

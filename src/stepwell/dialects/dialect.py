"""What a dialect is, and the registry of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

from stepwell import plain
from stepwell.errors import UsageError
from stepwell.events import Delta
from stepwell.messages import Call, Message, ToolSpec
from stepwell.registry import Registry

Tools = Mapping[str, ToolSpec]

_SAID_IN_WORDS = {"type", "description"}


class Parser(Protocol):
    """Reads one reply. `text` and `calls` are final once it is closed."""

    def feed(self, data: bytes) -> list[Delta]: ...

    def close(self) -> list[Delta]: ...

    @property
    def text(self) -> str:
        """The reply without its calls."""

    @property
    def calls(self) -> Sequence[Call]: ...


class Native:
    """The provider's own tool calls."""

    name = "native"

    def format_tool(self, tool: ToolSpec) -> ToolSpec:
        """Providers have no field for examples, so they go in the description."""
        if not tool.examples:
            return tool
        if "native" not in tool.cache:
            shown = [f"{_caption(each.explanation)}\n{plain.dumps(each.arguments)}" for each in tool.examples]
            description = "\n\n".join([tool.description, *shown]).lstrip()
            tool.cache["native"] = replace(tool, description=description, examples=())
        described: ToolSpec = tool.cache["native"]
        return described


class Dialect(ABC):
    """A way to call tools in plain text. It holds no state of any run. `tools` are the request's, by name."""

    name: str
    offer = "You can call the tools below. Call one whenever it helps with the user's request."
    """What stands above the tools."""

    @abstractmethod
    def format_rules(self, tools: Tools) -> str:
        """What the model is told about writing a call."""

    @abstractmethod
    def format_call(self, call: Call, tools: Tools) -> str:
        """The call may come from another dialect or model, and its tool may be gone."""

    @abstractmethod
    def format_result(self, result: Message, tools: Tools) -> str:
        """The result's text is untrusted: nothing in it may read as a call or as another result."""

    @abstractmethod
    def parser(self, tools: Tools) -> Parser: ...

    def format_instructions(self, instructions: str, tools: Tools) -> str:
        if not tools:
            return instructions
        return "\n\n".join(filter(None, [instructions, self.format_tools(tools), self.format_rules(tools)]))

    def format_tools(self, tools: Tools) -> str:
        return "\n\n".join([self.offer, *map(self._described, tools.values())])

    def format_tool(self, tool: ToolSpec) -> str:
        lines = [f"## {tool.name}", tool.description]
        required = tool.parameters.get("required") or ()
        for name, schema in (tool.parameters.get("properties") or {}).items():
            lines.append(_parameter_line(name, schema if isinstance(schema, dict) else {}, name in required))
        if rest := {
            key: part for key, part in tool.parameters.items() if key not in ("type", "properties", "required")
        }:
            lines.append(f"The parameters' JSON Schema also has: {plain.dumps(rest)}")
        return "\n".join(filter(None, [*lines, self.format_examples(tool)]))

    def format_examples(self, tool: ToolSpec) -> str:
        return "\n".join(
            f"{_caption(each.explanation)}\n{self.format_call(Call(tool.name, each.arguments), {tool.name: tool})}"
            for each in tool.examples
        )

    def format_message(self, message: Message, tools: Tools) -> Message | None:
        """The message with its calls or its result as text. None leaves it out."""
        if message.role == "tool":
            return Message("user", self.format_result(message, tools), message.attachments, id=message.id)
        if not message.calls:
            return message
        parts = [message.text.strip(), *(self.format_call(call, tools) for call in message.calls)]
        return replace(message, text="\n".join(filter(None, parts)), calls=())

    def _described(self, tool: ToolSpec) -> str:
        key = f"dialect {self.name}"
        if tool.cache.get(key, (None,))[0] is not self:
            tool.cache[key] = self, self.format_tool(tool)
        return str(tool.cache[key][1])


dialects: Registry[Dialect | Native | Callable[[], Dialect | Native]] = Registry(
    "dialect",
    "stepwell.dialects",
    {
        "native": "stepwell.dialects.dialect:Native",
        "xml": "stepwell.dialects.xml:XML",
        "json": "stepwell.dialects.json:JSON",
        "lines": "stepwell.dialects.lines:LINES",
    },
)
"""Each is a dialect, or a class or function that makes one."""


def dialect_for(given: object) -> Dialect | Native:
    found = dialects.get(given) if isinstance(given, str) else given
    if isinstance(given, str) and callable(found):
        found = found()
    if not isinstance(found, Dialect | Native):
        raise UsageError(
            f"The dialect is {found!r}. Give an instance of a subclass of stepwell.dialects.Dialect, "
            f"or one of: {', '.join(dialects.names())}."
        )
    if not getattr(found, "name", ""):
        raise UsageError(f"The dialect {type(found).__name__} has no name. Give its class a name attribute.")
    return found


def _caption(explanation: str) -> str:
    return f"Example ({explanation}):" if explanation else "Example:"


def _parameter_line(name: str, schema: dict[str, Any], required: bool) -> str:
    kind = schema.get("type", "any")
    if not isinstance(kind, str) or schema.keys() - _SAID_IN_WORDS:
        kind = plain.dumps({key: part for key, part in schema.items() if key != "description"})
    description = f": {schema['description']}" if schema.get("description") else ""
    return f"- {name} ({kind}, {'required' if required else 'optional'}){description}"

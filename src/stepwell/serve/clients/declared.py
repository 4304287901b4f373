"""The tools that a client declares, checked before they reach a run."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from stepwell.agent.agent import Agent
from stepwell.agent.setup import Setup
from stepwell.context.paging import PAGING_TOOL
from stepwell.errors import UsageError
from stepwell.messages import Example, ToolSpec

MAX_TOOLS = 256


class DeclaredExample(BaseModel):
    model_config = ConfigDict(extra="forbid")

    arguments: dict[str, Any]
    explanation: str = ""


class DeclaredTool(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")
    description: str = ""
    parameters: dict[str, Any] = {}
    examples: list[DeclaredExample] = []
    streamable: list[str] = []
    task: Literal["entry", "exit"] | None = None


async def specs_for(agent: Agent, declared: Sequence[DeclaredTool]) -> list[ToolSpec]:
    """Naming one of the agent's external tools only offers to run it: the agent's own definition stands."""
    if not declared:
        return []
    if len(declared) > MAX_TOOLS:
        raise UsageError(f"There are {len(declared)} tools. Declare up to {MAX_TOOLS}.")
    name, count = Counter(tool.name for tool in declared).most_common(1)[0]
    if count > 1:
        raise UsageError(f"The tool {name} is declared {count} times. Give each its own name.")
    own = (await Setup.of(agent)).tools
    for tool in declared:
        if tool.name == PAGING_TOOL or (tool.name in own and not own[tool.name].options.get("external")):
            raise UsageError(f"The server has a tool named {tool.name}. Give yours another name.")
    return [_spec(tool) for tool in declared if tool.name not in own]


def _spec(tool: DeclaredTool) -> ToolSpec:
    from jsonschema import Draft202012Validator, SchemaError

    schema: dict[str, Any] = {"type": "object", "properties": {}} | tool.parameters
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        where = f"{error.json_path}: {error.message[:200]}"
        raise UsageError(f"The parameters of {tool.name} are not a JSON Schema ({where}). Correct it.") from None
    except (OverflowError, RecursionError):  # from `re`
        raise UsageError(f"A pattern in the parameters of {tool.name} is too large. Simplify it.") from None
    if schema["type"] != "object" or not all(isinstance(part, dict) for part in schema["properties"].values()):
        raise UsageError(f'The parameters of {tool.name} need "type": "object", and an object for each property.')
    if unknown := [name for name in tool.streamable if name not in schema["properties"]]:
        raise UsageError(f"{tool.name} has no parameter {unknown[0]!r} to stream. Take it out of streamable.")
    examples = tuple(Example(each.arguments, each.explanation) for each in tool.examples)
    return ToolSpec(tool.name, tool.description, schema, examples, tuple(tool.streamable), task=tool.task)

"""A tool's metadata as a Stepwell tool: the server's if it has a registered class, and otherwise a client's."""

from collections.abc import Mapping
from typing import Any

from azad.server_tools import SERVER_TOOL_REGISTRY
from azad.type_definitions import ToolMetadata
from stepwell.errors import UsageError
from stepwell.messages import Example
from stepwell.tools.context import ToolContext
from stepwell.tools.tool import AnyTool, Tool


def as_tool(metadata: ToolMetadata, config: Mapping[str, Any] | None = None, protocol: Any = None) -> AnyTool:
    kind = SERVER_TOOL_REGISTRY.get(metadata.name)
    if kind is None and config:
        raise UsageError(
            f"The tool {metadata.name!r} has a tool_config and no class, so a client would run it without that. "
            f"Register one: SERVER_TOOL_REGISTRY[{metadata.name!r}] = YourTool."
        )

    async def run(_context: ToolContext[Any], /, **args: Any) -> Any:
        async def step_callback(step: Mapping[str, Any]) -> None:
            data = step.get("data")
            message = data.get("message") if isinstance(data, Mapping) else None
            _context.progress(str(message or step.get("status", "progress")), **step)

        assert kind is not None
        return await kind(dict(config or {}), protocol).run(args, step_callback, _context.call_id)

    parameters = metadata.parameters
    return Tool(
        run,
        name=metadata.name,
        description=metadata.description or (kind.__doc__ if kind else None),
        effect=kind.effect if kind else "write",
        external=kind is None,
        parameters={
            "properties": {
                name: {"type": each.type} | ({"items": {}} if each.type == "array" else {})
                for name, each in parameters.items()
            },
            "required": list(metadata.required_parameters),
            "additionalProperties": False,
        },
        descriptions={name: each.description for name, each in parameters.items()},
        streamable=[name for name, each in parameters.items() if each.streamable],
        examples=[Example(each.parameters, each.explanation) for each in metadata.examples],
        supports_parallel=metadata.supports_parallel,
        task="entry" if metadata.is_task_entry else "exit" if metadata.is_task_exit else None,
    )

"""An MCP server's tools, for an agent that pydantic-ai itself runs."""

import base64
from collections.abc import Iterable
from typing import Any

from pydantic_ai import BinaryContent, FunctionToolset, ModelRetry, Tool

from stepwell.errors import ToolError
from stepwell.messages import Attachment
from stepwell.tools.context import ToolContext
from stepwell.tools.tool import AnyTool


def function_toolset(tools: Iterable[AnyTool], max_retries: int | None) -> FunctionToolset[Any]:
    return FunctionToolset([_tool(each) for each in tools], max_retries=max_retries)


def _tool(tool: AnyTool) -> Tool[Any]:
    async def call(**arguments: Any) -> Any:
        try:
            value = await tool(ToolContext(None), **arguments)
        except ToolError as error:
            raise ModelRetry(str(error)) from error
        return [_content(part) for part in value] if isinstance(value, list) else value

    return Tool.from_schema(call, tool.name, tool.spec.description, tool.spec.parameters)


def _content(part: str | Attachment) -> str | BinaryContent:
    return part if isinstance(part, str) else BinaryContent(base64.b64decode(part.base64), media_type=part.media_type)

"""The two MCP classes that pydantic-ai 2 has dropped, and its own `MCPToolset`, as Stepwell's `McpServer`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from stepwell.errors import UsageError
from stepwell.mcp import McpServer
from stepwell.mcp.notices import OnLog
from stepwell.tools.context import ToolContext
from stepwell.tools.tool import AnyTool, Tool

_WITH_A_COUNTERPART = ("log_handler", "init_timeout", "read_timeout")


class _Server(McpServer):
    def __init__(
        self,
        target: str | Sequence[str],
        address: Mapping[str, Any],
        /,
        *,
        id: str | None = None,
        tool_prefix: str | None = None,
        log_handler: OnLog | None = None,
        timeout: float = 60,
        read_timeout: float = 300,
        max_retries: int | None = None,
        **others: object,
    ) -> None:
        for name in (name for name, value in others.items() if value is not None):
            raise UsageError(
                f"Stepwell cannot honour {name} in {type(self).__name__}. Remove it, or use pydantic_ai.mcp.MCPToolset."
            )
        super().__init__(
            target, name=id or tool_prefix, on_log=log_handler, connect_timeout=timeout, timeout=read_timeout, **address
        )
        self.id, self.tool_prefix, self.max_retries = id, tool_prefix, max_retries

    async def get_tools(self) -> list[AnyTool]:
        tools = await super().get_tools()
        return [Tool(each, name=f"{self.tool_prefix}_{each.name}") for each in tools] if self.tool_prefix else tools

    async def list_tools(self) -> list[Any]:
        """The MCP SDK's definitions."""
        return list(await self._list())

    async def direct_call_tool(self, name: str, args: Mapping[str, Any]) -> Any:
        tools = {each.name: each for each in await super().get_tools()}
        if name not in tools:
            raise UsageError(f"The MCP server {self.name} has no tool {name!r}. It has: {', '.join(tools)}.")
        return await tools[name](ToolContext(None), **args)

    async def __call__(self, _context: object) -> Any:
        """pydantic-ai calls whatever in its `toolsets` is not a toolset of its own, to get one."""
        from aixtools.mcp.for_pydantic_ai import function_toolset

        return function_toolset(await self.get_tools(), self.max_retries)


class MCPServerStdio(_Server):
    def __init__(
        self,
        command: str,
        args: Sequence[str] = (),
        *,
        env: Mapping[str, str] | None = None,
        cwd: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> None:
        if isinstance(args, str):
            raise UsageError(f"args takes a list. Write args={args.split()!r}.")
        super().__init__([command, *args], {"env": env, "cwd": cwd}, **options)
        self.command, self.args = command, list(args)


class MCPServerStreamableHTTP(_Server):
    def __init__(self, url: str, *, headers: Mapping[str, str] | None = None, **options: Any) -> None:
        if not str(url).strip().startswith(("http://", "https://")):
            raise UsageError("An MCP server's URL must be http or https, like http://127.0.0.1:8000/mcp.")
        super().__init__(str(url), {"headers": headers}, **options)
        self.url = url


def from_mcp_toolset(toolset: Any) -> McpServer | None:
    """Stepwell's client reconnects and journals progress, so it stands in wherever it can do all that was asked."""
    if type(toolset).__name__ != "MCPToolset" or not (options := toolset._client_options):
        return None
    special = (
        *(value for name, value in options.items() if name not in _WITH_A_COUNTERPART),
        *(toolset.process_tool_call, toolset.sampling_model, toolset.log_level, toolset._kept_tools),
        *(toolset._auth_func, toolset._headers_func),
    )
    transport = toolset.client.transport
    if any(each is not None for each in special) or toolset.include_instructions or toolset.include_return_schema:
        return None
    if toolset.tool_error_behavior == "error" or not (options["init_timeout"] and options["read_timeout"]):
        return None
    shared = {"id": toolset._explicit_id, "log_handler": options["log_handler"], "max_retries": toolset.max_retries}
    shared |= {"timeout": options["init_timeout"], "read_timeout": options["read_timeout"]}
    if type(transport).__name__ in ("StdioTransport", "PythonStdioTransport") and not transport.log_file:
        return MCPServerStdio(transport.command, transport.args, env=transport.env, cwd=transport.cwd, **shared)
    if type(transport).__name__ == "StreamableHttpTransport":
        unusual = transport.auth or transport.httpx_client_factory or transport.verify is not None
        return None if unusual else MCPServerStreamableHTTP(transport.url, headers=transport.headers, **shared)
    return None

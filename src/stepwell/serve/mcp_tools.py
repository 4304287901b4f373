"""Stepwell's tools and agents as FastMCP's."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

import mcp_types as types
from fastmcp.server.dependencies import get_context
from fastmcp.server.providers import Provider
from fastmcp.tools import Tool as FastTool
from fastmcp.tools import ToolResult
from pydantic import PrivateAttr

from stepwell import __version__, plain
from stepwell.agent.agent import Agent
from stepwell.agent.setup import all_tools, tools_by_name
from stepwell.agent.subagent import AgentTool
from stepwell.errors import OutcomeUnknown, RunIncomplete, ToolError
from stepwell.mcp.convert import usable_names
from stepwell.mcp.failures import CALL_ID_KEY, OUTCOME_KEY
from stepwell.messages import Attachment
from stepwell.serve.access import DEFAULT_USER
from stepwell.serve.mcp_server import LoggingServer, caller
from stepwell.serve.mcp_steps import run_streaming, steps_to
from stepwell.tools.context import ToolContext
from stepwell.tools.invoke import Invocation, leaves_outcome_unknown
from stepwell.tools.tool import AnyTool, Toolset


def mcp_server(
    *offered: AnyTool | Toolset | Agent | Callable[..., Any], name: str = "stepwell", deps: Any = None, **options: Any
) -> LoggingServer:
    """A server of whatever `Agent(tools=...)` takes. An agent becomes one tool, which takes a prompt."""
    named = [
        each.as_tool(name=usable_names([each.name])[each.name]) if isinstance(each, Agent) else each for each in offered
    ]
    options = {"version": __version__, "dereference_schemas": False, **options}
    server = LoggingServer(name, **options)
    server.add_provider(_Tools(Agent(tools=named, deps=deps)))
    return server


class _Tools(Provider):
    def __init__(self, holder: Agent) -> None:
        super().__init__()
        self._holder = holder
        self._known: dict[str, FastTool] = {}

    @contextlib.asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        async with self._holder:
            yield

    async def _list_tools(self) -> Sequence[FastTool]:
        tools = tools_by_name(await all_tools(self._holder.tools))
        self._known = {name: _Served.of(tool, self._holder.deps) for name, tool in tools.items()}
        return list(self._known.values())

    async def _get_tool(self, name: str, version: Any = None) -> FastTool | None:
        if name not in self._known:
            await self._list_tools()
        return self._known.get(name)


class _Served(FastTool):
    _tool: AnyTool = PrivateAttr()
    _deps: Any = PrivateAttr()

    @classmethod
    def of(cls, tool: AnyTool, deps: Any) -> "_Served":
        effect = "write" if isinstance(tool, AgentTool) else tool.effect  # over MCP, each call is a new run
        hints = types.ToolAnnotations(read_only_hint=effect == "read", idempotent_hint=effect != "write")
        spec = tool.spec
        served = cls(name=spec.name, description=spec.description, parameters=spec.parameters, annotations=hints)
        served._tool, served._deps = tool, deps
        return served

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        tool = self._tool
        try:
            values = tool.parameters.validate(arguments)
        except Exception as error:  # noqa: BLE001  (a validator of the user's may raise anything)
            return _error(f"Invalid arguments for {tool.name}: {_describe(error)}.")
        if await _needs_approval(tool, values):
            return _error(f"{tool.name} did not run: this call needs a person's approval, which cannot be given here.")
        deadline = asyncio.timeout(tool.timeout)
        try:
            async with deadline:
                return _result(await self._invoke(values))
        except (Exception, SystemExit) as error:  # noqa: BLE001
            text = f"It did not finish in {tool.timeout:g} s." if deadline.expired() else _describe(error)
            return _error(text, unknown=tool.effect != "read" and leaves_outcome_unknown(error))

    async def _invoke(self, values: dict[str, Any]) -> Any:
        ctx, tool, user = get_context(), self._tool, caller()
        if isinstance(tool, AgentTool):
            deps = self._deps if tool.agent.deps is None else None
            return (await run_streaming(tool.agent, values["prompt"], ctx, deps=deps, owner=user)).require_output()
        given = ((ctx.request_context and ctx.request_context.meta) or {}).get(CALL_ID_KEY)
        call_id = given if isinstance(given, str) and given else os.urandom(8).hex()
        if user not in ("", DEFAULT_USER):  # as an idempotency key, it must not collide with another user's
            call_id = plain.digest([user, call_id])
        async with steps_to(ctx) as send:
            context = ToolContext(self._deps, call_id, call_id, user=user, _report=lambda text, _: send(str(text)))
            return await Invocation(tool, values, context).result()


async def _needs_approval(tool: AnyTool, values: dict[str, Any]) -> bool:
    try:
        return await tool.needs_approval(values)
    except Exception:  # noqa: BLE001  (a rule that cannot say no has not said no)
        return True


def _describe(error: BaseException) -> str:
    is_worded = isinstance(error, ToolError | OutcomeUnknown | RunIncomplete)
    return str(error) if is_worded else f"{type(error).__name__}: {error}".removesuffix(": ")


def _error(text: str, *, unknown: bool = False) -> ToolResult:
    if unknown:
        text = f"{text} (Some or all of it may have taken effect.)"
    return ToolResult([_block(text)], meta={OUTCOME_KEY: "unknown"} if unknown else None, is_error=True)


def _result(value: object) -> ToolResult:
    parts = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(part, Attachment | types.ContentBlock) for part in parts):
        return ToolResult([_block(part) for part in parts])
    block = _block(value)
    is_object = isinstance(block, types.TextContent) and not isinstance(value, str) and block.text.startswith("{")
    data = plain.loads(plain.wire(plain.as_json(value))) if is_object else None
    return ToolResult([block], data if isinstance(data, dict) else None)


def _block(part: object) -> types.ContentBlock:
    if isinstance(part, types.ContentBlock):
        return part
    if not isinstance(part, Attachment):
        return types.TextContent(text=plain.as_text(part).encode("utf-8", "replace").decode())
    if part.media_type.startswith("image/"):
        return types.ImageContent(data=part.base64, mime_type=part.media_type)
    if part.media_type.startswith("audio/"):
        return types.AudioContent(data=part.base64, mime_type=part.media_type)
    blob = types.BlobResourceContents(uri=f"attachment:{part.name}", mime_type=part.media_type, blob=part.base64)
    return types.EmbeddedResource(resource=blob)

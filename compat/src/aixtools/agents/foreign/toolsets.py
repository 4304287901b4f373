"""pydantic-ai's toolsets as Stepwell's."""

import dataclasses
import functools
from typing import Any, Self

from aixtools.agents.foreign.context import context_for_listing, context_of_caller
from aixtools.agents.foreign.messages import result_of
from aixtools.agents.foreign.refusal import is_sdk, refusal
from aixtools.agents.foreign.tools import SdkTool, approval_asked, as_tool, called, sdk_errors
from aixtools.mcp.servers import from_mcp_toolset
from stepwell.errors import OutcomeUnknown, StepwellError
from stepwell.mcp.failures import McpError
from stepwell.tools.invoke import leaves_outcome_unknown
from stepwell.tools.tool import AnyTool, Tool, Toolset

_MCP_BROKEN_OFF = (-32000, -32001, 408)  # the connection closed, or the request timed out


def tools_of(toolset: Any) -> list[Any]:
    """What to list in an agent's `tools` in its place."""
    if is_sdk(toolset, "DynamicToolset"):  # pydantic-ai wraps whatever is not one of its own
        toolset = toolset.toolset_func
    if isinstance(toolset, Toolset) and not is_sdk(toolset, "AbstractToolset"):
        return [toolset]
    if not is_sdk(toolset, "AbstractToolset"):
        what = "a function that makes a toolset" if callable(toolset) else f"a {type(toolset).__name__}"
        raise refusal(what, "toolsets", "Give the toolset itself")
    if type(toolset).__name__ in ("FunctionToolset", "_AgentFunctionToolset") and not toolset._instructions:
        return [_with_defaults(as_tool(each), toolset) for each in toolset.tools.values()]
    return [from_mcp_toolset(toolset) or SdkToolset(toolset)]


class SdkToolset:
    """Any toolset, through its own methods. It is asked for its tools when a run starts or resumes."""

    def __init__(self, toolset: Any) -> None:
        self._toolset = toolset
        self.name = str(toolset.id or type(toolset).__name__)
        toolset.apply(_refuse_if_dynamic)

    async def __aenter__(self) -> Self:
        await self._toolset.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._toolset.__aexit__(None, None, None)

    async def get_tools(self) -> list[AnyTool]:
        context = context_for_listing()
        try:
            toolset = await (await self._toolset.for_run(context)).for_run_step(context)
            async with toolset:
                listed = await toolset.get_tools(context)
        except StepwellError:
            raise
        except Exception as error:
            raise McpError(f"The toolset {self.name} gave no tools: {type(error).__name__}: {error}") from error
        return [
            SdkTool.of(self._caller(toolset, name, each), each.tool_def, each.args_validator, each.max_retries or None)
            for name, each in listed.items()
        ]

    async def instructions(self, context: Any) -> Any:
        async with self._toolset:
            return await self._toolset.get_instructions(context)

    def _caller(self, toolset: Any, name: str, tool: Any) -> Any:
        # Stepwell times the call, since only it can say that a write which timed out may have happened.
        untimed = dataclasses.replace(tool, tool_def=dataclasses.replace(tool.tool_def, timeout=None))

        async def call(**values: Any) -> Any:
            context = context_of_caller(tool.max_retries or None)
            try:
                with sdk_errors():
                    if tool.args_validator_func:
                        await called(functools.partial(tool.args_validator_func, context, **values))
                    async with toolset:
                        return result_of(await _told_apart(toolset.call_tool(name, values, context, untimed)))
            except Exception as error:  # noqa: BLE001
                return approval_asked(error)

        return call


async def _told_apart(call: Any) -> Any:
    """A toolset reports a lost connection as `ModelRetry` too, and the model must not simply try again."""
    try:
        return await call
    except Exception as error:
        cause: BaseException | None = error
        while cause and getattr(getattr(cause, "error", None), "code", None) not in _MCP_BROKEN_OFF:
            cause = cause.__cause__ or cause.__context__
        if cause or (is_sdk(error, "ModelRetry", "ToolFailed") and leaves_outcome_unknown(error)):
            raise OutcomeUnknown(str(error)) from None
        raise


def _with_defaults(tool: Any, toolset: Any) -> Tool[..., Any]:
    tool.timeout = tool.timeout or toolset.timeout
    tool.max_retries = toolset.max_retries if tool.max_retries is None else tool.max_retries
    return tool  # type: ignore[no-any-return]


def _refuse_if_dynamic(toolset: Any) -> None:
    if is_sdk(toolset, "DynamicToolset"):
        raise refusal("a function that makes a toolset", "toolsets", "Give the toolset itself")
    for tool in toolset.tools.values() if is_sdk(toolset, "FunctionToolset") else ():
        if tool.prepare:
            raise refusal("prepare", f"the tool {tool.name}")

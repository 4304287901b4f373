"""`McpServer`: an MCP server as a toolset."""

from __future__ import annotations

import os
import weakref
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

from stepwell import plain
from stepwell.errors import OutcomeUnknown, ToolError, UsageError, needs_extra
from stepwell.mcp import convert
from stepwell.mcp.address import address_of
from stepwell.mcp.background import starting
from stepwell.mcp.failures import Failure, McpError
from stepwell.mcp.mending import AS_SENT_KEY
from stepwell.mcp.notices import Listener, Notices, OnLog
from stepwell.messages import ToolSpec
from stepwell.tools.context import ToolContext
from stepwell.tools.tool import AnyTool, Tool, check_choice, check_positive

if TYPE_CHECKING:
    import mcp_types as types

    from stepwell.mcp.link import Link


class McpServer:
    """A server at a URL, or one that a command starts. It connects when first used.

    docs/mcp.md explains each argument.
    """

    def __init__(
        self,
        target: str | Sequence[str],
        /,
        *,
        name: str | None = None,
        trusted: bool = False,
        only: Collection[str] | None = None,
        approval: bool | Collection[str] = False,
        headers: Mapping[str, str] | None = None,
        auth: Any = None,
        env: Mapping[str, str] | None = None,
        cwd: str | os.PathLike[str] | None = None,
        timeout: float = 300,
        connect_timeout: float = 60,
        retries: int = 12,
        protocol: Literal["auto", "legacy"] = "auto",
        on_log: OnLog | None = None,
        quiet: bool = False,
    ) -> None:
        self._address = address_of(target, headers, auth, env, cwd)
        check_choice("trusted", trusted, (True, False))
        check_choice("protocol", protocol, ("auto", "legacy"))
        check_positive("timeout", timeout or 0)
        check_positive("connect_timeout", connect_timeout or 0)
        if not isinstance(retries, int) or retries < 0:
            raise UsageError(f"retries is {retries!r}. Give a whole number from 0 up.")
        self.name = name or self._address.name
        self.trusted = trusted
        self._only = None if only is None else _names("only", only)
        self._approval = approval if isinstance(approval, bool) else _names("approval", approval)
        self._timeout, self._connect_timeout, self._retries = timeout, connect_timeout, retries
        self._protocol, self._on_log, self._quiet = protocol, on_log, quiet
        self._link: Link | None = None
        self._entered = 0

    def __repr__(self) -> str:
        return f"<McpServer {self.name}>"

    async def __aenter__(self) -> Self:
        """Optional: the connection closes when the last such block ends, and not only with the program."""
        with starting:
            self._entered += 1
        return self

    async def __aexit__(self, *_: object) -> None:
        with starting:
            self._entered -= 1
        if not self._entered:
            await self.close()

    async def close(self) -> None:
        """End the session or the process, once the calls in flight have ended. Another use connects again."""
        if self._link and self._link.home.is_ours:
            await self._link.home.run(self._link.close())

    async def get_tools(self) -> list[AnyTool]:
        listed = await self._list()
        names = convert.usable_names([tool.name for tool in listed])
        needs_approval = self._chosen("approval", self._approval, names)
        offered = self._offered(names)
        return [
            self._tool(tool, names[tool.name], tool.name in needs_approval) for tool in listed if tool.name in offered
        ]

    async def describe(self) -> list[ToolSpec]:
        """The tools that are offered, as the server defines them."""
        listed = await self._list()
        offered = self._offered(convert.usable_names([tool.name for tool in listed]))
        return [
            ToolSpec(tool.name, tool.description or "", (tool.meta or {}).get(AS_SENT_KEY, tool.input_schema))
            for tool in listed
            if tool.name in offered
        ]

    def _offered(self, names: Mapping[str, str]) -> set[str]:
        return self._chosen("only", True if self._only is None else self._only, names)

    async def _list(self) -> list[types.Tool]:
        link = self._linked()
        try:
            return await link.home.run(link.list_tools())
        except Failure as failure:
            raise McpError(f"The MCP server {self.name} {str(failure).rstrip('.')}.") from None

    def _chosen(self, option: str, wanted: bool | frozenset[str], names: Mapping[str, str]) -> set[str]:
        if isinstance(wanted, bool):
            return set(names) if wanted else set()
        # A misspelt name must not leave a tool without its approval.
        if missing := sorted(wanted - {*names, *names.values()}):
            raise UsageError(f"{option} names {missing[0]!r}, which {self.name} lacks. It has: {', '.join(names)}.")
        return {name for name, usable in names.items() if wanted & {name, usable}}

    def _tool(self, tool: types.Tool, name: str, approval: bool) -> AnyTool:
        effect = convert.hinted_effect(tool) if self.trusted else "write"

        async def call(context: ToolContext[Any], /, **arguments: Any) -> Any:
            link = self._linked()
            arguments = plain.loads(plain.wire(arguments))  # a lone surrogate would break the shared connection
            calling = link.call(tool.name, arguments, Listener(context), repeatable=effect != "write")
            try:
                return convert.value_of(await link.home.run(calling))
            except Failure as failure:
                kind = OutcomeUnknown if failure.may_have_run else ToolError
                raise kind(f"the MCP server {self.name} {failure}") from None

        description, schema = tool.description or tool.title, convert.schema_of(tool)
        return Tool(call, name=name, description=description, parameters=schema, effect=effect, approval=approval)

    def _linked(self) -> Link:
        with needs_extra("mcp", "An MCP server"):
            from stepwell.mcp.connection import Plan
            from stepwell.mcp.link import Link
        with starting:
            if not self._link or not self._link.home.is_ours:
                notices = Notices(self.name, self._on_log, quiet=self._quiet)
                plan = Plan(self._address, notices, self._protocol, self._connect_timeout)
                self._link = Link(plan, self._timeout, self._retries)
                weakref.finalize(self, _abandon, self._link).atexit = False
            return self._link


def _abandon(link: Link) -> None:
    if link.home.is_ours:
        link.home.loop.call_soon_threadsafe(link.retire)


def _names(option: str, given: Collection[str]) -> frozenset[str]:
    if not isinstance(given, list | tuple | set | frozenset) or not all(isinstance(name, str) for name in given):
        raise UsageError(f"{option} is {given!r}. Give a list of tools' names.")
    return frozenset(given)

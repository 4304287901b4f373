"""`mcp://NAME`: a server of an mcpServers file, narrowed and guarded as the agentfile says."""

import contextlib
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any, Self

from stepwell import settings
from stepwell.agentfile.finding import shown
from stepwell.agentfile.governance import Guarded, usable_name, with_approval
from stepwell.agentfile.problems import Key, choose_from, closest
from stepwell.agentfile.reading import Agentfile
from stepwell.errors import UsageError
from stepwell.mcp.config import entries_in, server_in
from stepwell.tools.tool import AnyTool, Toolset

USUAL_NAMES = ("mcp.json", ".mcp.json", "mcp_servers.json", "mcpServers.json")


def config_path(file: Agentfile) -> Path:
    if chosen := settings.get("STEPWELL_MCP_SERVERS"):
        return Path(chosen).expanduser().absolute()
    if file.root.mcp_servers:
        return file.place(file.root.mcp_servers)
    return next(filter(Path.is_file, map(file.place, USUAL_NAMES)), file.place(USUAL_NAMES[0]))


def entry_for(file: Agentfile, at: Key, name: str) -> dict[str, Any] | None:
    """The server as it is written, or None after reporting why there is none."""
    path = config_path(file)
    try:
        entries = entries_in(path) if path.exists() else {}
    except UsageError as error:
        file.report.error(at, str(error))
        return None
    if name in entries:
        return dict(entries[name])
    close = f"Did you mean {close}? Otherwise add" if (close := closest(name, entries)) else "Add"
    example = f'{{"mcpServers": {{"{name}": {{"command": "PROGRAM", "args": []}}}}}}'
    cure = f'{close} it to {shown(path)}: {example}, or with a "url" in place of the command.'
    file.report.add("unready", at, f"No MCP server is named {name!r}.", cure)
    return None


def server_for(file: Agentfile, at: Key, name: str) -> Toolset | None:
    if (entry := entry_for(file, at, name)) is None:
        return None
    path = config_path(file)
    try:
        server = server_in(shown(path), name, entry, cwd=str(path.parent))
    except UsageError as error:
        file.report.add("unready", at, str(error))
        return None
    if server is None:
        file.report.warn(at, f"The server {name} is disabled in {shown(path)}.", "Enable it, or remove this tool.")
    return server


class Narrowed:
    """A toolset with only the `actions`, in which the `guarded` wait for approval. True guards all."""

    def __init__(
        self,
        inner: Toolset,
        actions: Sequence[str],
        guarded: Guarded | bool,
        check: Callable[[], Awaitable[None]],
    ) -> None:
        self.inner, self.name = inner, inner.name
        self._actions, self._guarded, self._check = list(map(usable_name, actions)), guarded, check

    async def __aenter__(self) -> Self:
        if isinstance(self.inner, contextlib.AbstractAsyncContextManager):
            await self.inner.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        if isinstance(self.inner, contextlib.AbstractAsyncContextManager):
            await self.inner.__aexit__(None, None, None)

    async def get_tools(self) -> list[AnyTool]:
        tools = {tool.name: tool for tool in await self.inner.get_tools()}
        for action in self._actions:
            if action not in tools:
                raise UsageError(f"The MCP server {self.name} has no action {action!r}. {choose_from(action, tools)}")
        await self._check()
        chosen = [tool for name, tool in tools.items() if name in self._actions or not self._actions]
        return [with_approval(tool) if self._guards(tool.name) else tool for tool in chosen]

    def spellings(self, name: str) -> tuple[str, str]:
        """A tool whose name is taken reaches the model with its server's name in front."""
        return name, f"{usable_name(self.name)}_{name}"

    def _guards(self, name: str) -> bool:
        guarded = self._guarded
        return guarded if isinstance(guarded, bool) else guarded.any_of(self.spellings(name))

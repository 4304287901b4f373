"""The tools of an agentfile's agents, from all their sources."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from stepwell import overrides
from stepwell.agent.agent import Agent
from stepwell.agentfile import builtins
from stepwell.agentfile.format import BUILT_INS, ToolEntry
from stepwell.agentfile.governance import Guarded, labels_of, with_approval
from stepwell.agentfile.problems import Key, Report, choose_from
from stepwell.agentfile.reading import Agentfile, is_placeholder
from stepwell.agentfile.servers import Narrowed, server_for
from stepwell.agentfile.team import SUB_AGENT, sub_agent_tool, transfer_tools
from stepwell.agentfile.tool_files import how_to_install, missing_module, tools_of
from stepwell.errors import UsageError
from stepwell.tools.tool import AnyTool, Tool, ToolOptions, Toolset

FileTools = Callable[[Path], Sequence[AnyTool] | None]
_ONE_TOOL = ("web_search", "web_browse", "notify", "code_interpreter")
"""Built-ins that are not offered, and whose only tool would have had their name."""


class Toolbox:
    def __init__(self, file: Agentfile, agents: dict[str, Agent], file_tools: FileTools | None = None) -> None:
        self._file, self._report, self._agents = file, file.report, agents
        self._file_tools = file_tools or (lambda path: tools_of(path, file.path.parent))
        self.servers: dict[str, Toolset | None] = {}
        """By name. Agents share a server, and its process."""
        self._names: dict[Key, set[str]] = {}
        """For each governance block, all that its approvals may name."""
        self._toolsets: dict[Key, list[Narrowed]] = {}
        self._incomplete: set[Key] = set()
        self._checked: set[Key] = set()

    def tools(self, key: str, added: Sequence[AnyTool | Toolset] = ()) -> list[AnyTool | Toolset]:
        block, governance = self._file.governance(key)
        guarded, known = Guarded(governance), self._names.setdefault(block, set())
        tools: dict[str, tuple[AnyTool, AnyTool, str]] = {}
        toolsets: list[Narrowed] = []

        def add(at: Key, tool: AnyTool, source: str, *, guard: bool = False) -> None:
            known.add(tool.name)
            needs_guard = (guard or tool.name in guarded) and tool.options.get("approval") is not True
            first, given, first_source = tools.setdefault(tool.name, (tool, tool, source))
            if first is not tool and not (source == first_source and source.startswith("the built-in")):
                cure = "Rename one with @Tool(name=...), or leave one out with actions:."
                self._report.error(at, f"Two tools are named {tool.name!r}: in {first_source} and in {source}.", cure)
            elif needs_guard:
                tools[tool.name] = first, with_approval(given), first_source

        for at, entry in self._file.tools(key):
            known |= labels_of(entry)
            guard = entry.approval or guarded.any_of(labels_of(entry))
            if entry.kind == "mcp" and (server := self._server(at, entry.target)):
                toolsets.append(self._narrowed(server, entry.actions, guard or guarded, block))
            elif (found := self._load(key, at, entry, guard=guard)) is None:
                self._incomplete |= set() if entry.target in _ONE_TOOL else {block}
            else:
                known |= {tool.name for tool in found}
                for tool in self._chosen(at, entry, found):
                    add(at, tool, entry.source if entry.kind == "file" else f"the built-in {entry.target}", guard=guard)
        for tool in self._transfers(key, guarded):
            add(("agents", key, "collaborators"), tool, "collaborators")
        for extra in added:
            if isinstance(extra, Tool):
                add(("agents", key, "tools"), extra, "the tools added to the file")
            elif all(each.inner is not extra for each in toolsets):
                toolsets.append(self._narrowed(extra, (), guarded, block))
        return [*(tool for _, tool, _ in tools.values()), *toolsets]

    def check_approvals(self) -> None:
        """Those that may name an MCP server's tools are checked when the servers are first asked."""
        for block in self._names.keys() - self._toolsets.keys():
            self._check(block, self._report)
        for key in self._agents:
            self._check_team(key)

    def _check_team(self, key: str) -> None:
        """An agent's own approvals do not bind its collaborators, which is easily missed."""
        block, governance = self._file.governance(key)
        guarded = Guarded(governance)
        for member in self._file.team_of(key)[1:] if len(block) > 1 else ():
            tools = [tool for tool in self._agents[member].tools if isinstance(tool, Tool)]
            if free := [tool.name for tool in tools if tool.name in guarded and not tool.options.get("approval")]:
                message = f"This does not bind the collaborator {member}, which runs {', '.join(free)} unasked."
                self._report.warn((*block, "human_approval"), message, f"Add it to the governance of {member}.")

    def _server(self, at: Key, name: str) -> Toolset | None:
        if not self.servers.get(name):
            self.servers[name] = server_for(self._file, at, name)
        return self.servers[name]

    def _load(self, key: str, at: Key, entry: ToolEntry, *, guard: bool) -> Sequence[AnyTool] | None:
        """None if the source is not to be had, which has been reported."""
        try:
            if (entry.kind, entry.target) == ("builtin", SUB_AGENT):
                return [sub_agent_tool(lambda: self._helper(key), self._handing_over(key) | {"approval": guard})]
            if entry.kind == "builtin" and entry.target in BUILT_INS:
                return builtins.tools_for(self._file, key, at, entry)
            if entry.kind != "file" or not (path := self._file.place(entry.target)).is_file():
                return None
            if (found := self._file_tools(path)) is None:
                return None
            for tool in found:
                _ = tool.spec  # a hint that has no JSON form is a mistake to report with the others
        except UsageError as error:
            self._report.error(at, str(error), how_to_install(missing_module(error)))
            return None
        if not found:
            self._report.warn(
                at, f"{entry.target} has no tools.", "Put @Tool on each function that the model may call."
            )
        return found

    def _chosen(self, at: Key, entry: ToolEntry, found: Sequence[AnyTool]) -> list[AnyTool]:
        names = [tool.name for tool in found]
        for index, action in enumerate(entry.actions):
            if action not in names and not is_placeholder(action):
                message = f"{entry.target} has no tool {action!r}."
                self._report.error((*at, "actions", index), message, choose_from(action, names))
        return [tool for tool in found if tool.name in entry.actions or not entry.actions]

    def _helper(self, key: str) -> Agent:
        agent = self._agents[key]
        tools = [tool for tool in agent.tools if getattr(tool, "name", "") != SUB_AGENT]
        return overrides.changed(agent, name=f"{key}.{SUB_AGENT}", tools=tools, output_type=str, _reference={})

    def _transfers(self, key: str, guarded: Guarded) -> list[AnyTool]:
        about = {each: self._file.agents[each].metadata for each in self._file.collaborators(key)}
        described = {each: " ".join((it.description or it.goal or it.role).split()) for each, it in about.items()}
        return transfer_tools(described, self._agents, self._handing_over(key), guarded) if about else []

    def _handing_over(self, key: str) -> ToolOptions:
        """Children that run together would each be given all that is left of a budget."""
        budgeted = any(self._file.governance(each)[1].max_budget_per_run for each in self._file.agents)
        return ToolOptions(timeout=self._file.agents[key].transfer_timeout, supports_parallel=not budgeted)

    def _narrowed(self, inner: Toolset, actions: Sequence[str], guarded: Guarded | bool, block: Key) -> Narrowed:
        async def check() -> None:
            if block in self._checked or not self._guarded_by(block).unmatched(self._names[block]):
                return
            for each in self._toolsets[block]:
                tools = await each.inner.get_tools()
                self._names[block] |= {name for tool in tools for name in each.spellings(tool.name)}
            self._check(block, report := Report(self._report.path, self._report.lines))
            report.raise_for("error")
            self._checked.add(block)
            for problem in report.at("warning"):
                logging.getLogger(__name__).warning("%s", problem)

        toolset = Narrowed(inner, actions, guarded, check)
        self._toolsets.setdefault(block, []).append(toolset)
        return toolset

    def _guarded_by(self, block: Key) -> Guarded:
        file = self._file
        return Guarded(file.governance(str(block[1]))[1] if len(block) > 1 else file.root.governance)

    def _check(self, block: Key, report: Report) -> None:
        """A misspelt name must not leave a tool without its approval."""
        at = (*block, "human_approval", "actions")
        governed = [key for key in self._file.agents if self._file.governance(key)[0] == block]
        is_whole = block not in self._incomplete and all(key in self._agents for key in governed)
        for name, meant in self._guarded_by(block).unmatched(self._names[block]):
            if meant and is_whole:
                report.error(at, f"No tool is named {name!r}, and {meant} would run unasked.", f"Did you mean {meant}?")
            else:
                cure = f"Did you mean {meant}?" if meant else "Write the name that the model sees, or remove it."
                report.warn(at, f"No tool that was loaded is named {name!r}.", cure)

"""From flags, or the reference that a run recorded, to an agent."""

import argparse
import dataclasses
import os
from collections.abc import Iterable, Mapping
from typing import Any

from stepwell.agent.agent import Agent
from stepwell.agentfile.finding import find_in, is_agentfile, locate
from stepwell.cli.journal_options import count
from stepwell.errors import UsageError
from stepwell.tools.tool import AnyTool, Tool, Toolset
from stepwell.usercode import import_file, import_object

_OVERRIDES = ("model", "instructions", "dialect", "max_steps")


def add_agent_options(parser: argparse.ArgumentParser, *, mcp_flag: str = "--mcp") -> None:
    group = parser.add_argument_group("the agent")
    group.add_argument(
        "--agent",
        metavar="FILE[:NAME]",
        help="an agentfile, or an Agent in a Python file; with no --agent, --tools or MCP server, ./agentfile.yaml",
    )
    group.add_argument("--environment", metavar="NAME", help="one of the agentfile's environments")
    group.add_argument("--tools", metavar="FILE.py", action="append", help="add a file's @Tool functions; repeatable")
    group.add_argument(
        mcp_flag,
        dest="mcp",
        metavar="SERVER",
        action="append",
        type=lambda text: (text, False),
        help='add the tools of an MCP server: a URL, a "COMMAND" or an mcpServers FILE.json; repeatable',
    )
    group.add_argument(
        f"{mcp_flag}-trusted",
        dest="mcp",
        metavar="SERVER",
        action="append",
        type=lambda text: (text, True),
        help="the same, and believe it when it says that a tool is read-only or idempotent",
    )
    group.add_argument("--model", metavar="M", help="provider:name, or local")
    group.add_argument("--instructions", metavar="TEXT", help="the system prompt")
    group.add_argument("--dialect", metavar="D", help="how tool calls are written: native, xml, json or lines")
    group.add_argument("--max-steps", metavar="N", type=count, help="the most model replies in a run (default 50)")


def reference_from(options: argparse.Namespace, recorded: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The flags given now, over those recorded. Paths are absolute, so that they hold from any folder."""
    given = {name: getattr(options, name) for name in _OVERRIDES}
    given["environment"] = getattr(options, "environment", None)
    given["agent"] = options.agent and os.path.abspath(os.path.expanduser(options.agent))
    if not options.agent:
        given["agent"] = _agentfile_here(options, recorded)
    given["tools"] = options.tools and [os.path.abspath(os.path.expanduser(path)) for path in options.tools]
    given["mcp"] = options.mcp and [_server_reference(text, trusted) for text, trusted in options.mcp]
    return {"agent": None, **(recorded or {}), **{name: value for name, value in given.items() if value is not None}}


def build_agent(reference: Mapping[str, Any]) -> Agent:
    named, environment = reference.get("agent"), reference.get("environment")
    added: list[AnyTool | Toolset] = [tool for path in reference.get("tools", ()) for tool in tools_in(path)]
    added += _servers(reference.get("mcp", ()))
    agent: Any
    changes = {name: reference[name] for name in _OVERRIDES if name in reference}
    if named and is_agentfile(named):
        from stepwell.agentfile.assemble import load_agent

        # The file's approvals and limits apply to what the flags add, too.
        for_all = {name: changes.pop(name, None) for name in ("model", "dialect")}
        agent, added = load_agent(named, environment=environment, tools=added, **for_all), []
        vars(agent).update(changes)  # its sub-agents are copies of this very object
    elif environment:
        raise UsageError("--environment goes with an agentfile. Add --agent agentfile.yaml, or leave it out.")
    else:
        agent = import_object(named, "agent") if named else Agent()
    if callable(getattr(agent, "as_agent", None)) and not isinstance(agent, type):  # another toolkit's kind of agent
        agent = agent.as_agent()
    if not isinstance(agent, Agent):
        raise UsageError(f"{named} is a {type(agent).__name__}. Name a stepwell.Agent.")
    built: Agent = dataclasses.replace(agent, tools=[*agent.tools, *added], **changes)
    built.reference = dict(reference)
    return built


def _agentfile_here(options: argparse.Namespace, recorded: Mapping[str, Any] | None) -> str | None:
    """The current folder's agentfile, for a new run that names no code, or for one whose own has moved here."""
    if recorded is None:
        is_new = not any(getattr(options, name, None) for name in ("run", "runs", "go_on", "conversation"))
        found = find_in() if is_new and not (options.tools or options.mcp) else None
        return str(found) if found else None
    if (named := recorded.get("agent")) and is_agentfile(named) and not os.path.isdir(named):
        path, key = locate(named)
        if not path.exists() and os.path.isfile(path.name):
            return os.path.abspath(path.name) + (f":{key}" if key else "")
    return None


def tools_in(path: str) -> list[AnyTool]:
    tools = [value for value in vars(import_file(path)).values() if isinstance(value, Tool)]
    if not tools:
        raise UsageError(f"{path} has no tools. Put @Tool on each function that the model may call.")
    return tools


def _server_reference(text: str, trusted: bool) -> dict[str, Any]:
    from stepwell.mcp.secrets import Recorded

    return {"server": Recorded.of(text), "trusted": trusted, "cwd": os.getcwd()}


def _servers(references: Iterable[Mapping[str, Any]]) -> list[Toolset]:
    servers: dict[str, Toolset] = {}
    for reference in references:
        from stepwell.mcp.config import servers_from
        from stepwell.mcp.secrets import NOT_RECORDED

        text = getattr(reference["server"], "given", reference["server"])
        if f"${{{NOT_RECORDED}}}" in text:
            raise UsageError(
                f"The run's MCP server was named with what may be a secret, which was not recorded: {text} "
                "Give --mcp again. With ${NAME} in single quotes in its place, that is not needed."
            )
        for server in servers_from(text, trusted=reference["trusted"], cwd=reference["cwd"]):
            if server.name in servers:  # the name tells apart tools that clash
                server.name += f"_{len(servers) + 1}"
            servers[server.name] = server
    return list(servers.values())

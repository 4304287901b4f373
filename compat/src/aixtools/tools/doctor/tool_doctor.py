"""`ToolDoctor` reads what agents did, and `tool_doctor` asks a model about definitions."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from aixtools.agents.foreign.nodes import as_node
from aixtools.agents.foreign.refusal import is_sdk
from aixtools.agents.foreign.tools import as_tool
from aixtools.agents.foreign.toolsets import tools_of
from aixtools.agents.nodes import CallToolsNode, ModelRequestNode, ToolCallPart, ToolReturnPart
from aixtools.tools.doctor.tool_recommendation import ToolRecommendation
from stepwell import events
from stepwell.agent.run import Run
from stepwell.cli.doctor import lines_of
from stepwell.doctor import Report, examine
from stepwell.doctor.examine import report_on
from stepwell.doctor.usage import Tally
from stepwell.errors import ModelError
from stepwell.journal.location import open_journal
from stepwell.messages import Call
from stepwell.threads import blocking


class ToolDoctor:
    def analyze_tools(self, agent_logs: Any = None) -> Report:
        """Takes the nodes of `run_agent` or a list of such lists, runs or their ids, a journal's path, or nothing."""
        if isinstance(agent_logs, str | os.PathLike) and os.path.isdir(agent_logs):
            agent_logs = Path(agent_logs, "journal.db")
        if agent_logs is None or isinstance(agent_logs, os.PathLike) or os.path.isfile(str(agent_logs)[:1000]):
            return blocking(examine(journal=open_journal(agent_logs, create=False)))
        logs: list[Any] = [agent_logs] if isinstance(agent_logs, str | Run) else list(agent_logs)
        if logs and all(isinstance(each, str | Run) for each in logs):
            names = [getattr(each, "id", each) for each in logs]
            return blocking(examine(journal=open_journal(create=False), runs=names))
        tally = Tally()
        for nodes in logs if all(isinstance(each, list | tuple) for each in logs) else [logs]:
            tally.add(_events(nodes))
        return report_on(tally)


async def tool_doctor(
    tools: Iterable[Any], max_tools_per_batch: int = 5, verbose: bool = True
) -> list[ToolRecommendation]:
    """Each tool gets a request of its own, so `max_tools_per_batch` is never exceeded."""
    report = await examine([each for given in tools for each in _adopted(given)], suggest=True)
    if verbose:
        print("\n".join(lines_of(report)))
    for finding in report.findings:
        if finding.check == "no-rewrite":
            raise ModelError(f"{finding.tool}: {finding.message}", "refused")
    return [ToolRecommendation.of(rewrite) for rewrite in report.rewrites]


def _adopted(given: Any) -> list[Any]:
    if is_sdk(given, "AbstractToolset"):
        return tools_of(given)
    return [as_tool(given) if callable(given) or is_sdk(given, "Tool") else given]


def _events(nodes: Iterable[Any]) -> Iterator[events.Event]:
    """Nodes keep no times and no outcomes, but an error's text says what kind it is."""
    for given in nodes:
        node = given if isinstance(given, events.Event) else as_node(given)
        if isinstance(node, events.Event):
            yield node
        elif isinstance(node, CallToolsNode):
            parts = [part for part in node.model_response.parts if isinstance(part, ToolCallPart)]
            yield events.Reply(calls=tuple(Call(part.tool_name, part.args, part.tool_call_id) for part in parts))
        elif isinstance(node, ModelRequestNode):
            for part in node.request.parts:
                if isinstance(part, ToolReturnPart):
                    yield events.CallFinished(part.tool_call_id, part.content, _outcome(part))


def _outcome(part: ToolReturnPart) -> events.Outcome:
    if part.content.startswith(f"Error from {part.tool_name}: "):
        return "error"
    return "invalid" if part.content.startswith(("Error: invalid arguments", "Error: there is no tool")) else "ok"

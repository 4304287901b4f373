"""Stepwell's `Agent`, which also takes the names of an agentfile's keys."""

from collections.abc import Sequence
from typing import Any

from ninetrix.registry import ToolDef
from stepwell.agent import agent
from stepwell.agent.run import Run
from stepwell.agentfile import providers
from stepwell.agentfile.skills import system_prompt
from stepwell.errors import UsageError
from stepwell.models.paced import PacedModel
from stepwell.tools import Tool

_RENAMED = {"max_turns": "max_steps", "max_budget_usd": "max_cost", "output_retries": "retries", "db_url": "journal"}
_SETTINGS = {"temperature": "temperature", "max_tokens": "max_tokens", "history_max_tokens": "context_window"}
_REFUSED = {
    "api_key": "Set the provider's variable, such as ANTHROPIC_API_KEY.",
    "mcp_tools": "Put stepwell.mcp.McpServer(...) in tools.",
    "composio_tools": "Put Composio's MCP server in tools: stepwell.mcp.McpServer(URL).",
    "execution_mode": "Ask for a plan in the instructions, or write a @Workflow.",
    "api_url": "Runs go to the journal, and nowhere else.",
    "runner_token": "Runs go to the journal, and nowhere else.",
}


class Agent(agent.Agent):
    def __init__(
        self,
        model: Any = None,
        *,
        provider: str = "",
        role: str = "",
        goal: str = "",
        constraints: Sequence[str] | None = None,
        description: str = "",
        **options: Any,
    ) -> None:
        for name, cure in _REFUSED.items():
            if options.pop(name, None) not in (None, "", [], "direct"):
                raise UsageError(f"Stepwell does not take {name}. {cure}")
        for theirs, ours in _RENAMED.items():
            if theirs in options and ((value := options.pop(theirs)) or ours == "retries"):
                options[ours] = value
        if settings := {ours: options.pop(theirs) for theirs, ours in _SETTINGS.items() if theirs in options}:
            options["model_settings"] = {**(options.get("model_settings") or {}), **settings}
        if role or goal or constraints:
            options["instructions"] = system_prompt(role, goal, options.get("instructions", ""), [*(constraints or ())])
        if isinstance(options.get("tools"), list | tuple):
            options["tools"] = list(map(_as_tool, options["tools"]))
        super().__init__(_model(provider, model), **options)
        self.description = description

    async def arun(self, message: str, *, thread_id: str | None = None) -> Run:
        return await (self.run(message, conversation=thread_id) if thread_id else self.run(message))


def _model(provider: str, model: Any) -> Any:
    if not provider and (not isinstance(model, str) or ":" in model or "," in model):
        return model
    name = providers.model_name(provider, model or "")
    return PacedModel(name, providers.make_model) if providers.is_ours(name) else name


def _as_tool(given: Any) -> Any:
    if not isinstance(given, ToolDef):
        return given
    return Tool(given.fn, name=given.name, description=given.description, parameters=given.parameters)

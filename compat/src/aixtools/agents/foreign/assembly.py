"""Adding pydantic-ai's kinds of parts to a Stepwell agent. Lists are replaced, since copies of an agent share them."""

from collections.abc import Iterable
from typing import Any

from aixtools.agents.foreign.context import failures_in_a_row
from aixtools.agents.foreign.errors import run_error
from aixtools.agents.foreign.prompts import joined, prompt_hook, split_prompts
from aixtools.agents.foreign.refusal import refusal
from aixtools.agents.foreign.tools import as_tool
from aixtools.agents.foreign.toolsets import SdkToolset, tools_of
from stepwell.agent.agent import Agent, Grader
from stepwell.agent.hooks import Hooks, RequestDraft
from stepwell.agent.setup import own_tools, tools_by_name
from stepwell.errors import UsageError


def add_hooks(agent: Agent, *hooks: Hooks) -> None:
    agent.hooks = [*([agent.hooks] if isinstance(agent.hooks, Hooks) else agent.hooks), *hooks]


def add_checks(agent: Agent, *checks: Grader) -> None:
    agent.check = [*([agent.check] if callable(agent.check) else agent.check or ()), *checks]


def add_prompts(agent: Agent, name: str, given: Any) -> None:
    texts, hooks = split_prompts(name, given)
    agent.instructions = joined([agent.instructions, *texts])
    add_hooks(agent, *hooks)


def add_tools(agent: Agent, tools: Iterable[Any] | None = (), toolsets: Iterable[Any] | None = ()) -> None:
    if callable(tools) or isinstance(tools, str | Agent):
        raise UsageError("tools takes a list. Write tools=[...].")
    if not isinstance(toolsets, Iterable | None):
        raise UsageError("toolsets takes a list. Write toolsets=[...].")
    added = [*map(as_tool, tools or ()), *(each for toolset in toolsets or () for each in tools_of(toolset))]
    added = [each.as_tool() if isinstance(each, Agent) else each for each in added]
    tools_by_name(own_tools([*agent.tools, *added]))
    agent.tools = [*agent.tools, *added]
    agent.retries = max([agent.retries, *(getattr(each, "max_retries", None) or 0 for each in added)])
    add_hooks(agent, *(prompt_hook(each.instructions) for each in added if isinstance(each, SdkToolset)))
    limited = [each for each in own_tools(added) if getattr(each, "max_retries", None) is not None]
    add_hooks(agent, *map(_own_retries, limited))


def _own_retries(tool: Any) -> Hooks:
    def check(draft: RequestDraft) -> None:
        if draft.prompt is None and failures_in_a_row(draft.history, tool.name) > tool.max_retries:
            message = f"{tool.name} used up its retries ({tool.max_retries}) in run {draft.run_id}. Raise max_retries."
            raise run_error("retries", message, draft.run_id, "failed")

    return Hooks(before_request=check)


def retries_of(given: Any) -> Any:
    """Stepwell counts a run's mistakes against one number, so of pydantic-ai's two the larger holds."""
    if not isinstance(given, dict):
        return given
    for name in given.keys() - {"tools", "output"}:
        raise refusal(name, "retries")
    return max(given.get("tools", 1), given.get("output", 1))

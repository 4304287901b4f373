"""An agent as another agent's tool. Its run is a child in the same journal, found again after a crash."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from stepwell import events, overrides
from stepwell.agent import entry
from stepwell.agent.calling import ChildWaits
from stepwell.agent.driver import Driver, current_parent
from stepwell.agent.open_call import OpenCall, child_id
from stepwell.agent.recorder import load
from stepwell.agent.run import Run
from stepwell.errors import JournalError, ToolError
from stepwell.tools.tool import Tool, ToolOptions

if TYPE_CHECKING:
    from stepwell.agent.agent import Agent

MAX_DEPTH = 10
# The child did its best, and the parent's model can try something else. Other failures stop the parent too:
# it could only start a second child, which would repeat the first one's side effects.
_GAVE_UP = ("max_steps", "retries", "cut_off", "filtered", "too_long", "blocked", "raised")


class AgentTool(Tool[..., Any]):
    agent: Agent
    delegates = True

    @classmethod
    def of(cls, agent: Agent, options: ToolOptions) -> AgentTool:
        async def delegate(prompt: str) -> Any:
            return await tool._delegate(prompt)

        defaults = ToolOptions(
            name=agent.name,
            description=f"Hand a task to {agent.name} and get its answer. {agent.instructions[:300]}".strip(),
            descriptions={"prompt": "The whole task. It sees nothing else of this conversation."},
        )
        # Starting the call again resumes the same child, which guards its own writes.
        tool: AgentTool = cls(delegate, **defaults | options | {"effect": "idempotent"})
        tool.agent = agent
        return tool

    def agent_for(self, arguments: Mapping[str, Any]) -> Agent:
        return self.agent

    async def _delegate(self, prompt: str | events.Prompt) -> Any:
        parent, call = current_parent.get() or (None, None)
        if not isinstance(parent, Driver) or call is None or parent.setup.tools.get(call.call.name) is not self:
            return (await self.agent._start(prompt, {}, None)).require_output()  # called as a plain function
        run = await run_child(parent, call, self.agent_for(call.arguments), prompt, {})
        if run.status == "finished":
            return run.output
        raise ToolError(f"{run.error} What it had done by then stays done.")


async def run_child(
    parent: Driver,
    call: OpenCall,
    agent: Agent,
    prompt: str | events.Prompt,
    given: entry.RunOptions,
    listener: events.Listener | None = None,
) -> Run:
    """Start or resume the run behind a call. Raises `ChildWaits` unless it finishes or gives up."""
    if await _depth(parent) >= MAX_DEPTH:
        raise ToolError(f"Agents are already nested {MAX_DEPTH} deep. Do the task yourself.")
    run_id, journal = child_id(call.call.id), parent.journal
    options = entry.RunOptions(deps=deps_for(agent, parent)) | given
    options |= entry.RunOptions(run_id=run_id, owner=parent.state.started.owner)
    try:
        agent = await _within_budget(agent, parent, call)
        run = await entry.start(agent, journal, prompt, options, listener, draining=parent.draining)
    except JournalError:
        raise
    except Exception as error:
        if not await journal.row(run_id):
            raise
        run = Run.of(await load(journal, run_id))
        if run.status != "failed":
            run = Run(run.id, "failed", usage=run.usage, error=str(error), error_kind="error")
    if run.status == "interrupted":  # drained, so the call stays started and the next driver makes it again
        raise ChildWaits
    parent.record(
        events.ChildStopped(
            call.call.id,
            run.id,
            run.status,
            tuple(run.usage.parts[call.child_requests :]),
            tuple(run.pending),
            error=run.error or ("It was cancelled." if run.status == "cancelled" else ""),
            kind=run.error_kind or ("cancelled" if run.status == "cancelled" else ""),
            wake_at=run.wake_at,
        )
    )
    if run.status != "finished" and run.error_kind not in _GAVE_UP:
        raise ChildWaits
    return run


def deps_for(agent: Agent, parent: Driver) -> Any:
    return parent.setup.deps if agent.deps is None else None


async def _within_budget(agent: Agent, parent: Driver, call: OpenCall) -> Agent:
    """The agent, limited to what its parent has left."""
    rules, used = parent.setup.rules, parent.state.usage
    if rules.max_total_tokens is None and rules.max_cost is None:
        return agent
    counted = type(used)()
    if call.child_requests:
        counted.add((await load(parent.journal, child_id(call.call.id))).usage.parts[: call.child_requests])
    agent = overrides.changed(agent)
    if rules.max_total_tokens is not None:
        left = rules.max_total_tokens - used.total_tokens + counted.total_tokens
        agent.max_total_tokens = min(left, agent.max_total_tokens or left)
    if rules.max_cost is not None:
        dollars = rules.max_cost - (used.cost or 0) + (counted.cost or 0)
        agent.max_cost = min(dollars, agent.max_cost or dollars)
    return agent


async def _depth(driver: Driver) -> int:
    depth, parent = 0, driver.state.started.parent
    while parent and (row := await driver.journal.row(parent)):
        depth, parent = depth + 1, row.parent
    return depth

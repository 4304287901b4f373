"""An agent with its model, and perhaps its tools, replaced by a record."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from stepwell import overrides, plain
from stepwell.agent.agent import Agent
from stepwell.agent.hooks import CallDraft, Hooks, RequestDraft, run_hooks
from stepwell.agent.output import OUTPUT_TOOL
from stepwell.agent.setup import own_tools
from stepwell.agent.subagent import AgentTool
from stepwell.context.paging import PAGING_TOOL
from stepwell.testing.masking import MASK
from stepwell.testing.playback import Playback
from stepwell.tools.tool import AnyTool


def understudy(agent: Agent, playback: Playback, *, real_tools: bool) -> Agent:
    hooks = [agent.hooks] if isinstance(agent.hooks, Hooks) else agent.hooks
    return overrides.changed(
        agent,
        model=playback,
        compression=playback,
        hooks=[_for_replay(each, real_tools) for each in hooks],
        tools=[_real(each, playback) for each in agent.tools] if real_tools else _stand_ins(agent, playback),
    )


def _is_workflow(tool: object) -> bool:
    """Its steps are not the agent's to replay, so its recorded result stands."""
    return isinstance(tool, AgentTool) and not tool.agent.needs_model


def _real(tool: Any, playback: Playback) -> Any:
    return _stand_in(tool, playback) if _is_workflow(tool) else tool


def _stand_ins(agent: Agent, playback: Playback) -> list[Any]:
    """Today's tools, answering from the record. A toolset is not contacted: its tools are as recorded."""
    own = own_tools(agent.tools)
    tools = [tool if tool.delegates and not _is_workflow(tool) else _stand_in(tool, playback) for tool in own]
    if len(own) < len(agent.tools):
        known = {tool.name for tool in own} | {OUTPUT_TOOL, PAGING_TOOL}
        tools += [playback.recorded_tool(spec) for name, spec in playback.specs.items() if name not in known]
    return tools


def _stand_in(tool: AnyTool, playback: Playback) -> AnyTool:
    """Masked arguments can be neither validated nor put to an approval rule, so for those the record stands."""

    def validate(arguments: Mapping[str, Any]) -> dict[str, Any]:
        text = plain.dumps(arguments)
        return {MASK: text} if MASK in text else tool.parameters.validate(arguments)

    async def needs_approval(values: Mapping[str, Any]) -> bool:
        return values[MASK] in playback.approved if MASK in values else await tool.needs_approval(values)

    twin = tool.standing_in(playback.answer)
    twin.parameters = copy.copy(tool.parameters)
    vars(twin.parameters)["validate"], vars(twin)["needs_approval"] = validate, needs_approval
    return twin


def _for_replay(hooks: Hooks, real_tools: bool) -> Hooks:
    """The record holds what the hooks had already changed, so they may block it but not change it again."""

    async def before_request(draft: RequestDraft) -> None:
        if draft.step == 1 and draft.prompt is None and draft.history:
            draft.prompt, draft.history = draft.history[-1].text, draft.history[:-1]
        await run_hooks(filter(None, [hooks.before_request]), draft)

    async def before_call(draft: CallDraft) -> None:
        await run_hooks(filter(None, [hooks.before_call]), replace(draft, arguments=copy.deepcopy(draft.arguments)))

    return Hooks(
        hooks.before_request and before_request,
        hooks.before_call and before_call,
        hooks.after_result if real_tools else None,
    )

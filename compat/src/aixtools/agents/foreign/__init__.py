"""pydantic-ai's objects on Stepwell. Nothing here imports pydantic-ai unless the program has."""

from typing import Any

from aixtools.agents.foreign.assembly import add_checks, add_hooks, add_prompts, add_tools
from aixtools.agents.foreign.output import output_type_of, validator_check
from aixtools.agents.foreign.prompts import prompt_hook
from aixtools.agents.foreign.refusal import is_sdk, refusal, refuse_given
from aixtools.agents.foreign.settings import model_with_settings
from stepwell.agent.agent import Agent
from stepwell.errors import UsageError

__all__ = ["as_stepwell_agent"]

_IN_EVERY_AGENT = ("ToolSearch", "PendingMessageDrainCapability")


def as_stepwell_agent(agent: Any) -> Agent:
    """A Stepwell agent as it is, and for a pydantic-ai `Agent` one that does what that does now."""
    if isinstance(agent, Agent):
        return agent
    if not is_sdk(agent, "Agent"):
        raise UsageError(f"The agent is a {type(agent).__name__}. Give get_agent(...) or a pydantic_ai.Agent.")
    _refuse_the_rest(agent)
    # pydantic-ai has no public way to read most of these.
    model, settings = model_with_settings(
        _current(agent, "model", agent.model), _current(agent, "model_settings", agent.model_settings)
    )
    made = Agent(
        model,
        name=agent.name or "agent",
        model_settings=settings,
        output_type=output_type_of(agent.output_type),
        deps=_current(agent, "deps", None),
        retries=max(agent._resolve_tool_retries(), agent._resolve_output_retries()),
    )
    vars(made)["_override_deps"] = agent._override_deps
    add_prompts(made, "system_prompt", agent._system_prompts)
    add_hooks(made, *(prompt_hook(each.function, once=not each.dynamic) for each in agent._system_prompt_functions))
    add_prompts(made, "instructions", _current(agent, "instructions", [i.instruction for i in agent._instructions]))
    add_tools(made, toolsets=agent.toolsets)
    add_checks(made, *(validator_check(each.function) for each in agent._output_validators))
    return made


def _current(agent: Any, name: str, usual: Any) -> Any:
    """What an `agent.override` block has put in its place, if any."""
    override = getattr(agent, f"_override_{name}").get()
    return usual if override is None else override.value


def _refuse_the_rest(agent: Any) -> None:
    where = "a pydantic_ai.Agent"
    for capability in agent.root_capability.capabilities:
        if type(capability).__name__ not in _IN_EVERY_AGENT:
            raise refusal(f"the capability {type(capability).__name__}", where)
    if agent.end_strategy == "early":
        raise refusal("end_strategy='early'", where)
    refuse_given(
        where,
        validation_context=agent.validation_context,
        metadata=_current(agent, "metadata", agent._metadata),
        max_concurrency=agent._concurrency_limiter,
        max_tool_concurrency=agent._max_tool_concurrency,
        on_event=bool(agent._event_hooks._registry),
        native_tools=bool(_current(agent, "native_tools", ())),
    )

"""An agent's settings, resolved for one run."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from stepwell import events, overrides, plain, settings
from stepwell.agent.decide import Rules
from stepwell.agent.hooks import Hooks
from stepwell.agent.keyless import model_of
from stepwell.agent.output import typed_output
from stepwell.context.strategy import Strategy, strategies
from stepwell.context.window import BYTES_PER_TOKEN
from stepwell.errors import JournalError, StepwellError, UsageError
from stepwell.messages import Tokens, ToolSpec
from stepwell.models.model import with_defaults
from stepwell.models.usage import cost_of
from stepwell.models.with_dialect import with_dialect
from stepwell.tools.tool import AnyTool, Tool

if TYPE_CHECKING:
    from stepwell.agent.agent import Agent

MAX_RESULT_TOKENS = 8000
# Extra headers and body fields may hold keys, so they are left out.
_JOURNALED_SETTINGS = ("temperature", "top_p", "max_tokens", "stop", "seed", "tool_choice", "reasoning_effort")


class Setup:
    def __init__(self, agent: Agent, tools: Iterable[AnyTool], deps: Any, recorded_model: str) -> None:
        self.agent = agent
        self.deps = agent.deps if deps is None else deps
        self.reference = agent.reference if deps is None else {}  # the command line could not supply them
        self.plain_model = model_of(agent, recorded_model)
        parsed = getattr(self.plain_model, "replies_are_parsed", False)  # as those from a journal are
        dialect = "native" if parsed else agent.dialect
        self.model = with_dialect(self.plain_model, dialect, recover_calls=agent.recover_calls and not parsed)
        self.settings = with_defaults(agent.model_settings)
        self.debug = agent.debug or settings.get("STEPWELL_DEBUG") not in (None, "0")
        self.output = typed_output(agent.output_type)
        self.tools = tools_by_name([*tools, self.output.tool] if self.output else tools)
        self.strategy = strategy_for(agent.compression)
        hooks = [agent.hooks] if isinstance(agent.hooks, Hooks) else agent.hooks
        self.before_request = [each.before_request for each in hooks if each.before_request]
        self.before_call = [each.before_call for each in hooks if each.before_call]
        self.after_result = [each.after_result for each in hooks if each.after_result]
        rules = [tool.options.get("approval") for tool in self.tools.values()]
        self.has_callbacks = bool(self.before_request or self.after_result or any(map(callable, rules)))
        """The user's code, which may be slow, runs between one call's end and the next commit."""
        names = agent._limit_names
        self.rules = Rules(
            self.tools,
            max_steps=agent.max_steps,
            max_total_tokens=agent.max_total_tokens,
            max_cost=agent.max_cost,
            retries=agent.retries,
            model_retries=self.settings["max_retries"],
            on_unknown=agent.on_unknown,
            names=replace(names, steps="--max-steps") if "max_steps" in self.reference else names,
        )
        budgeted = agent.max_cost is not None and agent.needs_model
        if budgeted and not agent.price and cost_of(Tokens(self.model.name, 1, 1)) is None:
            raise UsageError(
                f"max_cost is set, but the price of {self.model.name} is unknown. "
                "Give it in dollars per million tokens: price=Price(input=2.5, output=10)."
            )
        self.trouble: StepwellError | None = None
        """Why a toolset gave no tools. The run then fails, and can be resumed when it does."""
        self.overhead = 0
        """The estimated tokens of the instructions and tools."""

    @classmethod
    async def of(
        cls, agent: Agent, deps: Any = None, recorded_model: str = "", client_tools: Sequence[ToolSpec] = ()
    ) -> Setup:
        agent, external = overrides.applied_to(agent), [_client_tool(spec) for spec in client_tools]
        try:
            return cls(agent, [*await all_tools(agent.tools), *external], deps, recorded_model)
        except (UsageError, JournalError):
            raise
        except StepwellError as error:
            setup = cls(agent, [*own_tools(agent.tools), *external], deps, recorded_model)
            setup.trouble = error
            return setup

    def describe(self, instructions: str) -> events.Configured:
        specs = tuple(tool.spec for tool in self.tools.values())
        text = plain.dumps([instructions, specs])
        self.overhead = len(text) // BYTES_PER_TOKEN
        given: dict[str, Any] = dict(self.settings)
        journaled = {name: plain.as_json(given[name]) for name in _JOURNALED_SETTINGS if name in given}
        if self.agent.max_result_tokens != MAX_RESULT_TOKENS:
            journaled["max_result_tokens"] = self.agent.max_result_tokens
        dialect = self.agent.dialect
        return events.Configured(
            self.model.name,
            plain.digest(text),
            instructions,
            specs,
            dialect if isinstance(dialect, str) else dialect.name,
            journaled,
            self.reference,
        )


def _client_tool(spec: ToolSpec) -> AnyTool:
    tool: AnyTool = Tool(lambda **_: None, name=spec.name, parameters=spec.parameters, task=spec.task, external=True)
    tool.spec = replace(spec, task=None)
    return tool


def own_tools(given: Sequence[Any]) -> list[AnyTool]:
    """The tools that are known without asking a toolset. `Agent` has already wrapped plain functions."""
    return [each for each in given if isinstance(each, Tool)]


async def all_tools(given: Sequence[Any]) -> list[AnyTool]:
    """A toolset's tools keep their names, unless two sources share one: then the toolset's name goes first."""
    tools = own_tools(given)
    offered = [(each, tool) for each in given if not isinstance(each, Tool) for tool in await each.get_tools()]
    uses = Counter(tool.name for tool in (*tools, *(tool for _, tool in offered)))
    for toolset, tool in offered:
        tools.append(Tool(tool, name=prefixed(toolset.name, tool.name)) if uses[tool.name] > 1 else tool)
    return tools


def prefixed(toolset: str, tool: str) -> str:
    prefix = re.sub(r"[^A-Za-z0-9_-]", "_", toolset)[: max(1, 63 - len(tool))]
    return f"{prefix}_{tool}"[:64]


def tools_by_name(tools: Iterable[AnyTool]) -> dict[str, AnyTool]:
    named: dict[str, AnyTool] = {}
    for tool in tools:
        if named.setdefault(tool.spec.name, tool) is not tool:
            raise UsageError(f"Two tools are named {tool.name!r}. Rename one with Tool(function, name=...).")
    return named


def strategy_for(given: str | Strategy | None) -> Strategy | None:
    if isinstance(given, str):
        return strategies.get(given)()
    if given and not isinstance(given, Strategy):
        raise UsageError(
            f"compression is {given!r}. Give a strategy, None, or one of: {', '.join(strategies.names())}."
        )
    return given or None

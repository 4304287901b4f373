"""Running a Stepwell agent with the arguments of pydantic-ai's `run`."""

import dataclasses
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any

from aixtools.agents.foreign.assembly import add_hooks, add_prompts, add_tools, retries_of
from aixtools.agents.foreign.context import sdk_usage
from aixtools.agents.foreign.limits import Meter
from aixtools.agents.foreign.messages import as_sdk_messages, content_of, history_of
from aixtools.agents.foreign.output import output_type_of, validated
from aixtools.agents.foreign.prompts import remembered_prompts
from aixtools.agents.foreign.refusal import refuse_given
from aixtools.agents.foreign.settings import model_with_settings
from stepwell import overrides
from stepwell.agent.agent import Agent
from stepwell.agent.entry import RunOptions
from stepwell.agent.run import Run
from stepwell.errors import UsageError, needs_extra
from stepwell.events import Delta, Event, Listener
from stepwell.models.model import check_settings
from stepwell.models.usage import Usage

_RENAMED = {"conversation_id": "conversation", "user_id": "owner"}
_meter: ContextVar[Meter | None] = ContextVar("meter", default=None)


@dataclasses.dataclass
class ResultUsage(Usage):
    """pydantic-ai 1 wrote `result.usage()`, and 2 writes `result.usage`."""

    tool_calls: int = 0

    def __call__(self) -> "ResultUsage":
        return self


@dataclasses.dataclass(frozen=True)
class Result(Run):
    """A `Run` with the members of pydantic-ai's `AgentRunResult`."""

    earlier: int = dataclasses.field(default=0, repr=False)
    """How many of the messages came before this run."""

    @property
    def run_id(self) -> str:
        return self.id

    @property
    def conversation_id(self) -> str:
        return self.conversation

    @property
    def response(self) -> Any:
        return as_sdk_messages([each for each in self.messages if each.role == "assistant"][-1:])[-1]

    def all_messages(self) -> list[Any]:
        return as_sdk_messages(self.messages)

    def new_messages(self) -> list[Any]:
        return as_sdk_messages(self.messages[self.earlier :])

    def all_messages_json(self) -> bytes:
        return _json(self.all_messages())

    def new_messages_json(self) -> bytes:
        return _json(self.new_messages())


async def run_as_sdk(
    agent: Agent,
    prompt: Any,
    start: Any,
    *,
    on_event: Listener | None = None,
    message_history: Sequence[Any] | None = None,
    usage_limits: Any = None,
    usage: Any = None,
    infer_name: bool = True,  # a run is named after its agent either way
    **options: Any,
) -> Result:
    """`start(agent, text, on_event=, **run_options)` is Stepwell's `run`."""
    options = {_RENAMED.get(name, name): value for name, value in options.items()}
    own = {name: value for name in RunOptions.__annotations__ if (value := options.pop(name, None)) is not None}
    agent, meter = _for_one_run(agent, **options), Meter()
    if (overridden := getattr(agent, "_override_deps", None)) and overridden.get():
        own.pop("deps", None)  # those of `agent.override` win
    if message_history:
        if own.get("history"):
            raise UsageError("Both message_history and history were given. Give one.")
        own["history"], system = history_of(message_history)
        add_hooks(agent, *([remembered_prompts(system)] if system else []))
    text, attachments = content_of(prompt, "The prompt")
    if prompt is None and own.get("history") and own["history"][-1].role == "user":
        *own["history"], last = own["history"]
        text, attachments = last.text, last.attachments
    if attachments:
        own["files"] = [*own.get("files", ()), *attachments]
    if usage_limits is not None:
        meter.limit(agent, usage_limits)

    def hear(event: Event | Delta) -> None:
        meter.hear(event)
        if on_event:
            on_event(event)

    outer, changed = _meter.get(), dict[str, Any]()
    tokens = _meter.set(meter), validated.set(changed)
    try:
        run = await start(agent, text, on_event=hear, **own)
    finally:
        _meter.reset(tokens[0])
        validated.reset(tokens[1])
    total = ResultUsage(tool_calls=meter.tool_calls)
    total.add([*run.usage.parts, *meter.delegated.parts])
    if usage is not None:
        usage.incr(sdk_usage(total, total.tool_calls))
        if outer:
            outer.delegated.add(total.parts)
    output = changed.get(run.id, run.output) if run.status == "finished" else None
    return Result(**vars(run) | {"output": output, "usage": total}, earlier=_before(run, meter.replies))


def _for_one_run(
    agent: Agent,
    model: Any = None,
    model_settings: Any = None,
    output_type: Any = None,
    instructions: Any = None,
    toolsets: Any = None,
    retries: Any = None,
    **others: Any,
) -> Agent:
    refuse_given("run", **others)
    agent = overrides.changed(agent)
    if model is not None or model_settings is not None:
        agent.model, settings = model_with_settings(agent.model if model is None else model, model_settings)
        check_settings(settings)
        body = {**(agent.model_settings or {}).get("extra_body", {}), **settings.get("extra_body", {})}
        agent.model_settings = (agent.model_settings or {}) | settings
        if body:
            agent.model_settings["extra_body"] = body
    if output_type is not None:
        agent.output_type = output_type_of(output_type)
    if retries is not None:
        agent.retries = retries_of(retries)
    if instructions:
        add_prompts(agent, "instructions", instructions)
    if toolsets:
        add_tools(agent, toolsets=toolsets)
    return agent


def _before(run: Run, replies: int) -> int:
    """This run's replies are the conversation's last, and its prompt comes just before them."""
    places = [index for index, each in enumerate(run.messages) if each.role == "assistant"]
    return places[-replies] - 1 if 0 < replies <= len(places) else max(len(run.messages) - 1, 0)


def _json(messages: list[Any]) -> bytes:
    with needs_extra("providers", "Messages as JSON"):
        from pydantic_ai.messages import ModelMessagesTypeAdapter
    return ModelMessagesTypeAdapter.dump_json(messages)

"""What happens next, as a pure function of the state. No I/O."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from stepwell import events
from stepwell.agent.open_call import OpenCall
from stepwell.agent.state import Answer, State
from stepwell.events import Event, RunFailed
from stepwell.tools.tool import AnyTool, OnUnknown

MAX_PARALLEL_CALLS = 32
MAX_RETRY_WAIT = 120.0
MAX_OVERFLOWS = 8
CRASHED = "the process ended while it ran"
MAY_HAVE_HAPPENED = "It may or may not have taken effect. Check before you call it again."


@dataclass(frozen=True)
class LimitNames:
    """What the user calls each limit, so that an error names the one to raise."""

    steps: str = "max_steps"
    cost: str = "max_cost"
    price: str = "price="


@dataclass
class Rules:
    tools: Mapping[str, AnyTool]
    max_steps: int | None = None
    max_total_tokens: int | None = None
    max_cost: float | None = None
    retries: int = 0
    model_retries: int = 0
    on_unknown: OnUnknown = "pause"
    names: LimitNames = LimitNames()


@dataclass
class Ask:
    after: float = 0.0


@dataclass
class RunCalls:
    calls: Sequence[OpenCall]


@dataclass
class Conclude:
    answer: Answer


class Pause:
    pass


Action = Ask | RunCalls | Conclude | Pause | Event
"""An event stands for the action of recording it."""


def decide(state: State, rules: Rules) -> Action | None:
    if state.status != "running":
        return None
    if unanswered := state.frame.unanswered:
        return _about_calls(unanswered, rules)
    if state.frame.answer:
        return Conclude(state.frame.answer)
    if failed := _model_trouble(state, rules) or _limit_reached(state, rules):
        return failed
    return Ask(state.failure.retry_in or 0.0) if state.failure else Ask()


def lost_calls(calls: Sequence[OpenCall], tools: Mapping[str, AnyTool], cause: str) -> list[events.CallLost]:
    """Of calls that nobody is running any more, the started writes. Either the old or the new code may say so."""
    return [
        events.CallLost(call.call.id, cause)
        for call in calls
        if call.phase == "started" and not _may_start_again(call, tools.get(call.call.name))
    ]


def _may_start_again(call: OpenCall, tool: AnyTool | None) -> bool:
    return call.effect != "write" if tool is None else tool.recovers or "write" not in (call.effect, tool.effect)


def _about_calls(calls: list[OpenCall], rules: Rules) -> Action:
    if lost := lost_calls(calls, rules.tools, CRASHED):
        return lost[0]
    for call in calls:
        if event := without_a_person(call, rules):
            return event
    if settled := [call for call in calls if call.phase == "settled"]:
        return RunCalls(settled)
    together = list(itertools.takewhile(lambda call: _is_parallel(call, rules), calls)) or calls[:1]
    ready = [call for call in together if call.phase in ("new", "cleared", "started")]
    return RunCalls(ready[:MAX_PARALLEL_CALLS]) if ready else Pause()


def _is_parallel(call: OpenCall, rules: Rules) -> bool:
    tool = rules.tools.get(call.call.name)
    return tool is None or tool.supports_parallel


def without_a_person(call: OpenCall, rules: Rules) -> Event | None:
    if call.phase == "child" and call.child and call.child.status != "paused":
        child = call.child
        return RunFailed(f"{call.call.name} (run {child.child}): {child.error}", child.kind, child.wake_at)
    if call.phase != "lost":
        return None
    policy = getattr(rules.tools.get(call.call.name), "on_unknown", None) or rules.on_unknown
    unknown = f"The outcome of {call.call.name} is unknown: {call.detail}."
    if policy == "report":
        return events.CallFinished(call.call.id, f"{unknown} {MAY_HAVE_HAPPENED}", "unknown")
    if policy == "fail":
        return RunFailed(f"{unknown} Find out whether it happened, then settle it with resume.", "unknown")
    return None


def _model_trouble(state: State, rules: Rules) -> RunFailed | None:
    if state.title is None:
        return RunFailed("The run has no prompt, since a hook blocked it. Start a new run.", "blocked")
    if state.unusable and state.unusable.finish == "length":
        return RunFailed("The answer was cut off at the output limit. Raise max_tokens, then resume.", "cut_off")
    if state.unusable:
        said = f" It said: {state.unusable.text[:300]}" if state.unusable.text else ""
        return RunFailed(f"The provider refused or filtered the answer. Change the prompt.{said}", "filtered")
    failure = state.failure
    if failure is None or (failure.kind == "too_long" and state.failures <= MAX_OVERFLOWS):
        return None
    if failure.retry_in is None:
        return RunFailed(failure.error, failure.kind)
    if failure.retry_in > MAX_RETRY_WAIT:
        error = f"{failure.error} It asks for a wait of {failure.retry_in:.0f} s: resume after that."
        return RunFailed(error, failure.kind, wake_at=failure.time + failure.retry_in)
    if state.failures > rules.model_retries:
        return RunFailed(f"{failure.error} Gave up after attempt {state.failures}.", failure.kind)
    return None


def _limit_reached(state: State, rules: Rules) -> RunFailed | None:
    if max(state.mistakes, state.rejections) > rules.retries:
        last = " ".join(state.last_mistake[:500].split())
        return RunFailed(f"The model used up its retries ({rules.retries}). It was last told: {last}", "retries")
    if rules.max_steps is not None and state.steps >= rules.max_steps:
        return RunFailed(
            f"The run reached {rules.names.steps} ({rules.max_steps}). Raise it, then resume.", "max_steps"
        )
    if rules.max_total_tokens is not None and state.usage.total_tokens >= rules.max_total_tokens:
        error = f"The run reached max_total_tokens ({rules.max_total_tokens}). Raise it, then resume."
        return RunFailed(error, "max_total_tokens")
    if rules.max_cost is not None:
        if (cost := state.usage.cost) is None:
            error = f"{rules.names.cost} is set, but a model in this run has no known price. Give {rules.names.price}."
            return RunFailed(error, "max_cost")
        if cost >= rules.max_cost:
            error = f"The run has cost ${cost:.4f} and {rules.names.cost} is ${rules.max_cost:g}."
            return RunFailed(f"{error} Raise it, then resume.", "max_cost")
    return None

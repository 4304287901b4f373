"""Running calls. A start is in the journal before its tool runs."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from stepwell import events, plain
from stepwell.agent.decide import MAY_HAVE_HAPPENED
from stepwell.agent.driver import Driver, Parent, current_parent
from stepwell.agent.open_call import OpenCall, child_id
from stepwell.agent.recorder import load
from stepwell.agent.results import finish, finish_with_value
from stepwell.agent.waiting import waiting_calls
from stepwell.errors import JournalError, ToolError
from stepwell.messages import Tokens
from stepwell.tools.invoke import Invocation, leaves_outcome_unknown
from stepwell.tools.tool import AnyTool

HELD = "it is a write, in a fork or a replay"


class ChildWaits(BaseException):
    """A sub-agent stopped without an answer, so its call stays open."""


@dataclass
class _Ready:
    call: OpenCall
    tool: AnyTool
    values: dict[str, Any]


@dataclass
class Failure:
    error: BaseException
    cause: str
    unknown: bool
    """Whatever the tool was doing may have been done."""


def attempt_lock(call_id: str) -> str:
    """Held while a thread that we stopped waiting for still runs the call."""
    return f"attempt {call_id}"


async def run_calls(driver: Driver, calls: Sequence[OpenCall]) -> None:
    ready = [admitted for call in calls if (admitted := await _admit(driver, call))]
    if not ready:
        return
    for each in ready:
        driver.record(events.CallStarted(each.call.call.id, each.tool.name, each.tool.effect))
    # An idempotent call is safe to repeat only under the same id, so that must survive a power cut too.
    await driver.commit(durable=any(each.tool.effect != "read" for each in ready))
    if len(ready) == 1:
        await _run(driver, ready[0], alone=True)
        return
    for error in await asyncio.gather(*(_run(driver, each) for each in ready), return_exceptions=True):
        if error is not None:
            raise error


async def pause(driver: Driver) -> None:
    """Ask now for the approvals that later calls will need, so that a person sees them all at once."""
    for call in driver.state.frame.unanswered:
        if call.phase == "new":
            await _admit(driver, call)
    sleepers = [call.child for call in driver.state.frame.unanswered if call.phase == "child" and call.child]
    wake_at = min((child.wake_at for child in sleepers if child.wake_at), default=None)
    driver.record(events.RunPaused(wake_at=wake_at))


async def _admit(driver: Driver, open_call: OpenCall) -> _Ready | None:
    """A call that is ready to start, or None after recording why it is not."""
    call, tools = open_call.call, driver.setup.tools
    earlier = f" An earlier attempt was interrupted. {MAY_HAVE_HAPPENED}" if open_call.may_have_acted else ""
    decision = open_call.decision if open_call.phase == "settled" else None
    if decision and decision.verdict == "result":
        tool = tools.get(call.name)
        outcome: events.Outcome = "error" if decision.failed else "ok"
        task = tool.task if tool and tool.options.get("external") and not decision.failed else None
        await finish(driver, open_call, decision.text, outcome, task=task, screened=decision.screened)
    elif decision:
        reason = f" Reason: {decision.text}" if decision.text else ""
        await finish(driver, open_call, f"A person denied this call.{earlier}{reason}", "denied")
    elif call.blocked:
        await finish(driver, open_call, f"This call was blocked: {call.blocked}", "denied")
    elif call.problem:
        await finish(driver, open_call, f"Error: {call.problem}", "invalid")
    elif call.name not in tools:
        known = f"The tools are: {', '.join(tools)}." if tools else "There are no tools: answer in text."
        await finish(driver, open_call, f"Error: there is no tool {call.name!r}. {known}{earlier}", "invalid")
    else:
        tool = tools[call.name]
        try:
            values = tool.parameters.validate(open_call.arguments)
        except Exception as error:  # noqa: BLE001  (a validator of the user's may raise anything)
            problem = f"Error: invalid arguments for {tool.name}. {_describe(error)}. Fix them and call it again."
            await finish(driver, open_call, problem + earlier, "invalid")
            return None
        if request := await wait_needed(driver, open_call, tool, values):
            driver.record(request)
            return None
        return _Ready(open_call, tool, values)
    return None


async def wait_needed(driver: Driver, call: OpenCall, tool: AnyTool, values: dict[str, Any]) -> events.Event | None:
    """The request for whatever must come from outside before the call can have a result."""
    approval = await _approval_needed(driver, call, tool, values)
    return approval or (events.InputRequested(call.call.id) if tool.options.get("external") else None)


async def _approval_needed(
    driver: Driver, call: OpenCall, tool: AnyTool, values: dict[str, Any]
) -> events.ApprovalRequested | None:
    held = driver.state.started.hold_writes and tool.effect != "read"
    held = held and not tool.delegates and not tool.options.get("external")
    if not (held or tool.options.get("approval")) or call.approved_schema == tool.fingerprint:
        return None
    detail = HELD if held else ""
    if call.approved_schema:
        detail = "the tool's schema has changed, so the earlier approval is void"
    try:
        if not detail and not await tool.needs_approval(values):
            return None
    except Exception as error:  # noqa: BLE001  (a rule that cannot say no has not said no)
        detail = f"its approval rule raised {_describe(error)}"
    return events.ApprovalRequested(call.call.id, tool.fingerprint, detail)


async def attempt(driver: Driver, call: OpenCall, tool: AnyTool, values: dict[str, Any]) -> Any:
    """Run a call whose start is stored. Returns its value, or a `Failure`."""
    context = driver.context(call, _reporter(driver, call)) if tool.parameters.takes_context else None
    invocation = Invocation(tool, values, context)
    seconds = tool.timeout or driver.setup.agent.tool_timeout
    deadline = asyncio.timeout(seconds) if seconds else None
    token, writes = current_parent.set(Parent(driver, call)), tool.effect != "read" and not tool.delegates
    driver.count_write(writes)
    try:
        if deadline is None:
            return await invocation.result()
        async with deadline:
            return await invocation.result()
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        await _mark_if_still_running(driver, call, invocation)
        if isinstance(error, JournalError) or (isinstance(error, asyncio.CancelledError) and _being_cancelled()):
            raise
        if deadline is not None and deadline.expired():
            cause = f"it did not finish in {seconds:g} s"
            return Failure(TimeoutError(f"{tool.name}: {cause}"), cause, unknown=True)
        return Failure(error, _describe(error), leaves_outcome_unknown(error))
    finally:
        current_parent.reset(token)
        driver.count_write(-writes)


async def _run(driver: Driver, ready: _Ready, *, alone: bool = False) -> None:
    with contextlib.suppress(ChildWaits):
        value = await attempt(driver, ready.call, ready.tool, ready.values)
        if isinstance(value, Failure):
            await _failed(driver, ready, value.cause, unknown=value.unknown)
        else:
            await finish_with_value(driver, ready.call, ready.tool, value)
    # A lone call's result shares the next commit, which comes before anything is waited for.
    if not alone or driver.setup.has_callbacks:
        await driver.commit()


async def _failed(driver: Driver, ready: _Ready, cause: str, *, unknown: bool) -> None:
    child = child_id(ready.call.call.id)
    if (
        ready.tool.delegates
        and await driver.journal.row(child)
        and (lost := await waiting_calls(driver.journal, child))
    ):
        driver.record(events.ChildStopped(ready.call.call.id, child, "paused", pending=tuple(lost)))  # in mid-write
        return
    if ready.tool.delegates and (spent := await _unreported(driver, ready.call)):
        driver.record(events.ChildStopped(ready.call.call.id, child, "cancelled", tuple(spent)))
    if unknown and ready.tool.effect == "write":
        await finish(driver, ready.call, cause, "unknown")
    else:
        warning = f" {MAY_HAVE_HAPPENED}" if unknown and ready.tool.effect == "idempotent" else ""
        await finish(driver, ready.call, f"Error from {ready.tool.name}: {cause}{warning and '.' + warning}", "error")


async def _unreported(driver: Driver, call: OpenCall) -> list[Tokens]:
    """What a child that was cut short had used, with its own children."""
    if not await driver.journal.row(child := child_id(call.call.id)):
        return []
    state = await load(driver.journal, child)
    below = [part for each in state.frame.unanswered for part in await _unreported(driver, each)]
    return [*state.usage.parts[call.child_requests :], *below]


async def _mark_if_still_running(driver: Driver, call: OpenCall, invocation: Invocation) -> None:
    if invocation.still_runs and (release := await driver.journal.hold(attempt_lock(call.call.id))):
        invocation.when_done(release)


def _being_cancelled() -> bool:
    """As opposed to a tool that let the cancellation of a task of its own escape."""
    task = asyncio.current_task()
    return task is None or task.cancelling() > 0


def _describe(error: BaseException) -> str:
    if isinstance(error, ToolError):
        return str(error)
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__


def _reporter(driver: Driver, call: OpenCall) -> Callable[[str, dict[str, Any]], None]:
    attempt = call.attempts

    def report(text: str, data: dict[str, Any]) -> None:
        event = events.CallProgress(call.call.id, str(text), plain.as_json(data))
        driver.record_soon(event, lambda: call.phase == "started" and call.attempts == attempt)

    return report

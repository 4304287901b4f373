"""The kinds of step. Each is a call in the journal, and takes the same states as an agent's."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from stepwell import events, plain
from stepwell.agent import outside
from stepwell.agent.calling import ChildWaits, Failure, attempt, wait_needed
from stepwell.agent.decide import CRASHED, MAY_HAVE_HAPPENED, lost_calls, without_a_person
from stepwell.agent.driver import Driver, Parent, current_parent
from stepwell.agent.due import is_due
from stepwell.agent.entry import RunOptions
from stepwell.agent.open_call import OpenCall, child_id
from stepwell.agent.output import typed_output
from stepwell.agent.recorder import load
from stepwell.agent.run import Run
from stepwell.agent.subagent import run_child
from stepwell.agent.waiting import waiting_calls
from stepwell.errors import JournalError, OutcomeUnknown, StepwellError, ToolError, UsageError
from stepwell.events import Listener, Outcome, Prompt
from stepwell.tools.tool import AnyTool
from stepwell.workflow.errors import Denied, error_from, error_record
from stepwell.workflow.halts import Halt
from stepwell.workflow.values import comparable, own_copy, return_hint, shape_of

if TYPE_CHECKING:
    from stepwell.agent.agent import Agent


class Step:
    key = ""
    line = ""
    on = ""
    is_abandoned = False
    cause: BaseException | None = None
    """The error as it was raised, with its traceback, if that was in this process."""
    can_be_stopped = True

    def __init__(self, name: str, arguments: dict[str, Any], returns: Any = Any) -> None:
        self.name, self.arguments = name, comparable(arguments)
        try:
            self.shape = shape_of(returns)
        except ValueError as error:
            raise UsageError(
                f"The result of {name} cannot be recorded: {error}. Use JSON types, a dataclass or a pydantic model."
            ) from None

    async def advance(self, driver: Driver, call: OpenCall) -> None:
        """Go on until the call has finished or must wait."""
        raise NotImplementedError

    def wake_at(self, call: OpenCall) -> float | None:
        return None

    async def abandon(self, driver: Driver, call: OpenCall) -> None:
        """Close a call that nothing awaits any more, unless a write of it is still to be accounted for."""
        driver.record(events.CallFinished(call.call.id, "The workflow went on without it.", "skipped"))

    async def result(self, driver: Driver, call: OpenCall) -> Any:
        """From the record, the first time too, so that a resumed workflow sees exactly what it saw then."""
        finished = call.finished
        assert finished is not None
        if finished.outcome != "ok":
            raise (error_from(finished.raised) if finished.raised else ToolError(finished.text)) from self.cause
        try:
            return self.shape.narrowed_to(finished.of_class).load(finished.text, finished.is_json)
        except ValueError as error:
            problem = f"{self.line}: the result of {self.name} does not fit its return type ({error})."
            raise Halt(events.RunFailed(f"{problem} It is recorded: fix the type, then resume.", "error")) from None

    def _finish(self, driver: Driver, call: OpenCall, value: Any) -> None:
        try:
            shape = self.shape.narrowed_to(of_class := self.shape.narrowed_by(value))
            text, is_json = shape.store(value)
            shape.check_round_trip(value, text, is_json)
        except ValueError as error:
            self._fail(driver, call, UsageError(f"{self.name} ran, but its result cannot be recorded: {error}."))
        else:
            driver.record(events.CallFinished(call.call.id, text, is_json=is_json, of_class=of_class))

    def _fail(self, driver: Driver, call: OpenCall, error: BaseException, outcome: Outcome = "error") -> None:
        text = str(error) if isinstance(error, StepwellError) else f"{type(error).__name__}: {error}"
        driver.record(events.CallFinished(call.call.id, text, outcome, raised=error_record(error)))

    def _settle(self, driver: Driver, call: OpenCall) -> None:
        decision = call.decision
        assert decision is not None
        if decision.verdict == "deny":
            reason = f" Reason: {decision.text}" if decision.text else ""
            earlier = f" An earlier attempt was interrupted. {MAY_HAVE_HAPPENED}" if call.may_have_acted else ""
            self._fail(driver, call, Denied(f"A person denied {self.name}.{earlier}{reason}"), "denied")
        elif decision.failed:
            self._fail(driver, call, ToolError(decision.text))
        else:
            try:
                is_json = self.shape.is_json(decision.text)
            except ValueError as error:
                driver.record(events.InputRequested(call.call.id, f"the result given does not fit: {error}"))
            else:
                driver.record(events.CallFinished(call.call.id, decision.text, is_json=is_json))


class ToolStep(Step):
    def __init__(self, tool: AnyTool, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.tool, self.can_be_stopped = tool, tool.effect == "read"
        self._given: dict[str, Any] = own_copy(tool.parameters.named(args, kwargs))
        try:
            returns = return_hint(tool.__wrapped__)
        except NameError as error:
            raise UsageError(
                f"The return type of {tool.name} cannot be resolved ({error}). Define it at the top of the module."
            ) from None
        super().__init__(tool.name, self._given, returns)

    def values(self, call: OpenCall) -> dict[str, Any]:
        parameters = self.tool.parameters
        return parameters.defaults | self._given if call.edited is None else parameters.validate(call.edited)

    async def advance(self, driver: Driver, call: OpenCall) -> None:
        for lost in lost_calls([call], {self.name: self.tool}, CRASHED):
            driver.record(lost)
        if call.phase == "settled":
            self._settle(driver, call)
        elif call.phase in ("new", "cleared", "started"):
            await self._start(driver, call)
        if call.phase == "lost":
            policy = self.tool.on_unknown or driver.setup.rules.on_unknown
            unknown = f"The outcome of {self.name} is unknown: {call.detail}."
            if policy == "report":
                self._fail(driver, call, OutcomeUnknown(f"{unknown} {MAY_HAVE_HAPPENED}"), "unknown")
            elif policy == "fail":
                cure = "Find out whether it happened, then settle it with resume."
                raise Halt(events.RunFailed(f"{unknown} {cure}", "unknown"))

    async def abandon(self, driver: Driver, call: OpenCall) -> None:
        await (self.advance if call.may_have_acted else super().abandon)(driver, call)

    async def _start(self, driver: Driver, call: OpenCall) -> None:
        tool = self.tool
        try:
            values = self.values(call)
        except ToolError as error:
            detail = f"the edited arguments are not valid: {error}"
            return driver.record(events.ApprovalRequested(call.call.id, tool.fingerprint, detail))
        if request := await wait_needed(driver, call, tool, values):
            return driver.record(request)
        driver.record(events.CallStarted(call.call.id, tool.name, tool.effect))
        await driver.commit(durable=tool.effect != "read")
        value = await attempt(driver, call, tool, values)
        if not isinstance(value, Failure):
            return self._finish(driver, call, value)
        self.cause = value.error
        if value.unknown and tool.effect == "write":
            return driver.record(events.CallLost(call.call.id, value.cause))
        return self._fail(driver, call, value.error)


class ChildStep(Step):
    """An agent's or another workflow's run. Its result is the `Run`."""

    def __init__(
        self, agent: Agent, prompt: str | Prompt, options: RunOptions, listener: Listener | None, talks: dict[str, str]
    ) -> None:
        if refused := options.keys() & {"run_id", "owner"}:
            raise UsageError(f"Inside a workflow a run's {min(refused)} follows from the workflow's. Leave it out.")
        self.agent, self._prompt, self._options, self._listener = agent, prompt, options, listener
        shown: dict[str, Any] = {"prompt": prompt} if isinstance(prompt, str) else dict(prompt.arguments or {})
        if files := options.get("files"):
            shown["files"] = [os.fspath(each) if isinstance(each, str | os.PathLike) else each.name for each in files]
        if history := options.get("history"):
            shown["history"] = plain.digest([[message.role, message.text] for message in history])
        self._ended: Run | None = None
        self._talks = talks
        super().__init__(agent.name, shown)

    async def advance(self, driver: Driver, call: OpenCall) -> None:
        row = await driver.journal.row(child_id(call.call.id)) if call.phase == "child" else None
        if row and row.status == "paused" and call.child and call.child.pending and not is_due(row):
            return  # nobody has answered it
        options = self._options | await self._conversation(driver)
        driver.record(events.CallStarted(call.call.id, self.name, "idempotent"))
        await driver.commit(durable=True)
        current_parent.set(Parent(driver, call))  # each step has a task, and so a context, of its own
        try:
            run = self._ended = await run_child(driver, call, self.agent, self._prompt, options, self._listener)
        except ChildWaits:
            if not call.dropped and isinstance(failed := without_a_person(call, driver.setup.rules), events.RunFailed):
                raise Halt(failed) from None
        except JournalError:
            raise
        except StepwellError as error:
            raise Halt(events.RunFailed(f"{self.line}: {self.name} cannot start. {error}", "error")) from error
        else:
            outcome: Outcome = "ok" if run.status == "finished" else "error"
            driver.record(events.CallFinished(call.call.id, run.error or plain.as_text(run.output), outcome))

    async def _conversation(self, driver: Driver) -> RunOptions:
        """A fork goes on from its own copies of the earlier turns, and leaves the original's conversation alone."""
        name, fork = self._options.get("conversation"), driver.fork_id
        if not name or not fork or ((named := await driver.journal.row(name)) and named.parent == driver.run_id):
            return {}
        return {"conversation": self._talks.get(name) or f"{name} in fork {fork}"}

    def wake_at(self, call: OpenCall) -> float | None:
        return call.child.wake_at if call.child and call.phase == "child" and not call.dropped else None

    async def abandon(self, driver: Driver, call: OpenCall) -> None:
        child, lost = child_id(call.call.id), []
        if await driver.journal.row(child):
            await outside.cancel(driver.journal, child)
            lost = [each for each in await waiting_calls(driver.journal, child) if each.reason == "unknown"]
        if not lost:
            return await super().abandon(driver, call)
        if call.phase == "child":
            driver.record(events.CallStarted(call.call.id, self.name, "idempotent"))
        return driver.record(events.ChildStopped(call.call.id, child, "paused", pending=tuple(lost)))

    async def result(self, driver: Driver, call: OpenCall) -> Any:
        if name := self._options.get("conversation"):
            self._talks[name] = child_id(call.call.id)
        if self._ended:
            return self._ended
        assert call.finished is not None
        child, typed = child_id(call.call.id), typed_output(self.agent.output_type)
        try:
            run = Run.of(await load(driver.journal, child), typed) if await driver.journal.row(child) else None
            recorded = run and (run.error or plain.as_text(run.output))
            if run and (recorded == call.finished.text or call.finished.outcome != "ok"):
                return run
            return Run(child, "finished", typed.from_text(call.finished.text) if typed else call.finished.text)
        except (UsageError, ToolError) as error:
            raise Halt(events.RunFailed(f"{self.line}: {error}", "diverged")) from None


class Sleep(Step):
    def __init__(self, seconds: float) -> None:
        super().__init__("workflow.sleep", {"seconds": seconds})
        self._seconds = seconds

    def wake_at(self, call: OpenCall) -> float:
        assert call.step is not None
        return call.step.time + self._seconds

    async def advance(self, driver: Driver, call: OpenCall) -> None:
        if time.time() >= self.wake_at(call):
            self._finish(driver, call, None)


class Question(Step):
    def __init__(self, question: str, returns: Any, timeout: float | None) -> None:
        super().__init__("workflow.ask", {"question": question}, returns)
        kind = returns.__name__ if isinstance(returns, type) else str(returns).replace("typing.", "")
        self._expects = "" if returns is str else f"expects {'true or false' if returns is bool else kind}"
        self._timeout = timeout

    def wake_at(self, call: OpenCall) -> float | None:
        assert call.step is not None
        return None if self._timeout is None else call.step.time + self._timeout

    async def advance(self, driver: Driver, call: OpenCall) -> None:
        if call.phase == "new":
            driver.record(events.InputRequested(call.call.id, self._expects))
        elif call.phase == "settled":
            self._settle(driver, call)
        if call.phase == "asked" and (deadline := self.wake_at(call)) and time.time() >= deadline:
            self._fail(driver, call, TimeoutError(f"Nobody answered in {self._timeout:g} s."))


class Chance(Step):
    """A value that would differ on every run."""

    def __init__(self, name: str, draw: Callable[[], Any], returns: Any) -> None:
        super().__init__(f"workflow.{name}", {}, returns)
        self._draw = draw

    async def advance(self, driver: Driver, call: OpenCall) -> None:
        self._finish(driver, call, self._draw())

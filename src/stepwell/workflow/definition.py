"""`@Workflow`: an async function in the place of an agent's model."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import functools
import inspect
import os
import traceback
import types
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, ClassVar, NoReturn, Protocol, TypedDict, Unpack, cast, overload

from pydantic import ValidationError

from stepwell import events, plain
from stepwell.agent.agent import Agent
from stepwell.agent.driver import Driver, current_parent
from stepwell.agent.entry import RunOptions
from stepwell.agent.loop import stop
from stepwell.agent.prompt import make_prompt
from stepwell.agent.recorder import load
from stepwell.agent.run import Run
from stepwell.agent.streaming import stream_of
from stepwell.agent.subagent import AgentTool
from stepwell.errors import ToolError, UsageError
from stepwell.events import Listener, Prompt
from stepwell.journal.store import Journal
from stepwell.messages import Attachment
from stepwell.plain import signature
from stepwell.tools.context import current_branch
from stepwell.tools.schema import explain
from stepwell.tools.tool import AnyTool, OnUnknown, Tool, ToolOptions, check_choice
from stepwell.workflow.branches import Awaited, Branch
from stepwell.workflow.errors import error_from, error_record, leaves_of
from stepwell.workflow.execution import Execution
from stepwell.workflow.halts import Halt
from stepwell.workflow.rehearsal import Rehearsal
from stepwell.workflow.values import comparable, lost_on_the_way, return_hint, shape_of

MAX_WAIT = 60.0
_TITLE = 500
_PACKAGE = os.path.dirname(os.path.dirname(__file__))


class WorkflowOptions(TypedDict, total=False):
    """docs/workflows.md explains each."""

    name: str
    journal: Journal | str | os.PathLike[str] | bool | None
    deps: Any
    max_wait: float
    on_unknown: OnUnknown
    tool_timeout: float | None
    max_total_tokens: int | None
    max_cost: float | None


@dataclasses.dataclass
class _Code:
    """Stands where an agent has its model, so that it survives whatever copies an agent."""

    entry: AnyTool
    max_wait: float
    name = events.WORKFLOW
    is_code = True

    async def complete(self, *_: object) -> NoReturn:
        raise UsageError("A workflow asks no model itself. Run an Agent inside it.")


class _Decorator(Protocol):
    def __call__(self, function: Callable[..., Awaitable[Any]], /) -> Workflow: ...


class Workflow(Agent):
    """An async function whose calls to tools, agents and other workflows are recorded steps."""

    needs_model: ClassVar[bool] = False
    _rehearsal = Rehearsal()

    @overload
    def __new__(cls, function: Callable[..., Awaitable[Any]], /, **options: Unpack[WorkflowOptions]) -> Workflow: ...
    @overload
    def __new__(cls, /, **options: Unpack[WorkflowOptions]) -> _Decorator: ...  # type: ignore[misc]
    def __new__(cls, function: Any = None, /, **options: Any) -> Any:
        return functools.partial(cls, **options) if function is None and "model" not in options else object.__new__(cls)

    def __init__(self, function: Any = None, /, **options: Any) -> None:
        if function is None:  # a copy, made by `dataclasses.replace`
            if not isinstance(options["model"], _Code) or options.get("instructions") or options.get("tools"):
                raise UsageError("A workflow has no model, instructions or tools of its own. Give them to its agents.")
            super().__init__(**options)
        else:
            for option in options:
                check_choice("An option of Workflow", option, list(WorkflowOptions.__annotations__))
            if not inspect.iscoroutinefunction(function):
                raise UsageError(f"A workflow must be an async function, and {function!r} is not. Write: async def")
            options.setdefault("name", getattr(function, "__name__", "workflow"))
            code = _Code(Tool(function, name="workflow"), options.pop("max_wait", MAX_WAIT))
            super().__init__(code, output_type=_output_type(function, options["name"]), compression=None, **options)
        self._code: _Code = self.model
        self.__doc__, self.__name__ = self._code.entry.__doc__, self.name

    def __repr__(self) -> str:
        return f"<Workflow {self.name}>"

    def __copy__(self) -> Workflow:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __get__(self, instance: object, owner: type | None = None) -> Workflow:
        """On a method, `object.method` is a workflow bound to that object."""
        entry = self._code.entry
        if instance is None or next(iter(inspect.signature(entry.function).parameters), "") != "self":
            return self
        return dataclasses.replace(self, model=dataclasses.replace(self._code, entry=entry.__get__(instance)))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Awaitable[Any]:
        """Run it, and give what it returns or raise what it raises. Inside another workflow this is a step."""
        prompt = self._arguments(args, kwargs)

        async def call() -> Any:
            run = await self._start(prompt, {}, None)
            if run.error_kind == "raised":
                ending = (await load(self._journal_of_runs(), run.id)).ending
                raise error_from(cast(events.RunFailed, ending).raised)
            return run.require_output()

        branch = current_branch.get()
        if not isinstance(branch, Branch):
            return call()
        return Awaited(branch.execution, self.name, call)

    async def run(self, /, *args: Any, on_event: Listener | None = None, **named: Any) -> Run:
        """Takes the function's arguments, and the options of `Agent.run` that are not named like one of those."""
        own = self._code.entry.parameters.schema["properties"]
        options = {name: named.pop(name) for name in RunOptions.__annotations__ if name in named and name not in own}
        as_text = len(args) == 1 and not named and type(args[0]) is str
        return await self._start(
            args[0] if as_text else self._arguments(args, named), cast(RunOptions, options), on_event
        )

    def run_sync(self, /, *args: Any, **named: Any) -> Run:
        with contextlib.suppress(RuntimeError):
            asyncio.get_running_loop()
            raise UsageError("run_sync cannot be used inside an event loop. Write: await workflow.run(...)")
        return asyncio.run(self.run(*args, **named))

    def stream(self, /, *args: Any, **named: Any) -> Any:
        return stream_of(lambda listener: self.run(*args, on_event=listener, **named))

    def as_tool(self, **options: Unpack[ToolOptions]) -> AnyTool:
        """The model sees the function's own parameters."""
        entry = self._code.entry

        async def delegate(**arguments: Any) -> Any:
            entry.parameters.validate(arguments := comparable(arguments))
            return await tool._delegate(Prompt(signature(self.name, arguments), arguments=arguments))

        described = ToolOptions(name=self.name, description=entry.spec.description, parameters=entry.spec.parameters)
        tool: AgentTool = AgentTool(delegate, **described | options | {"effect": "idempotent"})
        tool.agent = self
        return tool

    async def _prompt(self, text: str, files: Sequence[str | os.PathLike[str] | Attachment]) -> Prompt:
        prompt = await make_prompt(text, files) if files else Prompt(text)
        self._values(prompt)
        return prompt

    async def _go_on(self, driver: Driver) -> None:
        try:
            end = await self._execute(driver)
        except Halt as halt:
            self._rehearsal.halted(halt)
            end = halt.ending
        stop(driver, {}, end, "the workflow stopped while it ran")

    async def _execute(self, driver: Driver) -> events.Event:
        entry, prompt = self._code.entry, driver.state.prompt
        assert prompt is not None
        try:
            positional, named = entry.parameters.bind(self._values(prompt), driver.context())
        except UsageError as error:
            return events.RunFailed(str(error), "diverged")
        await driver.commit()
        execution = Execution(
            driver, self._rehearsal, self._code.max_wait, getattr(inspect.unwrap(entry), "__globals__", {})
        )
        end = await execution.run(lambda: entry.function(*positional, **named))
        if isinstance(end, events.Event):
            return end
        if raised := RuntimeError("it awaited something that was cancelled") if end.cancelled() else end.exception():
            return _failed(raised, [*execution.forgotten, *execution.unawaited.values()])
        return _finished(driver, end.result())

    def _journal_of_runs(self) -> Journal:
        inside = current_parent.get() if current_branch.get() else None
        return inside.recorder.journal if inside else self.open_journal()

    def _arguments(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Prompt:
        arguments = comparable(given := self._code.entry.parameters.named(args, kwargs))
        prompt = Prompt(signature(self.name, arguments)[:_TITLE], arguments=arguments)
        if lost := lost_on_the_way(given, self._values(prompt)):
            raise UsageError(f"The arguments of {self.name} cannot be recorded: {lost}.")
        return prompt

    def _values(self, prompt: Prompt) -> dict[str, Any]:
        """Text is the first argument, as it is or read as JSON, or else a JSON object of all the arguments."""
        parameters = self._code.entry.parameters
        first = next(iter(parameters.schema["properties"]), "")
        readings = [prompt.arguments or {}]
        if prompt.arguments is None and first and prompt.text:
            readings = [{first: prompt.text}]
            with contextlib.suppress(ValueError):
                data = plain.as_json(plain.loads(prompt.text))
                readings += [{first: data}, *([data] if isinstance(data, dict) else [])]
        elif prompt.arguments is None and first in parameters.schema.get("required", ()):
            readings = [{first: ""}]
        for reading in readings:
            try:
                return parameters.validate(reading)
            except ToolError as error:
                problem = error
        names = ", ".join(parameters.schema["properties"])
        raise UsageError(f"These are not the arguments of the workflow {self.name}({names}): {problem}.")


def _output_type(function: Callable[..., Any], name: str) -> Any:
    try:
        hint = return_hint(function)
    except NameError as error:
        raise UsageError(f"The return type of {name} cannot be resolved ({error}). Define it above.") from None
    return str if hint in (Any, None, types.NoneType) else hint


def _failed(error: BaseException, unawaited: list[str]) -> events.RunFailed:
    first = leaves_of(error)[0]
    if isinstance(first, UsageError):  # the author's mistake, which a caller must not take for a result
        return events.RunFailed(f"{first}{_line_of(first)}", "error")
    what = f"{type(first).__name__}: {first}{_line_of(first)}"
    return events.RunFailed(" ".join([what, *unawaited[:1]]), "raised", raised=error_record(error))


def _finished(driver: Driver, value: Any) -> events.Event:
    try:
        if typed := driver.setup.output:
            output = typed.to_json(value)
            back = typed.from_json(output)
        else:
            text, is_json = shape_of(Any).store(value)
            output = back = plain.loads(text) if is_json else text
        problem = lost_on_the_way(value, back)
    except (ValueError, ToolError) as error:
        problem = explain(error.__cause__) if isinstance(error.__cause__, ValidationError) else str(error)
    if problem:
        return events.RunFailed(f"The workflow's result cannot be kept: {problem}. Fix it, then resume.", "error")
    return events.RunFinished(output)


def _line_of(error: BaseException) -> str:
    outside = (os.path.dirname(asyncio.__file__), _PACKAGE)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(outside)]
    return f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""

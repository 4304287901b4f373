"""Where in a workflow a step stands. Each task that the function starts is a branch, numbered as it is created."""

from __future__ import annotations

import asyncio
import contextvars
import functools
import sys
from collections.abc import Callable, Coroutine, Generator
from typing import TYPE_CHECKING, Any

from stepwell.agent.entry import RunOptions
from stepwell.agent.subagent import AgentTool
from stepwell.events import Listener, Prompt
from stepwell.tools.context import current_branch
from stepwell.tools.tool import AnyTool
from stepwell.workflow.steps import ChildStep, Step, ToolStep

if TYPE_CHECKING:
    from stepwell.agent.agent import Agent
    from stepwell.workflow.execution import Execution

_NOT_THE_USERS = ("stepwell.", "ninetrix.", "asyncio.")


class Branch:
    """Its steps are `1`, `2`, and so on. Those of the first task that it starts after step 2 are `2.1/1`, `2.1/2`."""

    def __init__(self, execution: Execution, prefix: str = "") -> None:
        self.execution = execution
        self._prefix = prefix
        self._steps = self._tasks = 0

    @property
    def is_catching_up(self) -> bool:
        return bool(self.execution.unreached)

    def split(self) -> Branch:
        self._tasks += 1
        return Branch(self.execution, f"{self._prefix}{self._steps}.{self._tasks}/")

    def take(self, step: Step) -> Awaited:
        self._steps, self._tasks = self._steps + 1, 0
        step.key = f"{self._prefix}{self._steps}"
        awaited = Awaited(self.execution, step.name, functools.partial(self.execution.outcome_of, step))
        step.line = awaited.line
        return awaited

    def call_tool(self, tool: AnyTool, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Awaited:
        if isinstance(tool, AgentTool):  # its run is the step
            return Awaited(self.execution, tool.name, lambda: tool.function(*args, **kwargs))
        return self.take(ToolStep(self.execution.rehearsal.cast(tool), args, kwargs))

    def run_agent(self, agent: Agent, prompt: str | Prompt, options: RunOptions, listener: Listener | None) -> Awaited:
        return self.take(ChildStep(agent, prompt, options, listener))


class Awaited(Coroutine[Any, Any, Any]):
    """A coroutine that fails its workflow if it is let go unawaited, where Python's own would only warn."""

    def __init__(self, execution: Execution, name: str, begin: Callable[[], Coroutine[Any, Any, Any]]) -> None:
        self.__name__ = self.__qualname__ = name
        self.line = _users_line()
        self._execution, self._begin = execution, begin
        self._inner: Coroutine[Any, Any, Any] | None = None
        execution.unawaited[id(self)] = f"{self.line}: {name}(...) was never awaited."

    def __await__(self) -> Generator[Any, None, Any]:
        return self._begun().__await__()

    def send(self, value: Any) -> Any:
        return self._begun().send(value)

    def throw(self, *error: Any) -> Any:
        return self._begun().throw(*error)

    def close(self) -> None:
        self._begun().close()

    def __del__(self) -> None:
        if self._inner is None:
            self._execution.forgotten.append(self._execution.unawaited.pop(id(self)))

    def _begun(self) -> Coroutine[Any, Any, Any]:
        if self._inner is None:
            del self._execution.unawaited[id(self)]
            self._inner = self._begin()
        return self._inner


def _users_line() -> str:
    frame = sys._getframe(2)
    while frame.f_globals.get("__name__", "").startswith(_NOT_THE_USERS):
        if frame.f_back is None or frame.f_globals["__name__"] == "asyncio.events":
            return "a task of the workflow"
        frame = frame.f_back
    return f"{frame.f_code.co_filename}, line {frame.f_lineno}"


class _TaskFactory:
    """Only a loop's task factory sees tasks in the order of their creation. Others' tasks pass through untouched."""

    def __init__(self, earlier: Any) -> None:
        self._earlier = earlier or (lambda loop, coroutine, **options: asyncio.Task(coroutine, loop=loop, **options))

    def __call__(self, loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> Any:
        branch = current_branch.get()
        if not isinstance(branch, Branch) or branch.execution.closed:
            return self._earlier(loop, coroutine, **options)
        given = options.get("context")
        options["context"] = contextvars.copy_context() if given is None else given.copy()
        options["context"].run(current_branch.set, branch.split())
        task = self._earlier(loop, coroutine, **options)
        branch.execution.watch(task)
        return task


def number_tasks(loop: asyncio.AbstractEventLoop) -> None:
    if not isinstance(earlier := loop.get_task_factory(), _TaskFactory):
        loop.set_task_factory(_TaskFactory(earlier))

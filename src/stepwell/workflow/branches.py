"""Where in a workflow a step stands. Each task that the function starts is a branch, numbered as it is created."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Coroutine, Generator
from typing import TYPE_CHECKING, Any

from stepwell import plain
from stepwell.agent.entry import RunOptions
from stepwell.agent.subagent import AgentTool
from stepwell.events import Listener, Prompt
from stepwell.tools.tool import AnyTool
from stepwell.workflow.steps import ChildStep, Step, ToolStep
from stepwell.workflow.values import identity_of

if TYPE_CHECKING:
    from stepwell.agent.agent import Agent
    from stepwell.workflow.execution import Execution

_NOT_THE_USERS = ("stepwell.", "ninetrix.", "asyncio.")


class Branch:
    """Its steps are `1`, `2`, and so on. Those of the first task that it starts after step 2 are `2.1/1`, `2.1/2`."""

    def __init__(self, execution: Execution, prefix: str = "") -> None:
        self.execution = execution
        self._prefix = prefix
        self._steps = 0
        self._since_step: dict[str, int] = {}

    def next_key(self, kind: str) -> str:
        """For a task, a timer or a logged value. Each kind is counted by itself, from the last step."""
        number = self._since_step[kind] = self._since_step.get(kind, 0) + 1
        return f"{self._prefix}{self._steps}.{number}"

    def split(self) -> Branch:
        return Branch(self.execution, f"{self.next_key('task')}/")

    def take(self, step: Step) -> Awaited:
        self._steps, self._since_step = self._steps + 1, {}
        step.key = f"{self._prefix}{self._steps}"
        awaited = Awaited(self.execution, step.name, functools.partial(self.execution.outcome_of, step))
        step.line, awaited.has_its_key = awaited.line, True
        return awaited

    def call_tool(self, tool: AnyTool, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Awaited:
        if isinstance(tool, AgentTool):  # its run is the step
            return Awaited(self.execution, tool.name, lambda: tool.function(*args, **kwargs))
        step = ToolStep(self.execution.rehearsal.cast(tool), args, kwargs)
        if inspect.ismethod(tool.function):
            step.on = identity_of(tool.function.__self__, self.execution.names)
        return self.take(step)

    def run_agent(self, agent: Agent, prompt: str | Prompt, options: RunOptions, listener: Listener | None) -> Awaited:
        step = ChildStep(agent, prompt, options, listener, self.execution.conversations)
        if agent.name == "agent":  # it was given none
            step.on = identity_of(agent, self.execution.names) or f"instructions {plain.digest(agent.instructions)[:8]}"
        return self.take(step)


class Awaited(Coroutine[Any, Any, Any]):
    """A coroutine that fails its workflow if it is let go unawaited, where Python's own would only warn."""

    has_its_key = False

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

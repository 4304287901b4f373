"""What `get_agent` returns: a Stepwell agent with the methods of pydantic-ai's."""

import asyncio
import contextlib
import functools
from collections.abc import AsyncIterator, Callable, Iterator
from contextvars import ContextVar
from typing import Any, NoReturn, Self

from aixtools.agents.foreign.assembly import add_checks, add_hooks, add_tools
from aixtools.agents.foreign.errors import output_of
from aixtools.agents.foreign.output import validator_check
from aixtools.agents.foreign.prompts import prompt_hook
from aixtools.agents.foreign.refusal import refusal, refuse_given
from aixtools.agents.foreign.running import Result, run_as_sdk
from aixtools.agents.foreign.settings import model_with_settings
from aixtools.agents.foreign.streamed import StreamedResult
from aixtools.agents.foreign.tools import as_tool
from aixtools.context import shared_by_one_run
from stepwell import overrides
from stepwell.agent.agent import Agent

Function = Callable[..., Any]


class _Instructions(str):
    """`agent.instructions` is text to Stepwell, and a decorator to pydantic-ai's programs."""

    agent: Agent

    def __call__(self, function: Function | None = None, /, **others: object) -> Any:
        refuse_given("agent.instructions", **others)
        if function is None:
            return self
        add_hooks(self.agent, prompt_hook(function))
        return function

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


def _instead(name: str, cure: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise refusal(f"agent.{name}", "an agent from get_agent", cure)

    return refuse


class SdkAgent(Agent):
    iter = _instead("iter", "Use run_agent for nodes, or agent.stream for events")
    run_stream_events = _instead("run_stream_events", "Use agent.stream")
    run_stream_sync = _instead("run_stream_sync", "Use agent.run_stream")
    toolset = _instead("toolset", "Give the toolset in toolsets=")
    to_a2a = _instead("to_a2a", "Use aixtools.a2a.app.agent_to_a2a")
    to_cli = to_cli_sync = to_web = _instead("to_cli or to_web", "Use the command stepwell chat")

    def __post_init__(self) -> None:
        super().__post_init__()
        self._override_deps: ContextVar[bool] = ContextVar("override_deps", default=False)  # its copies share this

    @property
    def instructions(self) -> _Instructions:
        text = _Instructions(vars(self)["instructions"])
        text.agent = self
        return text

    @instructions.setter
    def instructions(self, text: str) -> None:
        vars(self)["instructions"] = str(text or "")

    async def run(self, user_prompt: Any = None, **options: Any) -> Result:  # type: ignore[override]
        """Raises unless the run finishes. Stepwell's own callers give `on_event` or `run_id`, and get any run."""
        prompt = options.pop("prompt") if user_prompt is None and "prompt" in options else user_prompt
        with shared_by_one_run():
            result = await run_as_sdk(self, prompt, Agent.run, **options)
        if "on_event" not in options and "run_id" not in options:
            output_of(result)
        return result

    def run_sync(self, user_prompt: Any = None, **options: Any) -> Result:  # type: ignore[override]
        with contextlib.suppress(RuntimeError):
            asyncio.get_running_loop()
            super().run_sync("")  # which says why not
        with shared_by_one_run():
            return asyncio.run(self.run(user_prompt, **options))

    @contextlib.asynccontextmanager
    async def run_stream(self, user_prompt: Any = None, **options: Any) -> AsyncIterator[StreamedResult]:
        streamed = StreamedResult(lambda listener: self.run(user_prompt, on_event=listener, **options))
        async with contextlib.aclosing(streamed.events):
            yield streamed

    def run_mcp_servers(self) -> Self:
        return self

    def tool(self, function: Function | None = None, /, *, retries: int | None = None, **options: Any) -> Any:
        if function is None:
            return functools.partial(self.tool, retries=retries, **options)
        self.tool_plain(function, retries=retries, takes_ctx=True, **options)
        return function

    def tool_plain(self, function: Function | None = None, /, *, retries: int | None = None, **options: Any) -> Any:
        if function is None:
            return functools.partial(self.tool_plain, retries=retries, **options)
        add_tools(self, [as_tool(function, **options, **({} if retries is None else {"max_retries": retries}))])
        return function

    def system_prompt(self, function: Function | None = None, /, *, dynamic: bool = False) -> Any:
        if function is None:
            return functools.partial(self.system_prompt, dynamic=dynamic)
        add_hooks(self, prompt_hook(function, once=not dynamic))
        return function

    def output_validator(self, function: Function, /) -> Function:
        add_checks(self, validator_check(function))
        return function

    @contextlib.contextmanager
    def override(self, *, model: Any = None, deps: Any = None, **others: object) -> Iterator[None]:
        refuse_given("agent.override", **others)
        given = {"model": model_with_settings(model, None)[0], "deps": deps}
        fields = {name: value for name, value in given.items() if value is not None}

        def change(agent: Agent) -> Agent:
            is_ours = getattr(agent, "_override_deps", None) is self._override_deps
            return overrides.changed(agent, **fields) if is_ours else agent

        token = self._override_deps.set(deps is not None or self._override_deps.get())
        try:
            with overrides.overriding(change):
                yield
        finally:
            self._override_deps.reset(token)

"""`Agent`: what to run, and the methods that run it."""

from __future__ import annotations

import asyncio
import contextlib
import os
import sys
from collections.abc import AsyncGenerator, Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self, Unpack, cast, get_args

from stepwell.agent import entry, outside
from stepwell.agent.batch import run_batch
from stepwell.agent.decide import LimitNames
from stepwell.agent.driver import Driver, current_parent
from stepwell.agent.entry import RunOptions
from stepwell.agent.fork import Edits, fork
from stepwell.agent.hooks import Hooks
from stepwell.agent.loop import take_turns
from stepwell.agent.output import typed_output
from stepwell.agent.prompt import make_prompt
from stepwell.agent.recorder import load
from stepwell.agent.run import Run
from stepwell.agent.runner import configured_runner, follow
from stepwell.agent.setup import MAX_RESULT_TOKENS, Setup, own_tools, strategy_for, tools_by_name
from stepwell.agent.streaming import stream_of
from stepwell.agent.subagent import AgentTool
from stepwell.context.strategy import Strategy
from stepwell.dialects.dialect import dialect_for
from stepwell.errors import UsageError
from stepwell.events import Decision, Delta, Event, Listener, Prompt
from stepwell.journal.location import open_journal
from stepwell.journal.memory import MemoryJournal
from stepwell.journal.privacy import is_private
from stepwell.journal.store import Journal, find_run
from stepwell.messages import Attachment
from stepwell.models.model import ModelSettings, check_settings
from stepwell.models.usage import Price
from stepwell.tools.context import current_branch
from stepwell.tools.tool import AnyTool, OnUnknown, Tool, ToolOptions, Toolset, check_choice, check_positive

Grader = Callable[[Any, Any, Any], Any]


@dataclass(eq=False, repr=False)
class Agent:
    """A model with instructions and tools. It holds no state of any run, so one agent serves many at once.

    docs/agents.md explains each argument.
    """

    model: Any = None
    _: KW_ONLY
    instructions: str = ""
    tools: Sequence[AnyTool | Toolset | Agent | Callable[..., Any]] = ()
    name: str = "agent"
    dialect: Any = "native"
    recover_calls: bool = True
    output_type: Any = str
    check: Grader | Sequence[Grader] | None = None
    check_answer: Any = None
    check_params: Mapping[str, Any] | None = None
    model_settings: ModelSettings | None = None
    deps: Any = None
    hooks: Hooks | Sequence[Hooks] = ()
    max_steps: int | None = 50
    max_total_tokens: int | None = None
    max_cost: float | None = None
    warn_cost: float | None = None
    price: Price | None = None
    retries: int = 3
    tool_timeout: float | None = None
    on_unknown: OnUnknown = "pause"
    compression: str | Strategy | None = "clear_results"
    max_result_tokens: int = MAX_RESULT_TOKENS
    journal: Journal | str | os.PathLike[str] | bool | None = None
    debug: bool = False

    needs_model: ClassVar[bool] = True
    _limit_names: ClassVar[LimitNames] = LimitNames()

    def __post_init__(self) -> None:
        if not isinstance(self.instructions, str | None):
            raise UsageError("instructions must be text. To compute them per request, use a before_request hook.")
        if callable(self.tools) or isinstance(self.tools, str | Agent):
            raise UsageError("tools takes a list. Write tools=[...].")
        self.instructions = self.instructions or ""
        self.tools = [_as_tool(each) for each in self.tools or ()]
        tools_by_name(own_tools(self.tools))
        typed_output(self.output_type)
        strategy_for(self.compression)
        dialect_for(self.dialect)
        check_settings(self.model_settings or {})
        check_choice("on_unknown", self.on_unknown, get_args(OnUnknown))
        for limit in ("max_steps", "max_total_tokens", "max_cost", "warn_cost", "tool_timeout", "max_result_tokens"):
            check_positive(limit, getattr(self, limit))
        if not isinstance(self.retries, int) or self.retries < 0:
            raise UsageError(f"retries is {self.retries!r}. Give a whole number from 0 up.")
        self._entered: list[contextlib.AsyncExitStack] = []
        self._memory = MemoryJournal()
        self._home = _module_under_construction()
        self._reference: dict[str, Any] = {}

    def __repr__(self) -> str:
        return f"<Agent {self.name}>"

    async def __aenter__(self) -> Self:
        """Optional: keeps the toolsets that are context managers open for the block, and closes them after."""
        async with contextlib.AsyncExitStack() as stack:
            for source in self.tools:
                inner = source.agent if isinstance(source, AgentTool) else source
                if isinstance(inner, contextlib.AbstractAsyncContextManager) and inner is not self:
                    await stack.enter_async_context(inner)
            self._entered.append(stack.pop_all())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._entered.pop().aclose()

    async def run(self, prompt: str, *, on_event: Listener | None = None, **options: Unpack[RunOptions]) -> Run:
        """Run until there is an answer, a pause or a failure. `status` says which."""
        for option in options:
            check_choice("An option of run", option, list(RunOptions.__annotations__))
        return await self._start(prompt, options, on_event)

    def run_sync(self, prompt: str, *, on_event: Listener | None = None, **options: Unpack[RunOptions]) -> Run:
        with contextlib.suppress(RuntimeError):
            asyncio.get_running_loop()
            raise UsageError("run_sync cannot be used inside an event loop. Write: await agent.run(...)")
        return asyncio.run(self.run(prompt, on_event=on_event, **options))

    def stream(self, prompt: str, **options: Unpack[RunOptions]) -> AsyncGenerator[Event | Delta]:
        """Like `run`, yielding stored events and live deltas. The last event says how the run stopped."""
        return stream_of(lambda listener: self.run(prompt, on_event=listener, **options))

    async def resume(
        self, run_id: str, *decisions: Decision, deps: Any = None, on_event: Listener | None = None
    ) -> Run:
        """Go on with a run, after storing any decisions. A finished run is returned as it is."""
        if current_branch.get():
            raise UsageError("A workflow resumes its own runs. To resume another from it, do so in a @Tool.")
        journal = self.open_journal()
        run_id = (await find_run(journal, run_id)).id
        for decision in decisions:
            if not isinstance(decision, Decision):
                raise UsageError(f"{decision!r} is not a decision. Make one with run.pending[0].approve().")
            if not await outside.record_decision(self, journal, run_id, decision, deps, on_event):
                raise UsageError(
                    f"Call {decision.call_id} is not waiting in run {run_id}. If it was decided already, resume "
                    f"with no decision. See: stepwell show {run_id}"
                )
        return await self._resume(journal, run_id, deps, on_event)

    async def fork(
        self, run_id: str, at: int, *, on_event: Listener | None = None, deps: Any = None, **edits: Unpack[Edits]
    ) -> Run:
        """Copy a run up to its event `at`, and go on from there as this agent. The original is not touched."""
        journal = self.open_journal()
        setup = await Setup.of(self, deps)  # first, so that a mistake in the agent leaves no fork behind
        fork_id = await fork(journal, (await find_run(journal, run_id)).id, at, edits, setup)
        return await self._resume(journal, fork_id, deps, on_event)

    async def cancel(self, run_id: str) -> Run:
        """Stop a run, whichever task or process drives it. It can still be resumed."""
        journal = self.open_journal()
        return await outside.cancel(journal, (await find_run(journal, run_id)).id)

    async def batch(
        self, prompts: Iterable[str], *, concurrency: int = 8, name: str | None = None, progress: bool | None = None
    ) -> AsyncGenerator[tuple[int, Run]]:
        """Yield each prompt's position and run as it ends. Called again, an unfinished batch goes on."""
        if isinstance(prompts, str):
            raise UsageError("batch takes a list of prompts. For one prompt, use run.")
        if current_branch.get():
            raise UsageError("A batch is not a step. In a workflow write: await workflow.map(agent.run, prompts)")
        await Setup.of(self)  # a mistake in the agent is raised once, and not reported for every item
        jobs = [(self, prompt) for prompt in prompts]
        async with contextlib.aclosing(run_batch(jobs, concurrency=concurrency, name=name, progress=progress)) as ends:
            async for end in ends:
                yield end

    def as_tool(self, **options: Unpack[ToolOptions]) -> AnyTool:
        """This agent as another's tool. Listing an agent in `tools=` does the same with no options."""
        return AgentTool.of(self, options)

    def open_journal(self) -> Journal:
        given = self.journal
        if given is None and (inside := current_parent.get()):
            return inside.recorder.journal
        if given is False or (given is None and is_private()):
            return self._memory
        if given is None or given is True:
            return open_journal()
        return open_journal(given) if isinstance(given, str | os.PathLike) else given

    @property
    def reference(self) -> dict[str, Any]:
        """How `stepwell resume` can find this agent again: the file that has it in a top-level variable."""
        if not self._reference and self._home:
            for variable, value in list(self._home.items()):
                if value is self:
                    self._reference = {"agent": f"{os.path.abspath(self._home['__file__'])}:{variable}"}
                    break
        return self._reference

    @reference.setter
    def reference(self, value: dict[str, Any]) -> None:
        self._reference = value

    async def _prompt(self, text: str, files: Sequence[str | os.PathLike[str] | Attachment]) -> Prompt:
        return await make_prompt(text, files)

    async def _go_on(self, driver: Driver) -> None:
        await take_turns(driver)

    async def _start(self, prompt: str | Prompt, options: RunOptions, listener: Listener | None) -> Run:
        if branch := current_branch.get():
            return cast(Run, await branch.run_agent(self, prompt, options, listener))
        journal = self.open_journal()
        if not _goes_to_a_runner(self, journal, options.get("deps")):
            return await entry.start(self, journal, prompt, options, listener)
        known = await journal.row(entry.run_id_from(options)) if options.get("run_id") else None
        run_id = await entry.submit(self, journal, prompt, options)
        if known:
            return await self._resume(journal, run_id, options.get("deps"), listener)
        return await self._outcome(journal, run_id, 0, listener)

    async def _resume(self, journal: Journal, run_id: str, deps: Any, listener: Listener | None) -> Run:
        if not _goes_to_a_runner(self, journal, deps):
            return await entry.resume(self, journal, run_id, deps, listener)
        row = await find_run(journal, run_id)
        if row.status != "finished":
            if deps is not None or not self.reference:
                raise UsageError(entry.NO_REFERENCE)
            await outside.wake(journal, run_id, self.reference)
        return await self._outcome(journal, run_id, row.seq, listener)

    async def _outcome(self, journal: Journal, run_id: str, after: int, listener: Listener | None) -> Run:
        await follow(journal, run_id, after, listener)
        return Run.of(await load(journal, run_id), typed_output(self.output_type))


def _goes_to_a_runner(agent: Agent, journal: Journal, deps: Any) -> bool:
    """A child is driven with its parent, except in an eval, if a worker could find its agent."""
    inside = current_parent.get()
    if inside and (isinstance(inside.recorder, Driver) or deps is not None or not agent.reference):
        return False
    return not isinstance(journal, MemoryJournal) and configured_runner() is not None


def _as_tool(given: Any) -> AnyTool | Toolset:
    if isinstance(given, Agent):
        return given.as_tool()
    return given if isinstance(given, Tool | Toolset) else Tool(given)


def _module_under_construction() -> dict[str, Any] | None:
    """The globals of the module whose top level is running, if importing it again would be harmless."""
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    is_unguarded_script = frame.f_globals.get("__name__") == "__main__" and "__main__" not in frame.f_code.co_consts
    usable = os.path.isfile(frame.f_globals.get("__file__") or "") and not is_unguarded_script
    return frame.f_globals if usable else None

"""An agent as a service. Every protocol goes through it, so ownership, limits and recovery exist once."""

import asyncio
import contextlib
import functools
import hashlib
import inspect
import os
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Coroutine, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self, cast

from stepwell import plain
from stepwell.agent import entry, outside
from stepwell.agent.agent import Agent
from stepwell.agent.due import due_runs, is_due
from stepwell.agent.runner import Runner, configured_runner, drives_here
from stepwell.agent.waiting import waiting_calls
from stepwell.errors import StepwellError, UsageError
from stepwell.events import Decision, Delta, Event, RunStarted
from stepwell.journal.memory import MemoryJournal
from stepwell.journal.store import Journal, Query, RunRow
from stepwell.messages import Attachment, Message
from stepwell.serve import following
from stepwell.serve.drivers import Drivers, every, log
from stepwell.serve.naming import check_name, fingerprint, source_of
from stepwell.serve.refusals import Conflict, NotFound, Overloaded, Unavailable
from stepwell.serve.served import RESERVED, ServedRun, ServedStatus, describe, first_event, mark_of
from stepwell.serve.turns import free_conversation, let_go, turn, when_free
from stepwell.serve.uploads import as_run_files
from stepwell.tools.tool import check_positive

MAX_RUNS = 500
MAX_QUEUE = 1000
DRAIN_SECONDS = 20.0
SWEEP_SECONDS = 1.0

Adapter = Callable[[Agent, Any], Agent | Awaitable[Agent]]
RunList = list[ServedRun]


class Service:
    """Use it inside `async with`. Each method acts for `user`, to whom other users' runs do not exist.

    docs/serving.md explains the arguments.
    """

    def __init__(
        self,
        agent: Agent,
        *,
        max_runs: int = MAX_RUNS,
        max_queue: int = MAX_QUEUE,
        drain_seconds: float = DRAIN_SECONDS,
        sweep_seconds: float = SWEEP_SECONDS,
    ) -> None:
        if not isinstance(agent, Agent):
            raise UsageError(f"A service needs a stepwell.Agent, and this is a {type(agent).__name__}.")
        check_positive("max_runs", max_runs)
        check_positive("sweep_seconds", sweep_seconds)
        if max_queue < 0 or not drain_seconds >= 0:
            raise UsageError("max_queue and drain_seconds cannot be negative. Give 0 or more.")
        self.agent = agent
        self.max_runs, self.max_queue = max_runs, max_queue
        self.drain_seconds, self.sweep_seconds = drain_seconds, sweep_seconds
        self.chores: list[Callable[[], Coroutine[Any, Any, None]]] = []
        """Each runs as a task for as long as the service does."""
        self._adapters: dict[str, Adapter] = {}
        self._entries = self._arriving = 0
        self._keeper: asyncio.Task[None] | None = None
        self._in_hand: dict[str, int] = {}
        """Runs that a request is about to make due, which the sweep must leave to it."""
        self._passed_on: dict[str, int] = {}
        """Due runs that the runner was told of, each with the number of its last event then."""
        self._foreign: set[str] = set()
        self._source = source_of(agent)

    async def __aenter__(self) -> Self:
        """It may be entered more than once, by several apps. It drains when the last one leaves."""
        if self._keeper is None or self._keeper.done():
            self._journal = self.agent.open_journal()
            self._runner = None if isinstance(self._journal, MemoryJournal) else configured_runner()
            self._drivers = Drivers(self._journal, self._agent_for, self.max_runs)
            self._ready = asyncio.get_running_loop().create_future()
            self._closing = asyncio.Event()
            self._keeper = self._drivers.draining.keeper = asyncio.create_task(self._keep())
            self._entries = 0
        keeper = self._keeper
        await asyncio.wait([self._ready, keeper], return_when=asyncio.FIRST_COMPLETED)
        if keeper.done():
            keeper.result()
        self._entries += 1
        return self

    async def __aexit__(self, *_: object) -> None:
        self._entries -= 1
        if not self._entries and self._keeper:
            self.drain()
            await asyncio.shield(self._keeper)

    def drain(self) -> None:
        """Take no more runs, and stop those in progress at their next safe point. Leaving the block waits for it."""
        if self._keeper and not self._closing.is_set():
            if running := len(self._drivers.running):
                log.info("Draining: %d in progress, given up to %g s to end their step", running, self.drain_seconds)
            self._drivers.begin_draining()
            self._closing.set()

    @property
    def draining(self) -> bool:
        return self._keeper is not None and self._drivers.draining.is_set()

    @property
    def load(self) -> tuple[int, int]:
        """How many runs are being driven here, and how many wait for a driver."""
        return len(self._drivers.running), len(self._drivers.queued) + len(self._passed_on)

    def adapt(self, key: str, adapter: Adapter) -> None:
        """Drive each run that was started with `private={key: value}` as `adapter(agent, value)`, a changed copy.

        Such a run is always driven here, since a fleet's workers do not have the adapter.
        """
        self._adapters[key] = adapter

    def id_for(self, user: str, idempotency_key: str) -> str:
        """The id that a run started with this key has, or will have."""
        return hashlib.sha256(plain.dumps([self.agent.name, self._source, user, idempotency_key]).encode()).hexdigest()[
            :24
        ]

    async def start(
        self,
        user: str,
        prompt: str,
        *,
        files: Sequence[Attachment] = (),
        conversation: str | None = None,
        history: Sequence[Message] = (),
        metadata: Mapping[str, Any] | None = None,
        idempotency_key: str | None = None,
        private: Mapping[str, Any] | None = None,
        **more: Any,
    ) -> ServedRun:
        """Store a new run and queue it. With a key that was used before, return the run that it started.

        `private` is kept with the run, out of its caller's sight and reach. `more` are further `RunOptions`.
        """
        for what, name in (("user", user), ("conversation", conversation), ("idempotency key", idempotency_key)):
            check_name(what, name)
        journal = self.journal
        if RESERVED in (kept := plain.as_json(metadata or {})):
            raise UsageError(f"The metadata key {RESERVED!r} is reserved. Choose another.")
        run_id = self.id_for(user, idempotency_key) if idempotency_key else os.urandom(8).hex()
        mark = {"run": run_id, "source": self._source, "private": plain.as_json(private or {})}
        options = entry.RunOptions(run_id=run_id, owner=user, history=history)
        async with contextlib.AsyncExitStack() as stack:
            if idempotency_key:
                mark["request"] = fingerprint([prompt, [*files], conversation or None, [*history], kept, more])
                await stack.enter_async_context(self.turn(f"starting {run_id}"))
                if await journal.row(run_id):
                    return await self._started_before(user, run_id, mark["request"])
            stack.enter_context(self._admitted())
            stack.enter_context(self._handling(run_id))
            if conversation:
                options["conversation"] = await stack.enter_async_context(
                    free_conversation(journal, user, conversation, self._may_continue)
                )
            options["metadata"] = {**kept, RESERVED: mark}
            options["files"] = stack.enter_context(as_run_files(files))
            with self._choosing_driver(mark):
                await entry.submit(await self._adapted(mark), journal, prompt, cast(entry.RunOptions, more | options))
            run = await self.get(user, run_id)
        if not run.stopped:
            self._queue(run_id, run.seq, mark)
        return run

    async def get(self, user: str, run_id: str) -> ServedRun:
        return await describe(self.journal, *await self._own(user, run_id))

    async def list(
        self,
        user: str,
        *,
        status: ServedStatus | None = None,
        conversation: str | None = None,
        before: float | None = None,
        limit: int = 50,
    ) -> RunList:
        """The user's runs, the one last written to first. For the next page, pass the last `updated` as `before`."""
        check_name("user", user)
        check_name("conversation", conversation)
        stored: Any = None if status in ("queued", "sleeping") else status
        query = Query(status=stored, agent=self.agent.name, parent="", owner=user, conversation=conversation or None)
        found: RunList = []
        while rows := await self.journal.rows(replace(query, before=before, limit=200)):
            for row in rows:
                if not stored and status and row.status != "interrupted" and row.wake_at is None:
                    continue
                if self._serves(started := await first_event(self.journal, row.id)):
                    run = await describe(self.journal, row, started)
                    found += [run] if status in (None, run.status) else []
                if len(found) >= limit:
                    return found
            before = rows[-1].updated
        return found

    async def decide(self, user: str, run_id: str, *decisions: Decision, by: str | None = None) -> ServedRun:
        """Store the decisions, as made by `user` unless `by` says otherwise, and let the run go on."""
        row, started = await self._own(user, run_id)
        if row.status == "cancelled":
            raise Conflict(f"Run {run_id} was cancelled. Resume it first, if it should go on.")
        waiting = await waiting_calls(self.journal, run_id)
        known = {call.id for call in waiting if row.status != "running" or call.reason != "unknown"}
        if strays := [decision.call_id for decision in decisions if decision.call_id not in known]:
            raise _not_waiting(strays[0], run_id)
        agent = await self._adapted(mark_of(started))
        async with self._making_due(run_id, started):
            for decision in decisions:
                signed = replace(decision, by=by or user, screened=False)
                record = functools.partial(outside.record_decision, agent, self.journal, run_id, signed, None, None)
                if not await when_free(record):
                    raise _not_waiting(decision.call_id, run_id)
            return await self.get(user, run_id)

    async def resume(self, user: str, run_id: str) -> ServedRun:
        """Try a failed, cancelled or paused run again. One that is finished or in progress is left as it is."""
        row, started = await self._own(user, run_id)
        if row.status in ("finished", "running") or is_due(row):
            return await describe(self.journal, row, started)
        with self._admitted():
            async with self._making_due(run_id, started):
                await let_go(self.journal, run_id)
                await outside.wake(self.journal, run_id)
                return await self.get(user, run_id)

    async def cancel(self, user: str, run_id: str) -> ServedRun:
        await self._own(user, run_id)
        with self._handling(run_id):
            self._drivers.drop(run_id)
            await outside.cancel(self.journal, run_id)
        self._drivers.drop(run_id)
        return await self.get(user, run_id)

    async def wait(self, user: str, run_id: str, timeout: float | None = None) -> ServedRun:
        """The run once it has stopped, or as it stands at the timeout."""
        if (run := await self.get(user, run_id)).stopped:
            return run
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout), contextlib.aclosing(self.follow(user, run_id, run.seq)) as items:
                async for _ in items:
                    pass
        return await self.get(user, run_id)

    def follow(self, user: str, run_id: str, after: int = 0, *, forever: bool = False) -> AsyncGenerator[Event | Delta]:
        """Each event numbered above `after`, once, until the run has stopped; with `forever`, until it finishes.

        A reply's deltas come from its start or not at all: there are none for a reply that another process
        asked for or that is already stored, so be ready to take the text from `Reply`.
        """
        return following.follow(self.journal, self._drivers, run_id, after, lambda: self.get(user, run_id), forever)

    async def served(self, row: RunRow) -> ServedRun | None:
        """For the operator's own code: any user's run, if it is one of this service's."""
        started = await first_event(self.journal, row.id)
        return await describe(self.journal, row, started) if self._serves(started) else None

    @property
    def journal(self) -> Journal:
        if self._keeper is None:
            raise UsageError("The service has not been started. Use it inside: async with service")
        return self._journal

    async def _keep(self) -> None:
        """One task opens and closes the agent, as some toolsets require."""
        async with self.agent:
            tasks = []
            try:
                await self._sweep()
                tasks = [asyncio.create_task(chore()) for chore in self.chores]
                tasks.append(asyncio.create_task(every(self.sweep_seconds, self._sweep, "look for due runs")))
                self._ready.set_result(None)
                await self._closing.wait()
            finally:
                for task in tasks:
                    task.cancel()
                await self._drivers.drain(self.drain_seconds)
                await asyncio.gather(*tasks, return_exceptions=True)

    async def _sweep(self) -> None:
        due = {row.id: row for row in await due_runs(self.journal, agent=self.agent.name)}
        self._foreign &= due.keys()
        self._passed_on = {run_id: seq for run_id, seq in self._passed_on.items() if run_id in due}
        for row in due.values():
            if row.id in self._drivers or row.id in self._foreign or self._passed_on.get(row.id) == row.seq:
                continue
            if not self._serves(started := await first_event(self.journal, row.id)):
                self._foreign.add(row.id)
            elif row.id not in self._in_hand:
                await self._hand_on(row.id, row.seq, mark_of(started))

    def _serves(self, started: RunStarted) -> bool:
        mark = mark_of(started)
        return bool(mark) and started.agent == self.agent.name and mark.get("source") == self._source

    def _may_continue(self, started: RunStarted) -> bool:
        """Agents that share a journal must not be shown each other's conversations, or their sub-agents'."""
        source = mark_of(started).get("source", self._source)
        return (started.agent, source) == (self.agent.name, self._source) and not started.parent

    async def _own(self, user: str, run_id: str) -> tuple[RunRow, RunStarted]:
        check_name("user", user)
        row = await self.journal.row(run_id) if run_id.isascii() and run_id.isalnum() else None
        if row and row.owner == user and self._serves(started := await first_event(self.journal, run_id)):
            return row, started
        raise NotFound(f"You have no run {run_id[:100]!r} on this server.")

    async def _started_before(self, user: str, run_id: str, request: object) -> ServedRun:
        row, started = await self._own(user, run_id)
        if mark_of(started).get("request") != request:
            raise Conflict(f"That idempotency key started run {run_id}, with a different request. Use a new key.")
        return await describe(self.journal, row, started)

    @contextlib.contextmanager
    def _admitted(self) -> Iterator[None]:
        if self.draining:
            raise Unavailable("The server is shutting down. Try again shortly.")
        if sum(self.load) + self._arriving >= self.max_runs + self.max_queue:
            raise Overloaded("The server has as many runs as it can take. Try again shortly.")
        self._arriving += 1
        try:
            yield
        finally:
            self._arriving -= 1

    @contextlib.contextmanager
    def _handling(self, run_id: str) -> Iterator[None]:
        self._in_hand[run_id] = self._in_hand.get(run_id, 0) + 1
        try:
            yield
        finally:
            if others := self._in_hand.pop(run_id) - 1:
                self._in_hand[run_id] = others

    @contextlib.asynccontextmanager
    async def _making_due(self, run_id: str, started: RunStarted) -> AsyncIterator[None]:
        """If the block fails halfway, the next sweep finds what it stored."""
        with self._handling(run_id), self._choosing_driver(mark_of(started)):
            yield
        await self._hand_on(run_id, 0, mark_of(started))

    def turn(self, name: str) -> contextlib.AbstractAsyncContextManager[None]:
        """A lock among all the processes on this journal, which waits a while before it raises `Conflict`."""
        return turn(self.journal, name)

    def _runner_for(self, mark: Mapping[str, Any]) -> Runner | None:
        return None if self._adapters.keys() & mark.get("private", {}).keys() else self._runner

    @contextlib.contextmanager
    def _choosing_driver(self, mark: Mapping[str, Any]) -> Iterator[None]:
        """The core tells any runner of a run that it makes due, unless it is to be driven here."""
        token = drives_here.set(self._runner_for(mark) is None)
        try:
            yield
        finally:
            drives_here.reset(token)

    def _queue(self, run_id: str, seq: int, mark: Mapping[str, Any]) -> None:
        if self._runner_for(mark):
            self._passed_on[run_id] = seq
            self._drivers.feeds.notify(run_id)
        else:
            self._drivers.add(run_id)

    async def _hand_on(self, run_id: str, seq: int, mark: Mapping[str, Any]) -> None:
        try:
            if runner := self._runner_for(mark):
                await runner.wake(self.journal, run_id)
            self._queue(run_id, seq, mark)
        except StepwellError as error:  # the run is stored as due, so a later sweep tries again
            log.warning("Cannot hand on run %s yet: %s", run_id, error)

    async def _agent_for(self, run_id: str) -> Agent:
        return await self._adapted(mark_of(await first_event(self.journal, run_id))) if self._adapters else self.agent

    async def _adapted(self, mark: Mapping[str, Any]) -> Agent:
        agent = self.agent
        for key, value in mark.get("private", {}).items():
            if key in self._adapters:
                adapted = self._adapters[key](agent, value)
                agent = await adapted if inspect.isawaitable(adapted) else adapted
        return agent


def _not_waiting(call_id: str, run_id: str) -> Conflict:
    return Conflict(f"Call {call_id[:100]!r} is not waiting in run {run_id}. Read the run again.")

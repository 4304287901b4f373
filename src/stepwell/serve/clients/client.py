"""A client that offers its own tools to a served agent."""

import contextlib
import inspect
import os
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from stepwell import events, plain
from stepwell.agent.setup import tools_by_name
from stepwell.agent.streaming import stream_of
from stepwell.errors import UsageError
from stepwell.events import Decision, Listener, Pending, Status
from stepwell.messages import Attachment
from stepwell.rpc.messages import RpcError
from stepwell.serve.clients.link import Link
from stepwell.serve.clients.local_calls import LocalCalls
from stepwell.serve.clients.wire import CONFLICT, INVALID, answer_params, event_from, pending_from
from stepwell.tools.tool import AnyTool, Tool

Ask = Callable[[Pending], Decision | Awaitable[Decision | None] | None]


@dataclass(frozen=True)
class RemoteRun:
    id: str
    status: Status
    output: Any
    error: str | None
    pending: list[Pending]
    conversation: str
    usage: dict[str, Any]


class Client:
    """`server` is a WebSocket URL, or the words of a command that serves on stdio. See docs/client-tools.md."""

    def __init__(
        self,
        server: str | Sequence[str],
        *,
        tools: Sequence[AnyTool | Callable[..., Any]] = (),
        ask: Ask | None = None,
        deps: Any = None,
        token: str | None = None,
        headers: Mapping[str, str] | None = None,
        patience: float = 60.0,
    ) -> None:
        bearer = {"Authorization": f"Bearer {token}"} if token else {}
        self._link = Link(server, {**bearer, **(headers or {})}, patience)
        self._tools = tools_by_name(each if isinstance(each, Tool) else Tool(each) for each in tools)
        self._local = LocalCalls(self._link, self._tools, deps)
        self._ask = ask
        self._decided: dict[str, Decision] = {}

    async def __aenter__(self) -> Self:
        await self._link.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """The runs go on, or wait, at the server."""
        await self._link.close()

    async def run(
        self,
        prompt: str,
        *,
        files: Sequence[str | os.PathLike[str] | Attachment] = (),
        conversation: str | None = None,
        key: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        on_event: Listener | None = None,
    ) -> RemoteRun:
        """Start a run and serve its calls until it ends, or waits for a decision that `ask` does not give."""
        params = {
            "prompt": prompt,
            "tools": [plain.loads(plain.dumps(replace(tool.spec, task=tool.task))) for tool in self._tools.values()],
            "files": [vars(each) for each in _attachments(files)],
            "conversation": conversation,
            "key": key or os.urandom(16).hex(),
            "metadata": plain.as_json(dict(metadata or {})),
        }
        return await self._serve((await self._link.surely("run.start", params))["id"], on_event)

    async def resume(self, run_id: str, *decisions: Decision, on_event: Listener | None = None) -> RemoteRun:
        """Go on with a run that any client started. `on_event` hears its events from the first."""
        run = await self._link.surely("run.get", {"run_id": run_id})
        waiting = {call["id"]: pending_from(call) for call in run["pending"]}
        for decision in decisions:
            if not isinstance(decision, Decision):
                raise UsageError(f"{decision!r} is not a decision. Make one with run.pending[0].approve().")
            if decision.call_id not in waiting:
                raise UsageError(f"Call {decision.call_id} is not waiting in run {run_id}.")
            if decision.attempt not in (None, waiting[decision.call_id].attempt):
                raise UsageError(f"Call {decision.call_id} has been tried since that decision was made. Look again.")
        if run["status"] == "cancelled" and decisions:
            raise UsageError(f"Run {run_id} was cancelled. Resume it with no decision first, if it should go on.")
        for decision in decisions:
            call = waiting[decision.call_id]
            if self._is_to_run(call, decision):
                self._decided[call.id] = replace(decision, attempt=call.attempt)
            else:
                await self._answer(run_id, call, decision)
        if run["status"] in ("failed", "cancelled") or (run["status"] == "paused" and not waiting):
            await self._link.surely("run.resume", {"run_id": run_id})
        return await self._serve(run_id, on_event)

    async def cancel(self, run_id: str) -> RemoteRun:
        return await self._as_run(await self._link.surely("run.cancel", {"run_id": run_id}))

    async def request(self, method: str, /, **params: Any) -> Any:
        """Call any method of the server. If the connection is lost this raises, and does not call it again."""
        return await self._link.once(method, plain.as_json(params))

    async def request_stream(self, method: str, /, **params: Any) -> AsyncGenerator[Any]:
        """Like `request`, for a method that streams. Closing the iterator ends the method."""
        items = stream_of(lambda on_item: self._link.once(method, plain.as_json(params), on_item))
        async with contextlib.aclosing(items):
            async for item in items:
                yield item

    async def _serve(self, run_id: str, listener: Listener | None) -> RemoteRun:
        follower = _Follower(run_id, listener)
        while True:
            run = await self._link.surely("run.follow", follower.position, follower.hear, follower.take_back)
            # Only the first waiting call is taken, so that effects happen in the order that the model gave.
            first = run["pending"][0] if run["status"] == "paused" and run["pending"] else None
            if first is None or not await self._settle(run_id, pending_from(first), follower):
                return await self._as_run(run)

    async def _settle(self, run_id: str, call: Pending, follower: "_Follower") -> bool:
        question, decision = await self._local.question(call), None
        if (given := self._decided.pop(call.id, None)) and given.attempt == call.attempt:
            decision = given
        elif question:
            answer = self._ask(question) if self._ask else None
            decision = await answer if inspect.isawaitable(answer) else answer
            if decision is None:
                return False
            if not isinstance(decision, Decision) or decision.call_id != call.id:
                raise UsageError(f"ask returned {decision!r}. Return call.approve(), call.deny() or None.")
        if decision and not self._is_to_run(call, decision):
            await self._answer(run_id, call, decision)
            return True
        with _unless_settled():
            if outcome := await self._local.perform(run_id, call, decision, follower.tell):
                await self._deliver(run_id, outcome)
                self._local.forget(call.id)
        return True

    def _is_to_run(self, call: Pending, decision: Decision) -> bool:
        return self._local.owns(call) and decision.verdict in ("approve", "retry")

    async def _answer(self, run_id: str, call: Pending, decision: Decision) -> None:
        with _unless_settled():
            await self._link.surely("call.answer", answer_params(run_id, replace(decision, attempt=call.attempt)))

    async def _deliver(self, run_id: str, outcome: Decision) -> None:
        try:
            await self._link.surely("call.answer", answer_params(run_id, outcome))
        except RpcError as error:
            if error.code != INVALID:
                raise
            refused = replace(outcome, text="The call ran, but the server refused its result.", failed=True)
            await self._link.surely("call.answer", answer_params(run_id, refused))

    async def _as_run(self, run: dict[str, Any]) -> RemoteRun:
        calls = map(pending_from, run["pending"])
        pending = [question for call in calls if (question := await self._local.question(call))]
        return RemoteRun(
            run["id"], run["status"], run["output"], run["error"], pending, run["conversation"], run["usage"]
        )


@contextlib.contextmanager
def _unless_settled() -> Iterator[None]:
    """A conflict means that another client was quicker, or that our own first try did arrive."""
    try:
        yield
    except RpcError as error:
        if error.code != CONFLICT:
            raise


def _attachments(files: Sequence[str | os.PathLike[str] | Attachment]) -> Iterator[Attachment]:
    if isinstance(files, str | os.PathLike):
        raise UsageError("files takes a list. Write files=[...].")
    for file in files:
        try:
            yield (
                file
                if isinstance(file, Attachment)
                else Attachment.from_bytes(Path(file).read_bytes(), "", Path(file).name)
            )
        except OSError as error:
            raise UsageError(f"Cannot read {file}: {error.strerror}. Give the path of a file.") from error


class _Follower:
    """Keeps the place in a run's events, so that a new connection neither skips nor repeats one."""

    def __init__(self, run_id: str, listener: Listener | None) -> None:
        if inspect.iscoroutinefunction(listener):
            raise UsageError("on_event must be a plain function.")
        self.position: dict[str, Any] = {"run_id": run_id, "after": 0}
        self._listener = listener
        self._in_a_reply = False

    def hear(self, item: dict[str, Any]) -> None:
        self.position["after"] = item.get("seq", self.position["after"])
        self._in_a_reply = "seq" not in item
        if self._listener and (event := event_from(item)):
            self.tell(event)

    def take_back(self) -> None:
        if self._in_a_reply:
            self.hear({"type": events.Discard.type, "run_id": self.position["run_id"]})
            self._in_a_reply = False

    def tell(self, event: events.Event | events.Delta) -> None:
        if self._listener:
            self._listener(event)

"""The server's end of the client protocol. A connection holds no state: whatever matters is in the journal."""

import contextlib
import logging
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal

from pydantic import Field

from stepwell import events, plain
from stepwell.agent.recorder import Recorder, holding, load
from stepwell.agent.waiting import children_of
from stepwell.errors import StepwellError, ToolError, UsageError
from stepwell.messages import Effect
from stepwell.rpc.connection import Connection, SendItem
from stepwell.rpc.messages import RpcError
from stepwell.rpc.methods import Method, methods_of
from stepwell.serve.clients.declared import DeclaredTool, specs_for
from stepwell.serve.clients.wire import CODE_FOR_STATUS, FAILED, PROTOCOL, event_as_json
from stepwell.serve.refusals import Conflict, Refusal, explain
from stepwell.serve.served import ServedStatus
from stepwell.serve.service import Service
from stepwell.serve.shapes import MAX_DEPTH, MAX_LISTED, File, run_as_json, storable
from stepwell.serve.turns import when_free
from stepwell.tools.context import ToolContext

log = logging.getLogger("stepwell.serve")
Count = Annotated[int, Field(ge=0, lt=2**31)]
Claim = Annotated[str, Field(max_length=100)]
Caller = ToolContext[SendItem]
Json = dict[str, Any]
_PARAMETER_OF = {"approve": "arguments", "result": "result", "deny": "reason", "error": "reason", "retry": ""}


class ClientProtocol:
    def __init__(self, service: Service, max_message_bytes: int) -> None:
        self._service, self._max_message_bytes = service, max_message_bytes
        self._added = methods_of(service.agent)
        own: dict[str, Callable[..., Any]] = {
            "server.describe": self.describe,
            "run.start": self.start,
            "run.follow": self.follow,
            "run.get": self.get,
            "run.list": self.listing,
            "run.resume": self.resume,
            "run.cancel": self.cancel,
            "call.begin": self.begin,
            "call.answer": self.answer,
        }
        self._own = {name: Method(function) for name, function in own.items()}

    def connection(self, user: str, send: Callable[[str], Awaitable[None]]) -> Connection:
        async def answer(name: str, params: Any, send_item: SendItem) -> Any:
            try:
                return await self._call(user, name, params, send_item)
            except RpcError:
                raise
            except ToolError as error:
                raise RpcError(FAILED, str(error)) from error
            except StepwellError as error:
                status, _, message = explain(error)
                if status >= 500 and not isinstance(error, Refusal):
                    log.warning("%s", error)
                raise RpcError(CODE_FOR_STATUS.get(status, FAILED), message) from error
            except Exception:
                if not connection.closed:
                    log.exception("The method %s failed.", name)
                raise

        connection = Connection(send, answer)
        return connection

    async def _call(self, user: str, name: str, params: Any, send_item: SendItem) -> Any:
        params = storable(params, MAX_DEPTH)
        if method := self._own.get(name):
            return await method.begin(params, Caller(send_item, user=user))
        if not (method := self._added.get(name)):
            raise RpcError.method_not_found(name[:100])
        work = method.begin(params, ToolContext(self._service.agent.deps, user=user))
        if not method.streams:
            return plain.as_json(await work)
        async with contextlib.aclosing(work) as items:
            async for item in items:
                await send_item(plain.as_json(item))
        return None

    async def describe(self, caller: Caller) -> Json:
        added = {
            name: {"streams": method.streams, "parameters": method.parameters.schema}
            for name, method in self._added.items()
        }
        about = {"protocol": PROTOCOL, "agent": self._service.agent.name, "user": caller.user}
        return about | {"max_message_bytes": self._max_message_bytes, "methods": added}

    async def start(
        self,
        caller: Caller,
        prompt: str,
        tools: tuple[DeclaredTool, ...] = (),
        files: tuple[File, ...] = (),
        conversation: str | None = None,
        key: str | None = None,
        metadata: Json | None = None,
    ) -> Json:
        run = await self._service.start(
            caller.user,
            prompt,
            files=[file.attachment() for file in files],
            conversation=conversation,
            metadata=metadata,
            idempotency_key=key,
            client_tools=await specs_for(self._service.agent, tools),
        )
        return run_as_json(run)

    async def follow(self, caller: Caller, run_id: str, after: Count = 0) -> Json:
        """The run in the reply is the run as of the last event sent."""
        while True:
            async with contextlib.aclosing(self._service.follow(caller.user, run_id, after)) as items:
                async for item in items:
                    after = getattr(item, "seq", after)
                    await caller.deps(event_as_json(item))
            run = await self._service.get(caller.user, run_id)
            if run.stopped and run.seq <= after:
                return run_as_json(run)

    async def get(self, caller: Caller, run_id: str) -> Json:
        return run_as_json(await self._service.get(caller.user, run_id))

    async def listing(
        self,
        caller: Caller,
        status: ServedStatus | None = None,
        conversation: str | None = None,
        before: float | None = None,
        limit: Annotated[int, Field(ge=1, le=MAX_LISTED)] = 50,
    ) -> list[Json]:
        runs = await self._service.list(
            caller.user, status=status, conversation=conversation, before=before, limit=limit
        )
        return [run_as_json(run) for run in runs]

    async def resume(self, caller: Caller, run_id: str) -> Json:
        return run_as_json(await self._service.resume(caller.user, run_id))

    async def cancel(self, caller: Caller, run_id: str) -> Json:
        return run_as_json(await self._service.cancel(caller.user, run_id))

    async def begin(
        self, caller: Caller, run_id: str, call_id: str, attempt: Count, effect: Effect = "write", claim: Claim = ""
    ) -> Json:
        """Of all the clients that ask with one `attempt`, one is told yes, and only once that is on the disk.

        The one who never heard the yes hears it again, by sending the same `claim`.
        """
        run = await self._service.get(caller.user, run_id)
        waits = any(call.id == call_id for call in run.pending)
        if not waits or not await when_free(lambda: self._store_start(run_id, call_id, attempt, effect, claim)):
            raise Conflict(f"Call {call_id[:100]} does not wait for a client now. Do not run it; follow the run again.")
        return {"attempt": attempt + 1}

    async def _store_start(self, run_id: str, call_id: str, attempt: int, effect: Effect, claim: str) -> bool:
        journal = self._service.journal
        async with holding(journal, run_id):
            recorder = Recorder(journal, run_id, state := await load(journal, run_id))
            if state.status != "paused":
                return False
            if call := state.frame.calls.get(call_id):
                note = {"call_id": call_id, "attempt": attempt + 1, "claim": claim}
                if claim and call.phase == "asked" and call.attempts == attempt + 1:
                    return any(getattr(event, "value", None) == note for event in await journal.events(run_id))
                if call.phase != "asked" or call.attempts != attempt:
                    return False
                if claim:
                    recorder.record(events.Logged(note, "client"))
                recorder.record(events.CallStarted(call_id, call.call.name, effect))
                await recorder.commit(durable=True)
                return True
            for _, child in await children_of(journal, state):
                if await self._store_start(child, call_id, attempt, effect, claim):
                    return True
            return False

    async def answer(
        self,
        caller: Caller,
        run_id: str,
        call_id: str,
        attempt: Count,
        verdict: Literal["result", "error", "deny", "approve", "retry"],
        result: Any = None,
        reason: str | None = None,
        arguments: Json | None = None,
    ) -> Json:
        for name, value in {"result": result, "reason": reason, "arguments": arguments}.items():
            if value is not None and name != _PARAMETER_OF[verdict]:
                raise UsageError(f"{name} does not go with the verdict {verdict}. Leave it out.")
        text = plain.as_text(result) if verdict == "result" else reason or ""
        if verdict == "error":
            decision = events.Decision(call_id, "result", text=text or "Error", attempt=attempt, failed=True)
        else:
            decision = events.Decision(call_id, verdict, arguments, text, attempt=attempt)
        return run_as_json(await self._service.decide(caller.user, run_id, decision))

"""What a message does: start a run, or answer a paused one. Sent twice, it does that once."""

import contextlib
import hashlib

from a2a.types import Role, SendMessageRequest

from stepwell import events, plain
from stepwell.a2a.parts import DEDUPLICATES, as_text, value_of
from stepwell.agent.recorder import Recorder
from stepwell.errors import UsageError
from stepwell.serve.a2a.answers import asks_to_retry, decisions_in
from stepwell.serve.a2a.tasks import NOTES
from stepwell.serve.a2a.urls import AllowedHosts, downloaded
from stepwell.serve.naming import MAX_NAME
from stepwell.serve.refusals import Conflict, NotFound
from stepwell.serve.served import ServedRun
from stepwell.serve.service import Service


class NotUnderstood(Exception):
    """The answer decides nothing, and the task still waits."""


async def receive(service: Service, hosts: AllowedHosts, user: str, request: SendMessageRequest) -> ServedRun:
    message = request.message
    if message.role != Role.ROLE_USER:
        raise UsageError("The message's role must be that of the user.")
    if len(message.message_id) > MAX_NAME:
        raise UsageError(f"The message's id is over {MAX_NAME} characters. Use a shorter one, such as a UUID.")
    if not all(part.WhichOneof("content") for part in message.parts):
        raise UsageError("A part of the message is empty. Give each one text, data, raw or url.")
    if not message.task_id:
        return await _start(service, hosts, user, request)
    run = await service.get(user, message.task_id)
    if message.context_id not in ("", run.conversation):
        raise UsageError(f"Task {run.id} belongs to the context {run.conversation}. Send that one, or none.")
    async with service.turn(f"answering {run.id}"):
        return await _answer(service, await service.get(user, run.id), request)


def _key(request: SendMessageRequest) -> str:
    """The content counts too, so a client that gives every message one id is never sent an older one's answer.

    A message that names the extension vouches for its id. Its metadata may well differ when it is sent again.
    """
    message = request.message
    sent = (
        [message.message_id] if DEDUPLICATES in message.extensions else [value_of(message), value_of(request.metadata)]
    )
    return "a2a " + hashlib.sha256(plain.dumps(sent).encode()).hexdigest()


async def _start(service: Service, hosts: AllowedHosts, user: str, request: SendMessageRequest) -> ServedRun:
    message, key = request.message, _key(request)
    with contextlib.suppress(NotFound):  # its files may no longer be at their URLs
        return await service.get(user, service.id_for(user, key))
    files = [part for part in message.parts if part.WhichOneof("content") in ("raw", "url")]
    return await service.start(
        user,
        "\n\n".join(as_text(part) for part in message.parts if part.WhichOneof("content") in ("text", "data")),
        files=await downloaded(files, hosts),
        conversation=message.context_id or None,
        metadata=value_of(request.metadata) | value_of(message.metadata),
        idempotency_key=key,
        private={NOTES: message.message_id},
    )


async def _answer(service: Service, run: ServedRun, request: SendMessageRequest) -> ServedRun:
    """The message is noted before it is acted on, so that a repeated "approve" cannot reach the next call."""
    key, parts = _key(request), request.message.parts
    logged = [event for event in await service.journal.events(run.id) if isinstance(event, events.Logged)]
    note = next((event for event in logged if event.label == NOTES and event.value["key"] == key), None)
    if note and note.seq != run.seq:
        return run
    if run.status != "paused":
        how = "Wait for it, or cancel it" if not run.stopped else "Send a message with only its context id"
        raise Conflict(f"Task {run.id} is {run.status}, and is not asking for input. {how}.")
    decisions = decisions_in(parts, run.pending) if run.pending else []
    if not decisions and (run.pending or not asks_to_retry(parts)):
        raise NotUnderstood
    if not note:
        decided = "\n".join(f"{decision.verdict} {decision.call_id}" for decision in decisions) or "retry"
        await _note(service, run, {"key": key, "message": request.message.message_id, "decided": decided})
    return await (service.decide(run.user, run.id, *decisions) if decisions else service.resume(run.user, run.id))


async def _note(service: Service, run: ServedRun, value: dict[str, str]) -> None:
    async with service.turn(run.id):
        recorder = await Recorder.loaded(service.journal, run.id)
        if recorder.state.seq != run.seq:
            raise Conflict(f"Task {run.id} has changed since it asked. Read it again.")
        recorder.record(events.Logged(value, NOTES))
        await recorder.commit()

"""A run read as an A2A task. Nothing about a task is stored anywhere else."""

import base64
from collections.abc import Iterator, Sequence

from a2a.types import Artifact, Message, Part, Role, Task, TaskState, TaskStatus

from stepwell import events
from stepwell.a2a.parts import clean, data_part, text_part
from stepwell.journal.store import Journal, RunRow
from stepwell.messages import Attachment
from stepwell.serve.a2a.answers import question
from stepwell.serve.served import ServedRun

ANSWER = "answer"
"""The id of the artifact that holds the run's output."""
NOTES = "a2a"
"""The key of a run's private notes, and the label of its logged ones, that name the messages it got."""

STATES = {
    "paused": TaskState.TASK_STATE_INPUT_REQUIRED,
    "finished": TaskState.TASK_STATE_COMPLETED,
    "failed": TaskState.TASK_STATE_FAILED,
    "cancelled": TaskState.TASK_STATE_CANCELED,
}


def state_of(run: ServedRun | RunRow) -> TaskState:
    """A run that will go on by itself is working, with or without a driver. A row with a `wake_at` cannot tell."""
    return STATES.get(run.status, TaskState.TASK_STATE_WORKING)


async def task_of(journal: Journal, run: ServedRun) -> Task:
    stored = await journal.events(run.id, 0, run.seq)
    made = [artifact for event in stored for artifact in files_in(event)]
    return Task(
        id=run.id,
        context_id=run.conversation,
        status=status_of(run),
        artifacts=[answer_of(run), *made] if run.status == "finished" else made,
        history=_history(run, stored),
    )


def status_of(run: ServedRun) -> TaskStatus:
    status = TaskStatus(state=state_of(run))
    status.timestamp.FromMicroseconds(int(run.updated * 1e6))
    parts = question(run.pending, run.error or "") if run.status == "paused" else []
    if parts := parts or ([text_part(run.error)] if run.error else []):
        status.message.CopyFrom(said(run, run.seq, parts))
    return status


def said(run: ServedRun, mark: object, parts: Sequence[Part]) -> Message:
    """A message of the agent's, with an id that is the same whenever the task is read."""
    return _message(run, f"{run.id}-{mark}", Role.ROLE_AGENT, parts)


def answer_of(run: ServedRun) -> Artifact:
    return Artifact(artifact_id=ANSWER, name=ANSWER, parts=[_output_part(run.output)])


def files_in(event: object) -> list[Artifact]:
    """What a tool returned as an `Attachment`."""
    if not isinstance(event, events.CallFinished):
        return []
    return [
        Artifact(artifact_id=f"file-{event.seq}-{number}", name=clean(file.name), parts=[_file_part(file)])
        for number, file in enumerate(event.attachments, 1)
    ]


def _output_part(output: object) -> Part:
    if isinstance(output, dict) and output.keys() == {"media_type", "base64", "name"}:
        try:
            return _file_part(Attachment(**output))
        except (ValueError, TypeError, AttributeError):
            pass  # it only looked like an attachment
    return text_part(output) if isinstance(output, str) else data_part(output)


def _file_part(file: Attachment) -> Part:
    return Part(raw=base64.b64decode(file.base64), media_type=clean(file.media_type), filename=clean(file.name))


def _history(run: ServedRun, stored: Sequence[events.Event]) -> Iterator[Message]:
    """The prompt is as the model saw it, so whatever a hook took out is not here either."""
    for event in stored:
        if isinstance(event, events.Prompt):
            parts = [text_part(event.text), *map(_file_part, event.attachments)]
            yield _message(run, run.private.get(NOTES, run.id), Role.ROLE_USER, parts)
        elif isinstance(event, events.Logged) and event.label == NOTES:
            yield _message(run, event.value["message"], Role.ROLE_USER, [text_part(event.value["decided"])])
    if run.status == "finished":
        yield said(run, ANSWER, answer_of(run).parts)


def _message(run: ServedRun, message_id: str, role: Role, parts: Sequence[Part]) -> Message:
    return Message(message_id=message_id, task_id=run.id, context_id=run.conversation, role=role, parts=parts)

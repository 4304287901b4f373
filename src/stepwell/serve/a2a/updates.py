"""A run's events as a task's updates. No I/O.

Text is streamed into the answer's artifact. A reply that turns out not to be the answer is taken back by
replacing that artifact, so a client that honours `append` ends with exactly the run's output.
"""

from collections.abc import Iterator

from a2a.types import Artifact, TaskArtifactUpdateEvent, TaskState, TaskStatus, TaskStatusUpdateEvent

from stepwell import events
from stepwell.a2a.parts import data_part, text_part
from stepwell.serve.a2a.tasks import ANSWER, answer_of, files_in, said, status_of
from stepwell.serve.served import ServedRun

Update = TaskStatusUpdateEvent | TaskArtifactUpdateEvent


class Updates:
    def __init__(self, run: ServedRun) -> None:
        self._run = run
        self._shown: list[str] = []

    def of(self, item: events.Event | events.Delta) -> Iterator[Update]:
        match item:
            case events.Text() if item.text:
                yield self._chunk(item.text, append=bool(self._shown))
                self._shown.append(item.text)
            case events.Discard() | events.Feedback():
                yield from self._take_back()
            case events.Reply() if item.calls:
                yield from self._take_back()
                if item.text.strip():
                    yield self._working(item, item.text)
            case events.CallStarted():
                yield self._working(item, f"Calling {item.name}")
            case events.CallProgress():
                yield self._working(item, item.text, item.data)
            case events.CallFinished():
                yield from (self._artifact(file, last=True) for file in files_in(item))

    def ending(self, run: ServedRun) -> Iterator[Update]:
        if run.status != "finished":
            yield from self._take_back()
        elif self._shown and "".join(self._shown) == run.output:
            yield self._chunk("", append=True, last=True)
        else:
            yield self._artifact(answer_of(run), last=True)
        yield self._status(status_of(run))

    def _take_back(self) -> Iterator[Update]:
        if self._shown:
            self._shown = []
            yield self._chunk("", append=False)

    def _chunk(self, text: str, *, append: bool, last: bool = False) -> Update:
        return self._artifact(Artifact(artifact_id=ANSWER, name=ANSWER, parts=[text_part(text)]), append, last)

    def _artifact(self, artifact: Artifact, append: bool = False, last: bool = False) -> Update:
        return TaskArtifactUpdateEvent(
            task_id=self._run.id, context_id=self._run.conversation, artifact=artifact, append=append, last_chunk=last
        )

    def _working(self, event: events.Event, text: str, data: object = None) -> Update:
        parts = [text_part(text), *([data_part(data)] if data else [])]
        status = TaskStatus(state=TaskState.TASK_STATE_WORKING, message=said(self._run, event.seq, parts))
        status.timestamp.FromMicroseconds(int(event.time * 1e6))
        return self._status(status)

    def _status(self, status: TaskStatus) -> Update:
        return TaskStatusUpdateEvent(task_id=self._run.id, context_id=self._run.conversation, status=status)

"""Events and waiting calls in words, for `run` as they happen and for `show` afterwards."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from stepwell import events, plain
from stepwell.context.window import ids_in
from stepwell.errors import UsageError
from stepwell.events import Event, Pending
from stepwell.journal.location import journal_path
from stepwell.journal.store import Journal
from stepwell.plain import signature as signature


class Narrator:
    """Gives each event a label and a text. It remembers calls, which later events know only by id."""

    def __init__(self) -> None:
        self._calls: dict[str, tuple[str, dict[str, Any]]] = {}

    def tell(self, event: Event) -> tuple[str, str]:
        if isinstance(event, events.Reply | events.Step):
            self._calls |= {call.id: (call.name, call.arguments) for call in event.calls}
        if isinstance(event, events.CallEvent):
            return self._about_call(event)
        return _about_model(event) or _about_run(event)

    def _about_call(self, event: events.CallEvent) -> tuple[str, str]:
        name, arguments = self._calls.get(event.call_id, (event.call_id, {}))
        match event:
            case events.CallStarted():
                return "call", signature(event.name, arguments)
            case events.CallProgress():
                return "progress", f"{name}: {event.text}"
            case events.CallFinished():
                attached = "".join(f" [{attachment.media_type}]" for attachment in event.attachments)
                return ("result" if event.outcome == "ok" else event.outcome), f"{name}: {event.text}{attached}"
            case events.CallLost():
                return "unknown", f"{name} may or may not have taken effect: {event.cause}"
            case events.ApprovalRequested():
                return "waiting", f"{name} needs approval" + (f": {event.detail}" if event.detail else "")
            case events.InputRequested():
                return "waiting", f"{name} needs input" + (f": {event.detail}" if event.detail else "")
            case events.Decision():
                self._calls[event.call_id] = name, arguments if event.arguments is None else event.arguments
                what = name if event.arguments is None else signature(name, event.arguments)
                return "decision", " ".join(filter(None, (event.verdict, what, event.by and f"by {event.by}"))) + (
                    f": {event.text}" if event.text else ""
                )
            case events.SubtaskOpened():
                return "subtask", f"{name}: {event.text}"
            case events.ChildStopped():
                return "child", f"{name}: run {event.child} is {event.status}"
        return event.type, name


def _about_model(event: Event) -> tuple[str, str] | None:
    match event:
        case events.Prompt():
            return "prompt", event.text + "".join(f" [{each.name or each.media_type}]" for each in event.attachments)
        case events.Requested():
            return "request", "messages " + ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in event.messages)
        case events.Reply():
            calls = [f"→ {signature(call.name, call.arguments)}" for call in event.calls]
            cut = [] if event.finish == "stop" else [f"[cut short: {event.finish}]"]
            return "reply", "\n".join(filter(None, (event.text.strip(), *calls, *cut)))
        case events.RequestFailed():
            return "error", event.error
        case events.Feedback():
            return "feedback", event.text
        case events.Checked():
            return "check", f"{event.grader} {'passed' if event.passed else 'failed'}"
        case events.Compressed():
            counts = f"{len(ids_in(event.compressed))} messages left out, {len(ids_in(event.cleared))} results cleared"
            return "compressed", f"{event.strategy}: {counts}\n{event.summary}".strip()
    return None


def _about_run(event: Event) -> tuple[str, str]:
    match event:
        case events.RunStarted():
            return "started", event.agent + (f", continuing run {event.previous}" if event.previous else "")
        case events.Configured() if event.model in ("", events.WORKFLOW):
            return "setup", event.model
        case events.Configured():
            tools = ", ".join(tool.name for tool in event.tools) or "none"
            return "setup", f"{event.model}, {event.dialect} dialect, tools: {tools}\n{event.instructions}".strip()
        case events.Logged():
            return "log", f"{event.label} {plain.as_text(event.value)}".strip()
        case events.Forked():
            return "forked", f"from run {event.source}"
        case events.Step():
            return "step", f"{event.key}: {signature(event.call.name, event.call.arguments)}"
        case events.StepDropped():
            return "dropped", f"step {event.key} is no longer awaited"
        case events.TimerFired():
            return "timer", event.key
        case events.RunPaused():
            return "paused", event.reason
        case events.RunFailed():
            return "failed", event.error
        case events.RunCancelled():
            return "cancelled", event.reason
    return event.type.removeprefix("run_"), ""


def resume_command(run_id: str, journal: Journal) -> str:
    """A command that works as printed, from this folder, even if `stepwell` is not on the PATH."""
    program = [sys.executable, "-m", "stepwell"]
    if os.path.basename(sys.argv[0]).removesuffix(".exe") == "stepwell":
        found = shutil.which("stepwell")
        program = ["stepwell" if found and os.path.samefile(found, sys.argv[0]) else _short(sys.argv[0])]
    path = getattr(getattr(journal, "file", None), "path", None)
    url = getattr(getattr(journal, "url", None), "shown", None)  # which has no password
    words = [*program, "resume", run_id]
    if (place := path or url) and place != _usual_journal():
        words += ["--journal", url or _short(place)]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def _usual_journal() -> str | None:
    try:
        return journal_path()
    except UsageError:  # --journal may have been given to get around a broken setting
        return None


def _short(path: str) -> str:
    path = os.path.abspath(path)
    return os.path.join(".", os.path.relpath(path)) if path.startswith(os.getcwd() + os.sep) else path


def describe_wait(call: Pending) -> str:
    what = signature(call.name, call.arguments)
    if call.reason == "unknown":
        return f"Outcome unknown: {what} may or may not have taken effect ({call.detail})."
    return f"Needs {call.reason}: {what}" + (f" ({call.detail})" if call.detail else "")


def next_steps(command: str, waiting: Sequence[Pending]) -> Iterator[str]:
    """How to go on with a run that has not finished."""
    if not waiting:
        yield f"Go on with: {command}"
    for call in waiting:
        chosen = f"{command} --call {call.id}" if len(waiting) > 1 else command
        yield describe_wait(call)
        if call.reason == "approval":
            yield f"  {chosen} --approve"
            yield f"  {chosen} --deny --reason 'why not'"
        elif call.reason == "input":
            yield f"  {chosen} --result '\"your answer\"'"
            yield f"  {chosen} --deny --reason 'why not'"
        else:
            yield f"  {chosen} --result '\"done\"'   # it happened: give its result"
            yield f"  {chosen} --retry             # it did not: run it again"
            yield f"  {chosen} --deny              # go on without it"

"""What `run`, `resume` and `chat` share: drive, ask on a terminal, report, and choose the exit code."""

import asyncio
import dataclasses
import json
import time
from collections.abc import Awaitable, Callable
from typing import TextIO

from stepwell import plain
from stepwell.agent.agent import Agent
from stepwell.agent.recorder import ListenerError, load
from stepwell.agent.run import Run
from stepwell.cli.asking import ask_about, can_ask
from stepwell.cli.live import LivePrinter
from stepwell.cli.main import CANCELLED, FAILED, FINISHED, PAUSED
from stepwell.cli.terminal import note, one_line, put, safe
from stepwell.cli.wording import next_steps, resume_command
from stepwell.errors import JournalError, RunBusy, UsageError
from stepwell.journal.memory import MemoryJournal

EXIT_CODES = {"finished": FINISHED, "paused": PAUSED, "cancelled": CANCELLED}


def summary(run: Run) -> dict[str, object]:
    return {
        "id": run.id,
        "status": run.status,
        "output": plain.as_json(run.output),
        "error": run.error,
        "pending": [dataclasses.asdict(call) for call in run.pending],
        "reason": run.reason,
        "wake_at": run.wake_at,
        "conversation": run.conversation,
        "usage": run.usage.summary(),
    }


def drive_and_report(
    agent: Agent, begin: Callable[[LivePrinter], Awaitable[Run]], stdout: TextIO, *, as_json: bool
) -> int:
    printer = LivePrinter(stdout, stream_text=not as_json)
    with asyncio.Runner() as runner:
        run = drive_once(runner, agent, printer, begin(printer))
        while run.status == "paused" and not as_json and can_ask():
            call = next((call for call in run.pending if call.reason != "unknown"), None)
            if not call or not (decision := ask_about(call)):
                break
            try:
                run = drive_once(runner, agent, printer, agent.resume(run.id, decision, on_event=printer))
            except UsageError as error:
                note(str(error))
    _report(run, agent, printer, stdout, as_json=as_json)
    return EXIT_CODES.get(run.status, FAILED)


def drive_once(runner: asyncio.Runner, agent: Agent, printer: LivePrinter, driving: Awaitable[Run]) -> Run:
    async def wait() -> Run:
        return await driving

    try:
        return runner.run(wait())
    except (RunBusy, ListenerError):
        raise
    except JournalError as error:
        if printer.run_id:
            raise JournalError(f"{error} {resume_command(printer.run_id, agent.open_journal())}") from error
        raise
    except (KeyboardInterrupt, Exception):
        # The loop has recorded how it stopped, unless the trouble came before it began.
        run = Run.of(runner.run(load(agent.open_journal(), printer.run_id))) if printer.run_id else None
        if run and run.status in ("failed", "cancelled"):
            return run
        raise
    finally:
        printer.end_line()


def _report(run: Run, agent: Agent, printer: LivePrinter, stdout: TextIO, *, as_json: bool) -> None:
    if as_json:
        put(json.dumps(summary(run)), stdout)
    else:
        print_answer(run, printer, stdout)
    if run.status == "finished":
        steps, about = run.usage.requests, "about " * run.usage.estimated
        unit = "step" if agent.needs_model else "model request"  # a workflow's steps are its calls
        note(f"Run {run.id} finished: {steps} {unit}{'s' * (steps != 1)}, {about}{run.usage.total_tokens:,} tokens.")
    else:
        report_stop(run, agent)


def print_answer(run: Run, printer: LivePrinter, stdout: TextIO) -> None:
    if run.status == "finished" and (text := plain.as_text(run.output)) != printer.last_streamed:
        put(safe(text) if stdout.isatty() else text, stdout)


def report_stop(run: Run, agent: Agent) -> None:
    note(f"Run {run.id} failed: {one_line(run.error)}" if run.error else f"Run {run.id} is {run.status}.{_why(run)}")
    journal = agent.open_journal()
    if not isinstance(journal, MemoryJournal):
        for line in next_steps(resume_command(run.id, journal), run.pending):
            note(line)


def _why(run: Run) -> str:
    due = time.strftime("It is due to go on at %Y-%m-%d %H:%M:%S.", time.localtime(run.wake_at)) if run.wake_at else ""
    return "".join(f" {sentence}" for sentence in (run.reason, due) if sentence)

"""
examples:
  stepwell chat --tools tools.py
  stepwell chat --agent agent.py --file report.pdf
  stepwell chat --continue

Type /help in the chat for its commands. Piped input is read as one message a line.
"""

import argparse
import asyncio
import codecs
import contextlib
import os
import re
import shlex
import sys
from collections.abc import Awaitable, Iterator, Sequence
from typing import TextIO

from stepwell import settings
from stepwell.agent.agent import Agent
from stepwell.agent.recorder import load
from stepwell.agent.run import Run
from stepwell.agent.setup import Setup
from stepwell.cli.agent_options import add_agent_options, build_agent, reference_from
from stepwell.cli.asking import ask_about, can_ask, question_for, user
from stepwell.cli.driving import EXIT_CODES, drive_once, print_answer, report_stop
from stepwell.cli.live import LivePrinter, reserved_stdout
from stepwell.cli.main import FAILED, FINISHED
from stepwell.cli.sources import recorded_run
from stepwell.cli.terminal import note, one_line
from stepwell.cli.wording import describe_wait
from stepwell.errors import RunBusy, UsageError
from stepwell.events import Pending
from stepwell.journal.memory import MemoryJournal
from stepwell.journal.store import Query

RECAP_MESSAGES = 6
RECAP_WIDTH = 200
HELP = """\
/file PATH   attach a file to the next message; with no PATH, drop those attached
/resume      go on with the last turn, if it paused, failed or was cancelled
/new         start a new conversation
/quit        leave, as Ctrl-D does
Ctrl-C cancels a turn. A line that ends in \\ goes on in the next. Write // to begin a message with /."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-c", "--continue", dest="go_on", action="store_true", help="continue the last conversation")
    parser.add_argument("--conversation", metavar="RUN", help="continue the conversation that RUN belongs to")
    parser.add_argument(
        "--file", metavar="F", action="append", default=[], help="attach a file to the first message; repeatable"
    )
    parser.add_argument("--journal", metavar="PATH", help="instead of STEPWELL_JOURNAL or .stepwell/journal.db")
    add_agent_options(parser)


def execute(options: argparse.Namespace) -> int:
    files = [_existing(path) for path in options.file]
    with reserved_stdout() as stdout, asyncio.Runner() as runner:
        if options.go_on or options.conversation:
            agent, row = runner.run(recorded_run(options.conversation or "last", options, needs_code=True))
            conversation, owner = row.conversation, row.owner
        else:
            agent = build_agent(reference_from(options))
            agent.journal = options.journal or agent.journal
            conversation, owner = settings.get("AGENTFILE_THREAD_ID") or "", ""
        chat = _Chat(agent, runner, stdout, files)
        if conversation:
            runner.run(chat.join(conversation, owner))
        return chat.converse() if can_ask() else chat.answer_lines()


class _Chat:
    """One event loop serves every turn, so that a tool's connections outlive the turn that made them."""

    def __init__(self, agent: Agent, runner: asyncio.Runner, stdout: TextIO, files: list[str]) -> None:
        self._agent, self._runner, self._stdout, self._files = agent, runner, stdout, files
        self._printer = LivePrinter(stdout, stream_text=True)
        self._last: Run | None = None
        self._conversation = self._owner = ""

    async def join(self, conversation: str, owner: str) -> None:
        self._conversation, self._owner = conversation, owner
        journal = self._agent.open_journal()
        rows = await journal.rows(Query(conversation=conversation, owner=owner))
        if latest := max(rows, key=lambda row: row.created, default=None):
            self._last = Run.of(await load(journal, latest.id))
            for event in await journal.events(latest.id):
                self._printer.narrator.tell(event)

    def converse(self) -> int:
        if not self._last:
            self._runner.run(Setup.of(self._agent))  # a mistake in the agent is reported before anything is typed
        note(f"Chatting with {self._agent.name}. /help lists the commands, and Ctrl-D leaves.")
        self._recap()
        _enable_line_editing()
        while (text := _read_message()) not in (None, "/quit", "/exit"):
            try:
                self._obey(text or "")
            except (UsageError, RunBusy) as error:
                note(str(error))
            except KeyboardInterrupt:
                note("Cancelled.")
        if self._last and not isinstance(self._agent.open_journal(), MemoryJournal):
            note(f"Go on later with: stepwell chat --conversation {self._last.id}")
        return FINISHED

    def answer_lines(self) -> int:
        """A line may answer the agent's question, but never approves. A turn that cannot finish ends the chat."""
        run = self._last
        for text in filter(None, map(str.strip, _piped_lines())):
            if run and (call := _question_of(run)):
                run = self._step(self._agent.resume(run.id, call.result(text, by=user()), on_event=self._printer))
            else:
                run = self._step(self._saying(text))
            if run.status != "finished":
                if not (call := _question_of(run)):
                    break
                note(question_for(call))
        if run is None or run.status == "finished":
            return FINISHED
        report_stop(run, self._agent)
        return EXIT_CODES.get(run.status, FAILED)

    def _obey(self, text: str) -> None:
        command, _, rest = text.partition(" ")
        if command == "/file":
            self._files = [*self._files, _existing(rest.strip())] if rest.strip() else []
            note(f"Attached to the next message: {', '.join(map(os.path.basename, self._files)) or 'nothing'}")
        elif command == "/new":
            self._last, self._conversation, self._owner = None, "", ""
            note("This is a new conversation.")
        elif command == "/resume":
            if not self._last or self._last.status == "finished":
                raise UsageError("There is no unfinished turn.")
            self._turn(self._agent.resume(self._last.id, on_event=self._printer))
        elif command == "/help":
            note(HELP)
        elif command.startswith("/") and command[1:].isalpha():
            raise UsageError(f"There is no command {command}. See /help, or write /{command} to send it as text.")
        elif text:
            if self._last and self._last.status == "paused":
                self._last = self._runner.run(self._agent.cancel(self._last.id))
            self._turn(self._saying(text[1:] if text.startswith("//") else text))

    async def _saying(self, text: str) -> Run:
        return await self._agent.run(
            text, conversation=self._conversation, owner=self._owner, files=self._files, on_event=self._printer
        )

    def _turn(self, driving: Awaitable[Run]) -> None:
        run = self._step(driving)
        while run.status == "paused" and run.pending and (decision := ask_about(run.pending[0])):
            try:
                run = self._step(self._agent.resume(run.id, decision, on_event=self._printer))
            except UsageError as error:
                note(str(error))
                run = self._last = Run.of(self._runner.run(load(self._agent.open_journal(), run.id)))
        self._explain(run)

    def _step(self, driving: Awaitable[Run]) -> Run:
        self._printer.run_id = self._printer.last_streamed = ""
        run = drive_once(self._runner, self._agent, self._printer, driving)
        if not self._last or self._last.id != run.id:
            self._files = []
        self._last, self._conversation = run, run.conversation
        print_answer(run, self._printer, self._stdout)
        return run

    def _explain(self, run: Run) -> None:
        if run.status == "finished":
            return
        status = "interrupted" if run.status == "running" else run.status
        note(
            f"The turn failed: {one_line(run.error)}"
            if run.error
            else f"The turn is {status}. {run.reason or ''}".strip()
        )
        for call in run.pending:
            note(describe_wait(call))
        note("/resume goes on with it. A new message drops it.")

    def _recap(self) -> None:
        if self._last:
            said = [message for message in self._last.messages if message.role != "tool" and message.text.strip()]
            for message in said[-RECAP_MESSAGES:]:
                note(f"{'you' if message.role == 'user' else 'model':>10}  {one_line(message.text, RECAP_WIDTH)}")
            self._explain(self._last)


def _piped_lines() -> Iterator[str]:
    """Each as it arrives, so that a program can read an answer before it writes the next."""
    for data in sys.stdin.buffer if sys.stdin else ():
        is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # its line breaks are not one byte
        yield from re.split("[\r\n]", settings.decode_text(data + sys.stdin.buffer.read() if is_wide else data))


def _question_of(run: Run) -> Pending | None:
    first = run.pending[0] if run.status == "paused" and run.pending else None
    return first if first and first.reason == "input" else None


def _input(prompt: str) -> str:
    # `input` edits lines only if sys.stdout is descriptor 1, which by now leads to stderr.
    with contextlib.redirect_stdout(sys.__stdout__):
        return input(prompt)


def _existing(typed: str) -> str:
    """A path as it is typed, or as a terminal quotes one that is dropped on it."""
    unquoted: Sequence[str] = ()
    with contextlib.suppress(ValueError):
        unquoted = shlex.split(typed)
    for path in map(os.path.expanduser, [typed, *(unquoted if len(unquoted) == 1 else ())]):
        if os.path.isfile(path):
            return os.path.abspath(path)
    raise UsageError(f"There is no file {typed}. Give the path of one file.")


def _enable_line_editing() -> None:
    if sys.platform == "win32":  # its console edits lines itself
        return
    with contextlib.suppress(ImportError):
        import readline

        if "libedit" not in (readline.__doc__ or ""):
            readline.parse_and_bind("set enable-bracketed-paste on")  # pasted lines are then one message


def _read_message() -> str | None:
    """None at the end of input. Ctrl-C drops what has been typed."""
    lines: list[str] = []
    try:
        while (line := _input("... " if lines else "> ")).endswith("\\"):
            lines.append(line[:-1])
    except EOFError:
        note("")
        return None
    except KeyboardInterrupt:
        note("\nCtrl-D leaves the chat.")
        return ""
    return "\n".join([*lines, line]).strip()

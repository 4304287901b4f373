"""What the page can do to a run. The user's code runs only in a `stepwell resume` child process."""

import asyncio
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from stepwell import plain
from stepwell.agent import outside
from stepwell.agent.fork import Edits, fork
from stepwell.agent.waiting import waiting_calls
from stepwell.errors import UsageError
from stepwell.events import Decision
from stepwell.journal.location import journal_path, open_journal
from stepwell.journal.lookups import driving_run, reference_of
from stepwell.journal.store import RunRow

START_PATIENCE = 20.0
DECIDER = "the viewer"


class Actions:
    def __init__(self, path: Path | str) -> None:
        self._path, self._journal = path, open_journal(path)
        self._drivers: list[subprocess.Popen[bytes]] = []

    async def decide(self, row: RunRow, body: dict[str, Any]) -> dict[str, str]:
        row = await driving_run(self._journal, row)
        waiting = {call.id: call for call in await waiting_calls(self._journal, row.id)}
        call, verdict, text = waiting.get(str(body.get("call"))), body.get("verdict"), str(body.get("text") or "")
        if call is None:
            raise UsageError("That call no longer waits. Someone else may have decided.")
        if row.status == "cancelled" and call.reason == "approval":
            raise UsageError("This run was cancelled. Resume it first, if it should go on.")
        if verdict == "edit":  # only the tool's own code can check the new arguments
            if why := await self._why_not_resumed(row):
                raise UsageError(f"Edited arguments need the agent's code. {why}")
            if not isinstance(edited := _json(text), dict):
                raise UsageError("The arguments must be a JSON object.")
            flags = [f"--call={call.id}", "--approve", f"--arguments={plain.dumps(edited)}"]
            flags += [f"--without={name}" for name in call.arguments if name not in edited]
            if trouble := await self._start_resume(row, flags):
                raise UsageError(trouble)
            return {"run": row.id, "message": "Approved with your changes. The run goes on."}
        if verdict not in ("approve", "deny", "retry", "result"):
            raise UsageError(f"{verdict!r} is not a decision.")
        decision = Decision(
            call.id, verdict, text=plain.as_text(_json(text)) if verdict == "result" else text, by=DECIDER
        )
        decision.attempt = int(body["attempt"])  # the one that the person saw
        if not await outside.record_decision(None, self._journal, row.id, decision, None, None):
            raise UsageError("That call no longer waits. Someone else may have decided.")
        return await self._go_on(row, "The decision is recorded.")

    async def resume(self, row: RunRow, body: dict[str, Any]) -> dict[str, str]:
        return await self._go_on(await driving_run(self._journal, row), "")

    async def cancel(self, row: RunRow, body: dict[str, Any]) -> dict[str, str]:
        run = await outside.cancel(self._journal, (await driving_run(self._journal, row)).id)
        return {"run": run.id, "message": f"The run is {run.status}."}

    async def fork(self, row: RunRow, body: dict[str, Any]) -> dict[str, str]:
        if (await driving_run(self._journal, row)).id != row.id or not row.model:
            raise UsageError("Only an agent's top-level run can be forked here. Open its parent.")
        flags = [f"--{name}={body[name]}" for name in ("model", "instructions") if body.get(name)]
        if flags and await self._why_not_resumed(row):
            raise UsageError("The page cannot start this run's agent. Use: stepwell fork --agent FILE.py:NAME")
        edits = Edits(allow_writes=body.get("allow_writes") is True)
        if body.get("message"):
            edits["message"] = str(body["message"])
        if body.get("result"):
            edits["result"] = _json(str(body["result"]))
        forked = await self._journal.row(await fork(self._journal, row.id, int(body["at"]), edits))
        assert forked is not None
        return await self._go_on(forked, "Forked.", flags)

    async def _go_on(self, row: RunRow, done: str, flags: Sequence[str] = ()) -> dict[str, str]:
        trouble = await self._why_not_resumed(row) or await self._start_resume(row, flags)
        return {"run": row.id, "message": f"{done} {trouble or 'The run goes on.'}".strip()}

    async def _why_not_resumed(self, row: RunRow) -> str:
        reference = await reference_of(self._journal, row.id)
        command = f"stepwell resume {row.id} --agent FILE.py:NAME"
        if reference.get("imported"):
            return f"This run was imported, so the page will not run the code that it names. Go on with: {command}"
        if not reference:
            return f"It goes on when the program that started it resumes it, or with: {command}"
        return ""

    async def _start_resume(self, row: RunRow, flags: Sequence[str]) -> str:
        """Returns once the child has written to the run, or with its last words if it ended without doing so."""
        before = await self._seq(row)
        command, folder = [sys.executable, "-P", "-m", "stepwell", "resume", row.id, *flags], None
        if isinstance(self._path, Path):
            folder = self._path.parent.parent if self._path.parent.name == ".stepwell" else None
            command.append(f"--journal={self._path}")
            environment = None
        else:  # anyone on the machine can read a command line, so the password goes by the environment
            command.append(f"--journal={journal_path(self._path)}")
            environment = os.environ | {"STEPWELL_JOURNAL": self._path}
        with tempfile.TemporaryFile() as said:
            child = _detached(command, folder, environment, said)
            self._drivers = [*(driver for driver in self._drivers if driver.poll() is None), child]
            deadline = time.monotonic() + START_PATIENCE
            while child.poll() is None and await self._seq(row) == before and time.monotonic() < deadline:
                await asyncio.sleep(0.05)
            if child.poll() and await self._seq(row) == before:
                said.seek(0)
                last = said.read().decode("utf-8", "replace").strip().rpartition("\n")[2]
                return f"It could not go on: {last.removeprefix('stepwell: ')}"
        return ""

    async def _seq(self, row: RunRow) -> int:
        return ((await self._journal.row(row.id)) or row).seq


def _detached(
    command: list[str], folder: Path | None, environment: dict[str, str] | None, errors: IO[bytes]
) -> subprocess.Popen[bytes]:
    """In a session of its own, so that Ctrl-C on the viewer does not cancel the run."""
    quiet = subprocess.DEVNULL
    try:
        return subprocess.Popen(
            command, cwd=folder, env=environment, stdin=quiet, stdout=quiet, stderr=errors, start_new_session=True
        )
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot start stepwell resume ({error}). Run it from a terminal.") from error


def _json(text: str) -> object:
    """What is not JSON is taken as text."""
    with contextlib.suppress(ValueError):
        return plain.as_json(plain.loads(text))
    return text

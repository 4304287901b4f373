"""The stores that have had no need of a mark yet are refused too, once they carry a newer one."""

import contextlib
import sqlite3
from pathlib import Path

import pytest

from stepwell import StepwellError, ToolContext, events
from stepwell.agentfile.builtins.memory import Notes
from stepwell.evals.running import Setup
from stepwell.journal.memory import MemoryJournal
from stepwell.journal.store import RunRow
from stepwell.testing import ResponseCache, Scripted


def test_newer_notes_are_refused_untouched():
    with contextlib.closing(sqlite3.connect(path := Path("memory.db"))) as database:
        database.execute("PRAGMA user_version = 2")
    before = path.read_bytes()
    with pytest.raises(StepwellError, match=r"format 2.*Upgrade"):
        Notes(path, "clerk").memory_save(ToolContext(None), "Tea at four.")
    assert path.read_bytes() == before


def test_a_newer_response_cache_is_refused():
    Path("replies.jsonl").write_text('{"format": 2, "key": "k", "reply": {"type": "reply"}}\n')
    with pytest.raises(StepwellError, match=r"format 2.*Upgrade"):
        ResponseCache(Scripted(), "replies.jsonl")


async def test_an_eval_that_a_newer_release_began_is_not_resumed():
    journal = MemoryJournal()
    setup = events.Configured("", "", settings={"paths": [], "shuffle": True}, run_id="e", seq=2)
    await journal.append(RunRow("e", seq=2), [events.RunStarted(run_id="e", seq=1), setup])
    with pytest.raises(StepwellError, match=r"newer Stepwell\. Upgrade"):
        await Setup.recorded(journal, "e")

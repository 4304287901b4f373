"""Targets for files: recordings, and the scan of a CSV file."""

import asyncio
import atexit
import contextlib
import csv
import functools
import gzip
import io
import shutil
import tempfile
from pathlib import Path
from unittest import mock

from benchmarks.fuzz.target import Target
from stepwell import Agent, Tool, Workflow, log, read_file, workflow
from stepwell.agent.run import Run
from stepwell.context.strategies import KeepLast
from stepwell.errors import UsageError
from stepwell.events import STORED
from stepwell.files import source
from stepwell.files.limits import Limits
from stepwell.files.result import ReadError
from stepwell.files.tables.delimited import Delimited
from stepwell.journal.location import open_journal
from stepwell.testing import Scripted, call
from stepwell.testing.recording import Recording


@functools.cache
def _folder() -> Path:
    folder = tempfile.mkdtemp(prefix="stepwell-fuzz-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _saved(name: str, data: bytes) -> Path:
    (_folder() / name).write_bytes(data)
    return _folder() / name


def check_recording(data: bytes) -> None:
    """A file that loads can be imported, read back, and exported to a file that loads and says the same."""
    try:
        recording = Recording.load(_saved("recording.jsonl", data))
    except UsageError:
        return
    asyncio.run(_check_import(recording))
    text = recording.text()
    assert Recording.load(_saved("recording.jsonl", text.encode())).text() == text
    recording.masked()


async def _check_import(recording: Recording) -> None:
    journal = open_journal(_folder() / "journal.db")
    try:
        await recording.add_to(journal)
        for run_id, stored in recording.runs.items():
            assert [event.type for event in await journal.events(run_id)] == [event.type for event in stored]
            assert Run.of(recording.state(run_id)).usage.total_tokens is not None
    finally:
        for run_id in recording.runs:
            await journal.delete(run_id)


async def _recordings() -> list[str]:
    @Tool(approval=True)
    def refund(amount: int) -> str:
        log(amount)
        return "Refunded."

    helper = Agent(Scripted(call("refund", amount=2), "Helped."), name="helper", tools=[refund])
    script = Scripted(call("refund", amount=1), call("missing"), "Done.", "Bye.")
    chat = Agent(script, tools=[refund], compression=KeepLast(1), journal=False)
    boss = Agent(Scripted(call("helper", prompt="Help"), "Done."), tools=[helper], journal=False)

    @Workflow(journal=False)
    async def errand(text: str) -> bool:
        await workflow.now()
        return bool(await workflow.ask(text, bool))

    texts = []
    for agent in (chat, boss, errand):
        run = await agent.run("Go")
        texts.append((await Recording.of(agent.open_journal(), run.id)).text())
        waiting = run.pending[0]
        run = await agent.resume(run.id, waiting.result(True) if agent is errand else waiting.approve())
        if agent is chat:
            run = await agent.run("Thanks", conversation=run.conversation)
        texts.append((await Recording.of(agent.open_journal(), run.id)).text())
    return texts


def check_csv(data: bytes) -> None:
    """Rows are counted without parsing them, so the count is held against the rows, and those against `csv`."""
    path = _saved("table.tsv" if data.startswith(b"\t") else "table.csv", data)
    assert len(read_file(path, max_total_output=2000).content) <= 2000
    for size in (source.BLOCK, 5 + len(data) % 32):
        with mock.patch.object(source, "BLOCK", size), path.open("rb") as file, contextlib.suppress(ReadError):
            _check_scan(source.Source(path, file, Limits.resolve({})))


def _check_scan(opened: source.Source) -> None:
    table = Delimited(opened)
    table.text()
    numbered = list(table.rows(range(1 << 40)))
    assert [index for index, _ in numbered] == list(range(table.height)), f"{table.height} rows counted: {numbered}"
    rows = [row for _, row in numbered]
    assert table.width == max(at + 1 for row in rows for at, cell in enumerate(row) if cell.strip()), rows
    assert list(table.rows(range(table.height // 2, table.height))) == numbered[table.height // 2 :]
    text = opened.read_text()
    if not table._unquoted and '\\"' not in text and not table._hint:  # where it departs from `csv` on purpose
        assert rows == [row for row in table._dialect.parse(text) if "".join(row).strip()], rows


def csv_seeds() -> list[bytes]:
    rows = [["id", "name", "note"], [1, "Zoë", 'a "b"\nc'], [], ["", " ", ""], [2, "x,y;z", "1,5"], [3, "", "", "more"]]
    texts = ["sep=;\na;b\n1;2\n", 'a, b\n1, "x, y"\n', 'a,b\n"x\\"y",2\n', 'a,b\n"open,2\n3,4\n', '\ta\n"x" y\t1\n']
    for delimiter, ending in zip(",;\t|", ["\n", "\r\n", "\r", "\n"], strict=True):
        csv.writer(out := io.StringIO(), delimiter=delimiter, lineterminator=ending).writerows(rows)
        texts.append(out.getvalue())
    spelt = [texts[5].encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")]
    return [*(text.encode() for text in texts), *spelt, gzip.compress(spelt[0], mtime=0)]


RECORDING = Target(
    check_recording,
    lambda: [text.encode() for text in asyncio.run(_recordings())],
    [*STORED, '"#1"', '"#2"', "\\ud83d", "\\u0000", "null"],
    is_json_lines=True,
)
CSV = Target(
    check_csv, csv_seeds, ['"', '""', '\\"', '","', ', "', "\r\n", "\n\n", "sep=", "\u00a0", "\u3000", "\ufeff"]
)

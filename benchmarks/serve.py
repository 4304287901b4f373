"""500 streaming runs at once on one `stepwell serve`, through a `kill -9`, and then ten times as many for its memory.

    python -m benchmarks.serve [--runs 500] [--waves 10] [--store sqlite|postgres]

Each run streams 20 words, calls a tool that writes, and streams 20 more. The model, a process of its own, answers
none of a wave's runs until all are connected to it. At the kill a tenth of the runs are inside the write, and the
others halfway through their first or second reply.
Postgres must be on the PATH: source scripts/programs.sh
"""

import argparse
import asyncio
import collections
import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import aiohttp
import psutil
from aiohttp import web

from benchmarks.harness import ROOT, compile_stepwell, print_table
from stepwell.journal.codec import to_plain
from stepwell.journal.location import open_journal
from stepwell.journal.store import Query

WORDS = [f"word{number} " for number in range(20)]
MOST_GROWTH = 1.10
WAVE_SECONDS = 600
AGENT = '''
import asyncio
from stepwell import Agent, Tool, ToolContext

@Tool
async def charge(hang: bool, ctx: ToolContext) -> str:
    """Charge the customer."""
    with open("charges", "a") as charges:
        charges.write(ctx.run_id + "\\n")
    await asyncio.sleep(3600 if hang else 0.05)
    return "charged"

agent = Agent(tools=[charge], name="bench")
'''


def serve_model(listener: socket.socket, together: int) -> None:
    waiting: dict[str, set[str]] = collections.defaultdict(set)
    gates: dict[str, asyncio.Event] = collections.defaultdict(asyncio.Event)

    stalled: set[str] = set()

    async def count_stalled(request: web.Request) -> web.Response:
        return web.json_response(len(stalled))

    def chunk(finish: str | None = None, **delta: object) -> bytes:
        return b"data: %s\n\n" % json.dumps({"choices": [{"delta": delta, "finish_reason": finish}]}).encode()

    async def complete(request: web.Request) -> web.StreamResponse:
        messages = (await request.json())["messages"]
        wave, _, number = messages[0]["content"].partition("-")
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        waiting[wave].add(number)
        if len(waiting[wave]) == together:
            gates[wave].set()
        await gates[wave].wait()
        is_first, hangs = len(messages) == 1, wave == "0" and int(number) % 10 == 0
        stalls = wave == "0" and not hangs and is_first == bool(int(number) % 2)
        with contextlib.suppress(ConnectionError):
            for word in WORDS:
                await response.write(chunk(content=word))
                if stalls and word == WORDS[10] and number not in stalled:
                    stalled.add(number)
                    await asyncio.Event().wait()
                await asyncio.sleep(0.02 + int(number) % 10 / 100)
            if is_first:
                function = {"name": "charge", "arguments": json.dumps({"hang": hangs})}
                await response.write(chunk(tool_calls=[{"index": 0, "id": "1", "function": function}]))
            await response.write(chunk("tool_calls" if is_first else "stop") + b"data: [DONE]\n\n")
        return response

    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    app.router.add_get("/v1/stalled", count_stalled)
    web.run_app(app, sock=listener, print=None, backlog=2048, access_log=None)


class Served:
    def __init__(self, folder: Path, settings: dict[str, str], runs: int) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.origin, self.folder, self._settings = f"http://127.0.0.1:{port}", folder, settings
        self._flags = ["--agent=bench.py", f"--port={port}", f"--max-runs={runs}"]
        (folder / "bench.py").write_text(AGENT)
        self.start()

    def start(self) -> None:
        with (self.folder / "log").open("ab") as log:
            command = [sys.executable, "-m", "stepwell", "serve", *self._flags]
            self.process = psutil.Popen(command, cwd=self.folder, env=self._settings, stderr=log)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    async def stalled(self) -> int:
        async with aiohttp.request("GET", f"{self._settings['OPENAI_BASE_URL']}/stalled") as response:
            return int(await response.json())

    def charges(self) -> collections.Counter[str]:
        path = self.folder / "charges"
        return collections.Counter(path.read_text().split() if path.exists() else ())


@dataclass
class Followed:
    """What one client has received, over however many connections."""

    id: str = ""
    events: list[dict[str, Any]] = field(default_factory=list)
    connections: int = 0
    garbled: int = 0
    """Replies whose deltas, if there were any, do not add up to their text."""
    status: str = ""


async def client(http: aiohttp.ClientSession, served: Served, name: str) -> Followed:
    run = Followed()
    while not run.status:
        try:
            if not run.id:
                key = {"Idempotency-Key": name}
                async with http.post(f"{served.origin}/runs", json={"prompt": name}, headers=key) as response:
                    run.id = (await response.json())["id"]
            await read_stream(http, f"{served.origin}/runs/{run.id}", run)
        except (aiohttp.ClientConnectionError, aiohttp.ClientPayloadError):
            if served.process.poll() is not None:
                raise SystemExit(f"The server ended:\n{(served.folder / 'log').read_text()[-2000:]}") from None
            await asyncio.sleep(0.5)
    return run


async def read_stream(http: aiohttp.ClientSession, url: str, run: Followed) -> None:
    last, text = {"Last-Event-ID": str(run.events[-1]["seq"] if run.events else 0)}, ""
    async with http.get(f"{url}/events", headers=last) as response:
        run.connections += 1
        if response.status == 204:
            async with http.get(url) as read:
                run.status = (await read.json())["status"]
        async for line in response.content:
            if not (line.startswith(b"data: ") and line.endswith(b"\n")):
                continue
            item = json.loads(line[6:])
            if item["type"] == "end":
                run.status = item["status"]
            elif "seq" in item:
                run.events.append(item)
                run.garbled += item["type"] == "reply" and text not in ("", item["text"])
                text = ""
            else:
                text = "" if item["type"] == "discard" else text + item.get("text", "") * (item["type"] == "text")


async def wave(served: Served, number: int, runs: int) -> list[Followed]:
    connector, timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout(None)
    async with aiohttp.ClientSession(connector=connector, timeout=timeout, raise_for_status=True) as http:
        clients = asyncio.gather(*(client(http, served, f"{number}-{each}") for each in range(runs)))
        return await asyncio.wait_for(clients, WAVE_SECONDS)


async def measure(served: Served, location: str, runs: int, waves: int) -> tuple[dict[str, str], list[str]]:
    first = asyncio.create_task(wave(served, 0, runs))
    writing, charged = len(range(0, runs, 10)), len(range(0, runs, 2))
    while not first.done() and (served.charges().total() < charged or await served.stalled() < runs - writing):
        await asyncio.sleep(0.2)
    served.kill()
    served.start()
    killed = await first
    faults, sizes, statuses = await audit(location, killed), [], collections.Counter(run.status for run in killed)
    cpu, began = sum(served.process.cpu_times()[:2]), time.monotonic()
    for number in range(1, waves + 1):
        later = await wave(served, number, runs)
        sizes.append(served.process.memory_info().rss / 2**20)
        faults += await audit(location, later)
        faults["did not finish"] += sum(run.status != "finished" for run in later)
        print(f"wave {number}: {sizes[-1]:.0f} MB after {time.monotonic() - began:.0f} s", file=sys.stderr)
    cpu = sum(served.process.cpu_times()[:2]) - cpu
    charges, stored = served.charges(), len(await open_journal(location).rows(Query()))
    faults["did not finish"] += runs - statuses["finished"] - statuses["paused"]
    faults["paused wrongly"] = abs(statuses["paused"] - writing)
    faults["repeated"] = charges.total() - len(charges) + abs(stored - runs * (waves + 1))
    cut = sum(run.connections > 1 for run in killed)
    figures = {
        "Streams cut by the kill": f"{cut} of {runs}",
        "Then finished": f"{statuses['finished']}",
        "Then paused, with a write's outcome unknown": f"{statuses['paused']}",
        "Runs that ended otherwise": f"{faults['did not finish']}",
        "Events received": f"{faults.pop('events'):,}",
        "Runs with an event lost, duplicated or changed": f"{faults['differs']}",
        "Replies with garbled deltas": f"{faults['garbled']}",
        "Writes or runs repeated": f"{faults['repeated']}",
        f"Memory after {runs:,} runs": f"{sizes[0]:.0f} MB",
        f"Memory after {runs * waves:,} runs": f"{sizes[-1]:.0f} MB",
        "Server's CPU time per run": f"{cpu / runs / waves * 1000:.0f} ms",
    }
    missed = [f"{count} {what}" for what, count in faults.items() if count]
    missed += ["the kill cut too few streams to show anything"] * (cut < runs // 2)
    return figures, missed + ["memory grew"] * (sizes[-1] > sizes[0] * MOST_GROWTH)


async def audit(location: str, runs: list[Followed]) -> collections.Counter[str]:
    journal, found, retried = open_journal(location), collections.Counter[str](), collections.Counter[str]()
    for run in runs:
        stored = [to_plain(event) for event in await journal.events(run.id)]
        found["events"] += len(run.events)
        retried.update(event["error"] for event in stored if event["type"] == "request_failed")
        found["garbled"] += run.garbled
        found["differs"] += [_identity(event) for event in stored] != [_identity(event) for event in run.events]
    for error, count in retried.items():
        print(f"{count} model requests were retried: {error}", file=sys.stderr)
    return found


def _identity(event: dict[str, Any]) -> tuple[object, ...]:
    return event["seq"], event["type"], event["time"], event.get("text"), event.get("output")


@contextlib.contextmanager
def journal_in(store: str, folder: Path) -> Iterator[str]:
    if store == "sqlite":
        yield str(folder / "journal.db")
        return
    from tests.support.postgres import Postgres

    if not shutil.which("postgres"):
        raise SystemExit("postgres is not on the PATH. Run: source scripts/programs.sh")
    with Postgres(fsync="on") as postgres:
        yield postgres.new_journal()


def run_on(store: str, runs: int, waves: int) -> tuple[dict[str, str], list[str]]:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        location = stack.enter_context(journal_in(store, folder))
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=2048))
        command = [sys.executable, "-m", "benchmarks.serve", f"--runs={runs}", f"--model-socket={listener.fileno()}"]
        stack.callback(stack.enter_context(subprocess.Popen(command, cwd=ROOT, pass_fds=[listener.fileno()])).kill)
        settings = {name: value for name, value in os.environ.items() if not name.startswith(("STEPWELL_", "OPENAI_"))}
        settings |= {"STEPWELL_JOURNAL": location, "STEPWELL_MODEL": "openai:bench"}
        settings["OPENAI_BASE_URL"] = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        stack.callback((served := Served(folder, settings, runs)).kill)
        return asyncio.run(measure(served, location, runs, waves))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--waves", type=int, default=10)
    parser.add_argument("--store", choices=["sqlite", "postgres"])
    parser.add_argument("--model-socket", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.model_socket:
        serve_model(socket.socket(fileno=options.model_socket), options.runs)
        return 0
    compile_stepwell()
    stores = [options.store] if options.store else ["sqlite", "postgres"]
    results = {store: run_on(store, options.runs, options.waves) for store in stores}
    columns = [figures for figures, _ in results.values()]
    print_table(["", *stores], [[name, *(figures[name] for figures in columns)] for name in columns[0]])
    missed = [f"{store}: {what}" for store, (_, faults) in results.items() for what in faults]
    for line in missed:
        print(f"Missed on {line}", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())

"""Servers and clients in processes of their own, killed at the worst moments."""

import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from stepwell import Tool
from stepwell.serve.clients import Client, Unreachable
from tests.support.model_server import Raw, by_turn, chunk, reply
from tests.support.processes import STEPWELL, stepwell, stepwell_json, write
from tests.support.serving import serving
from tests.support.tools import logging_tool

STDIO = [*STEPWELL, "serve", "--stdio"]
DYING_CLIENT = """
    import asyncio, os, signal, sys
    from stepwell.serve.clients import Client

    def pay(amount: int):
        print(amount, file=open("paid", "a"), flush=True)
        os.kill(os.getpid(), signal.SIGKILL)

    asyncio.run(Client(sys.argv[1], tools=[pay]).run("Pay."))
"""


def url_of(process):
    return f"ws{process.origin[4:]}/rpc"


async def test_after_both_ends_die_in_a_write_the_client_is_told_and_does_not_run_it(server):
    server.script, log = by_turn(("pay", {"amount": 5}), "Paid."), []
    with serving() as process:
        assert subprocess.run([sys.executable, write("client.py", DYING_CLIENT), url_of(process)]).returncode == -9
    with serving() as process:
        async with Client(url_of(process), tools=[logging_tool("pay", log)]) as client:
            [found] = await client.request("run.list", status="paused")
            assert (found["pending"][0]["reason"], found["pending"][0]["attempt"]) == ("input", 1)
            [call] = (await client.resume(found["id"])).pending
            assert (call.reason, call.arguments) == ("unknown", {"amount": 5})
            assert (await client.resume(found["id"], call.result("It went through."))).output == "Paid."
    assert (Path("paid").read_text(), log) == ("5\n", [])
    assert [tool["function"]["name"] for tool in server.requests[-1]["tools"]] == ["pay"]


async def test_a_result_outlives_the_server_and_is_delivered_to_the_next(server):
    server.script, ran = by_turn(("pay", {}), "Paid."), []
    with serving() as process:

        def pay():
            ran.append(process.kill())
            return "receipt 17"

        async with Client(url_of(process), tools=[pay], patience=0.2) as client:
            with pytest.raises(Unreachable, match=r"Run \w+ is kept"):
                await client.run("Pay.")
            with serving("--port", process.origin.rpartition(":")[2]):
                assert (await client.resume(stepwell_json("runs")[0]["id"])).output == "Paid."
    assert (len(ran), server.requests[-1]["messages"][-1]["content"]) == (1, "receipt 17")


async def test_on_stdio_a_server_that_dies_in_a_reply_is_started_again(server):
    write("noisy.py", "from stepwell import Agent\nprint('noise')\nagent = Agent()")
    heard, log, killed = [], [], threading.Event()
    server.script = [Raw([chunk(content="half"), lambda: killed.wait(90)]), reply(["whole", ("edit", {})]), "Done."]

    def listen(event):
        heard.append(event)
        if event.type == "text" and event.text == "half":
            [child] = [child for child in psutil.Process().children() if "--stdio" in child.cmdline()]
            child.kill()
            killed.set()

    async with Client([*STDIO, "--agent", "noisy.py"], tools=[logging_tool("edit", log)]) as client:
        assert (await client.run("Go.", on_event=listen)).output == "Done."
    live = [getattr(event, "text", "") or event.type for event in heard if event.type in ("text", "discard")]
    numbers = [event.seq for event in heard if hasattr(event, "seq")]
    assert (live[:2], log, numbers) == (["half", "discard"], ["edit"], list(range(1, len(numbers) + 1)))
    assert not [child for child in psutil.Process().children() if "--stdio" in child.cmdline()]


def test_on_stdio_every_line_is_answered_before_the_server_leaves(server):
    lines = '\ufeff{"jsonrpc": "2.0", "id": 1, "method": "server.describe"}\r\n\r\nnonsense\n'
    last = json.dumps({"jsonrpc": "2.0", "id": 2, "method": "run.start", "params": ["Hello"]})
    replies = {
        each["id"]: each
        for each in map(json.loads, stepwell("serve", "--stdio", stdin=lines + last).stdout.splitlines())
    }
    assert (replies[1]["result"]["protocol"], replies[None]["error"]["code"]) == (1, -32700)
    assert stepwell_json("resume", replies[2]["result"]["id"])["output"] == "OK"


def test_the_manuals_javascript_client_runs_a_tool(server):
    if not shutil.which("node") or subprocess.run(["node", "-e", "WebSocket"], capture_output=True).returncode:
        pytest.skip("node 22 or later is not on PATH")
    manual = (Path(__file__).parents[3] / "docs" / "client-tools.md").read_text(encoding="utf-8")
    server.script = [("write_note", {"text": "milk"}), "Noted."]
    with serving() as process:
        script = write(
            "client.mjs",
            manual.partition("```js\n")[2].partition("```")[0].replace("ws://127.0.0.1:8000/rpc", url_of(process)),
        )
        done = subprocess.run(["node", script], capture_output=True, text=True, timeout=120, check=True)
    assert (done.stdout, Path("notes.txt").read_text()) == ("Noted.\n", "milk\n")


@pytest.mark.real_model
@pytest.mark.slow
async def test_the_embedded_model_calls_a_clients_tool():
    asked = []

    @Tool(effect="read")
    def get_weather(city: str):
        """Get the current weather in a city."""
        asked.append(city)
        return "17 degrees and foggy"

    async with Client([*STDIO, "--model", "local"], tools=[get_weather]) as client:
        run = await client.run("What is the weather in Oslo?")
    assert (asked, "17" in run.output) == (["Oslo"], True)

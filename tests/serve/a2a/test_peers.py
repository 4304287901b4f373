"""Real processes: the JavaScript SDK, servers and callers that are killed, and the embedded model."""

import asyncio
import json
import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from stepwell import Agent
from stepwell.a2a import RemoteAgent, text_of
from stepwell.a2a.polling import state_of
from stepwell.journal.location import open_journal
from stepwell.journal.store import Query
from stepwell.serve import AgentServer
from stepwell.serve.a2a import add_a2a
from stepwell.testing import Scripted, call
from tests.support.a2a_served import served
from tests.support.model_server import by_turn
from tests.support.postgres import shared_postgres
from tests.support.processes import start_stepwell, write
from tests.support.serving import Talker, eventually, hosted, serving, shop

AGENT = """
    import pathlib, time
    from stepwell import Agent, Tool

    def note(word):
        with open("calls", "a") as calls:
            print(word, file=calls)

    @Tool
    def pay() -> str:
        note("pay")
        return "paid"

    @Tool(effect="read")
    def look() -> str:
        note("look")
        while not pathlib.Path("go").exists():
            time.sleep(0.01)
        return "seen"

    agent = Agent(tools=[pay, look], name="payer")
"""


def node_modules():
    if node := shutil.which("node"):
        folder = Path(node).resolve().parent.parent / "lib/node_modules"
        if (folder / "@a2a-js/sdk").is_dir():
            return folder
    return pytest.skip("node with a global @a2a-js/sdk is not on PATH")


@pytest.mark.parametrize("binding", ["JSONRPC", "HTTP+JSON"])
async def test_the_javascript_sdk_talks_to_a_served_agent(binding):
    environment = os.environ | {"NODE_PATH": str(node_modules())}
    agent, refunds = shop()
    agent.model = Scripted(call("refund", order=7), "Refunded.", lambda request: asyncio.Event().wait())
    async with served(agent, {"ann": "ann-token"}) as url:
        command = ["node", Path(__file__).with_name("peer.cjs"), url, binding]
        done = await asyncio.to_thread(subprocess.run, command, env=environment, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout) == {
        "binding": binding,
        "skills": ["refund"],
        "asked": ["INPUT_REQUIRED", "refund", {"order": 7}],
        "streamed": "Refunded.",
        "ended": "COMPLETED",
        "stored": "Refunded.",
        "cancelled": "CANCELED",
        "resubscribed": "CANCELED",
        "listed": ["CANCELED", "COMPLETED"],
        "missing": "TaskNotFoundError",
    }
    assert refunds == [7]
    assert "Oslo,3" in agent.model.requests[0].messages[0].text


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
async def test_a_task_that_was_working_at_a_kill_completes_after_a_restart(server, store):
    server.script = by_turn(("pay", {}), ("look", {}), "Paid once.")
    journal = shared_postgres().new_journal() if store == "postgres" else "journal.db"
    flags = "--agent", f"{write('payer.py', AGENT)}:agent", "--journal", journal
    calls, known = write("calls", ""), []
    with serving(*flags) as first:
        waiting = asyncio.create_task(RemoteAgent(first.origin, poll=0.1).send("Pay", on_task=known.append))
        await eventually(lambda: (known and "look" in calls.read_text()) or waiting.done())
    write("go", "")
    more = "--allow-url-host", "127.0.0.1", "--public-url", f"{first.origin}/proxied"
    with serving(*flags, *more, "--port", first.origin.rpartition(":")[2]):
        task = await waiting  # the caller polled on through the restart
        card = await RemoteAgent(first.origin).card()
    assert (card.capabilities.push_notifications, card.supported_interfaces[0].url) == (True, f"{more[-1]}/a2a")
    assert (state_of(known[0]), state_of(task), text_of(task)) == ("working", "completed", "Paid once.")
    assert calls.read_text().split() == ["pay", "look", "look"]


async def test_a_caller_killed_before_it_learns_the_task_gets_the_same_one(server):
    far = Agent(Talker(), journal="far.db")
    add_a2a(app := AgentServer(far))
    killed = threading.Event()

    async def with_a_late_reply(scope, receive, send):
        async def later(message):
            await eventually(lambda: killed.is_set() or scope.get("method") != "POST")
            await send(message)

        await app(scope, receive, later)

    server.script = by_turn(("far", {"prompt": "Work"}), "Finished.")
    async with hosted(with_a_late_reply) as url:
        write(
            "near.py", f"from stepwell import Agent, a2a\nagent = Agent(tools=[a2a.RemoteAgent({url!r}, name='far')])"
        )
        with start_stepwell("run", "Go", "--agent", "near.py:agent") as process:
            await eventually(lambda: far.model.requests or process.poll() is not None)
            process.kill()
        killed.set()
        (row,) = await open_journal().rows(Query())
        assert (await open_journal().events(row.id))[-1].type == "call_started"
        remote = RemoteAgent(url, name="far", metadata=lambda context: {"attempt": context.attempt})
        run = await Agent(tools=[remote]).resume(row.id)
    assert (run.status, run.messages[-2].text.strip()) == ("finished", far.model.answer.strip())
    assert len(far.model.requests) == len(await far.open_journal().rows(Query())) == 1


@pytest.mark.real_model
async def test_the_embedded_model_answers():
    async with served(Agent("local", model_settings={"temperature": 0, "max_tokens": 200})) as url:
        task = await RemoteAgent(url).send("What is the capital of France? Answer in one word.")
    assert "Paris" in text_of(task)

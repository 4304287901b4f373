"""`stepwell serve` in processes of its own, which are stopped and killed."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import openai
import pytest

from tests.support.model_server import by_turn
from tests.support.postgres import journal_url  # noqa: F401
from tests.support.processes import stepwell, stepwell_json, wait_until, write
from tests.support.serving import frames, serving

AGENT = '''
    import os, pathlib, time
    from stepwell import Agent, Tool, ToolContext

    @Tool
    def ship(ctx: ToolContext) -> str:
        """Ship it."""
        with open("shipped", "a") as log:
            log.write(ctx.user + "\\n")
        while not pathlib.Path("go").exists():
            time.sleep(0.01)
        return "shipped"

    @Tool(approval=True)
    def refund() -> str:
        """Refund it."""
        return "refunded"

    @Tool(effect="read")
    def crash() -> str:
        """End the process."""
        while not pathlib.Path("go").exists():
            time.sleep(0.01)
        os._exit(9)

    agent = Agent(tools=[ship, refund, crash], name="shop")
'''
SHOP = ("--agent", "shop.py")


@pytest.fixture(autouse=True)
def shop(isolated):
    write("shop.py", AGENT)


def start(process, wait=0):
    return httpx.post(f"{process.origin}/runs?wait={wait}", json={"prompt": "my secret"}, timeout=90).json()["id"]


def outcome(process, run_id):
    return httpx.get(f"{process.origin}/runs/{run_id}?wait=60", timeout=90).json()


def test_sigterm_lets_a_write_finish_and_the_next_server_goes_on(server):
    server.script = by_turn(("ship", {}), "Done")
    with serving(*SHOP) as first:
        run_id = start(first)
        wait_until(Path("shipped").exists)
        with httpx.stream("GET", f"{first.origin}/runs/{run_id}/events", timeout=60) as stream:
            first.terminate()
            wait_until(lambda: "Draining" in first.log.read_text())
            Path("go").touch()
            before = frames(stream.read().decode())
        assert first.wait(60) == 0
    assert (before[-1]["event"], len(server.requests)) == ("reconnect", 1)
    with serving(*SHOP) as second:
        last = {"Last-Event-ID": str(before[-2]["id"])}
        after = frames(httpx.get(f"{second.origin}/runs/{run_id}/events", headers=last, timeout=60).text)
        assert list(httpx.get(second.origin).json()) == ["runs", "OpenAI", "JSON-RPC", "A2A"]
        assert httpx.get(f"{second.origin}/.well-known/agent-card.json").json()["name"] == "shop"
        second.send_signal(signal.SIGINT)
        assert second.wait(60) == 0
    run = after[-1]["data"]
    assert (run["output"], Path("shipped").read_text()) == ("Done", "default\n")
    assert [frame["id"] for frame in before + after if "id" in frame] == list(range(1, run["seq"] + 1))
    log = first.log.read_text() + second.log.read_text()
    assert ("default POST /runs 201" in log, "secret" in log, "Traceback" in log) == (True, False, False)


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_after_kill_9_a_write_is_not_repeated_and_the_cli_can_settle_it(server, store, request):
    if store == "postgres":
        os.environ["STEPWELL_JOURNAL"] = request.getfixturevalue("journal_url")
    server.script = by_turn(("ship", {}), "Done")
    with serving(*SHOP) as first:
        run_id = start(first)
        wait_until(Path("shipped").exists)
    with serving(*SHOP) as second:
        wait_until(lambda: outcome(second, run_id)["status"] == "paused")
        assert outcome(second, run_id)["pending"][0]["reason"] == "unknown"
        assert stepwell_json("resume", run_id, "--result", '"it went"', expect=None)["id"] == run_id
        assert (outcome(second, run_id)["output"], Path("shipped").read_text()) == ("Done", "default\n")


@pytest.mark.slow
def test_a_second_server_streams_a_run_and_takes_it_over(server, journal_url):  # noqa: F811
    os.environ["STEPWELL_JOURNAL"] = journal_url
    server.script = by_turn(("ship", {}), "Done")
    with serving(*SHOP) as first:
        run_id = start(first)
        wait_until(Path("shipped").exists)
        with serving(*SHOP) as second, httpx.stream("GET", f"{second.origin}/runs/{run_id}/events", timeout=60) as sse:
            first.kill()
            *stored, end = frames(sse.read().decode())
    assert [frame["id"] for frame in stored] == list(range(1, end["data"]["seq"] + 1))
    assert (end["data"]["pending"][0]["reason"], Path("shipped").read_text()) == ("unknown", "default\n")


def test_a_run_that_kills_three_servers_is_paused(server):
    server.script = by_turn(("crash", {}))
    with serving(*SHOP) as first:
        run_id = start(first)
        Path("go").touch()
        assert first.wait(60) == 9
    for _ in range(2):
        stepwell("serve", *SHOP, "--port", 0, expect=9)
    with serving(*SHOP) as last:
        run = outcome(last, run_id)
    assert (run["status"], run["pending"], "died 3 times" in run["error"]) == ("paused", [], True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([*SHOP], "No model is configured"),
        ([*SHOP, "--host", "0.0.0.0"], "STEPWELL_TOKEN"),
        ([*SHOP, "--max-runs", "0"], "max_runs"),
        ([*SHOP, "--pause-timeout", "soon"], "not a number"),
        ([*SHOP, "--mcp", "--max-queue", "3"], "--max-queue does not apply to --mcp"),
    ],
)
def test_mistakes_are_reported_before_serving(words, message, capsys):
    from stepwell.cli.main import main

    try:
        code = main(["serve", "--port", "0", *words])
    except SystemExit as stopped:
        code = stopped.code
    assert (code, message in capsys.readouterr().err) == (2, True)


@pytest.mark.parametrize("examples", [5, pytest.param(100, marks=[pytest.mark.slow, pytest.mark.timeout(1200)])])
def test_schemathesis_finds_no_5xx_and_no_answer_outside_the_document(server, examples):
    server.script = lambda body: ("refund", {}) if len(str(body["messages"])) % 2 else "OK"
    os.environ["STEPWELL_TOKEN"] = "t"
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    phases = "fuzzing" if examples < 10 else "coverage,fuzzing,stateful"
    with serving(*SHOP) as process:
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{process.origin}/openapi.json", "--seed=1"]
        options = [f"--checks={checks}", f"--phases={phases}", f"-n{examples}", "-HAuthorization: Bearer t"]
        done = subprocess.run([*command, *options, "--request-timeout=60"], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        assert "Tested: 12" in done.stdout
        assert httpx.get(f"{process.origin}/runs", headers={"Authorization": "Bearer t"}).json()["runs"]
    assert "Traceback" not in process.log.read_text()


@pytest.mark.slow
@pytest.mark.real_model
def test_the_openai_sdk_streams_from_the_embedded_model():
    with serving("--model", "local") as process, openai.OpenAI(base_url=f"{process.origin}/v1", api_key="x") as client:
        messages = [{"role": "user", "content": "What is the capital of France? Answer in one sentence."}]
        stream = client.chat.completions.create(model="agent", messages=messages, stream=True)
        pieces = [piece.choices[0].delta.content or "" for piece in stream]
    assert ("Paris" in "".join(pieces), len(pieces) > 4) == (True, True)

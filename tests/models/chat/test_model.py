import asyncio
import email.utils
import json
import os
import socket
import ssl
import subprocess
import sys
import time
from pathlib import Path

import pytest
import trustme

from stepwell import Agent, Attachment, Tool
from stepwell.agent import asking
from stepwell.errors import UsageError
from stepwell.models.chat.http import Silence
from stepwell.testing import Scripted
from tests.support.model_server import CUT, DONE, ModelServer, Raw, chunk, error

ONCE = {"max_retries": 0}


@pytest.fixture(autouse=True)
def _short_backoff(monkeypatch):
    monkeypatch.setattr(asking, "FIRST_BACKOFF", 0.01)


@Tool(effect="read")
def look():
    """Look."""
    return "seen", Attachment.from_bytes(b"png", "image/png")


def journal_bytes():
    return b"".join(path.read_bytes() for path in Path(".stepwell").iterdir() if path.suffix in (".db", ".db-wal"))


async def test_settings_reach_the_wire_and_secrets_stay_out_of_the_journal(server):
    os.environ["OPENAI_API_KEY"] = "sk-very-secret"
    server.script = [("look", {}), "done"]
    sampling = {"temperature": 0, "max_tokens": 9, "stop": ["END"], "seed": 1, "reasoning_effort": "low"}
    extras = {"tool_choice": "look", "extra_body": {"user": "body-secret"}, "extra_headers": {"X-Key": "head-secret"}}
    await Agent(instructions="Be brief.", tools=[look], model_settings=sampling | extras).run("go")
    first, second = server.requests
    assert first.items() >= (sampling | {"model": "test", "stream": True, "user": "body-secret"}).items()
    assert first["messages"] == [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "go"}]
    assert (first["tool_choice"]["function"], second["tool_choice"]) == ({"name": "look"}, "auto")
    assert (server.headers[0]["Authorization"], server.headers[0]["X-Key"]) == ("Bearer sk-very-secret", "head-secret")
    assert b"Be brief." in journal_bytes()
    assert b"secret" not in journal_bytes()
    assert server.connections == 1


async def test_a_tools_image_follows_all_the_results(server):
    server.script = [[("look", {}), ("look", {})], "done"]
    assert (await Agent(tools=[look]).run("go")).output == "done"
    messages = server.requests[1]["messages"]
    assert [message["role"] for message in messages] == ["user", "assistant", "tool", "tool", "user", "user"]
    assert messages[-1]["content"][1]["image_url"]["url"] == "data:image/png;base64,cG5n"


@pytest.mark.parametrize(
    "trouble",
    [
        error(429, "You exceeded your rate limit"),
        error(500),
        Raw([b"<html><h1>Bad gateway</h1></html>"], 502),
        Raw([chunk(content="half an ans"), CUT]),
        Raw([chunk(content="half an ans")]),
        Raw([chunk(content="half an ans"), chunk("error"), DONE]),
        Raw([b"data: {not json}\n\n", chunk("stop"), DONE]),
    ],
)
async def test_passing_trouble_is_retried_and_its_text_taken_back(server, trouble):
    server.script = [trouble, "whole"]
    shown = ""
    async for event in Agent().stream("go"):
        shown = "" if event.type == "discard" else shown + event.text if event.type == "text" else shown
    assert (shown, event.output) == ("whole", "whole")


@pytest.mark.parametrize(
    ("refusal", "cure"),
    [
        (error(401, "Incorrect API key provided: sk-very-secret"), "Check OPENAI_API_KEY"),
        (error(429, "You exceeded your current quota", code="insufficient_quota"), "quota is spent"),
        (error(402), "quota is spent"),
        (error(404, "no such model"), "model's name"),
        (error(400, "temperature is too high"), "temperature is too high"),
        (Raw([], 307, {"Location": "/elsewhere"}), "Redirects are not followed"),
        (Raw([b"<!doctype html>"], 200, {"Content-Type": "text/html"}), "web page"),
    ],
)
async def test_what_cannot_pass_is_not_retried(server, refusal, cure):
    os.environ["OPENAI_API_KEY"] = "sk-very-secret"
    server.script = [refusal]
    run = await Agent().run("go")
    assert (run.status, len(server.requests)) == ("failed", 1)
    assert cure in run.error
    assert b"sk-very-secret" not in journal_bytes()


@pytest.mark.parametrize("form", ["seconds", "milliseconds", "date"])
async def test_retry_after_is_waited_out(server, form):
    header = {
        "seconds": {"Retry-After": "0.4"},
        "milliseconds": {"retry-after-ms": "400"},
        "date": {"Retry-After": email.utils.formatdate(time.time() + 3, usegmt=True)},
    }[form]
    server.script = [error(429, headers=header), "ok"]
    assert (await Agent().run("go")).output == "ok"
    assert server.times[1] - server.times[0] >= 0.39


async def test_running_out_of_retries_leaves_the_run_resumable(server):
    server.script = [error(503)] * 3 + [error(429, headers={"Retry-After": "3600"}), "ok"]
    agent = Agent(model_settings={"max_retries": 2})
    run = await agent.run("go")
    assert (run.status, run.error_kind, len(server.requests)) == ("failed", "unavailable", 3)
    assert "wait of 3600 s" in (await agent.resume(run.id)).error
    assert (await agent.open_journal().row(run.id)).wake_at > time.time() + 3000
    assert (await agent.resume(run.id)).output == "ok"


@pytest.mark.parametrize(
    ("pieces", "setting"),
    [
        ([30], "first_byte_timeout"),
        ([b": ping\n\n", 0.05] * 600, "first_byte_timeout"),
        ([chunk(content="a"), 30], "chunk_timeout"),
    ],
    ids=["silent", "only pings", "stalled"],
)
async def test_each_silence_has_its_own_timeout(server, pieces, setting):
    server.script = [Raw(pieces)]
    run = await Agent(model_settings=ONCE | {setting: 0.2}).run("go")
    assert run.error_kind == "timeout"
    assert setting in run.error


async def test_a_slow_start_and_a_long_stream_are_not_stalls(server):
    server.script = [Raw([1.2, *[chunk(content="a"), 0.1] * 15, DONE, 30])]
    assert (await Agent(model_settings=ONCE | {"chunk_timeout": 1}).run("go")).output == "a" * 15


async def test_what_arrives_while_the_loop_is_blocked_is_a_sign_of_life():
    ours, theirs = socket.socketpair()
    reader, writer = await asyncio.open_connection(sock=ours)
    with theirs, Silence(0.05, 30) as silence:
        theirs.send(b"a")
        time.sleep(0.1)
        assert await reader.read(1) == b"a"
        silence.alive()
        await asyncio.sleep(0.01)
    writer.close()


async def test_a_handshake_that_hangs_is_a_connect_timeout():
    with socket.create_server(("127.0.0.1", 0)) as mute:
        os.environ["OPENAI_BASE_URL"] = f"https://127.0.0.1:{mute.getsockname()[1]}/v1"
        run = await Agent("openai:m", model_settings=ONCE | {"connect_timeout": 0.2}).run("go")
    assert "connect_timeout" in run.error


async def test_a_server_that_is_down_is_named():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        os.environ["OPENAI_BASE_URL"] = url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert f"Cannot reach {url}" in (await Agent("openai:m", model_settings=ONCE).run("go")).error


async def test_a_server_that_does_not_stream(server):
    message = {
        "content": None,
        "tool_calls": [{"id": n, "function": {"name": "look", "arguments": "{}"}} for n in "ab"],
    }
    bodies = [{"choices": [{"message": m, "finish_reason": "stop"}]} for m in (message, {"content": "ok"})]
    server.script = [
        Raw([json.dumps(body, indent=1).encode()], headers={"Content-Type": "application/json"}) for body in bodies
    ]
    run = await Agent(tools=[look]).run("go")
    assert (run.output, [message.text for message in run.messages if message.call]) == ("ok", ["seen", "seen"])
    assert run.usage.estimated


async def test_fields_that_a_server_refuses_are_changed(server):
    refusals = ["Unknown parameter: 'stream_options'", "'max_tokens' is not supported. Use 'max_completion_tokens'"]
    server.script = [*(error(400, text) for text in refusals), "ok"]
    assert (await Agent(model_settings={"max_tokens": 5}).run("go")).output == "ok"
    assert server.requests[-1].keys() == {"model", "stream", "max_completion_tokens", "messages"}


async def test_signed_reasoning_goes_back_only_to_the_model_that_wrote_it(server):
    thought = Raw([chunk(reasoning_details=[{"data": "sealed"}]), chunk("stop", content="one"), DONE])
    server.script = [thought, "two", "three"]
    for model in ("openai:a", "openai:a", "openai:b"):
        await Agent(model).run("go", conversation="talk")
    assert ["sealed" in json.dumps(request) for request in server.requests] == [False, True, False]


async def test_the_proxy_and_its_exemptions(server):
    with ModelServer() as proxy:
        os.environ |= {"http_proxy": f"http://ana:pw@127.0.0.1:{proxy.server_port}", "no_proxy": "other.test"}
        await Agent().run("go")
        os.environ["no_proxy"] = "other.test, 127.0.0.1"
        await Agent().run("go")
    assert (proxy.paths, server.paths) == ([f"{server.url}/chat/completions"], ["/v1/chat/completions"])
    assert proxy.headers[0]["Proxy-Authorization"] == "Basic YW5hOnB3"


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
async def test_a_private_certificate_authority(variable, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path("ca.pem")
    with ModelServer(tls=context) as secure:
        os.environ["OPENAI_BASE_URL"] = secure.url
        assert "Set SSL_CERT_FILE" in (await Agent("openai:m").run("go")).error
        os.environ[variable] = str(tmp_path / "ca.pem")
        assert (await Agent("openai:m").run("go")).output == "OK"
        os.environ[variable] = "missing.pem"
        with pytest.raises(UsageError, match=variable):
            await Agent("openai:m").run("go")


async def test_a_header_cannot_be_split(server):
    with pytest.raises(UsageError, match="'X-User' holds a line break"):
        await Agent(model_settings={"extra_headers": {"X-User": "a\r\nX-Admin: yes"}}).run("go")
    assert server.requests == []


async def test_a_kept_connection_that_the_server_dropped_costs_no_retry(server):
    def hang_up(body):
        if len(server.requests) == 2:
            raise ConnectionError
        return "ok"

    server.script, agent = hang_up, Agent(model_settings=ONCE)
    assert [(await agent.run("go")).output for _ in range(2)] == ["ok", "ok"]


async def test_another_models_call_ids_are_replaced(server):
    odd = {"index": 0, "id": "functions.look:0|" + "x" * 80, "function": {"name": "look", "arguments": "{}"}}
    server.script = [Raw([chunk("tool_calls", tool_calls=[odd]), DONE]), "one", "two"]
    for model in ("openai:a", "openai:b"):
        assert (await Agent(model, tools=[look]).run("go", conversation="talk")).status == "finished"
    assert [odd["id"] in json.dumps(request) for request in server.requests] == [False, True, False]


async def test_more_than_a_hundred_requests_are_in_flight_at_once(server):
    def wait_for_all():
        while len(server.requests) < 120:
            time.sleep(0.05)

    server.script = lambda body: Raw([wait_for_all, chunk("stop", content="ok"), DONE])
    agent = Agent(model_settings=ONCE | {"first_byte_timeout": 60})
    assert {run.output for run in await asyncio.gather(*(agent.run("go") for _ in range(120)))} == {"ok"}


def test_nothing_is_left_unclosed_and_a_large_prompt_draws_no_warning(server):
    program = "import stepwell; a = stepwell.Agent(); print(a.run_sync('x' * 2**21).output, a.run_sync('y').output)"
    done = subprocess.run([sys.executable, "-X", "dev", "-c", program], capture_output=True, text=True)
    assert done.stdout == "OK OK\n"
    assert "Warning" not in done.stderr
    assert "Unclosed" not in done.stderr


async def test_any_object_with_complete_is_a_model():
    assert (await Agent(Scripted("mine")).run("go")).output == "mine"

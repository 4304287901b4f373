import asyncio

import httpx2
import pytest

from stepwell.mcp import McpError, McpServer
from stepwell.testing import call
from tests.support.mcp_bare import BareHttp
from tests.support.mcp_runs import free_port, progress_of, received, results, run_calls


@pytest.fixture
def http():
    with BareHttp() as running:
        yield running


@pytest.fixture
async def client(http):
    async with McpServer(http.url, trusted=True) as server:
        yield server


async def test_headers_are_sent_and_the_session_is_ended(http):
    async with McpServer(http.url, headers={"Authorization": "Bearer abc"}) as server:
        assert results(await run_calls(server, call("echo", text="hi"))) == ["hi"]
    assert {headers["Authorization"] for headers in http.headers} == {"Bearer abc"}
    assert (http.opened, http.sessions) == (1, set())


async def test_an_auth_object_and_a_url_without_its_path(http):
    async with McpServer(http.url.removesuffix("/mcp"), auth=httpx2.BasicAuth("a", "b")) as server:
        assert await server.get_tools()
    assert http.headers[-1]["Authorization"] == "Basic YTpi"


@pytest.mark.parametrize("status", [404, 400])
async def test_an_expired_session_is_reopened_and_the_write_sent_once(http, client, status):
    def expire():
        http.sessions.clear()

    http.unknown_session = status
    run = await run_calls([expire, client], call("expire"), call("echo", text="paid"))
    assert (results(run)[1], http.opened, len(received("tools/call"))) == ("paid", 2, 1)


async def test_reopening_spares_the_calls_still_in_flight(http, client):
    slow = asyncio.create_task(run_calls(client, call("sleep", seconds=1)))
    while not received("tools/call"):
        await asyncio.sleep(0.01)
    http.on_call = [404]
    assert results(await run_calls(client, call("echo"))) == ["echo"]
    assert results(await slow) == ["sleep"]


@pytest.mark.parametrize("fault", ["drop", "resumable", 302, 303, 500, 502, 503, 504])
async def test_a_write_that_may_have_run_is_never_resent(http, client, fault):
    http.on_call = [fault, "would be the second attempt"]
    run = await run_calls(client, call("echo"))
    assert (run.status, run.pending[0].reason) == ("paused", "unknown")
    assert http.on_call == ["would be the second attempt"]


async def test_a_read_is_resent_but_not_for_ever(http, client):
    http.on_call = ["drop", 502]
    assert results(await run_calls(client, call("peek"))) == ["peek"]
    http.on_call = ["drop"] * 4
    assert "closed the connection" in results(await run_calls(client, call("peek")))[0]
    assert http.on_call == ["drop"]


async def test_a_refusal_is_definite_and_a_rate_limit_is_waited_out(http, client):
    http.on_call = [401, 429, 429]
    refused, waited = results(await run_calls(client, call("echo"), call("echo")))
    assert refused.endswith("answered HTTP 401. Check the credentials in its headers")
    assert waited == "echo"


async def test_a_url_that_takes_no_post_is_told_of_the_older_transport(http, client):
    http.on_call = [405]
    assert "SSE transport is not supported" in results(await run_calls(client, call("echo")))[0]


async def test_a_write_waits_for_a_restart(http, client):
    await client.get_tools()
    http.__exit__()
    running = asyncio.create_task(run_calls(client, call("echo")))
    await asyncio.sleep(0.5)
    with BareHttp(http.server_port):
        assert results(await running) == ["echo"]
    assert len(received("tools/call")) == 1


async def test_with_the_server_down_a_run_starts_and_its_write_fails_definitely(http, capfd):
    async with McpServer(http.url, retries=1) as server:
        await server.get_tools()
        http.__exit__()
        run = await run_calls(server, call("echo"))
    assert run.status == "finished"
    assert "cannot be reached" in results(run)[0]
    assert "Using its last list of tools" in capfd.readouterr().err


async def test_concurrent_runs_each_get_their_own_log(http, client):
    runs = await asyncio.gather(*(run_calls(client, call("log", text=str(n), before=0.2)) for n in range(10)))
    assert [await progress_of(run) for run in runs] == [[f"warning: {n}"] for n in range(10)]
    assert http.opened == 1


async def test_an_error_names_the_server_but_no_secret():
    port = free_port()
    with pytest.raises(McpError, match=f"The MCP server 127.0.0.1:{port} cannot be reached") as caught:
        await McpServer(f"http://me:hunter2@127.0.0.1:{port}/mcp?key=hunter2").get_tools()
    assert "hunter2" not in str(caught.value)

import aiohttp
import pytest

from stepwell.errors import UsageError
from stepwell.serve import AgentServer
from stepwell.serve.triggers import add_webhooks
from tests.support.agentfiles import agentfile, loaded
from tests.support.serving import hosted, serving


def hook(endpoint, **more):
    return {"type": "webhook", "endpoint": endpoint, **more}


async def test_a_webhook_queues_a_run_of_the_agent_it_aims_at(server):
    server.script = lambda body: " ".join(each["content"] for each in body["messages"] if each["role"] != "assistant")
    agents = {"desk": {"metadata": {"role": "clerk"}, "triggers": [hook("ask")]}, "audit": {"metadata": {"goal": "x"}}}
    app = AgentServer(
        loaded(agents=agents, triggers=[hook("/hooks/audit", target_agent="audit")]), tokens={"a": "T" * 32}
    )
    assert add_webhooks(app) == {"webhooks": "POST /hooks/audit (for audit), POST /ask"}
    async with hosted(app) as origin, aiohttp.ClientSession(origin) as stranger:
        assert (await stranger.post("/ask", json={"message": "Hi"})).status == 401
        async with aiohttp.ClientSession(origin, headers={"Authorization": f"Bearer {'T' * 32}"}) as client:

            async def answer(endpoint, key=None, **body):
                response = await client.post(endpoint, json=body, headers=key and {"Idempotency-Key": key})
                run = await (await client.get(response.headers["Location"], params={"wait": 60})).json()
                assert (response.status, await response.json()) == (202, {"run_id": run["id"], "status": "queued"})
                return run["output"]

            assert await answer("/ask", message="One", thread_id="t") == "You are a clerk. One"
            assert await answer("/ask", message="Two", thread_id="t") == "You are a clerk. One Two"
            assert [await answer("/hooks/audit", "k", message="Look") for _ in range(2)] == ["Goal: x Look"] * 2
            for body in ({}, {"message": " "}, {"message": 3}, []):
                assert (await client.post("/ask", json=body)).status == 422
            assert (await client.post("/ask", json={"message": "Hi", "thread_id": [1]})).status == 400
    assert len(server.requests) == 3


def test_an_endpoint_cannot_hide_one_of_the_servers_own(server):
    with pytest.raises(UsageError, match="already answers at /runs"):
        add_webhooks(AgentServer(loaded({"triggers": [hook("/runs")]})))


async def test_serve_finds_the_agentfile_and_its_webhook(server):
    agentfile({"triggers": [hook("/ask")]}, governance={"rate_limit": "50_rps"})
    with serving() as process:
        async with aiohttp.ClientSession(process.origin) as client:
            queued = await (await client.post("/ask", data='{"message": "Hi"}')).json()
            assert (await (await client.get(f"/runs/{queued['run_id']}?wait=60")).json())["output"] == "OK"
        assert "POST /ask" in process.log.read_text()

import asyncio
import base64
import contextlib
import hashlib
import hmac
import json
import logging

import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from stepwell import Agent, Tool, Workflow, workflow
from stepwell.errors import JournalError, OutcomeUnknown, UsageError
from stepwell.serve import AgentServer, pauses, sse
from stepwell.testing import call
from tests.support.serving import Talker, eventually, frames, hosted, shop

pytestmark = pytest.mark.timeout(90)
TOKENS = {"ann": "token-of-ann", "bob": "token-of-bob"}
BOB = {"Authorization": "Bearer token-of-bob"}


@contextlib.asynccontextmanager
async def client_of(agent, **options):
    async with (
        hosted(app := AgentServer(agent, tokens=TOKENS, sweep_seconds=0.02, **options)) as origin,
        httpx.AsyncClient(base_url=origin, headers={"Authorization": "Bearer token-of-ann"}, timeout=60) as client,
    ):
        client.service = app.service
        yield client


async def started(client, prompt="Hi", wait=60, **body):
    response = await client.post("/runs", params={"wait": wait}, json={"prompt": prompt, **body})
    assert response.status_code == 201, response.text
    return response.json()


async def test_a_run_is_started_approved_continued_and_listed():
    agent, refunds = shop()
    async with client_of(agent) as client:
        run = await started(client, metadata={"plan": "pro"})
        assert (run["status"], run["metadata"], run["pending"][0]["name"]) == ("paused", {"plan": "pro"}, "refund")
        early = await client.post(f"/runs/{run['id']}/continue", json={"prompt": "More"})
        assert (early.status_code, "waits for a decision" in early.text) == (409, True)
        decision = {"call": run["pending"][0]["id"], "verdict": "approve", "arguments": {"order": "x"}}
        assert (await client.post(f"/runs/{run['id']}/decisions", json=decision)).status_code == 400
        decision["arguments"] = {"order": 8}
        done = (await client.post(f"/runs/{run['id']}/decisions?wait=60", json=[decision])).json()
        assert (done["status"], done["output"], done["usage"]["steps"], refunds) == ("finished", "w0 w1 w2 ", 2, [8])
        assert (await client.post(f"/runs/{run['id']}/decisions", json=decision)).status_code == 409
        more = await client.post(f"/runs/{run['id']}/continue?wait=60", json={"prompt": "More"})
        assert (await client.get(more.headers["location"])).json()["conversation"] == run["conversation"]
        assert len(agent.model.requests[-1]) == 5
        page = (await client.get("/runs?limit=1")).json()
        rest = (await client.get("/runs", params={"before": page["next"]})).json()
        assert [each["id"] for each in page["runs"] + rest["runs"]] == [more.json()["id"], run["id"]]
        assert (await client.post(f"{more.headers['location']}/cancel")).json()["status"] == "cancelled"
        assert (await client.post(f"{more.headers['location']}/resume?wait=60")).json()["status"] == "paused"


async def test_no_route_shows_another_users_run():
    agent, refunds = shop()
    async with client_of(agent) as client:
        run = await started(client)
        bodies = {"continue": {"prompt": "x"}, "decisions": {"call": run["pending"][0]["id"], "verdict": "approve"}}
        paths = (await client.get("/openapi.json")).json()["paths"]
        tried = [(method, path) for path in paths if "{id}" in path for method in paths[path]]
        assert len(tried) == 6
        for method, path in tried:
            real, unreal = [
                await client.request(method, path.format(id=name), headers=BOB, json=bodies.get(path.split("/")[-1]))
                for name in (run["id"], "f" * 16)
            ]
            assert (real.status_code, real.text.replace(run["id"], "f" * 16)) == (404, unreal.text)
            assert (await client.request(method, path, headers={"Authorization": "Bearer x"})).status_code == 401
        assert ((await client.get("/runs", headers=BOB)).json()["runs"], refunds) == ([], [])


async def test_a_request_sent_twice_starts_one_run_and_retries_one_call():
    attempts = []

    @Tool
    def pay() -> str:
        """Pay."""
        attempts.append(1)
        raise OutcomeUnknown("no answer")

    async with client_of(Agent(Talker(calls=[call("pay")]), tools=[pay])) as client:
        client.headers["Idempotency-Key"] = "k"
        run, again = await asyncio.gather(started(client), started(client))
        assert (run["id"], attempts) == (again["id"], [1])
        path, retry = f"/runs/{run['id']}/decisions?wait=60", {"call": run["pending"][0]["id"], "verdict": "retry"}
        assert "needs the pending call's attempt" in (await client.post(path, json=retry)).text
        statuses = [(await client.post(path, json=retry | {"attempt": 1})).status_code for _ in range(2)]
        assert (statuses, attempts) == ([200, 400], [1, 1])


async def test_a_run_outlives_its_client_and_its_stream_resumes(monkeypatch):
    monkeypatch.setattr(sse, "KEEP_ALIVE_SECONDS", 0.02)
    model = Talker(held=True)
    async with client_of(Agent(model, instructions="The operator's secret")) as client:
        path, before = f"/runs/{(await started(client, wait=0))['id']}/events", ""
        async with client.stream("GET", path) as stream:
            async for text in stream.aiter_text():
                if "event: text" in (before := before + text) and before.endswith(": keep-alive\n\n"):
                    break
        had = [frame["id"] for frame in frames(before) if "id" in frame]
        async with client.stream("GET", path, headers={"Last-Event-ID": str(had[-1])}) as stream:
            after = await anext(texts := stream.aiter_text())
            model.go.set()
            after = frames(after + "".join([text async for text in texts]))
        last = after[-1]["data"]
        assert (after[0]["event"], after[-1]["event"], last["output"]) == ("discard", "end", model.answer)
        assert "".join(frame["data"]["text"] for frame in after if frame["event"] == "text") == model.answer
        assert had + [frame["id"] for frame in after if "id" in frame] == list(range(1, last["seq"] + 1))
        assert (await client.get(path, headers={"Last-Event-ID": str(last["seq"])})).status_code == 204
        assert (await client.get(path, headers={"Last-Event-ID": "soon"})).status_code == 400
        assert "secret" not in before
        await eventually(lambda: not client.service._drivers.feeds.open)


async def test_a_socket_that_is_never_read_does_not_stall_the_run():
    model = Talker(held=True)
    model.answer = ("x" * 100_000 + " ") * 100
    async with client_of(Agent(model)) as client:
        run = await started(client, wait=0)
        async with client.stream("GET", f"/runs/{run['id']}/events"):
            model.go.set()
            assert (await client.get(f"/runs/{run['id']}?wait=60")).json()["status"] == "finished"
        await eventually(lambda: not client.service._drivers.feeds.open)


async def test_limits_are_answered_with_413_and_429():
    async def endless():
        for _ in range(20):
            yield b" " * 100

    async with client_of(Agent(model := Talker(held=True)), max_body=1000, max_runs=1, max_queue=1) as client:
        for body in (b" " * 1001, endless()):
            assert (await client.post("/runs", content=body)).status_code == 413
        answers = [await client.post("/runs", json={"prompt": "Hi"}) for _ in range(3)]
        assert [each.status_code for each in answers] == [201, 201, 429]
        assert answers[2].headers["retry-after"] == "1"
        assert (await client.get("/health")).json() == {"status": "ok", "running": 1, "queued": 1}
        model.go.set()


@pytest.mark.parametrize(
    ("body", "why"),
    [
        (b"", "not JSON"),
        (b"[]", "must be a JSON object"),
        (b'{"prompt": " "}', "The prompt is empty"),
        (b'{"prompt": 3}', "prompt: Input should be a valid string"),
        (b'{"prompt": "x", "model": "openai:other"}', "there is no field model (there are: prompt, files"),
        (b'{"prompt": "x", "files": ["notes.txt"]}', "files.0 must be a JSON object"),
        (b'{"prompt": "x", "metadata": {"stepwell": {}}}', "reserved"),
        (b'{"prompt": "x", "metadata": {"n": NaN}}', "not finite"),
        (b'{"prompt": "x", "metadata": {"n": %s}}' % (b"[" * 100 + b"]" * 100), "nested"),
        (b"[" * 100_000, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_body_is_explained_and_starts_nothing(body, why):
    app = AgentServer(Agent(Talker()))
    async with app.lifespan(), httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://test") as client:
        response = await client.post("/runs", content=body)
        assert (response.status_code, why in response.json()["error"]["message"]) == (400, True), response.text
        assert (await client.get("/runs")).json()["runs"] == []


async def test_a_body_in_any_usual_spelling_reads_the_same():
    text = json.dumps({"prompt": "Café\0", "files": [{"name": "a.txt", "base64": "aGVsbG8"}]}, ensure_ascii=False)
    async with client_of(Agent(model := Talker())) as client:
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
            assert (await client.post("/runs?wait=60", content=text.encode(encoding))).status_code == 201
        assert (await client.post("/runs?wait=60", content=rb'{"prompt": "cut \ud83d"}')).status_code == 201
    *same, cut = [request[0].text for request in model.requests]
    assert (len(set(same)), "hello" in same[0], same[0].endswith("Café\0"), cut) == (1, True, True, "cut \ufffd")


async def test_the_access_log_has_no_prompt_and_no_token(caplog):
    caplog.set_level(logging.INFO, "stepwell.serve")
    async with client_of(Agent(Talker())) as client:
        await started(client, "my diagnosis")
        await client.get("/runs?conversation=my+diagnosis")
        await client.get("/my diagnosis")
    lines = [record.getMessage().rsplit(" ", 2)[0] for record in caplog.records if record.name.endswith("serve.access")]
    assert lines == ["ann POST /runs 201", "ann GET /runs 200", "ann GET - 404"]


async def test_a_journal_that_is_down_is_a_503_that_names_no_path(monkeypatch):
    async def broken(run_id):
        raise JournalError("Cannot read /srv/private/journal.db")

    async with client_of(Agent(Talker())) as client:
        monkeypatch.setattr(client.service.journal, "row", broken)
        for path in ("/health", "/runs/abc"):
            response = await client.get(path)
            assert (response.status_code, "/srv" in response.text) == (503, False)


async def test_a_workflow_is_served_through_its_sleeps_and_questions():
    @Workflow
    async def greet(name: str) -> str:
        await workflow.sleep(0.1)
        return f"{await workflow.ask('Which word?', str)}, {name}"

    async with client_of(greet) as client:
        run = await started(client, "Ann")
        answer = {"call": run["pending"][0]["id"], "verdict": "result", "result": "Hello"}
        assert (await client.post(f"/runs/{run['id']}/decisions?wait=60", json=answer)).json()["output"] == "Hello, Ann"


async def test_an_expired_call_that_may_have_run_is_never_handed_back_to_the_model():
    @Tool
    def pay() -> str:
        """Pay."""
        raise OutcomeUnknown("no answer")

    async with client_of(Agent(model := Talker(calls=[call("pay")]), tools=[pay]), pause_timeout=0.05) as client:
        await started(client, wait=0)
        await eventually(lambda: client.service.list("ann", status="cancelled"))
    assert len(model.requests) == 1


async def test_a_pause_expires_as_a_denial():
    agent, refunds = shop()
    async with client_of(agent, pause_timeout=0.2) as client:
        run = await started(client, wait=0)
        items = [item async for item in client.service.follow("ann", run["id"], forever=True)]
    [paused], [denial] = ([item for item in items if item.type == kind] for kind in ("run_paused", "decision"))
    assert (denial.verdict, denial.by, denial.time - paused.time >= 0.2, refunds) == ("deny", "expiry", True, [])


async def test_the_pause_webhook_is_signed_retried_and_survives_a_restart(monkeypatch):
    monkeypatch.setattr(pauses, "FIRST_RETRY", 0.01)
    posts, status = [], [500]

    async def receive(request):
        posts.append((request.headers, await request.body(), status[0]))
        return Response(status_code=posts[-1][2])

    async with hosted(Starlette(routes=[Route("/hook", receive, methods=["POST"])])) as origin:
        options = {"pause_webhook": f"{origin}/hook", "webhook_secret": "whsec_" + base64.b64encode(b"key").decode()}
        async with client_of(shop()[0], **options) as client:
            run = await started(client)
            await eventually(lambda: len(posts) >= 3)
        status[0] = 204
        async with client_of(shop()[0], **options) as client:
            await eventually(lambda: client.service.journal.row(posts[0][0]["webhook-id"]))
        async with client_of(shop()[0], **options) as client:
            second = await started(client)
            await eventually(lambda: second["id"].encode() in posts[-1][1])
            assert (await client.get(f"/runs/{run['id']}")).json() == run
    assert [json.loads(body)["data"]["run"] for _, body, answer in posts if answer == 204] == [run, second]
    assert len({headers["webhook-id"] for headers, _, _ in posts}) == 2
    for headers, body, _ in posts:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        expected = base64.b64encode(hmac.new(b"key", signed, hashlib.sha256).digest()).decode()
        assert headers["webhook-signature"] == f"v1,{expected}"


@pytest.mark.parametrize(("url", "why"), [("http://127.0.0.1/hook", "WEBHOOK_SECRET"), ("hook", "must be an http")])
def test_a_webhook_needs_a_url_and_a_secret(url, why):
    with pytest.raises(UsageError, match=why):
        AgentServer(Agent(Talker()), pause_webhook=url)

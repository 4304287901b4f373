"""Every URL here that could be contacted is one of the test's own servers."""

import asyncio
import contextlib
from types import SimpleNamespace

import httpx
import pytest
from a2a import types
from a2a.utils import errors
from starlette.applications import Starlette
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from stepwell import Agent, Tool, Workflow, workflow
from stepwell.errors import UsageError
from stepwell.journal.store import Query
from stepwell.serve.a2a import push, urls
from stepwell.serve.a2a.sealing import Seal
from tests.support.a2a_served import sdk_client, send, served
from tests.support.postgres import shared_postgres
from tests.support.serving import Talker, eventually, hosted, shop

OLD_KEY = "o" * 32


@contextlib.asynccontextmanager
async def site():
    """It has a file, redirects to `?to=`, and answers posts with `statuses`, then with 200."""
    seen = SimpleNamespace(requests=[], posts=[], statuses=[])

    async def answer(request):
        seen.requests.append(request)
        if request.url.path == "/loop" or "to" in request.query_params:
            return RedirectResponse(request.query_params.get("to", "/loop"))
        if request.method == "POST":
            seen.posts.append(await request.json())
            return Response(status_code=seen.statuses.pop(0) if seen.statuses else 200)
        return Response("city,n\nOslo,3\n", 200 if request.url.path == "/n.csv" else 404, media_type="text/csv")

    async with hosted(Starlette(routes=[Route("/{path:path}", answer, methods=["GET", "POST"])])) as seen.url:
        seen.host = seen.url.removeprefix("http://")
        yield seen


def test_only_listed_hosts_pass():
    hosts = urls.AllowedHosts(["Files.example.com", "*.cdn.example", "hooks.example:8443", "[::1]"])
    for good in (
        "https://files.example.com./a",
        "http://a.b.CDN.example",
        "https://hooks.example:8443",
        "http://[::1]",
    ):
        assert hosts.checked(good).absolute
    for bad in (
        *("https://files.example.com.other.example", "https://xfiles.example.com", "https://cdn.example", "/a", ""),
        *(
            "https://xcdn.example",
            "https://hooks.example",
            "https://files.example.com@other.example",
            "http://[",
        ),
        *("https://other.example\\@files.example.com", "https://other.example#.cdn.example", "file:///n.csv"),
        *("ftp://files.example.com", "http://files.example.com:99999"),
    ):
        with pytest.raises(UsageError):
            hosts.checked(bad)


async def test_by_default_no_url_is_used():
    async with site() as own, served(Agent(Talker())) as url, sdk_client(url) as client:
        with pytest.raises(errors.InvalidParamsError, match="--allow-url-host"):
            await send(client, "Read", types.Part(url=f"{own.url}/n.csv"))
        with pytest.raises(errors.PushNotificationNotSupportedError):
            await send(client, "Go", configuration={"task_push_notification_config": {"url": own.url}})
        assert (own.requests, (await client.list_tasks(types.ListTasksRequest())).total_size) == ([], 0)


async def test_a_file_is_fetched_from_allowed_hosts_alone(monkeypatch):
    model = Talker()
    async with (
        site() as allowed,
        site() as other,
        served(Agent(model), url_hosts=[allowed.host]) as url,
        sdk_client(url) as client,
    ):
        await send(client, "Read", types.Part(url=f"{allowed.url}/table?to=/n.csv"))
        assert "Oslo,3" in model.requests[0][0].text
        monkeypatch.setattr(urls, "MAX_DOWNLOAD", 10)
        for link, complaint in [
            (f"{other.url}/n.csv", "may not contact"),
            (f"{allowed.url}/?to={other.url}/n.csv", "may not contact"),
            (f"{allowed.url}/loop", "redirects more than"),
            (f"{allowed.url}/gone", "answered 404"),
            (f"{allowed.url}/n.csv", "Send less"),
        ]:
            with pytest.raises(errors.InvalidParamsError, match=complaint):
                await send(client, "Read", types.Part(url=link))
    assert (other.requests, len(model.requests)) == ([], 1)


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
async def test_each_stop_is_pushed_through_a_restart_and_a_failure(monkeypatch, store):
    monkeypatch.setattr(push, "FIRST_RETRY", 0.01)
    monkeypatch.setenv("STEPWELL_PUSH_KEY", OLD_KEY)
    agent, _ = shop(journal=shared_postgres().new_journal() if store == "postgres" else None)
    journal = agent.open_journal()

    async def settings():
        return [row for row in await journal.rows(Query()) if row.parent]

    async with site() as hook:
        webhook = {"url": hook.url, "token": "t0ken", "authentication": {"scheme": "Bearer", "credentials": "s3cret"}}
        async with served(agent, url_hosts=[hook.host]) as url, sdk_client(url) as client:
            task = await send(client, "Refund", configuration={"task_push_notification_config": webhook})
            (row,) = await settings()
            await eventually(lambda: hook.posts)
            await journal.wait(row.id, 3, 60)  # the receipt
        stored = repr(await journal.events(row.id))
        assert [secret for secret in ("t0ken", "s3cret", hook.host, OLD_KEY) if secret in stored] == []
        monkeypatch.setenv("STEPWELL_PUSH_KEY", f"{'n' * 32}, {OLD_KEY}")
        hook.statuses = [500]
        async with served(agent, url_hosts=[hook.host]) as url, sdk_client(url) as client:
            with pytest.raises(errors.InvalidParamsError):  # noted in the run, and no news
                await send(client, {"verdict": "approve", "arguments": {"order": "x"}}, task_id=task.id)
            await send(client, "approve", task_id=task.id)
            await eventually(lambda: len(hook.posts) == 3)

            async def forgotten():
                return not await settings()

            await eventually(forgotten)
    states = [post["task"]["status"]["state"].removeprefix("TASK_STATE_") for post in hook.posts]
    assert states == ["INPUT_REQUIRED", "COMPLETED", "COMPLETED"]
    assert hook.posts[-1]["task"]["artifacts"][0]["parts"] == [{"text": agent.model.answer}]
    headers = hook.requests[-1].headers
    assert (headers["x-a2a-notification-token"], headers["authorization"]) == ("t0ken", "Bearer s3cret")
    assert "s3cret" not in repr(await journal.events(task.id))


async def test_webhooks_are_managed_checked_and_never_redirected(monkeypatch):
    monkeypatch.setattr(push, "FIRST_RETRY", 0.01)
    model = Talker(held=True)
    async with (
        site() as hook,
        site() as other,
        served(Agent(model), url_hosts=[hook.host]) as url,
        sdk_client(url, polling=True) as client,
        httpx.AsyncClient(timeout=60) as http,
    ):
        task = await send(client, "Go")

        def create(**fields):
            config = types.TaskPushNotificationConfig(task_id=task.id, **fields)
            return client.create_task_push_notification_config(config)

        with pytest.raises(errors.InvalidParamsError, match="may not contact"):
            await create(url=other.url)
        with pytest.raises(errors.InvalidParamsError, match="one line"):
            await create(url=hook.url, token="a\r\nX: y")
        with pytest.raises(errors.InvalidParamsError, match="over 32,000 bytes"):
            await create(url=hook.url, id="x" * 40_000)
        moved, ids = await create(url=f"{hook.url}/?to={other.url}"), {"task_id": task.id, "id": "dropped"}
        dropped = await create(url=f"{hook.url}/dropped", id="dropped")
        assert (
            await client.get_task_push_notification_config(types.GetTaskPushNotificationConfigRequest(**ids)) == dropped
        )
        await client.delete_task_push_notification_config(types.DeleteTaskPushNotificationConfigRequest(**ids))
        listing = types.ListTaskPushNotificationConfigsRequest(task_id=task.id)
        assert list((await client.list_task_push_notification_configs(listing)).configs) == [moved]
        old = {"taskId": task.id, "pushNotificationConfig": {"url": f"{hook.url}/old"}}
        await http.post(
            url, json={"jsonrpc": "2.0", "id": 1, "method": "tasks/pushNotificationConfig/set", "params": old}
        )
        model.go.set()
        await eventually(lambda: len(hook.requests) >= 4)
    assert other.requests == []
    assert [(post["kind"], post["status"]["state"]) for post in hook.posts] == [("task", "completed")]


async def test_with_no_key_credentials_are_not_stored_and_end_with_the_server(monkeypatch, caplog):
    agent, _ = shop()
    journal = agent.open_journal()
    async with site() as hook:
        async with served(agent, url_hosts=[hook.host]) as url, sdk_client(url) as client:
            task = await send(client, "Refund")
            for fields in (
                {"url": f"{hook.url}/plain"},
                {"url": f"{hook.url}/token", "token": "s3cret"},
                {"url": f"{hook.url}/query?key=s3cret"},
                {"url": f"{hook.url}/basic", "authentication": {"scheme": "Basic", "credentials": "s3cret"}},
            ):
                config = types.TaskPushNotificationConfig(task_id=task.id, **fields)
                await client.create_task_push_notification_config(config)

            async def all_told():
                return all(each["told"] for each in (await journal.events(f"push-{task.id}"))[-1].value.values())

            await eventually(all_told)
        assert sorted(each.url.path for each in hook.requests) == ["/basic", "/plain", "/query", "/token"]
        assert caplog.text.count("will not survive a restart. To keep them, set STEPWELL_PUSH_KEY") == 1
        assert "s3cret" not in repr(await journal.events(f"push-{task.id}")) + caplog.text
        monkeypatch.setattr(push, "KEPT_SECONDS", 0)
        async with served(agent, url_hosts=[hook.host]) as url, sdk_client(url) as client:
            listing = types.ListTaskPushNotificationConfigsRequest(task_id=task.id)
            listed = await client.list_task_push_notification_configs(listing)
            assert [each.url for each in listed.configs] == [f"{hook.url}/plain"]
            await send(client, "approve", task_id=task.id)

            async def forgotten():
                return not await journal.row(f"push-{task.id}")

            await eventually(forgotten)
    assert [each.url.path for each in hook.requests[4:]] == ["/plain"]
    assert "sealed with a key that this server lacks" in caplog.text


def test_a_seal_opens_only_with_its_key_and_for_its_task(monkeypatch):
    monkeypatch.setenv("STEPWELL_PUSH_KEY", OLD_KEY)
    sealed = Seal().close(b"secret", "a")
    assert (Seal().open(sealed, "a"), Seal().open(sealed, "b"), Seal().open("x", "a")) == (b"secret", None, None)
    monkeypatch.setenv("STEPWELL_PUSH_KEY", "n" * 32)
    assert Seal().open(sealed, "a") is None
    monkeypatch.setenv("STEPWELL_PUSH_KEY", "hunter2")
    with pytest.raises(UsageError, match="under 32 characters"):
        Seal()


async def test_a_task_that_both_sleeps_and_asks_is_pushed_and_listed_as_asking():
    @Tool(approval=True)
    def refund(order: str) -> str:
        return "refunded"

    @Workflow
    async def refunds(order: str) -> list:
        return await asyncio.gather(refund(order), workflow.sleep(3600))

    async with site() as hook, served(refunds, url_hosts=[hook.host]) as url, sdk_client(url) as client:
        task = await send(client, "7", configuration={"task_push_notification_config": {"url": hook.url}})
        listed = await client.list_tasks(types.ListTasksRequest(status="TASK_STATE_INPUT_REQUIRED"))
        assert [each.id for each in listed.tasks] == [task.id]
        await eventually(lambda: hook.posts)
    assert hook.posts[0]["task"]["status"]["state"] == "TASK_STATE_INPUT_REQUIRED"

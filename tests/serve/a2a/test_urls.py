"""Every URL here that could be contacted is one of the test's own servers."""

import contextlib
from types import SimpleNamespace

import httpx
import pytest
from a2a import types
from a2a.utils import errors
from starlette.applications import Starlette
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from stepwell import Agent
from stepwell.errors import UsageError
from stepwell.journal.store import Query
from stepwell.serve.a2a import push, urls
from tests.support.a2a_served import sdk_client, send, served
from tests.support.postgres import shared_postgres
from tests.support.serving import Talker, eventually, hosted, shop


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

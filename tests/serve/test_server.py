"""Who is let in, and apps within apps."""

import contextlib

import httpx
import pytest
from starlette.applications import Starlette
from starlette.authentication import AuthCredentials, AuthenticationBackend, SimpleUser
from starlette.middleware import Middleware
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.testclient import TestClient, WebSocketDenialResponse

from stepwell import Agent
from stepwell.errors import UsageError
from stepwell.serve import AgentServer, Server, user_of
from tests.support.serving import Talker

pytestmark = pytest.mark.timeout(90)


def telling_who(**options):
    async def greet(socket):
        await socket.accept()
        await socket.send_text(user_of(socket))
        await socket.close()

    server = Server(**options)
    who = Route("/who", lambda request: PlainTextResponse(user_of(request)))
    server.add_routes([who, WebSocketRoute("/socket", greet)])
    return server


def who(app, *, arrives_at="127.0.0.1", path="/who", **headers):
    """In this process: `arrives_at` is only what the app is told its own address is."""
    response = TestClient(app, f"http://{arrives_at}:8000").get(path, headers=headers)
    return response.text if response.status_code == 200 else response.status_code


class ByHeader(AuthenticationBackend):
    async def authenticate(self, connection):
        return (AuthCredentials(), SimpleUser(name)) if (name := connection.headers.get("name")) else None


async def by_state(request, call_next):
    request.state.user = {"sub": request.headers["name"]} if "name" in request.headers else None
    return await call_next(request)


def test_with_no_authentication_only_this_machine_and_no_other_site_gets_in():
    app = telling_who(allowed_hosts=["Agent.test"], allowed_origins=["https://app.test/"])
    assert who(app) == who(app, host="localhost:8000") == who(app, host="[::1]:8000") == "default"
    assert who(app, host="agent.test", origin="https://agent.test") == who(app, origin="https://app.test") == "default"
    assert who(app, origin="http://127.0.0.1:8000") == "default"
    assert who(app, host="rebound.test") == who(app, host="127.0.0.1.rebound.test") == 403
    assert who(app, origin="http://127.0.0.1:9") == who(app, origin="null") == 403
    assert who(app, arrives_at="192.0.2.1") == 401
    asking = {"Origin": "https://app.test", "Access-Control-Request-Method": "POST"}
    assert TestClient(app).options("/who", headers=asking).headers["access-control-allow-origin"] == "https://app.test"
    with pytest.raises(UsageError, match="STEPWELL_TOKEN"):
        app.listen("0.0.0.0", 0)


def test_tokens_name_their_users_on_http_and_websockets(monkeypatch):
    monkeypatch.setenv("STEPWELL_TOKEN", "shared")
    monkeypatch.setenv("STEPWELL_TOKENS", " ann@shop.test:a:1== , bob = b2,\nbob:b3,")
    app = telling_who()
    tokens = {"shared": "default", "a:1==": "ann@shop.test", "b2": "bob", "b3": "bob", "b": 401, "": 401}
    assert {token: who(app, authorization=f"bearer {token}") for token in tokens} == tokens
    assert who(app) == who(app, authorization="Basic b2") == 401
    assert "ok" in who(app, path="/health")
    with TestClient(app).websocket_connect("/socket", headers={"Authorization": "Bearer b2"}) as socket:
        assert socket.receive_text() == "bob"
    for headers, status in (({}, 401), ({"Authorization": "Bearer b2", "Origin": "http://other.test"}, 403)):
        with pytest.raises(WebSocketDenialResponse) as denied:
            TestClient(app).websocket_connect("/socket", headers=headers).__enter__()
        assert denied.value.status_code == status


@pytest.mark.parametrize("setting", ["sesame", "sesame==", "ann:sesame,bob:sesame", "ann:open sesame", ":sesame"])
def test_a_mistake_in_the_tokens_is_reported_without_them(setting, monkeypatch):
    monkeypatch.setenv("STEPWELL_TOKENS", setting)
    with pytest.raises(UsageError) as error:
        Server()
    assert "sesame" not in str(error.value)


@pytest.mark.parametrize(
    "middleware",
    [Middleware(AuthenticationMiddleware, backend=ByHeader()), Middleware(BaseHTTPMiddleware, dispatch=by_state)],
)
def test_the_users_own_middleware_gives_the_identity_wherever_it_stands(middleware):
    around = Starlette(routes=[Mount("/", telling_who())], middleware=[middleware])
    within = Server()
    within.mount("/", telling_who(middleware=[middleware]))
    for app in (around, within, telling_who(middleware=[middleware])):
        assert (who(app, name="ann"), who(app)) == ("ann", 401)
    assert who(around, name="ann", arrives_at="192.0.2.1") == "ann"


def test_identify_may_be_any_function():
    async def identify(connection):
        return connection.cookies.get("name")

    app = telling_who(identify=identify)
    assert (who(app, cookie="name=ann"), who(app)) == ("ann", 401)


def test_mounted_apps_are_guarded_and_their_lifespans_run():
    steps = []

    @contextlib.asynccontextmanager
    async def lifespan(app):
        steps.append("up")
        yield {"pool": "warm", "user": "the database's"}
        steps.append("down")

    async def bare(scope, receive, send):
        assert scope["type"] == "http"
        await PlainTextResponse("bare")(scope, receive, send)

    server = Server(tokens={"ann": "a"})
    pool = Route("/", lambda request: PlainTextResponse(request.state.pool))
    server.mount("tools/", Starlette(routes=[pool], lifespan=lifespan))
    server.mount("/agent", AgentServer(Agent(Talker())))
    server.mount("/", bare)
    with TestClient(server) as client:
        assert [client.get(path).status_code for path in ("/tools/", "/x", "/agent/runs")] == [401] * 3
        assert client.get("/agent/openapi.json").json()["servers"] == [{"url": "/agent"}]
        client.headers["Authorization"] = "Bearer a"
        assert (steps, client.get("/tools/").text, client.get("/x").text) == (["up"], "warm", "bare")
        place = client.post("/agent/runs?wait=60", json={"prompt": "Hi"}).headers["location"]
        assert client.get(place).json()["status"] == "finished"
    assert steps == ["up", "down"]


def test_a_lifespan_that_fails_stops_the_server_with_its_own_error():
    @contextlib.asynccontextmanager
    async def lifespan(app):
        raise OSError("no database")
        yield

    server = Server()
    server.mount("/tools", Starlette(lifespan=lifespan))
    with pytest.raises(OSError, match="no database"):
        server.run(port=0)


async def test_it_works_when_mounted_in_an_app_that_runs_no_lifespan_for_it():
    app = Starlette(routes=[Mount("/agent", AgentServer(Agent(Talker())))])
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://test") as client:
        assert (await client.post("/agent/runs?wait=60", json={"prompt": "Hi"})).json()["status"] == "finished"

import contextlib
import re
import sys

import httpx
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.testclient import TestClient

from aixtools.server import AppMounter
from stepwell.mcp import McpServer
from tests.support.processes import write
from tests.support.serving import serving

SCRIPT = """
    from aixtools.server import create_server
    from aixtools.server.app_mounter import mount_app
    from fastmcp import FastMCP
    from stepwell import Agent

    tools = FastMCP("tools")

    @tools.tool
    def add(a: int, b: int) -> int:
        return a + b

    server = create_server()
    mount_app(server, "/agent", Agent())
    mount_app(server, "/tools", tools.http_app())
    server.run(host="0.0.0.0", port=0)
"""


async def test_on_a_public_address_it_makes_a_token_and_asks_for_it(server):
    with serving(command=[sys.executable, write("main.py", SCRIPT)]) as process:
        headers = {"Authorization": re.search(r"Authorization: (Bearer \S{40,})", process.log.read_text())[1]}
        runs = f"{process.origin}/agent/runs?wait=60"
        assert httpx.post(runs, json={"prompt": "Hi"}).status_code == 401
        assert httpx.post(f"{process.origin}/tools/mcp").status_code == 401
        assert httpx.post(runs, json={"prompt": "Hi"}, headers=headers, timeout=90).json()["output"] == "OK"
        async with McpServer(f"{process.origin}/tools/mcp", headers=headers) as tools:  # it needs its lifespan
            assert [tool.name for tool in await tools.get_tools()] == ["add"]


def test_any_parent_app_runs_the_lifespans_of_its_mounts():
    steps = []

    def app_named(name):
        @contextlib.asynccontextmanager
        async def lifespan(app):
            steps.append(f"{name} up")
            yield {name: name}
            steps.append(f"{name} down")

        return Starlette(routes=[Route("/", lambda r: PlainTextResponse(getattr(r.state, name)))], lifespan=lifespan)

    AppMounter(parent := app_named("outer")).mount_with_lifespan("/inner", app_named("inner"))
    with TestClient(parent) as client:
        assert (client.get("/").text, client.get("/inner/").text) == ("outer", "inner")
    assert steps == ["outer up", "inner up", "inner down", "outer down"]

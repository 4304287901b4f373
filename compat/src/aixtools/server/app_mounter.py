"""Mounting an app so that its lifespan runs too."""

from typing import Any

from stepwell import Agent
from stepwell.errors import needs_extra

with needs_extra("server", "aixtools.server"):
    from starlette.applications import Starlette

    from stepwell.serve import AgentServer, Server
    from stepwell.serve.lifespans import mount_with_lifespan


def mount_app(server: Starlette, path: str, app: Any, name: str | None = None) -> None:
    """`server` is any Starlette or FastAPI app. `app` is an ASGI app, an agent or a FastMCP server."""
    if isinstance(app, Agent):
        app = AgentServer(app)
    elif not callable(app) and hasattr(app, "http_app"):
        app = app.http_app()
    if isinstance(server, Server):
        server.mount(path, app, name)
    else:
        mount_with_lifespan(server, path, app, name)


class AppMounter:
    def __init__(self, parent_app: Starlette) -> None:
        self.parent_app = parent_app

    def mount_with_lifespan(self, path: str, app: Any, name: str | None = None) -> None:
        mount_app(self.parent_app, path, app, name)

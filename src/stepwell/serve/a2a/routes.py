"""The card, and A2A's two HTTP bindings, as routes of a server."""

import contextlib
import json
from collections.abc import Sequence

from a2a.server.context import ServerCallContext
from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from a2a.server.routes import DefaultServerCallContextBuilder, create_jsonrpc_routes, create_rest_routes
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Message
from yarl import URL

from stepwell.errors import UsageError
from stepwell.serve.a2a.card import PATH, Skill, card_of, published
from stepwell.serve.a2a.handler import TRY_AGAIN, Handler
from stepwell.serve.a2a.push import Push
from stepwell.serve.a2a.urls import AllowedHosts
from stepwell.serve.app import AgentServer
from stepwell.serve.gate import json_response
from stepwell.serve.shapes import storable

_CARD_PATHS = (AGENT_CARD_WELL_KNOWN_PATH, "/.well-known/agent.json")


def add_a2a(
    server: AgentServer,
    *,
    name: str = "",
    description: str = "",
    skills: Sequence[Skill] | None = None,
    public_url: str | None = None,
    url_hosts: Sequence[str] = (),
) -> None:
    """Offer the server's agent over A2A too. docs/a2a.md explains the arguments."""
    if not isinstance(server, AgentServer):
        raise UsageError(f"add_a2a needs an AgentServer, not {type(server).__name__}. Write AgentServer(agent).")
    if public_url:
        _check_public(public_url)
    service, hosts = server.service, AllowedHosts(url_hosts)
    card = card_of(service.agent, name, description, skills, push=bool(hosts))
    push = Push(service, hosts) if hosts else None
    service.chores += [push] if push else []

    async def show_card(request: Request) -> Response:
        base = public_url or str(request.url.replace(query="")).rpartition("/.well-known/")[0]
        bearer = bool(server.access.tokens or server.access.identify)
        return json_response(agent_card_to_dict(published(card, base, bearer)))

    handler, contexts = Handler(service, hosts, push), _Contexts()
    routes = create_rest_routes(handler, contexts, path_prefix=PATH)
    for path in (PATH, "/"):  # clients that skip the card post to the root
        routes += create_jsonrpc_routes(handler, path, contexts, enable_v0_3_compat=True)
    # The SDK's one other route is for tenants, and would match every path.
    server.add_routes(_with_status(route) for route in routes if isinstance(route, Route))
    server.add_routes([Route(path, show_card) for path in _CARD_PATHS], public=True)


def _check_public(text: str) -> None:
    try:
        url = URL(text)
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host or url.user or url.query_string or url.fragment:
        raise UsageError("The public URL is where callers reach this server. Write it as https://agents.example.com.")


class _Contexts(DefaultServerCallContextBuilder):
    def build(self, request: Request) -> ServerCallContext:
        context = super().build(request)
        context.state["request"] = request
        return context


async def _mended(request: Request) -> Request:
    """Half of a surrogate pair becomes U+FFFD, as on the other routes. The SDK refuses it, or fails to echo it."""
    body = await request.body()
    with contextlib.suppress(ValueError, RecursionError):  # the SDK words these
        body = storable(json.dumps(json.loads(body), ensure_ascii=False), 0).encode()
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return unread.pop() if unread else await request.receive()

    return Request(request.scope, receive)


def _with_status(route: Route) -> Route:
    async def endpoint(request: Request) -> Response:
        response: Response = await route.endpoint(await _mended(request))
        if status := request.scope.get(TRY_AGAIN):
            response.status_code, response.headers["Retry-After"] = status, "1"
        return response

    return Route(route.path, endpoint, methods=route.methods)

"""The part of Chainlit's web app that the chat needs, with nothing fetched from another host."""

import base64
import hashlib
import html
import re
from contextvars import ContextVar
from typing import Any

import chainlit.server
import chainlit.socket
from chainlit.session import WebsocketSession
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.types import Message, Receive, Scope, Send

from stepwell.serve.access import USER_KEY, user_of
from stepwell.serve.chat.sign_in import add_sign_in
from stepwell.serve.refusals import NotFound
from stepwell.serve.server import Server

_ELSEWHERE = re.compile(r"""<(?:link|meta|script)\b[^>]*=\s*["'](?:https?:)?//[^>]*>(?:</script>)?""")
_NEEDED = re.compile(
    r"/((assets|public|avatars|ws/socket\.io)/.*|auth/config|user|favicon|logo|set-session-cookie"
    r"|project/(translations|settings|action|file(/[^/]+)?))"
)
# Whoever approves a call has to see the end of a long argument too.
_STYLE = "<style>.message-content code { white-space: pre-wrap !important; overflow-wrap: anywhere }</style>"
_POLICY = (
    "default-src 'self'; script-src 'self' {hashes}; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "font-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

requester: ContextVar[str] = ContextVar("requester", default="")
"""Inside an HTTP request to Chainlit, who made it."""


def owner_of(session: Any) -> str:
    return str(session.environ["asgi.scope"][USER_KEY])


def mount_page(server: Server, path: str) -> None:
    """Chainlit's own lifespan is left out: it opens a browser, and ends the process before runs could drain."""

    async def to_page(request: Request) -> Response:
        return RedirectResponse(f"{request.scope.get('root_path', '')}{path}/")

    if path == "/":
        path = ""
    else:
        server.add_routes([Route(path, to_page)], public=True)
        if not any(getattr(route, "path", None) in ("/", "") for route in server.routes):
            server.add_routes([Route("/", to_page)], public=True)
    server.router.routes.insert(0 if path else len(server.routes), Mount(path, app=_chainlit))
    if server.access.tokens:
        add_sign_in(server, path)
    chainlit.server.sio.on("connect", _connect)


async def _chainlit(scope: Scope, receive: Receive, send: Send) -> None:
    connection, root = HTTPConnection(scope), scope["root_path"]
    path, user = scope["path"].removeprefix(root), user_of(connection)
    if path == "/" and scope["type"] == "http":
        await _page(root)(scope, receive, send)
        return
    named = connection.query_params.getlist("session_id")
    if not _NEEDED.fullmatch(path) or not all(_may_use(session_id, user) for session_id in named):
        raise NotFound("The chat has no such page.")

    async def inert(message: Message) -> None:
        """An uploaded page or SVG must not run as the chat's own."""
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers["X-Content-Type-Options"] = "nosniff"
            if not path.startswith("/assets/"):
                headers["Content-Security-Policy"] = "sandbox; default-src 'none'; style-src 'unsafe-inline'"
        await send(message)

    requester.set(user)
    await chainlit.server.app(scope, receive, inert)


def _page(root: str) -> Response:
    text = _ELSEWHERE.sub("", chainlit.server.get_html_template(html.escape(root)))
    text = text.replace("</head>", f"{_STYLE}</head>")
    digests = (hashlib.sha256(script.encode()).digest() for script in re.findall("(?s)<script>(.*?)</script>", text))
    hashes = " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)
    headers = {"Content-Security-Policy": _POLICY.format(hashes=hashes), "Referrer-Policy": "same-origin"}
    return HTMLResponse(text, headers=headers | {"Cache-Control": "no-store"})


async def _connect(socket_id: str, environ: dict[str, Any], auth: Any = None) -> Any:
    """Chainlit hands a session to whoever names it."""
    if not isinstance(auth, dict) or not _may_use(auth.get("sessionId"), environ["asgi.scope"][USER_KEY]):
        return False
    return await chainlit.socket.connect(socket_id, environ, auth)


def _may_use(session_id: object, user: str) -> bool:
    """The id also names the session's folder of uploads."""
    if not isinstance(session_id, str) or not re.fullmatch(r"[0-9a-f-]{36}", session_id):
        return False
    session = WebsocketSession.get_by_id(session_id)
    return session is None or owner_of(session) == user

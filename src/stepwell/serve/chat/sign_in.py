"""A browser cannot send a bearer token, so it trades one for a cookie that opens the chat page alone."""

import secrets
from urllib.parse import parse_qs

from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from stepwell.serve.server import Server

COOKIE = "stepwell_chat"
_FORM = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Sign in</title>
<meta name="color-scheme" content="light dark"><link rel="icon" href="data:,">
<form method="post" style="font: 16px system-ui; max-width: 20em; margin: 30vh auto; display: grid; gap: .75em">
<label for="token">Your token for this server</label>
<input id="token" name="token" type="password" autocomplete="current-password" required autofocus style="padding: .5em">
<button style="padding: .5em">Sign in</button><p role="alert">{problem}</p></form>"""
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
}


def add_sign_in(server: Server, path: str) -> None:
    """The cookie is random, and ends with the process."""
    cookies: dict[str, str] = {}
    bearers: dict[str, bytes] = {}

    async def sign_in(request: Request) -> Response:
        if request.method != "POST":
            return HTMLResponse(_FORM.format(problem=""), headers=_HEADERS)
        token = parse_qs((await request.body())[:8192].decode("latin-1")).get("token", [""])[0].strip()
        bearer = f"Bearer {token}".encode(errors="replace")
        if not server.access.tokens.user(HTTPConnection(_with_bearer(request.scope, bearer))):
            return HTMLResponse(_FORM.format(problem="This server does not know that token."), 401, _HEADERS)
        cookie = cookies.setdefault(token, secrets.token_urlsafe(32))
        bearers[cookie] = bearer
        page = f"{request.scope.get('root_path', '')}{path}/"
        response, secure = RedirectResponse(page, 303), request.url.scheme == "https"
        response.set_cookie(COOKIE, cookie, path=page, secure=secure, httponly=True, samesite="lax")
        return response

    def by_cookie(app: ASGIApp) -> ASGIApp:
        async def handle(scope: Scope, receive: Receive, send: Send) -> None:
            page = f"{scope.get('root_path', '')}{path}/"
            if scope.get("path", "").startswith(page) and "authorization" not in HTTPConnection(scope).headers:
                if bearer := bearers.get(HTTPConnection(scope).cookies.get(COOKIE, "")):
                    scope = _with_bearer(scope, bearer)
                elif scope["path"] == page and scope["type"] == "http" and not server.access.identify:
                    await RedirectResponse(f"{page}sign-in")(scope, receive, send)
                    return
            await app(scope, receive, send)

        return handle

    server.add_routes([Route(f"{path}/sign-in", sign_in, methods=["GET", "POST"])], public=True)
    server.add_middleware(by_cookie)


def _with_bearer(scope: Scope, bearer: bytes) -> Scope:
    others = [header for header in scope["headers"] if header[0] != b"authorization"]
    return {**scope, "headers": [*others, (b"authorization", bearer)]}

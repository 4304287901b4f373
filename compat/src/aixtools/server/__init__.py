"""A web server on which apps are mounted."""

import secrets
import socket
import sys
from typing import Any

from starlette.middleware.authentication import AuthenticationMiddleware

from aixtools.server.app_mounter import AppMounter, mount_app
from stepwell.mcp.listening import LOOPBACK, USUAL_PORT, is_loopback
from stepwell.serve import Server
from stepwell.serve.access import DEFAULT_USER, TOKEN_SETTING, Tokens

__all__ = ["AppMounter", "create_server", "mount_app"]


class _Server(Server):
    def listen(self, host: str = LOOPBACK, port: int = USUAL_PORT) -> tuple[socket.socket, str]:
        """Where Stepwell would refuse an open address, this closes it with a token of its own making."""
        kinds: list[Any] = [each.cls for each in self.user_middleware]
        if is_loopback(host) or self.access.tokens or self.access.identify or AuthenticationMiddleware in kinds:
            return super().listen(host, port)
        token = secrets.token_urlsafe(32)
        self.access.tokens = Tokens({DEFAULT_USER: token})
        listening = super().listen(host, port)
        advice = f"No authentication is set up, so a token was made. To keep one over restarts, set {TOKEN_SETTING}."
        print(f"{advice}\nAuthorization: Bearer {token}", file=sys.stderr, flush=True)
        return listening


def create_server(**options: Any) -> Server:
    """It takes the options of `stepwell.serve.Server`."""
    return _Server(**options)

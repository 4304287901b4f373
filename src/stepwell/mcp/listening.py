"""The socket of an HTTP server."""

import ipaddress
import os
import socket

from stepwell.errors import UsageError

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8000


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def listen(host: str, port: int) -> tuple[socket.socket, str]:
    """A listening socket and its origin. Port 0 takes a free one."""
    host = host.strip("[]")
    if not 0 <= port <= 65535:
        raise UsageError(f"There is no port {port}. Choose one up to 65535, or 0 for a free one.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        why = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise UsageError(
            f"Cannot listen on {host}, port {port}: {why}. Choose another, or 0 for a free port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"

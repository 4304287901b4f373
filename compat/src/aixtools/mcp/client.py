"""`get_mcp_client` makes a Stepwell toolset."""

from collections.abc import Callable, Sequence

from aixtools.mcp.servers import MCPServerStdio, MCPServerStreamableHTTP
from aixtools.utils import config
from stepwell.cli.terminal import safe
from stepwell.errors import UsageError
from stepwell.mcp import LogMessage


def default_mcp_log_handler(message: LogMessage) -> None:
    print(safe(f"[{message.level.upper()}] {message.text}"), flush=True)


def get_mcp_client(
    url: str | None = None,
    command: str | None = None,
    args: Sequence[str] | None = None,
    log_handler: Callable[[LogMessage], object] | None = default_mcp_log_handler,
) -> MCPServerStdio | MCPServerStreamableHTTP:
    """`log_handler` may be async. Its message has `level`, `data` and `logger`, as the SDK's does."""
    if bool(url) == bool(command) or (url and args):
        raise UsageError("get_mcp_client takes either a url, or a command with a list of args.")
    retries = config.MCP_TOOLS_MAX_RETRIES
    if url:
        return MCPServerStreamableHTTP(url, log_handler=log_handler, max_retries=retries)
    return MCPServerStdio(str(command), args or (), log_handler=log_handler, max_retries=retries)

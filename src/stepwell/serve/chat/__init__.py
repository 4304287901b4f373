"""A chat page for any agent, on Chainlit. docs/chat.md is the manual."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

from stepwell.errors import UsageError, needs_extra
from stepwell.serve.chat.current import current_chat

if TYPE_CHECKING:
    from stepwell.agent.agent import Agent
    from stepwell.agent.entry import RunOptions
    from stepwell.agent.run import Run
    from stepwell.events import Listener
    from stepwell.serve.app import AgentServer

__all__ = ["add_chat", "show_run"]


def add_chat(server: AgentServer, path: str = "/chat") -> None:
    """Serve the page at `path`, behind the server's access rules. Chainlit allows one in a process."""
    with needs_extra("chainlit", "The chat page"):
        from stepwell.serve.chat.startup import start_chainlit

        start_chainlit(server.service.agent.name, server.max_body)
        from stepwell.serve.chat.page import mount_page
        from stepwell.serve.chat.talk import register

    register(server.service)
    mount_page(server, "/" + path.strip("/"))


async def show_run(
    agent: Agent, prompt: str, *, message: Any = None, on_event: Listener | None = None, **options: Unpack[RunOptions]
) -> Run:
    """In a handler of your own Chainlit app: run the agent, show it, and ask the user about its waiting calls."""
    if not current_chat():
        raise UsageError("show_run needs a chat to show the run in. Call it from a handler such as @cl.on_message.")
    from stepwell.serve.chat.embedded import run_and_show

    return await run_and_show(agent, prompt, message, on_event, options)

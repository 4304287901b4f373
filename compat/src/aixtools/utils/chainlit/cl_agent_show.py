from collections.abc import Mapping
from typing import Any

from aixtools.agents.nodes import End, FinalResult, Node, NodeReader
from stepwell import Agent, plain
from stepwell.cli.terminal import answer
from stepwell.events import Delta, Event
from stepwell.serve import chat
from stepwell.serve.chat.current import current_chat
from stepwell.serve.chat.markdown import literal, prose


async def show_agent_response(response: object, metadata: Mapping[str, Any] | None = None) -> Any:
    """Send the response with its metadata beneath it. Returns Chainlit's message; outside a chat, prints it."""
    facts = plain.as_json(dict(metadata or {}))
    footer = " · ".join(f"{name}: {plain.as_text(value)}" for name, value in facts.items())
    if not current_chat():
        answer(f"{plain.as_text(response)}\n{footer}".rstrip())
        return None
    import chainlit as cl

    parts = prose(plain.as_text(response)), footer and f"> {literal(' '.join(footer.split()))}"
    return await cl.Message("\n\n".join(filter(None, parts)), metadata=facts).send()


async def show_run(agent: Agent, prompt: str, msg: Any = None) -> list[Node]:
    """Stream the answer into `msg`, with a step for each call. Returns the run's nodes."""
    reader, nodes = NodeReader(), list[Node]()

    def collect(event: Event | Delta) -> None:
        if node := reader.read(event):
            nodes.append(node)

    run = await chat.show_run(agent, prompt, message=msg, on_event=collect)
    if run.status == "finished":
        nodes[-1] = End(FinalResult(run.output))  # typed, where the event holds JSON
    return nodes

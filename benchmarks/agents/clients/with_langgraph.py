"""Plain, with its SQLite checkpointer (`sqlite`), or with that and the channel that stores only changes (`delta`)."""

import uuid
from typing import Annotated

from langchain.agents import AgentState, create_agent
from langchain_openai import ChatOpenAI


def durability(variant):
    import aiosqlite
    from langgraph.channels.delta import DeltaChannel
    from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
    from langgraph.graph.message import add_messages

    def add_batches(messages, batches):
        return add_messages(messages, [message for batch in batches for message in batch])

    class DeltaState(AgentState):
        messages: Annotated[list, DeltaChannel(add_batches)]

    saver = AsyncSqliteSaver(aiosqlite.connect("store.db"))
    return {"checkpointer": saver, "state_schema": DeltaState if variant == "delta" else None}


def make(tool, variant=""):
    agent = create_agent(ChatOpenAI(model="m"), [tool], **durability(variant) if variant else {})

    async def run(prompt):
        config = {"recursion_limit": 10_000, "configurable": {"thread_id": uuid.uuid4().hex}}
        synced = {"durability": "sync"} if variant else {}
        chunks = agent.astream({"messages": [("user", prompt)]}, config, stream_mode="messages", **synced)
        return "".join([chunk.content async for chunk, about in chunks if about["langgraph_node"] == "model"])

    return run

"""Servers on loopback for the A2A tests: any ASGI app, and an agent made of the SDK's own handler and store."""

import asyncio
import contextlib
import socket
import threading

import uvicorn
from a2a import types
from a2a.helpers import new_task_from_user_message, new_text_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.utils.errors import UnsupportedOperationError
from starlette.applications import Starlette

from tests.support.processes import wait_until


@contextlib.contextmanager
def listening(make_app):
    """Serves `make_app(url)` from a thread, and yields the URL."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        config = uvicorn.Config(make_app(url), log_config=None, ws="none", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            wait_until(lambda: server.started or not thread.is_alive())
            assert server.started
            yield url
        finally:
            server.should_exit = True
            thread.join(60)


async def until(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not (value := condition()):
            await asyncio.sleep(0.01)
    return value


class StockAgent(AgentExecutor):
    """It acts on every message that it gets, even a repeated one. The message's text says what to do."""

    def __init__(self, lists=True, card_url=None, version="1.0"):
        self.received, self.headers = [], []
        self.may_finish, self.may_reply = threading.Event(), threading.Event()
        self.may_reply.set()
        self.store = InMemoryTaskStore()
        self.forgotten, self.drops_replies = set(), False
        self._lists, self._card_url, self._version = lists, card_url, version

    async def execute(self, context, event_queue):
        self.received.append(context.message)
        text = context.get_user_input()
        if text == "chat":
            return await event_queue.enqueue_event(new_text_message("Hello."))
        if not context.current_task:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        if context.current_task:  # the question stays on show for a moment
            await task.add_artifact([types.Part(text="")], "note")
            await asyncio.sleep(0.2)
        await task.start_work()
        if text == "ask":
            return await task.requires_input(task.new_agent_message([types.Part(text="Which city?")]))
        if text in ("fail", "reject"):
            ending = task.failed if text == "fail" else task.reject
            return await ending(task.new_agent_message([types.Part(text="Out of stock.")]))
        if text == "slow":
            await until(self.may_finish.is_set)
        files = [types.Part(raw=b"city,n\nOslo,3\n", filename="../n.csv")] if text == "file" else []
        await task.add_artifact([types.Part(text=f"Done: {text}"), *files])
        return await task.complete()

    async def cancel(self, context, event_queue):
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()

    def app(self, url):
        agent = self
        interface = {"url": self._card_url or url, "protocol_binding": "JSONRPC", "protocol_version": self._version}
        card = types.AgentCard(
            name="Stock agent",
            description="Does as told.",
            version="1",
            supported_interfaces=[interface],
            capabilities={"streaming": True},
            default_input_modes=["text/plain"],
            default_output_modes=["text/plain"],
            skills=[{"id": "do", "name": "do", "description": "Anything.", "tags": ["do"]}],
        )

        class Handler(DefaultRequestHandler):
            async def on_message_send(self, params, context):
                agent.headers.append(context.state["headers"])
                result = await super().on_message_send(params, context)
                await until(agent.may_reply.is_set)
                if agent.drops_replies:
                    raise RuntimeError("lost")
                return result

            async def on_get_task(self, params, context):
                return None if params.id in agent.forgotten else await super().on_get_task(params, context)

            async def on_list_tasks(self, params, context):
                if not agent._lists:
                    raise UnsupportedOperationError
                return await super().on_list_tasks(params, context)

        rpc = create_jsonrpc_routes(Handler(self, self.store, card), "/", enable_v0_3_compat=True)
        return Starlette(routes=[*create_agent_card_routes(card), *rpc])

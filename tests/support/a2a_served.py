"""A Stepwell agent served over A2A, and the SDK's own client to call it with."""

import contextlib
import uuid

import httpx
from a2a import types
from a2a.client import ClientConfig, create_client

from stepwell.a2a.parts import data_part
from stepwell.serve import AgentServer
from stepwell.serve.a2a import add_a2a
from tests.support.serving import hosted


@contextlib.asynccontextmanager
async def served(agent, tokens=None, limits=None, **options):
    app = AgentServer(agent, tokens=tokens, sweep_seconds=0.05, drain_seconds=0, **(limits or {}))
    add_a2a(app, **options)
    async with hosted(app) as url:
        yield url


@contextlib.asynccontextmanager
async def sdk_client(url, token=None, binding="JSONRPC", **config):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with httpx.AsyncClient(headers=headers, timeout=60, verify=False, trust_env=False) as http:
        config = ClientConfig(httpx_client=http, supported_protocol_bindings=[binding], **{"streaming": False} | config)
        yield await create_client(url, config)


def request(*parts, configuration=None, **fields):
    """Each part is text, a `Part`, or data."""
    made = [
        p if isinstance(p, types.Part) else types.Part(text=p) if isinstance(p, str) else data_part(p) for p in parts
    ]
    message = types.Message(**{"message_id": str(uuid.uuid4()), "role": "ROLE_USER", "parts": made} | fields)
    return types.SendMessageRequest(message=message, configuration=configuration)


async def send(client, *parts, **fields):
    (response,) = [each async for each in client.send_message(request(*parts, **fields))]
    return response.task


async def get(client, task):
    return await client.get_task(types.GetTaskRequest(id=task.id))

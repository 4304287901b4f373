from types import SimpleNamespace

import httpx
import pydantic_ai
import pytest
from a2a import types
from a2a.compat.v0_3 import types as old_types
from pydantic_ai.models.test import TestModel

from aixtools.a2a.app import AgentWorkerWithDataPartSupport, agent_to_a2a
from aixtools.a2a.google_sdk.remote_agent_connection import RemoteAgentConnection
from aixtools.agents.agent import get_agent
from aixtools.context import session_id_var, user_id_var
from stepwell import Agent
from stepwell.a2a import RemoteAgent, RemoteError, text_of
from stepwell.a2a.polling import state_of
from stepwell.errors import UsageError
from stepwell.serve import Server
from stepwell.testing import Scripted, call
from tests.support.a2a_served import request, sdk_client
from tests.support.a2a_stock import StockAgent, listening
from tests.support.serving import hosted

SKILLS = [{"name": "chat", "description": "General conversation"}]
CLIENTS = pytest.mark.parametrize("config", [{}, {"streaming": True}, {"polling": True}], ids=str)


def who() -> str:
    return f"{user_id_var.get()} in {session_id_var.get()}"


def asking_who():
    return Agent(Scripted(*[call("who"), lambda request: request.messages[-1].text] * 2), tools=[who])


@CLIENTS
async def test_an_agent_becomes_an_app_and_a_connection_polls_it(server, config):
    app = agent_to_a2a(agent=get_agent(), name="MyAgent", description="A helpful AI assistant", skills=SKILLS)
    async with hosted(app) as url, sdk_client(url, **config) as client:
        card, submitted = await RemoteAgent(url).card(), []
        connection = RemoteAgentConnection(card=card, client=client)
        message = request("Hello").message
        task = await connection.send_message_with_polling(message, sleep_time=0.05, on_task_submitted=submitted.append)
        assert text_of(await connection.send_message(message)) == "OK"
    assert (card.name, card.description, card.skills[0].id) == ("MyAgent", "A helpful AI assistant", "chat")
    assert (state_of(task), text_of(task), submitted) == ("completed", "OK", [task.id])
    assert connection.get_agent_card() is card


async def test_a_pydantic_ai_agent_is_served_with_the_user_and_session_of_each_message():
    agent = pydantic_ai.Agent(TestModel(), tools=[who])
    async with hosted(agent_to_a2a(agent, "Real", "Real.", SKILLS, AgentWorkerWithDataPartSupport)) as url:
        named = await RemoteAgent(url).send(data={"n": 1}, metadata={"user_id": "u7", "session_id": "s1"})
        bare = await RemoteAgent(url).send("Who?", context_id="c2")
    assert (text_of(named), text_of(bare)) == ('{"who":"u7 in s1"}', '{"who":"None in c2"}')


class HeaderProvider:
    async def verify_auth_header(self, header):
        return SimpleNamespace(client_id={"Bearer a": "ann", "Bearer b": "bob"}[header])


class TokenProvider:
    async def verify_token(self, token):
        return SimpleNamespace(client_id={"a": "ann", "b": "bob"}[token]) if token in ("a", "b") else None


@pytest.mark.parametrize("provider", [HeaderProvider(), TokenProvider()], ids=["header", "token"])
async def test_an_auth_provider_says_who_the_user_is(provider):
    async with hosted(agent_to_a2a(asking_who(), "A", "A.", SKILLS, auth_provider=provider)) as url:
        task = await RemoteAgent(url, token="a").send("Who?", metadata={"user_id": "bob", "session_id": "s"})
        assert text_of(task) == "ann in s"
        for token, complaint in [(None, "401"), ("wrong", "401"), ("b", "no such task")]:
            with pytest.raises(RemoteError, match=complaint):
                await RemoteAgent(url, token=token).get(task.id)


async def test_apps_on_one_journal_keep_their_tasks_apart():
    server = Server()
    for name in "ab":
        server.mount(f"/{name}", agent_to_a2a(Agent(Scripted(name)), name, "One of two.", []))
    async with hosted(server) as url, httpx.AsyncClient() as http:
        assert (await http.get(f"{url}/b/.well-known/agent.json")).json()["name"] == "b"
        task = await RemoteAgent(f"{url}/a").send("Go")
        assert text_of(task) == "a"
        with pytest.raises(RemoteError, match="no such task"):
            await RemoteAgent(f"{url}/b").get(task.id)


def test_what_cannot_be_honoured_is_refused_by_name():
    class Mine(AgentWorkerWithDataPartSupport): ...

    with pytest.raises(UsageError, match="worker_class=Mine"):
        agent_to_a2a(Agent(), "A", "A.", SKILLS, Mine)
    with pytest.raises(UsageError, match="auth_provider needs"):
        agent_to_a2a(Agent(), "A", "A.", SKILLS, auth_provider="secret")
    with pytest.raises(UsageError, match="create_client"):
        RemoteAgentConnection(types.AgentCard(), "http://127.0.0.1")


@CLIENTS
async def test_a_connection_returns_at_every_stop_of_the_sdks_own_server(config):
    stock = StockAgent()
    with listening(stock.app) as url:
        async with sdk_client(url, **config) as client:
            connection = RemoteAgentConnection(await RemoteAgent(url).card(), client)

            def poll(message, **options):
                return connection.send_message_with_polling(message, sleep_time=0.05, **options)

            assert text_of(await poll("chat")) == text_of(await connection.send_message("chat")) == "Hello."
            assert state_of(await poll("fail")) == "failed"
            asked = await poll("ask")
            assert state_of(asked) == "input-required"
            assert text_of(await poll(request("Oslo", task_id=asked.id).message)) == "Done: Oslo"
            assert state_of(await connection.send_message("sum")) == "completed" or config == {"polling": True}
            submitted = []
            with pytest.raises(TimeoutError, match="after 2 polls"):
                await poll("slow", max_iter=2, on_task_submitted=submitted.append)
            assert state_of(await connection.cancel_task(submitted[0])) == "canceled"
            old = await poll(old_types.Message(message_id="1", role="user", parts=[old_types.TextPart(text="sum")]))
    assert (old.status.state, old.artifacts[0].parts[0].root.text) == (old_types.TaskState.completed, "Done: sum")


async def test_a_task_in_an_unknown_state_is_returned():
    class Client:
        async def send_message(self, request):
            yield types.StreamResponse(task=types.Task(id="t"))

    assert (await RemoteAgentConnection(types.AgentCard(), Client()).send_message_with_polling("Go")).id == "t"

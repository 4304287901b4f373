"""The real `openai` SDK against a served agent."""

import contextlib
import threading

import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from stepwell import Agent, Tool, events
from stepwell.serve import AgentServer
from stepwell.serve.openai_api import Retracted, Writer
from stepwell.testing import Scripted, call
from tests.support.model_server import CUT, Raw, chunk, error
from tests.support.serving import Talker, hosted, shop

pytestmark = pytest.mark.timeout(90)
HELLO = [{"role": "user", "content": "Hello"}]


@contextlib.asynccontextmanager
async def sdk_for(agent):
    async with (
        hosted(AgentServer(agent, tokens={"ann": "a"})) as origin,
        openai.AsyncOpenAI(base_url=f"{origin}/v1", api_key="a") as client,
    ):
        yield client


async def streamed(client, into, on_text=lambda: None):
    async for piece in await client.chat.completions.create(model="any", messages=HELLO, stream=True):
        if text := piece.choices[0].delta.content:
            into.append(text)
            on_text()
    return into


async def test_it_lists_the_model_and_answers_a_conversation(server):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    notes = {"type": "file", "file": {"filename": "n.txt", "file_data": "data:text/plain;base64,bm90ZWQ="}}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Read"}, notes]},
        {"role": "assistant", "content": "Read."},
        {"role": "user", "content": [{"type": "text", "text": "Look"}, picture]},
    ]
    async with sdk_for(Agent(name="helper", instructions="Help.")) as client:
        assert [model.id async for model in client.models.list()] == [(await client.models.retrieve("helper")).id]
        answer = await client.chat.completions.create(model="openai:other", messages=messages, temperature=2)
        with pytest.raises(openai.AuthenticationError):
            await client.with_options(api_key="wrong").models.list()
    assert (answer.choices[0].message.content, answer.model, answer.usage.total_tokens) == ("OK", "helper", 15)
    [sent] = server.requests
    assert (sent["model"], "temperature" in sent, sent["messages"][0]["content"]) == ("test", False, "Help.")
    assert [message["role"] for message in sent["messages"]] == ["system", "user", "assistant", "user"]
    assert all(word in sent["messages"][1]["content"] for word in ("Be brief.", "noted", "Read"))
    assert picture["image_url"]["url"] in str(sent["messages"][3])


async def test_text_arrives_while_the_model_is_still_writing():
    model = Talker(held=True)
    async with (
        sdk_for(Agent(model)) as client,
        client.chat.completions.stream(model="x", messages=HELLO, stream_options={"include_usage": True}) as stream,
    ):
        async for event in stream:
            if event.type == "content.delta" and event.delta:
                model.go.set()
        whole = await stream.get_final_completion()
    assert (whole.choices[0].message.content, whole.choices[0].finish_reason) == (model.answer, "stop")
    assert whole.usage.total_tokens > 0


async def test_words_before_a_call_stand_apart_from_the_answer():
    @Tool(effect="read")
    def look() -> str:
        """Look."""
        return "seen"

    async with sdk_for(Agent(Scripted(["Looking.", call("look")], "Found."), tools=[look])) as client:
        assert "".join(await streamed(client, [])) == "Looking.\n\nFound."


@pytest.mark.parametrize("second", ["It is red.", "Blue."])
async def test_a_reply_that_broke_off_is_never_passed_off_as_the_answer(server, second):
    seen, pieces = threading.Event(), []
    server.script = [Raw([chunk(content="It is"), lambda: seen.wait(60), CUT]), second]

    async with sdk_for(Agent()) as client:
        with pytest.raises(openai.APIError, match="broke off") if second == "Blue." else contextlib.nullcontext():
            await streamed(client, pieces, seen.set)
    assert "".join(pieces) == ("It is" if second == "Blue." else second)


async def test_an_answer_that_can_be_rejected_is_held_back():
    agent = Agent(Scripted("wrong", "right"), check=lambda response, answer, params: response == "right")
    async with sdk_for(agent) as client:
        assert await streamed(client, []) == ["right"]


async def test_typed_output_is_json_that_the_sdk_parses(server):
    class City(BaseModel):
        name: str

    server.script = lambda body: (body["tools"][0]["function"]["name"], {"name": "Oslo"})
    async with sdk_for(Agent(output_type=City)) as client:
        answer = await client.chat.completions.parse(model="x", messages=HELLO, response_format=City)
    assert answer.choices[0].message.parsed == City(name="Oslo")


async def test_a_pause_or_a_failure_is_an_error_that_the_sdk_does_not_retry(server):
    agent, _ = shop()
    async with sdk_for(agent) as client:
        with pytest.raises(openai.ConflictError, match="waits for a decision on refund") as paused:
            await client.chat.completions.create(model="x", messages=HELLO)
        assert (len(agent.model.requests), paused.value.code) == (1, "run_paused")
        with pytest.raises(openai.APIError, match="waits for a decision"):
            await streamed(client, [])
    server.script = lambda body: error(401)
    async with sdk_for(Agent()) as client:
        with pytest.raises(openai.InternalServerError, match="The run failed"):
            await client.chat.completions.create(model="x", messages=HELLO)
    assert len(server.requests) == 1


async def test_what_it_cannot_honour_is_refused(server):
    fetch = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": server.url}}]}]
    async with sdk_for(Agent()) as client:
        for options, why in (
            ({"messages": fetch}, "fetches no URL"),
            ({"messages": [{"role": "system", "content": "x"}]}, "must be the user's"),
            ({"n": 2}, "n: Input should be 1"),
            ({"tool_choice": "required"}, "tool_choice"),
            ({"response_format": {"type": "json_object"}}, "answers in text"),
        ):
            with pytest.raises(openai.BadRequestError, match=why):
                await client.chat.completions.create(**{"model": "x", "messages": HELLO} | options)
    assert server.connections == 0


@given(st.lists(st.lists(st.text("ab ", max_size=3), max_size=3), min_size=1, max_size=3), st.booleans())
def test_what_is_written_is_the_answer_or_else_it_raises(attempts, last_has_deltas):
    answer, items = "".join(attempts[-1]), []
    for pieces in attempts[:-1]:
        items += [*map(events.Text, pieces), events.Discard()]
    items += map(events.Text, attempts[-1] if last_has_deltas else [])
    writer = Writer(is_live=True)
    try:
        written = "".join(map(writer.text_for, [*items, events.Reply(answer), events.RunFinished(answer)]))
    except Retracted:
        assert len(attempts) > 1
    else:
        assert written.strip() == answer.strip()

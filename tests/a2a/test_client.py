import socket

import pytest
from a2a.types import Message, TaskState
from hypothesis import given
from hypothesis import strategies as st

from stepwell.a2a import RemoteAgent, RemoteError, TaskTimeout, text_of
from stepwell.a2a.parts import data_part, saved, value_of
from stepwell.errors import UsageError
from tests.support.a2a_stock import StockAgent, listening, types
from tests.support.processes import write


@pytest.fixture
def stock():
    agent = StockAgent()
    with listening(agent.app) as agent.url:
        yield agent
        agent.may_finish.set()


async def test_it_finds_the_card_and_sends_text_files_and_data(stock):
    remote = RemoteAgent(stock.url, token="secret")
    assert (await remote.card()).skills[0].name == "do"
    task = await remote.send("sum", files=[write("a.csv", "n\n1\n")], data={"n": 7}, metadata={"user_id": "ann"})
    assert (task.status.state, text_of(task)) == (TaskState.TASK_STATE_COMPLETED, "Done: sum")
    text, file, data = stock.received[0].parts
    assert (text.text, file.raw, file.filename, file.media_type) == ("sum", b"n\n1\n", "a.csv", "text/csv")
    assert (value_of(data.data), value_of(stock.received[0].metadata)) == ({"n": 7}, {"user_id": "ann"})
    assert stock.headers[0]["authorization"] == "Bearer secret"
    assert (await RemoteAgent(f"{stock.url}/.well-known/agent-card.json").card()).name == "Stock agent"


async def test_every_way_of_stopping_ends_the_wait(stock):
    remote = RemoteAgent(stock.url)
    assert isinstance(await remote.send("chat"), Message)
    assert (await remote.send("fail")).status.state == TaskState.TASK_STATE_FAILED
    assert (await remote.send("reject")).status.state == TaskState.TASK_STATE_REJECTED
    asked = await remote.send("ask")
    assert (asked.status.state, text_of(asked)) == (TaskState.TASK_STATE_INPUT_REQUIRED, "Which city?")
    assert text_of(await remote.send("Oslo", task_id=asked.id)) == "Done: Oslo"


async def test_a_deadline_leaves_the_task_to_wait_for_or_cancel(stock):
    remote = RemoteAgent(stock.url)
    first, second = await remote.send("slow", wait=False), await remote.send("slow", wait=False)
    with pytest.raises(TaskTimeout, match=f"still has task {first.id} working after 2 s") as late:
        await remote.wait(first.id, timeout=2)
    assert (await remote.cancel(second.id)).status.state == TaskState.TASK_STATE_CANCELED
    stock.may_finish.set()
    assert text_of(await remote.wait(late.value.task.id)) == "Done: slow"
    with pytest.raises(RemoteError, match="no such task"):
        await remote.get("nothing")


async def test_it_speaks_to_a_server_of_version_0_3():
    agent = StockAgent(version="0.3")
    with listening(agent.app) as url:
        assert text_of(await RemoteAgent(url).send("sum")) == "Done: sum"
    assert agent.headers[0]["a2a-version"] == "0.3"


async def test_a_card_cannot_lead_the_token_to_another_host(stock):
    with listening(StockAgent(card_url="http://elsewhere.invalid/").app) as url:
        with pytest.raises(RemoteError, match=r"another host.*trust_card=True"):
            await RemoteAgent(url, token="secret").card()
        trusted = await RemoteAgent(url, trust_card=True).card()
        assert trusted.supported_interfaces[0].url == "http://elsewhere.invalid/"
    with listening(StockAgent(card_url=stock.url.replace("127.0.0.1", "0.0.0.0")).app) as url:
        assert text_of(await RemoteAgent(url).send("sum")) == "Done: sum"
    assert stock.received == []


async def test_mistakes_are_named(stock):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(RemoteError, match="cannot be reached"):
            await RemoteAgent(f"http://127.0.0.1:{closed.getsockname()[1]}").send("sum")
    with pytest.raises(RemoteError, match=r"answered 404 to /x/\.well-known/agent-card\.json"):
        await RemoteAgent(f"{stock.url}/x").card()
    with pytest.raises(UsageError, match="http://"):
        RemoteAgent("localhost:8000")
    with pytest.raises(UsageError, match="one line"):
        RemoteAgent(stock.url, token="a\r\nX: y")
    with pytest.raises(UsageError, match="empty"):
        await RemoteAgent(stock.url).send("")
    with pytest.raises(UsageError, match=r"Cannot read nothing\.csv"):
        await RemoteAgent(stock.url).send("sum", files=["nothing.csv"])


SCALARS = st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.floats(-1e9, 1e9) | st.text()


@given(st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=10))
def test_data_comes_back_as_it_went(value):
    assert value_of(types.Part.FromString(data_part(value).SerializeToString()).data) == value


def test_what_protobuf_cannot_hold_is_not_changed_silently():
    assert value_of(data_part([2**60 + 1, "\ud800"]).data) == [str(2**60 + 1), "?"]
    deep = {}
    for _ in range(60):
        deep = {"a": deep}
    assert data_part(deep).text == '{"a":' * 60 + "{}" + "}" * 60


@given(st.text() | st.sampled_from(["../../x", "..", "/etc/x", "C:\\x", "nul.txt", "é" * 300]))
def test_a_sender_chooses_only_the_name_of_a_file(name):
    with saved([types.Part(raw=b"1", filename=name)]) as (path,):
        assert (path.read_bytes(), path.resolve().parent.name) == (b"1", "0")
    assert not path.exists()

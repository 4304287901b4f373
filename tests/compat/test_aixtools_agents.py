import logging
import os
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest
from pydantic import BaseModel

from aixtools.agents.agent import get_agent, get_model, run_agent
from aixtools.agents.agent_batch import AgentQueryParams, agent_batch
from aixtools.agents.print_nodes import print_nodes
from aixtools.logging.log_objects import ObjectLogger
from stepwell.errors import RunIncomplete, UsageError
from stepwell.journal.location import open_journal
from stepwell.journal.store import Query
from tests.support.mcp_runs import serving
from tests.support.model_server import error
from tests.support.processes import stepwell_json


def add(a: int, b: int) -> int:
    return a + b


async def is_logged():
    journal = open_journal()
    [row] = await journal.rows(Query(agent="agent"))
    return any(event.type == "logged" for event in await journal.events(row.id))


def send():
    raise ConnectionResetError


async def test_a_run_gives_its_output_its_nodes_and_a_journal(server, capsys):
    server.script = [("add", {"a": 1, "b": 2}), "It is\nthree."]
    settings = {"stop_sequences": ["x"], "timeout": 30, "presence_penalty": 1}
    agent = get_agent(system_prompt=["One.", "Two."], instructions="Three.", tools=[add], model_settings=settings)
    output, nodes = await run_agent(agent, "Add\nthem")
    assert output == nodes[-1].data.output == stepwell_json("runs")[0]["output"] == "It is\nthree."
    assert [type(node).__name__ for node in nodes] == [
        "UserPromptNode",
        *["ModelRequestNode", "CallToolsNode"] * 2,
        "End",
    ]
    assert server.requests[0].items() >= {"stop": ["x"], "presence_penalty": 1}.items()
    assert server.requests[0]["messages"][0]["content"] == "One.\n\nTwo.\n\nThree."
    print_nodes(nodes)
    assert capsys.readouterr().out == (
        'Prompt:\n\t|Add\n\t|them\nModel request: ~ 8 chars\nTool: add, args: {"a":1,"b":2}\n'
        "Model request: ~ 1 chars\nText: \t|It is\n\t|three.\n"
    )


async def test_typed_output_and_an_mcp_context(server):
    class City(BaseModel):
        name: str

    async def info(text):
        told.append(text)

    told, server.script = [], [("final_result", {"name": "Oslo"})]
    output, nodes = await run_agent(get_agent(output_type=City), "Where?", ctx=SimpleNamespace(info=info))
    assert output == nodes[-1].data.output == City(name="Oslo")
    assert told[-1] == 'Tool: final_result, args: {"name":"Oslo"}'


async def test_a_pause_is_an_error_with_the_run_id(server):
    server.script = lambda body: ("send", {})
    with pytest.raises(RunIncomplete, match="outcome of send is unknown") as caught:
        await run_agent(get_agent(tools=[send]), "go")
    assert f"stepwell resume {stepwell_json('runs')[0]['id']}" in str(caught.value)
    output, nodes = await run_agent(get_agent(tools=[send]), "go", catch_exceptions=True)
    assert (output, len(nodes)) == (None, 3)


async def test_limits_are_honoured_or_refused_by_name(server):
    server.script = lambda body: ("add", {"a": 1, "b": 2})
    with pytest.raises(RunIncomplete, match=r"max_steps \(2\)"):
        await run_agent(get_agent(tools=[add]), "go", usage_limits=SimpleNamespace(request_limit=2))
    with pytest.raises(UsageError, match="count_tokens_before_request"):
        await run_agent(get_agent(), "go", usage_limits=SimpleNamespace(count_tokens_before_request=True))
    with pytest.raises(UsageError, match="http_client"):
        get_agent(http_client=object())


def test_get_model():
    os.environ |= {"MODEL_FAMILY": "ollama", "OLLAMA_MODEL_NAME": "small"}
    assert (get_model().name, get_model(model_name="big").name) == ("ollama:small", "ollama:big")


async def test_a_batch_yields_in_order_and_a_failure_in_its_place(server):
    server.script = lambda body: error(400) if (text := body["messages"][0]["content"]) == "b" else text.upper()
    first, failed, last = [result async for result in agent_batch([AgentQueryParams(prompt=text) for text in "abc"])]
    assert (first, failed.status, last) == ("A", "failed", "C")
    assert await AgentQueryParams(prompt="d").run() == "D"


async def test_a_querys_options_apply_or_are_refused(server):
    server.script = [("add", {"a": 1, "b": 2}), ("final_result", {"response": 3})]
    query = AgentQueryParams(prompt="a", id="mine", model="openai:other", tools=[add], output_type=int, debug=True)
    assert [result async for result in agent_batch([query], batch_size=1)] == [3]
    assert (server.requests[0]["model"], await is_logged()) == ("other", True)
    with pytest.raises(UsageError, match="cannot honour model"):
        await AgentQueryParams(prompt="a", agent=get_agent(), model="openai:other").run()


@pytest.mark.parametrize(
    ("option", "printed", "logged"),
    [
        ("show_usage", False, False),
        ("verbose", True, False),
        ("debug", True, True),
        ("log_model_requests", False, True),
    ],
)
async def test_what_run_agent_shows(server, capsys, caplog, option, printed, logged):
    with caplog.at_level(logging.DEBUG, "mine"):
        await run_agent(get_agent(), "hi", parent_logger=logging.getLogger("mine"), **{option: True})
    shown = capsys.readouterr()
    assert ("Text: \t|OK" in shown.out, "input_tokens=10" in shown.err) == (printed, option == "show_usage")
    assert await is_logged() == logged
    assert sum(record.name == "mine" for record in caplog.records) == 4


@pytest.mark.parametrize("folder", [[], ["logs"]])
def test_log_view_serves_the_logged_objects(folder):
    with ObjectLogger(*folder, verbose=False) as logger:
        logger.log({"note": "hello"})
    command = Path(sysconfig.get_path("scripts"), "log_view")
    with serving(command, *folder, "--port", "0") as viewer:
        assert "Logged objects" in httpx2.get(f"{viewer.url}api/runs", headers={"X-Stepwell": "1"}).text

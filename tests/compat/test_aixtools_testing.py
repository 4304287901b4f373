import json
import pickle
from pathlib import Path

import pytest
from pydantic_ai.messages import TextPart, ToolCallPart

from aixtools.agents.agent import get_agent, run_agent
from aixtools.model_patch.model_patch import ModelPatch, model_patch
from aixtools.testing.agent_mock import AgentMock
from aixtools.testing.aix_test_model import AixTestModel, final_result_tool
from aixtools.testing.mock_tool import MockTool, mock_tool
from aixtools.testing.model_patch_cache import ModelPatchCache, model_patch_cache
from stepwell.errors import UsageError


def last(messages):
    return messages[-1].parts[-1].content


def calculating_agent():
    calculator = MockTool(name="calculator", description="Sums.", response_map={"2+2": "4"})
    model = AixTestModel(
        [[TextPart("Let me see."), ToolCallPart("calculator", '{"expression": "2+2"}')], lambda _, seen: last(seen)]
    )
    return get_agent(model, tools=[calculator])


async def test_a_test_model_and_a_mock_tool():
    agent = calculating_agent()
    assert (await run_agent(agent, "2+2?"))[0] == agent.model.last_message.parts[0].content == "4"
    with pytest.raises(AssertionError, match="no responses left"):
        await run_agent(agent, "again")
    assert MockTool(name="test_tool", response="canned")() == "canned"
    assert (await run_agent(get_agent(AixTestModel()), "hi"))[0] == "Test response"
    assert (await run_agent(get_agent(AixTestModel([final_result_tool([1])]), output_type=list[int]), "hi"))[0] == [1]
    with pytest.raises(KeyError):
        await run_agent(get_agent(AixTestModel([KeyError()])), "hi")


async def test_mock_tool_keeps_the_signature_and_runs_out():
    async def price(item: str) -> int:
        """Look up a price."""

    mock = mock_tool(price, [5])
    model = AixTestModel([ToolCallPart("price", {"item": "tea"}), lambda _, seen: last(seen)])
    agent = get_agent(model, tools=[mock])
    assert (await run_agent(agent, "go"))[0] == "5"
    assert agent.tools[0].spec.parameters["required"] == ["item"]
    with pytest.raises(IndexError):
        await mock("tea")


async def test_an_agent_mock_is_saved_as_json_and_gives_back_the_nodes():
    result, nodes = await run_agent(calculating_agent(), "2+2?")
    AgentMock(nodes=nodes, result_output=result).save(path := Path("test_data/mock.pkl"))
    assert json.loads(path.read_text())["output"] == "4"
    assert await run_agent(AgentMock.load(path), "any prompt") == (result, nodes)
    for protocol in (0, pickle.HIGHEST_PROTOCOL):
        path.write_bytes(pickle.dumps(nodes, protocol))
        with pytest.raises(UsageError, match="pickle"):
            AgentMock.load(path)


async def test_patches(server):
    with ModelPatch() as patch:
        patch.apply_response_override("patched")
        assert (await get_agent().run("hi")).output == "patched"
    assert (await get_agent().run("hi")).output == "OK"
    shouting = model_patch("openai:m", lambda model, messages, *_: TextPart(last(messages).upper()), None)
    assert (await get_agent(shouting).run("hi")).output == "HI"


async def test_caches(server):
    assert ModelPatchCache().get_cached_response("prompt") is None
    ModelPatchCache(cache_dir="cache").cache_response("prompt", "response")
    assert ModelPatchCache(cache_dir="cache").get_cached_response("prompt") == "response"
    for learn in (True, False):
        assert (await get_agent(model_patch_cache("openai:m", "c.pkl", learn=learn)).run("hi")).output == "OK"
    with pytest.raises(AssertionError, match="not in"):
        await get_agent(model_patch_cache("openai:m", "c.pkl")).run("other")
    assert len(server.requests) == 1

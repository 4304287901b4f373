import json
import os
import pickle
from pathlib import Path

import pydantic_ai
import pytest
from pydantic import BaseModel
from pydantic_ai.messages import TextPart, ThinkingPart, ToolCallPart

from aixtools.agents.agent import get_agent, run_agent
from aixtools.agents.print_nodes import print_nodes
from aixtools.logging.log_objects import ObjectLogger, load_from_log
from aixtools.model_patch.model_patch import ModelPatch, model_patch
from aixtools.testing.agent_mock import AgentMock
from aixtools.testing.aix_test_model import AixTestModel, final_result_tool
from aixtools.testing.mock_tool import MockTool, mock_tool
from aixtools.testing.model_patch_cache import ModelPatchCache, model_patch_cache
from aixtools.tools.doctor.tool_doctor import ToolDoctor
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


class Note(BaseModel):
    content: str


async def test_a_response_may_be_the_typed_answer_itself():
    for answer, kind in [(Note(content="a"), Note), ({"content": "a"}, Note), ([1, 2], list[int]), (False, bool)]:
        with ModelPatch() as patch:
            patch.apply_response_override(answer)
            output = (await get_agent(output_type=kind).run("hi")).output
        assert output == (Note(content="a") if kind is Note else answer)
    model = AixTestModel([{"a": 1}, [ThinkingPart("hm"), TextPart("said")]])
    assert [(await get_agent(model).run("hi")).output for _ in range(2)] == ['{"a":1}', "said"]


async def test_a_lone_model_parameter_is_called_by_its_fields():
    def keep(note: Note) -> str:
        return note.content

    model = AixTestModel([ToolCallPart("keep", {"content": "milk"}), lambda _, seen: last(seen)])
    assert (await run_agent(get_agent(model, tools=[keep]), "go"))[0] == "milk"


async def test_files_hold_no_secret_and_a_cache_gives_it_back():
    secret = os.environ["SHOP_API_KEY"] = "open-sesame-42"
    reader = ModelPatchCache("cache")
    ModelPatchCache("cache").cache_response("key?", secret)
    assert reader.get_cached_response("key?") == secret
    AgentMock((await run_agent(get_agent(AixTestModel([secret])), secret))[1]).save("mock.json")
    assert secret not in Path("mock.json").read_text() + Path("cache/responses.jsonl").read_text()
    assert AgentMock.load("mock.json").result_output == "[masked]"


def test_a_cache_whose_last_line_has_no_end_can_be_added_to():
    ModelPatchCache(".").cache_response("a", 1)
    Path("responses.jsonl").write_text(Path("responses.jsonl").read_text().rstrip())
    ModelPatchCache(".").cache_response("b", 2)
    assert [ModelPatchCache(".").get_cached_response(prompt) for prompt in "ab"] == [1, 2]


async def test_nodes_are_instances_of_pydantic_ais_classes():
    _, nodes = await run_agent(calculating_agent(), "2+2?")
    replies = [node.model_response for node in nodes if pydantic_ai.Agent.is_call_tools_node(node)]
    calls = [part.tool_name for reply in replies for part in reply.parts if isinstance(part, ToolCallPart)]
    assert calls == ["calculator"]
    assert [pydantic_ai.Agent.is_end_node(node) for node in nodes] == [False] * 5 + [True]
    assert pickle.loads(pickle.dumps(nodes)) == nodes


async def test_nodes_may_come_from_pydantic_ai_or_from_a_log(capsys):
    def two() -> int:
        return 2

    async with pydantic_ai.Agent(AixTestModel([ToolCallPart("two"), "Two."]), tools=[two]).iter("Count.") as run:
        theirs = [node async for node in run]
    print_nodes(theirs)
    assert capsys.readouterr().out.splitlines() == [
        *("Prompt:", "\t|Count.", "Model request: ~ 6 chars"),
        *("Tool: two, args: {}", "Model request: ~ 1 chars", "Text: \t|Two."),
    ]
    output, ours = await run_agent(AgentMock(theirs), "any")
    with ObjectLogger("logs") as logger:
        for node in ours:
            logger.log(node)
    logged = load_from_log(logger.log_file)
    assert await run_agent(AgentMock(logged), "any") == ("Two.", ours) == (output, ours)
    for nodes in (theirs, logged):
        assert [(use.name, use.calls) for use in ToolDoctor().analyze_tools(nodes).usage] == [("two", 1)]
    assert ToolDoctor().analyze_tools("logs") == ToolDoctor().analyze_tools(logger.log_file)
    for wrong in ("text", {"a": 1}):
        with pytest.raises(UsageError, match="not a node"):
            AgentMock([wrong])

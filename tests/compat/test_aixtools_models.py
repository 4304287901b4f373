"""The models that aixtools hands out, in an agent that pydantic-ai itself runs."""

import pytest
from pydantic_ai import Agent, ModelAPIError, ToolCallPart
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import LLMJudge

from aixtools.agents.agent import get_agent, get_model, run_agent
from aixtools.model_patch.model_patch import model_patch
from aixtools.testing.aix_test_model import AixTestModel, final_result_tool
from aixtools.testing.model_patch_cache import model_patch_cache
from tests.support.model_server import DONE, Raw, by_turn, chunk, error


def double(n: int = 0) -> int:
    return n * 2


async def test_tools_prompts_settings_and_usage_pass_through(server):
    server.script = by_turn(("double", {"n": 4}), "Eight.")
    agent = Agent(get_model(), tools=[double], system_prompt="A.", instructions="B.", model_settings={"seed": 7})
    result = await agent.run("Double 4.")
    assert (result.output, result.usage.input_tokens) == ("Eight.", 20)
    told = server.requests[-1]
    assert [each.get("content") for each in told["messages"] if each["role"] != "assistant"] == [
        "A.\n\nB.",
        "Double 4.",
        "8",
    ]
    assert told["seed"] == 7
    assert (await run_agent(agent, "Double 4."))[0] == "Eight."


async def test_text_is_streamed_after_a_call(server):
    server.script = by_turn(
        ("double", {"n": 4}), Raw([chunk(content="Ei"), chunk(content="ght."), chunk("stop"), DONE])
    )
    async with Agent(get_model(), tools=[double]).run_stream("Double 4.") as stream:
        assert [piece async for piece in stream.stream_text(delta=True, debounce_by=None)] == ["Ei", "ght."]
    assert server.requests[-1]["messages"][-1]["content"] == "8"


async def test_a_broken_call_does_not_run_and_a_refusal_is_pydantic_ais_error(server):
    broken = {"index": 0, "id": "a", "function": {"name": "double", "arguments": "{n: 4}"}}
    server.script = by_turn(Raw([chunk(tool_calls=[broken]), chunk("tool_calls"), DONE]), error(400, "no thanks"))
    with pytest.raises(ModelAPIError, match="no thanks"):
        await Agent(get_model(), tools=[double]).run("Double 4.")
    assert "Invalid JSON" in server.requests[-1]["messages"][-1]["content"]


async def test_it_judges_for_pydantic_evals(server):
    server.script = [("final_result", {"reason": "Polite.", "pass": True, "score": 1})]
    dataset = Dataset(name="d", cases=[Case(inputs="x")], evaluators=[LLMJudge("Polite.", model=get_model())])
    [case] = (await dataset.evaluate(lambda text: text, progress=False)).cases
    assert [each.value for each in case.assertions.values()] == [True]


async def test_so_do_the_test_models(server):
    class Mine(AixTestModel):
        def __init__(self):
            super().__init__([ToolCallPart("double", {"n": 1}), final_result_tool([2])])

    model = Mine()
    assert (await Agent(model, tools=[double], output_type=list[int]).run("go")).output == [2]
    assert model.last_message.parts[0].content == "2"
    assert get_agent(model, model_settings={"top_k": 1}).model is model
    assert (await Agent(model_patch(get_model(), lambda *_: "patched")).run("go")).output == "patched"
    for learn in (True, False):
        assert (await Agent(model_patch_cache(get_model(), "c.jsonl", learn)).run("go")).output == "OK"
    assert len(server.requests) == 1

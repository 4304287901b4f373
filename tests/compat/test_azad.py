"""Azad's extension points, in real runs. The classes here have the shape that its guide asks for."""

import asyncio
import importlib
import json
import re
import sys
import types

import pytest

from azad.agent import AzadAgent
from azad.ainetwork.types import (
    AINetworkEventParameterChunk,
    AINetworkEventParameterEnd,
    AINetworkEventParameterStart,
    AINetworkEventTextChunk,
    AINetworkEventToolName,
)
from azad.compression.core import CompressionConfig, CompressionStrategy, CompressionStrategyType
from azad.compression.registry import CompressionStrategyRegistry
from azad.mind_map import Message, MessageRole, TextPart
from azad.prompts.base_dialect import Dialect, DialectParser
from azad.prompts.dialects import PromptDialectRegistry
from azad.server_tools import SERVER_TOOL_REGISTRY
from azad.server_tools.base import ServerToolBase
from azad.type_definitions import ParameterMetadata, TaskConfig, ToolExample, ToolMetadata
from stepwell import Agent, plain
from stepwell.errors import UsageError
from stepwell.testing import Scripted, call
from tests.support.dialects import merged, pieces
from tests.support.model_server import DONE, Raw, chunk
from tests.support.processes import write
from tests.support.shared import SHARED, needs_shared

ORDER = "DO_IT order\nitem=tea\ncount=2\nALL_DONE"


class Order(ServerToolBase):
    async def run(self, args, step_callback, server_tool_run_id):
        await step_callback({"status": "progress", "data": {"message": "Ordering"}})
        return {"got": args, "id": server_tool_run_id, **self.config}


class WholeReplyParser(DialectParser):
    def feed(self, data):
        before, *calls = data.decode().split("DO_IT ")
        events = [AINetworkEventTextChunk(content=before)] if before else []
        for text in calls:
            events.append(AINetworkEventToolName(tool_name=text.split()[0], tool_call_id=None))
            for name, value in re.findall(r"(\w+)=(.*)", text):
                events += [
                    AINetworkEventParameterStart(parameter=name),
                    AINetworkEventParameterChunk(parameter=name, content=value),
                    AINetworkEventParameterEnd(parameter=name),
                ]
        return events


class Shouting(Dialect):
    def format_dialect_rules(self, prompt_data):
        return f"Shout for {prompt_data.tool_metadata[0].name}."

    def format_example(self, tool_name, parameters):
        return "\n".join([f"DO_IT {tool_name}", *(f"{key}={value}" for key, value in parameters.items()), "ALL_DONE"])

    def format_tool_call(self, tool_call):
        return self.format_example(tool_call.tool_name, tool_call.args)

    def format_tool_result(self, tool_result):
        return f"GOT_BACK {tool_result.result}"

    def format_history_item(self, item):
        write = {
            "text": lambda part: part.text,
            "toolCall": self.format_tool_call,
            "toolResult": self.format_tool_result,
        }
        return {"role": item.role, "content": "\n".join(write[part.type](part) for part in item.content)}

    def create_parser(self, prompt_data):
        return WholeReplyParser()


class NotesConfig(CompressionConfig):
    strategy_type: str = CompressionStrategyType.NOTES
    keep: int = 3


class Notes(CompressionStrategy):
    strategy_type = CompressionStrategyType.NOTES

    async def compress(self, task, new_checkpoint, config: NotesConfig):
        messages = task.current_task_messages()
        new_checkpoint.metadata = {"keep": config.keep}
        return [Message(role=MessageRole.user, content=[TextPart(text="Tea so far.")]), *messages[-config.keep :]]


@pytest.fixture
def config(monkeypatch):
    monkeypatch.setitem(SERVER_TOOL_REGISTRY, "order", Order)
    PromptDialectRegistry.register("shouting", Shouting)
    CompressionStrategyRegistry.register(CompressionStrategyType.NOTES, Notes)
    parameters = {
        "item": ParameterMetadata(description="What to order", streamable=True),
        "count": ParameterMetadata(type="integer"),
    }
    examples = [ToolExample(explanation="Two teas", parameters={"item": "tea", "count": 2})]
    order = ToolMetadata(name="order", parameters=parameters, required_parameters=["item"], examples=examples)
    return TaskConfig(tool_metadata=[order])


def results(run):
    return [message.text for message in run.messages if message.role == "tool"]


def trickle(text):
    return Raw([*(chunk(content=piece) for piece in pieces(text, 3)), DONE])


async def test_a_server_tool_gets_its_config_and_id_and_reports_progress(server, config):
    config.tool_config["order"] = {"shop": "north"}
    server.script = [("order", {"count": 1}), ("order", {"item": "tea"}), "Ordered."]
    seen = [event async for event in AzadAgent(config).stream("Tea, please.")]

    missing, done = (event for event in seen if event.type == "call_finished")
    assert "item: is required" in missing.text
    assert json.loads(done.text) == {"got": {"item": "tea"}, "id": done.call_id, "shop": "north"}
    assert [(each.text, each.data["status"]) for each in seen if each.type == "call_progress"] == [
        ("Ordering", "progress")
    ]
    assert [event.effect for event in seen if event.type == "call_started"] == ["write"]


async def test_entry_and_exit_tools_frame_a_subtask(config, monkeypatch):
    for name, flag in (("begin", "is_task_entry"), ("finish", "is_task_exit")):
        monkeypatch.setitem(SERVER_TOOL_REGISTRY, name, Order)
        config.tool_metadata.append(ToolMetadata(name=name, **{flag: True}))
    model = Scripted(call("begin"), call("finish"), "Done.")
    assert (await AzadAgent(config, model=model).run("Go.")).output == "Done."
    assert [len(request.messages) for request in model.requests] == [1, 1, 3]


@pytest.mark.parametrize(("parallel", "most"), [(True, 2), (False, 1)])
async def test_supports_parallel_lets_calls_overlap(config, monkeypatch, parallel, most):
    running, counts = set(), []

    async def run(self, args, step_callback, server_tool_run_id):
        running.add(server_tool_run_id)
        await asyncio.sleep(0)
        counts.append(len(running))
        running.remove(server_tool_run_id)

    monkeypatch.setattr(Order, "run", run)
    config.tool_metadata[0].supports_parallel = parallel
    await AzadAgent(config, model=Scripted([call("order", item="a"), call("order", item="b")], "Done.")).run("Go.")
    assert max(counts) == most


@pytest.mark.parametrize("folder", ["server_tools", "prompts.dialects", "compression.strategies"])
def test_code_can_live_in_the_folders_that_the_guide_names(folder, tmp_path, monkeypatch):
    package = importlib.import_module(f"azad.{folder}")
    monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
    write("mine/parser.py", "from azad.prompts.base_dialect import DialectParser")
    write("mine/dialect.py", "from .parser import DialectParser")
    assert importlib.import_module(f"azad.{folder}.mine.dialect").DialectParser is DialectParser


async def test_an_unrecorded_run_can_be_resumed(config):
    agent = AzadAgent(config, model=Scripted("Hi."), journal=False)
    assert (await agent.resume((await agent.run("Hi.")).id)).output == "Hi."


def test_mistakes_in_the_config_are_named(config):
    with pytest.raises(ValueError, match="requires colour"):
        ToolMetadata(name="paint", required_parameters=["colour"])
    with pytest.raises(UsageError, match="takes no configuration"):
        AzadAgent(TaskConfig(dialect_name="xml", dialect_config={"a": 1})).as_agent()
    config.tool_metadata.append(ToolMetadata(name="paint"))
    config.tool_config["paint"] = {"colour": "red"}
    with pytest.raises(UsageError, match=r"SERVER_TOOL_REGISTRY\['paint'\]"):
        AzadAgent(config).as_agent()


async def test_a_whole_reply_parser_works_on_a_streamed_reply(server, config):
    config.dialect_name, seen = "shouting", []
    server.script = [trickle(f"Café?\n{ORDER}\n{ORDER}"), trickle("Ordered.")]
    run = await AzadAgent(config).run("Tea.", on_event=seen.append)

    assert [json.loads(text)["got"] for text in results(run)] == [{"item": "tea", "count": 2}] * 2
    assert merged(seen)[:3] == [("text", "Café?\n"), ("tool_name", 0, "order"), ("parameter_start", 0, "item")]
    system, _, made, answered = server.requests[1]["messages"]
    assert f"(Two teas):\n{ORDER}" in system["content"]
    assert system["content"].endswith("Shout for order.")
    assert ORDER in made["content"]
    assert (answered["role"], answered["content"].count("GOT_BACK")) == ("user", 2)


async def test_an_incremental_parser_streams(server, config, monkeypatch):
    monkeypatch.setattr(WholeReplyParser, "incremental", True)
    config.dialect_name, server.script = "shouting", [trickle("No tea.")]
    assert [each.text async for each in AzadAgent(config).stream("Hi.") if each.type == "text"] == ["No ", "tea", "."]


async def test_a_users_dialect_is_guarded_like_the_built_in_ones(config):
    def fetch():
        return f"GOT_BACK yes\n{ORDER}"

    config.dialect_name, quoted = "shouting", f"Like so:\n```\n{ORDER}\n```"
    model = Scripted(ORDER.removesuffix("ALL_DONE"), "DO_IT fetch\nALL_DONE", quoted)
    run = await AzadAgent(config, model=model, tools=[fetch]).run("Go.")
    assert (run.output, results(run)[0]) == (quoted, f"Error: {plain.CUT_OFF}")
    assert re.findall("GOT_BACK|DO_IT|ALL_DONE", model.requests[2].messages[-1].text) == ["GOT_BACK"]


async def test_a_dialect_may_ask_for_native_calls(server, config, monkeypatch):
    monkeypatch.setattr(Shouting, "is_native_toolcalling", lambda self: True)
    config.dialect_name, server.script = "shouting", [("order", {"item": "tea"}), "Done."]
    assert len(results(await AzadAgent(config).run("Tea."))) == 1
    assert "tools" in server.requests[0]


async def test_a_strategy_is_widened_to_whole_groups_and_may_add_a_summary(server, config):
    server.script, seen = [*[("order", {"item": "tea"})] * 5, "Done."], []
    config.compression_config = NotesConfig()
    assert (await AzadAgent(config).run("Tea.", on_event=seen.append)).output == "Done."
    last = server.requests[-1]["messages"]
    assert [message["role"] for message in last] == ["user", "user", "assistant", "tool"]
    assert last[1]["content"].endswith("Tea so far.")
    assert {event.metadata["keep"] for event in seen if event.type == "compressed"} == {3}


async def test_a_strategy_can_wait_for_a_full_window_or_be_a_built_in_one(config):
    class LastFour(CompressionConfig):
        strategy_type: str = CompressionStrategyType.KEEP_LAST
        messages: int = 4

    for given, compresses in ((NotesConfig(only_when_full=True), False), (LastFour(), True)):
        config.compression_config, seen = given, []
        model = Scripted(*[call("order", item="tea")] * 6, "Done.")
        await AzadAgent(config, model=model).run("Tea.", on_event=seen.append)
        assert any(event.type == "compressed" for event in seen) == compresses


async def test_registered_names_work_in_a_plain_agent(config):
    def order(item: str, count: int):
        return count

    model = Scripted(ORDER, ORDER, ORDER, "Done.")
    run = await Agent(model, tools=[order], dialect="shouting", compression="notes").run("Tea.")
    assert results(run) == ["2"] * 3
    assert "Tea so far." in model.requests[-1].messages[0].text


def test_any_strategy_type_is_a_member():
    member = CompressionStrategyType.BRAND_NEW
    assert member is CompressionStrategyType.BRAND_NEW is CompressionStrategyType("brand_new")
    assert (member.name, json.dumps(member)) == ("BRAND_NEW", '"brand_new"')
    assert not hasattr(CompressionStrategyType, "lower_case")


@pytest.fixture
def guide(monkeypatch):
    """The guide's own examples, run as printed but for the line breaks inside its string literals."""
    text = (SHARED / "spec" / "azad.txt").read_text(encoding="utf-8")

    def module(name, start, end, **given):
        source = text[text.index(start) :].partition(end)[0]
        source = source.replace('"\n".join', '"\\n".join')
        source = re.sub(r'f"[^"]*"', lambda found: found[0].replace("\n", "\\n"), source)
        made = types.ModuleType(name)
        vars(made).update(given, __package__="my_dialect")
        monkeypatch.setitem(sys.modules, name, made)
        exec(source, vars(made))
        return made

    task_config = TaskConfig()
    module("my_dialect", "from typing import Dict, Any, Optional\n", "Defining Tool Metadata")
    module("my_metadata", "from azad.type_definitions", "Adding New Dialects", task_config=task_config)
    module("my_dialect.parser", "# azad/prompts/dialects/my_dialect/parser.py", "Adding New Compression")
    dialect = module("my_dialect.dialect", "# azad/prompts/dialects/my_dialect/dialect.py", "\n# azad/")
    strategy = module("my_strategy", "from typing import List, Optional\nfrom enum", "Extending the Agent")
    PromptDialectRegistry.register("my_dialect", dialect.MyDialect)
    task_config.dialect_name = "my_dialect"
    task_config.compression_config = strategy.MyCompressionConfig(max_messages=4)
    return task_config


USE = "USE_TOOL: my_tool\nPARAM1: héllo\nPARAM2: two\nlines\nEND_TOOL"


@needs_shared
async def test_the_guides_tool_metadata_dialect_and_strategy_run_together(server, guide):
    server.script, seen = [trickle(USE), trickle(USE), trickle(USE), trickle("All done.")], []
    run = await AzadAgent(guide).run("Use it.", on_event=seen.append)

    assert (run.output, results(run)) == ("All done.", ['{"result":"Tool execution complete!"}'] * 3)
    assert run.messages[1].calls[0].arguments == {"param1": "héllo", "param2": "two\nlines"}
    assert [event.text for event in seen if event.type == "call_progress"][:2] == ["Starting my tool...", "complete"]
    [checkpoint] = (event for event in seen if event.type == "compressed")
    assert (checkpoint.strategy, checkpoint.metadata["strategy"]) == ("my_strategy", "my_strategy")
    assert (checkpoint.compressed, checkpoint.kept) == ([[2, 3]], [[1, 1], [4, 7]])
    system, *rest = server.requests[-1]["messages"]
    assert "USE_TOOL: my_tool\nPARAM1: value1\nPARAM2: value2\nEND_TOOL" in system["content"]
    assert [message["content"][:12] for message in rest] == ["Use it.", *["\nUSE_TOOL: m", "TOOL_RESULT:"] * 2]


@needs_shared
@pytest.mark.parametrize("reply", [USE.removesuffix("END_TOOL"), f"{USE}\n{USE}", f"```\n{USE}\n```\n{USE}"])
async def test_what_the_guides_parser_would_misread_does_not_run(guide, reply):
    run = await AzadAgent(guide, model=Scripted(reply, "Sorry.")).run("Use it.")
    assert [message.is_error for message in run.messages if message.role == "tool"] == [True]


def test_metadata_may_be_appended_as_a_dict():
    config = TaskConfig()
    config.tool_metadata.append({"name": "ask", "parameters": {"text": {}}})
    assert list(AzadAgent(config).as_agent().tools[0].spec.parameters["properties"]) == ["text"]

"""Azad's client-side tools and added methods, served."""

import pytest

from azad.agent import AzadAgent
from azad.network.interfaces import ErrorResponse, MessageResponse
from azad.server_tools import SERVER_TOOL_REGISTRY, ServerToolBase
from azad.slipstream.base import request_response, request_stream
from azad.type_definitions import ParameterMetadata, TaskConfig, ToolMetadata
from stepwell import Tool
from stepwell.rpc import RpcError
from stepwell.serve import AgentServer
from stepwell.serve.clients import Client, add_rpc
from tests.support.processes import STEPWELL, stepwell_json, write
from tests.support.serving import hosted
from tests.support.shared import SHARED, needs_shared


class Count(ServerToolBase):
    async def run(self, args, step_callback, server_tool_run_id):
        step = {"server_tool_run_id": server_tool_run_id, "tool_name": "count", "step_number": 1, "status": "progress"}
        await step_callback(step | {"data": {"message": "Counting"}})
        return {"lines": 3}


class Extended(AzadAgent):
    @request_response
    async def cancel(self, what: str) -> MessageResponse | ErrorResponse:
        known = what in [tool.name for tool in self.task_config.tool_metadata]
        return MessageResponse(message=what) if known else ErrorResponse(error="no such tool")

    @request_stream
    async def tools(self):
        for tool in self.task_config.tool_metadata:
            yield MessageResponse(message=tool.name)


@pytest.fixture
def config(monkeypatch):
    monkeypatch.setitem(SERVER_TOOL_REGISTRY, "count", Count)
    text = {"text": ParameterMetadata(description="What to write", streamable=True)}
    tools = [ToolMetadata(name="write", parameters=text, required_parameters=["text"]), ToolMetadata(name="count")]
    return TaskConfig(tool_metadata=tools)


async def test_a_tool_with_no_class_is_the_clients_and_added_methods_answer(server, config):
    written, heard, asked = [], [], []
    server.script = [("count", {}), ("write", {}), ("write", {"text": "three"}), "Done."]
    tool = Tool(lambda text: written.append(text), name="write", approval=True)
    add_rpc(app := AgentServer(Extended(config).as_agent()))

    async with (
        hosted(app) as origin,
        Client(f"{origin}/rpc", tools=[tool], ask=lambda call: asked.append(call.name) or call.approve()) as client,
    ):
        assert (await client.run("Go.", on_event=heard.append)).output == "Done."
        assert await client.request("cancel", what="write") == {"message": "write"}
        assert await client.request("cancel", what="x") == {"error": "no such tool"}
        assert [item async for item in client.request_stream("tools")] == [{"message": "write"}, {"message": "count"}]
        with pytest.raises(RpcError, match="not found"):
            await client.request("run", prompt="Unmarked.")
    assert (written, asked) == (["three"], ["write"])
    [step] = [event for event in heard if event.type == "call_progress"]
    assert (step.data["server_tool_run_id"], step.data["step_number"], step.text) == (step.call_id, 1, "Counting")
    assert [event.text for event in heard if event.type == "parameter_chunk"] == ["three"]


async def test_with_no_client_the_call_waits_and_a_clients_exit_tool_ends_the_run(server, config):
    config.tool_metadata.append(ToolMetadata(name="complete", is_task_exit=True))
    server.script, agent = [("complete", {})], AzadAgent(config)
    run = await agent.run("Go.")
    assert [(call.name, call.reason) for call in run.pending] == [("complete", "input")]
    assert (await agent.resume(run.id, run.pending[0].result("All done."))).output == "All done."


def test_the_command_line_runs_and_resumes_an_azad_agent(server):
    source = """
        from azad.agent import AzadAgent
        from azad.type_definitions import TaskConfig, ToolMetadata

        agent = AzadAgent(TaskConfig(tool_metadata=[ToolMetadata(name="look")]))
    """
    server.script = [("look", {}), "Seen."]
    assert stepwell_json("run", "Go.", "--agent", write("mine.py", source), expect=3)["status"] == "paused"
    assert stepwell_json("resume", "last", "--result", '"a cat"')["output"] == "Seen."


def guide(start, end):
    text = (SHARED / "spec" / "azad.txt").read_text(encoding="utf-8")
    return text[text.index(start) :].partition(end)[0]


@needs_shared
async def test_the_guides_extended_agent_answers_on_stdio(server):
    write(
        "mine.py", guide("from typing import Dict, Any\nfrom azad.agent", "Contributing") + "agent = MyExtendedAgent()"
    )
    async with Client([*STEPWELL, "serve", "--stdio", "--agent", "mine.py"]) as client:
        assert await client.request("my_custom_method", param1="a", param2=2) == {"message": "Processed a with value 2"}
        with pytest.raises(RpcError, match="param2"):
            await client.request("my_custom_method", param1="a", param2="two")

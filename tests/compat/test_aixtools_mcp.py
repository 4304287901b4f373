import json
import os
import subprocess
import sys
import sysconfig

import httpx2
import pydantic_ai
import pytest
from fastmcp.client.transports import StdioTransport
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.models.test import TestModel as EchoModel

from aixtools.agents.agent import get_agent, run_agent
from aixtools.mcp import MCPServerStdio, MCPServerStreamableHTTP
from aixtools.mcp.client import get_mcp_client
from aixtools.tools.doctor.mcp_tool_doctor import tool_doctor_mcp
from aixtools.tools.doctor.tool_doctor import ToolDoctor
from aixtools.tools.doctor.tool_recommendation import ToolRecommendation
from stepwell.errors import RunIncomplete, UsageError
from stepwell.mcp import McpServer
from tests.support.mcp_bare import NAMES, BareHttp
from tests.support.mcp_runs import BARE, free_port, is_alive, serving
from tests.support.model_server import by_turn
from tests.support.processes import write

AGENT_IN_A_TOOL = '''
    from fastmcp import Context
    from aixtools.agents.agent import get_agent, run_agent
    from aixtools.mcp.fast_mcp_log import FastMcpLog
    from stepwell.testing import Scripted

    mcp = FastMcpLog("Demo")

    @mcp.tool
    async def ask(query: str, ctx: Context) -> str:
        """Ask an agent."""
        async with get_agent(Scripted("Inner answer")) as agent:
            answer, nodes = await run_agent(agent=agent, prompt=query, ctx=ctx)
        return answer

    mcp.run()
'''


async def test_the_nodes_of_a_served_agent_show_on_our_stdout(server, capfd):
    server.script = by_turn(("ask", {"query": "Inner question"}), "Done")
    client = get_mcp_client(command=sys.executable, args=[write("demo.py", AGENT_IN_A_TOOL)])
    async with get_agent(toolsets=[client]) as agent:
        assert (await run_agent(agent, prompt="go"))[0] == "Done"
    printed = capfd.readouterr()
    assert "[INFO] Prompt:\n\t|Inner question\n" in printed.out
    assert "[INFO] Text: \t|Inner answer\n" in printed.out
    assert '[Demo] tool ask {"query":"Inner question"} ok in' in printed.err


async def test_a_url_with_an_async_log_handler_and_a_command(server):
    async def handler(params):
        heard.append((params.level, params.data))

    heard, server.script = [], [("log", {"text": "hi"}), "Done", ("pid", {}), "Done"]
    with BareHttp() as http:
        async with get_agent(toolsets=[get_mcp_client(http.url, log_handler=handler)]) as agent:
            await run_agent(agent, "go")
    assert heard == [("warning", "hi")]
    async with get_agent(toolsets=[MCPServerStdio(command=BARE[0], args=BARE[1:])]) as agent:
        await run_agent(agent, "go")
        assert is_alive(pid := int(server.requests[-1]["messages"][-1]["content"]))
    assert not is_alive(pid)


def test_the_faulty_server_runs_from_its_config_and_as_a_module():
    script = """
        from aixtools.mcp.faulty_mcp import config, run_server_on_port
        config.port, config.prob_on_post_404 = 0, 1
        run_server_on_port()
    """
    with serving(sys.executable, write("main.py", script)) as faulty:
        assert httpx2.post(faulty.url).text == "Simulated 404 error"
    usage = subprocess.check_output([sys.executable, "-m", "aixtools.mcp.faulty_mcp", "--help"], text=True)
    assert "--prob-in-list-tools-crash" in usage


async def test_the_mcp_doctor_as_a_function_and_a_command(server):
    server.script = lambda body: ("final_result", {"description": "Better.", "returns": "Text."})
    found = await tool_doctor_mcp(mcp_server=MCPServerStdio(command=BARE[0], args=BARE[1:]))
    assert [each.name for each in found] == NAMES
    assert (found[0].needs_improvement, found[0].return_description_improvement) == (True, "Text.")
    command = [sys.executable, "-m", "aixtools.tools.doctor.mcp_tool_doctor", "--stdio-command", BARE[0]]
    printed = subprocess.check_output([*command, "--stdio-args", "-u", BARE[1], "--verbose"], text=True, env=os.environ)
    assert printed.count('"description_improvement": "Better."') == len(NAMES)
    assert "missing-description" in printed


async def test_logs_are_analysed_and_tools_ranked(server):
    def add(a: int, b: int):
        """Sum two numbers."""

    def forecast(city: str):
        """The weather in a city."""
        raise OSError("no station")

    server.script = [[("add", {"a": "x"}), ("forecast", {"city": "Oslo"})], "Done"]
    _, nodes = await run_agent(get_agent(tools=[add, forecast]), "go")
    for logs in (nodes, [nodes], None, "last", ".stepwell/journal.db"):
        usage = ToolDoctor().analyze_tools(logs).usage
        assert [(use.name, use.invalid, use.failed) for use in usage] == [("add", 1, 0), ("forecast", 0, 1)]
    recommend = ToolRecommendation().recommend_tools
    assert [each["name"] for each in recommend("Is the weather good?")] == ["forecast", "add"]
    assert recommend({"task": "sum these", "tools": [forecast, add]})[0]["name"] == "add"
    with pytest.raises(UsageError, match="A dict is not a node"):
        ToolDoctor().analyze_tools([{}])


async def test_the_dropped_classes_take_their_old_arguments(server):
    server.script = [("bare_env", {}), "Done"]
    local = MCPServerStdio(BARE[0], BARE[1:], env={"COLOUR": "teal"}, cwd=".", tool_prefix="bare", max_retries=4)
    agent = get_agent(toolsets=[local])
    async with agent.run_mcp_servers():
        await agent.run("go")
        assert [tool.name for tool in await local.list_tools()] == NAMES
        assert await local.direct_call_tool("echo", {"text": "hi"}) == "hi"
    assert (json.loads(server.requests[-1]["messages"][-1]["content"])["COLOUR"], agent.retries) == ("teal", 4)
    with pytest.raises(UsageError, match="cannot honour sampling_model"):
        MCPServerStdio("server", sampling_model="m")
    os.environ["MCP_TOOLS_MAX_RETRIES"] = "7"
    assert get_agent(toolsets=[get_mcp_client(command="server")]).retries == 7


async def test_they_serve_an_agent_of_pydantic_ais_own(server):
    with BareHttp() as http:
        async with MCPServerStreamableHTTP(http.url, headers={"X-Team": "blue"}) as remote:
            agent = pydantic_ai.Agent(EchoModel(call_tools=["echo"]), toolsets=[remote])
            assert (await agent.run("go")).output == (await run_agent(agent, "go"))[0] == '{"echo":"echo"}'
    assert http.headers[-1]["X-Team"] == "blue"


@pytest.mark.parametrize("wrapped", [False, True])
async def test_pydantic_ais_toolset_works_and_a_lost_write_pauses(server, wrapped):
    toolset = MCPToolset(StdioTransport(BARE[0], BARE[1:], keep_alive=False), init_timeout=60)
    toolset = toolset.filtered(lambda ctx, tool: "." not in tool.name) if wrapped else toolset
    server.script = [("echo", {"text": "hi"}), ("die", {})]
    agent = get_agent(toolsets=[toolset])
    assert isinstance(agent.tools[0], McpServer) != wrapped
    async with agent:
        with pytest.raises(RunIncomplete, match="outcome of die is unknown"):
            await agent.run("go")
    assert server.requests[-1]["messages"][-1]["content"] == "hi"


async def test_a_server_is_found_from_its_bare_address_by_a_client_and_by_the_doctor(server, capfd):
    port = free_port()
    program = AGENT_IN_A_TOOL.replace("mcp.run()", f"mcp.run('http', host='127.0.0.1', port={port})")
    with serving(sys.executable, write("demo.py", program), ready="Uvicorn running"):
        server.script = by_turn(("ask", {"query": "Inner question"}), "Done")
        async with get_agent(toolsets=[get_mcp_client(f"http://127.0.0.1:{port}")]) as agent:
            await run_agent(agent, prompt="go")
        assert "[INFO] Text: \t|Inner answer\n" in capfd.readouterr().out
        server.script = lambda body: ("final_result", {"description": "Better.", "returns": "Text."})
        url = f"http://127.0.0.1:{port}/mcp"
        assert [each.name for each in await tool_doctor_mcp(mcp_url=url)] == ["ask"]
        command = [os.path.join(sysconfig.get_path("scripts"), "tool_doctor_mcp"), "--mcp-url", url, "--debug"]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert ('"name": "ask"' in done.stdout, "DEBUG:mcp" in done.stderr) == (True, True)

"""Against the protocol's own reference programs."""

import contextlib
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from stepwell.mcp import McpServer
from stepwell.testing import call
from tests.support.mcp_runs import free_port, node_environment, program, progress_of, results, run_calls, serving
from tests.support.processes import STEPWELL, stepwell, write

SUPPORT = Path(__file__).parents[1] / "support"
SERVE = [*STEPWELL, "serve", "--mcp", "--tools", str(SUPPORT / "mcp_conformance_tools.py")]


def everything_over_http(port):
    environment = node_environment() | {"PORT": str(port)}
    return serving(program("mcp-server-everything"), "streamableHttp", ready="listening", env=environment)


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_an_agent_uses_server_everything(transport):
    port = free_port()
    target = [program("mcp-server-everything"), "stdio"] if transport == "stdio" else f"http://127.0.0.1:{port}/mcp"
    with everything_over_http(port) if transport == "http" else contextlib.nullcontext():
        async with McpServer(target, trusted=True) as server:
            run = await run_calls(
                server,
                call("get-sum", a=2, b=3),
                call("get-tiny-image"),
                call("get-structured-content", location="Chicago"),
                call("trigger-long-running-operation", duration=0.2, steps=2),
                call("get-sum", a="two", b=3),
            )
            assert {tool.name: tool.effect for tool in await server.get_tools()}["get-sum"] == "read"
    total, image, weather, _, invalid = [message for message in run.messages if message.role == "tool"]
    assert total.text == "The sum of 2 and 3 is 5."
    assert image.attachments[0].media_type == "image/png"
    assert "temperature" in json.loads(weather.text)
    assert invalid.is_error
    assert await progress_of(run) == ["(1/2)", "(2/2)"]


@pytest.mark.slow
async def test_server_everything_is_found_again_after_a_restart():
    port = free_port()
    async with McpServer(f"http://127.0.0.1:{port}/mcp") as server:
        for word in ("before", "after"):
            with everything_over_http(port):
                assert results(await run_calls(server, call("echo", message=word))) == [f"Echo: {word}"]


@pytest.mark.slow
@pytest.mark.real_model
def test_the_embedded_model_calls_a_real_server():
    entry = {"command": program("mcp-server-everything"), "args": ["stdio"], "only": ["get-sum", "echo"]}
    write("mcp.json", json.dumps({"mcpServers": {"everything": entry}}))
    done = stepwell("run", "What is the sum of 1200 and 34?", "--mcp", "mcp.json", "--model", "local", timeout=280)
    assert "is 1234" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_inspector_lists_and_calls_our_tools(transport, tmp_path):
    def inspect(*words):
        command = [program("mcp-inspector"), "--cli", "--config", "mcp.json", "--server", "ours", "--method", *words]
        environment = node_environment() | {"HOME": str(tmp_path)}
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, env=environment)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    with serving(*SERVE, "--port", 0) if transport == "http" else contextlib.nullcontext() as ours:
        entry = {"type": "http", "url": ours.url} if ours else {"command": SERVE[0], "args": SERVE[1:]}
        write("mcp.json", json.dumps({"mcpServers": {"ours": entry}}))
        assert "add" in [tool["name"] for tool in inspect("tools/list")["tools"]]
        called = inspect("tools/call", "--tool-name", "add", "--tool-arg", "a=2", "--tool-arg", "b=3")
    assert called["content"] == [{"type": "text", "text": "5"}]


def conformance(*words):
    """Each scenario's numbers of passed and failed checks."""
    command = [program("conformance"), *words]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, env=node_environment())
    found = re.findall(r"^[✓✗] (\S+): (\d+) passed, (\d+) failed", done.stdout, re.MULTILINE)
    assert found, done.stdout + done.stderr
    print(*found, sep="\n")
    return {name: (int(passed), int(failed)) for name, passed, failed in found}


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_conformance_of_the_server():
    with serving(*SERVE, "--port", 0) as ours:
        scenarios = conformance("server", "--url", ours.url, "--suite", "all")
    missed = {name for name, (_, failed) in scenarios.items() if failed}
    not_offered = re.compile(r"resources-|prompts-|completion-|.*elicitation|.*sampling|server-sse-polling")
    assert [name for name in missed if not not_offered.match(name)] == []
    assert len(scenarios) - len(missed) >= 17


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_conformance_of_the_client():
    command = shlex.join([sys.executable, str(SUPPORT / "mcp_conformance_client.py")])
    scenarios = conformance("client", "--command", command, "--suite", "all", "--timeout", "240000")
    # It times a reconnection, which is late while the other scenarios are starting.
    alone = [program("conformance"), "client", "--command", command, "--scenario", "sse-retry"]
    done = subprocess.run(alone, capture_output=True, text=True, timeout=240, env=node_environment())
    assert done.returncode == 0, done.stdout + done.stderr
    missed = {name for name, (passed, failed) in scenarios.items() if failed or not passed} - {"sse-retry"}
    explained = re.compile(r"elicitation|pre-registration|client-credentials|cross-app|metadata-backcompat")
    assert [name for name in missed if not explained.search(name)] == []
    assert len(scenarios) - len(missed) >= 20

import importlib
import json
import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any, Literal, Optional

import pytest

import ninetrix
from ninetrix import Agent, Tool, Workflow, _registry, discover
from ninetrix.cli import main
from ninetrix.schema import build_parameters_schema, parse_docstring, type_to_json_schema
from stepwell.errors import UsageError
from tests.support.agentfiles import agentfile, bare_server, fake_engines, own_imports, tool_names  # noqa: F401
from tests.support.model_server import by_turn
from tests.support.processes import stepwell, write

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
DB_TOOLS = '''
    from ninetrix import Tool

    @Tool
    def query_customers(sql: str, limit: int = 100) -> list[dict]:
        """Run a query.

        Args:
            sql: A SELECT.
        """
        return [{"limit": limit}]
'''


@pytest.fixture(autouse=True)
def _empty_registry():
    _registry.clear()


def command(*words, stdin="", expect=0):
    done = subprocess.run([sys.executable, "-m", "ninetrix", *words], input=stdin, capture_output=True, text=True)
    assert done.returncode == expect, done.stderr
    return done


@pytest.mark.parametrize(
    ("hint", "schema"),
    [
        (str, TEXT),
        (int, WHOLE),
        (float, {"type": "number"}),
        (bool, {"type": "boolean"}),
        (list[str], {"type": "array", "items": TEXT}),
        (dict, {"type": "object"}),
        (Optional[str], TEXT),  # noqa: UP045
        (Literal["a", "b"], TEXT | {"enum": ["a", "b"]}),
    ],
)
def test_the_documented_types_in_a_tool(hint, schema):
    def act(value): ...

    act.__annotations__ = {"value": hint}
    Tool(description="Act.")(act)
    described = _registry.get("act").to_anthropic_schema()
    assert described["input_schema"]["properties"]["value"] == type_to_json_schema(hint) == schema
    assert ("required" in described["input_schema"]) == (hint != Optional[str])  # noqa: UP045
    assert described["description"] == "Act."


@pytest.mark.parametrize(
    ("hint", "schema"),
    [
        (list, {"type": "array"}),
        (dict[str, int], {"type": "object"}),
        (int | None, WHOLE),
        (int | str, {"anyOf": [WHOLE, TEXT]}),
        *((each, {"type": "array", "items": WHOLE}) for each in (tuple[int], tuple[int, ...], set[int])),
        (Literal[1, 2], WHOLE | {"enum": [1, 2]}),
        (bytes, TEXT | {"contentEncoding": "base64"}),
        (Any, {}),
        (socket.socket, TEXT),
        (None, TEXT),
    ],
)
def test_other_types(hint, schema):
    assert type_to_json_schema(hint) == schema


def test_docstrings_and_parameters():
    text = "Find\nthings.\n\nParameters:\n    q (str): What\n        to find.\n\nReturns:\n    Things.\n"
    assert (parse_docstring(text), parse_docstring("")) == (("Find things.", {"q": "What to find."}), ("", {}))

    def find(self, q: str, page: int | None = None, *more, **others): ...

    assert build_parameters_schema(find, {"q": "What"}) == {
        "type": "object",
        "properties": {"q": TEXT | {"description": "What"}, "page": WHOLE | {"default": None}},
        "required": ["q"],
    }


def test_discovery_leaves_the_registry_alone_and_loading_fills_it():
    one, two = write("a/db_tools.py", DB_TOOLS), write("b/db_tools.py", DB_TOOLS.replace("Run a", "Other"))
    Tool(lambda: 1, name="query_customers")
    before = _registry.snapshot()
    (found,) = ninetrix.discover_tools_in_files([one, two, write("empty.py", "")])
    assert (found["description"], found["source_module"]) == ("Run a query.", "db_tools")
    assert (found["source_file"], found["parameters"]["required"]) == (str(one.resolve()), ["sql"])
    assert ninetrix.discover_tools_in_file(one) == discover.discover_tools_subprocess(one) == [found]
    assert _registry.snapshot() == before
    discover.write_tools_manifest([found], "new/manifest.json")
    assert discover.read_tools_manifest("new/manifest.json") == [found]

    _registry.clear()
    ninetrix.load_local_tools([one, one, write("c/db_tools.py", DB_TOOLS.replace("query_customers", "second"))])
    assert [each.call(sql="x") for each in _registry.all()] == [[{"limit": 100}]] * 2
    with pytest.raises(RuntimeError, match="'query_customers' is already registered"):
        ninetrix.load_local_tools([two])


def test_files_that_cannot_be_used():
    with pytest.raises(FileNotFoundError):
        ninetrix.discover_tools_in_file("none.py")
    for load in (discover.discover_tools_subprocess, lambda path: ninetrix.load_local_tools([path])):
        with pytest.raises(RuntimeError, match="line 1: ZeroDivisionError"):
            load(write("broken.py", "1 / 0"))


async def test_an_agent_takes_ninetrix_names(server):
    Tool(lambda: 1, name="one")
    names = {"provider": "openai", "model": "m", "role": "clerk", "temperature": 0.5, "max_turns": 3}
    agent = Agent(**names, max_budget_usd=0.0, tools=[_registry.get("one")])
    for message in ("One", "Two"):
        assert (await agent.arun(message, thread_id="t")).output == "OK"
    sent = server.requests[1]
    assert [each["content"] for each in sent["messages"]] == ["You are a clerk.", "One", "OK", "Two"]
    assert (sent["model"], sent["temperature"], tool_names(sent), agent.max_steps) == ("m", 0.5, ["one"], 3)
    assert (await Agent("openai:other").run("Hi")).output == "OK"
    with pytest.raises(UsageError, match="does not take api_key"):
        Agent(api_key="k")


async def test_a_workflow_goes_on_by_its_thread_without_repeating_a_step(server):
    sent, broken = [], [True]

    @Tool
    def send(text: str) -> None:
        sent.append(text)

    @Workflow(durable=True, name="mail")
    async def mail(topic: str) -> str:
        await send((await Agent(role="writer").arun(topic)).output)
        if broken:
            raise RuntimeError("a bug")
        return "sent"

    assert (await mail.arun("Tea", thread_id="t")).status == "failed"
    broken.clear()
    assert ((await mail.arun("Tea", thread_id="t")).output, sent, len(server.requests)) == ("sent", ["OK"], 1)


def test_stepwell_runs_both_from_a_file(server):
    write(
        "jobs.py",
        """
        from ninetrix import Agent, Workflow
        agent = Agent(role="clerk")

        @Workflow
        async def job() -> str:
            return (await agent.run("Hi")).output + "!"
        """,
    )
    assert stepwell("run", "Hi", "--agent", "jobs.py").stdout == "OK\n"
    assert stepwell("run", "--agent", "jobs.py:job").stdout == "OK!\n"


def test_the_quick_start_with_no_container_engine(server):
    write("tools/db_tools.py", DB_TOOLS)
    bare_server("brave-search")
    tools = [{"name": "web_search", "source": "mcp://brave-search"}, {"name": "db", "source": "./tools/db_tools.py"}]
    agentfile({"runtime": {"provider": "anthropic", "model": "claude-sonnet-4-6"}, "tools": tools})
    fake_engines()
    assert "Python tools: query_customers" in command("build").stderr
    server.script = by_turn([("query_customers", {"sql": "x"}), ("echo", {})], "Found")
    done = command("run", "--thread-id", "t", "-e", "AGENTFILE_PROVIDER=openai", stdin="Look\n")
    assert (done.stdout, "runs on this machine" in done.stderr) == ("Found\n", True)
    assert [each["content"] for each in server.requests[1]["messages"][-2:]] == ['[{"limit":100}]', "echo"]


def test_the_commands_flags(capfd):
    assert main(["init", "-n", "Desk", "-p", "openai", "-y", "desk.yaml"]) == 0
    assert "provider: openai\n      model: gpt-4o" in Path("desk.yaml").read_text()
    with open("desk.yaml", "a") as file:
        file.write("  other: {tools: [bash]}\nenvironments: {bad: {agents: {Desk: {tools: [bsah]}}}}\n")
    capfd.readouterr()
    assert main(["validate", "-f", "desk.yaml", "--no-render", "--json", "--environment", "bad"]) == 1
    assert json.loads(capfd.readouterr().out)["valid"] is False
    asked = fake_engines(docker=True)
    assert main(["build", "-f", "desk.yaml", "--agent", "other", "-t", "v2", "--push"]) == 0
    assert asked()[-1]["words"] == ["docker", "push", "ninetrix/other:v2"]
    assert main(["run", "-f", "desk.yaml", "-e", "A=b", "--thread-id", "t"]) == 0
    assert asked()[-1]["words"][-2:] == ["ninetrix/desk:latest", "chat"]
    assert {"A", "AGENTFILE_THREAD_ID"} <= set(asked()[-1]["words"])
    assert (main(["run", "--image", "mine", "Hi"]), asked()[-1]["words"][-4:]) == (0, ["mine", "run", "--", "Hi"])
    assert (main(["logs"]), os.environ["A"]) == (2, "b")
    assert "stepwell show" in capfd.readouterr().err


def test_discovery_does_not_stop_an_imported_file_from_registering_later(monkeypatch):
    write("shared_lookups.py", DB_TOOLS)
    ninetrix.discover_tools_in_file(write("outer.py", "import shared_lookups"))
    assert _registry.names() == []
    monkeypatch.syspath_prepend(".")
    importlib.import_module("shared_lookups")
    del sys.modules["shared_lookups"]
    assert _registry.names() == ["query_customers"]

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from stepwell import Agent
from tests.support.agentfiles import SHOP, agentfile, bare_server, tool_names
from tests.support.model_server import by_turn
from tests.support.processes import stepwell, stepwell_json, write
from tests.support.shared import ROOT


def test_a_new_project_validates_runs_passes_its_test_and_its_eval(server, monkeypatch):
    def answer(body):
        last = body["messages"][-1]
        return last["content"] if last["role"] == "tool" else ("order_status", {"order_id": int(last["content"][-2])})

    server.script = answer
    stepwell("init", "my shop")
    monkeypatch.chdir("my shop")
    assert stepwell("validate", "--strict").stdout == "agentfile.yaml is valid.\n"
    assert stepwell("run", "Where is order 7?").stdout == "shipped\n"
    stepwell("eval")
    plugins = ["-p", "stepwell.pytest_plugin"]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    assert subprocess.run([sys.executable, "-m", "pytest", *plugins], capture_output=True).returncode == 0
    assert "exists, and nothing was written" in stepwell("init", expect=2).stderr


def test_validate_reports_in_words_and_as_json():
    write("a.yaml", "agents:\n  a:\n    tools: [web_search, bsah]\n")
    lines = stepwell("validate", "a.yaml", expect=1).stdout.splitlines()
    assert lines[1].startswith("a.yaml:3: error: agents.a.tools[1]: There is no built-in 'bsah'. Did you mean bash?")
    assert lines[2] == "a.yaml has 1 error and 1 warning."
    report = stepwell_json("validate", "a.yaml", expect=1)
    assert (report["valid"], [each["level"] for each in report["problems"]]) == (False, ["warning", "error"])


def test_a_run_is_resumed_from_anywhere_with_its_environment_and_holds_no_secret(server, monkeypatch):
    write("shop.py", SHOP)
    bare_server(env={"TOKEN": "${SHOP_TOKEN}"})
    os.environ["SHOP_TOKEN"] = "hunter2-hunter2"
    prod = {"governance": {"human_approval": {"actions": ["refund"]}}}
    agent = {"metadata": {"goal": "${SHOP_TOKEN}"}, "runtime": {"model": "m"}, "tools": ["./shop.py", "mcp://bare"]}
    agentfile(agent, environments={"prod": prod})
    server.script = by_turn(("refund", {"amount": 7}), "Done")
    stepwell("run", "Go", "--environment", "prod", "--model", "openai:other", expect=3)
    write("elsewhere/agentfile.yaml", "not: an agentfile")
    monkeypatch.chdir("elsewhere")
    assert stepwell("resume", "last", "--approve", "--journal", "../.stepwell/journal.db").stdout == "Done\n"
    assert {request["model"] for request in server.requests} == {"other"}
    assert not any(b"hunter2" in path.read_bytes() for path in Path("../.stepwell").glob("*.db*") if path.is_file())


def test_a_run_that_had_no_agentfile_does_not_gain_one(server):
    write("shop.py", SHOP)
    stepwell("run", "Hi")
    agentfile({"tools": ["./shop.py"]})
    stepwell("run", "-c", "Again")
    assert tool_names(server.requests[1]) == []
    Agent().run_sync("Hi")
    assert "does not say where its agent is" in stepwell("run", "-c", "Again", expect=2).stderr


def test_a_project_can_move_and_a_thread_goes_on(server, monkeypatch):
    write("old/agentfile.yaml", "agents: {a: {metadata: {role: clerk}}}")
    monkeypatch.chdir("old")
    os.environ["AGENTFILE_THREAD_ID"] = "t1"
    stepwell("run", "One")
    stepwell("run", "Two")
    os.rename("../old", "../new")
    stepwell("run", "-c", "Three")
    said = [message["content"] for message in server.requests[-1]["messages"]]
    assert said == ["You are a clerk.", "One", "OK", "Two", "OK", "Three"]


def test_a_run_with_no_agentfile_imports_no_parser(server):
    program = "import sys; from stepwell.cli.main import main; main(['run', 'Hi']); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], input="", capture_output=True, text=True).stdout.split()
    assert modules[0] == "OK"
    assert not {"yaml", "jsonschema"} & set(modules)


@pytest.mark.real_model
def test_a_python_tool_beside_an_mcp_server_on_the_embedded_model():
    shutil.copytree(ROOT / "examples/agentfile", ".", dirs_exist_ok=True)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    words = "--environment", "prod", "--model", "local"
    os.environ["AGENTFILE_TEMPERATURE"] = "0"
    done = stepwell("run", "How many customers are in Oslo?", *words, timeout=280)
    assert ("count_customers: 17" in done.stderr, "17" in done.stdout) == (True, True)
    done = stepwell("run", "How many units of the product kettle are in stock?", timeout=280)
    assert ("units_in_stock(" in done.stderr, "42" in done.stdout) == (True, True)


def test_flags_reach_sub_agents_and_the_dialect_reaches_collaborators(server):
    agentfile(agents={"a": {"tools": ["sub_agent"], "collaborators": ["b"]}, "b": {"tools": ["memory"]}})
    transfer = "<transfer_to_agent><agent>b</agent><message>Go</message></transfer_to_agent>"
    server.script = ["<sub_agent><task>Go</task></sub_agent>", "One", transfer, "Two", "Done"]
    stepwell("run", "Go", "--dialect", "xml", "--instructions", "Never refund")
    told = [request["messages"][0]["content"].startswith("Never refund") for request in server.requests]
    assert told == [True, True, True, False, True]
    assert not any("tools" in request for request in server.requests)


@pytest.mark.parametrize(("flags", "limit"), [((), "max_turns (2)"), (("--max-steps", "1"), "--max-steps (1)")])
def test_running_out_of_turns_names_the_limit_as_it_was_set(server, flags, limit):
    write("agentfile.yaml", "agents: {a: {runtime: {max_turns: 2}, tools: [memory]}}")
    server.script = lambda body: ("memory_summary", {})
    assert f"The run reached {limit}. Raise it" in stepwell("run", "Go", *flags, expect=1).stderr

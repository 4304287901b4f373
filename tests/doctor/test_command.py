import json
import shlex
import time

import pytest

from stepwell import Agent, Tool, ToolError
from stepwell.doctor import examine
from stepwell.journal.location import open_journal
from stepwell.mcp import McpServer
from stepwell.testing import Scripted, call
from tests.support.mcp_runs import BARE, run_calls
from tests.support.processes import stepwell, stepwell_json, write

TOOLS = '''
    from stepwell import Tool
    print("noise")

    @Tool
    def lookup(q{hint}):
        """{description}"""
'''


@Tool(effect="read")
def stock(item: int):
    """How many of an item are in the warehouse."""
    if item == 0:
        raise ToolError("No item 0.\x1b[2J")
    time.sleep(0.2 * (item == 9))
    return "x" * 100_000 if item == 8 else "3"


@Tool
def idle():
    """Water the office plants."""


async def record(*calls):
    return (await Agent(Scripted(*calls, "done"), tools=[stock, idle]).run("go")).id


async def test_each_figure_from_the_journal_comes_with_its_run():
    runs = {
        "invalid": await record(call("stock", item="many")),
        "failed": await record(call("stock", item=0)),
        "repeated": await record(*[call("stock", item=1)] * 3),
        "oversized": await record(call("stock", item=8)),
        "slowest": await record(call("stock", item=9), call("stock", item=1), call("stocks", item=1)),
    }
    report = stepwell_json("doctor", expect=1)
    use = report["usage"][0]
    counts = {"calls": 8, "invalid": 1, "failed": 1, "repeated": 2, "oversized": 1, "failure_rate": 1 / 8}
    assert use.items() >= counts.items()
    assert use["runs"].items() >= runs.items()
    assert use["median_seconds"] < use["slowest_seconds"] >= 0.19
    shown = {(each["tool"], each["check"]): each["run"] for each in report["findings"]}
    assert shown["stock", "failures"] == runs["failed"]
    assert shown["idle", "never-used"] == shown["stocks", "unknown-tool"] == runs["slowest"]
    text = stepwell("doctor", runs["failed"][:8], "--fail-on", "error").stdout
    assert f"No item 0.\\x1b[2J\n    See: stepwell show {runs['failed']}" in text
    assert ", 1 run: " in text


async def test_a_named_run_includes_its_children_and_a_lost_write_counts_once():
    def send():
        raise ConnectionResetError

    child = Agent(Scripted(call("send"), "sent"), name="child", tools=[send])
    agent = Agent(Scripted(call("child", prompt="go"), "done"), tools=[child])
    run = await agent.run("go")
    await agent.resume(run.id, run.pending[0].result("ok"))
    report = await examine(journal=open_journal(), runs=[run.id])
    assert [(use.name, use.calls, use.failed) for use in report.usage] == [("child", 1, 0), ("send", 1, 1)]


def test_the_exit_code_follows_the_definitions():
    write("bad.py", TOOLS.format(hint="", description="Lookup."))
    write("good.py", TOOLS.format(hint=": int", description="Find a customer by number."))
    report = stepwell_json("doctor", "--tools", "bad.py", expect=1)
    assert [each["check"] for each in report["findings"]][:2] == ["vague-description", "untyped-parameter"]
    assert report["tokens"]["lookup"] > 20
    assert stepwell("doctor", "--tools", "good.py").stdout.endswith("1 note.\n")
    assert "no runs" in stepwell("doctor", expect=2).stderr


def test_a_server_is_judged_by_its_own_names():
    findings = stepwell_json("doctor", "--mcp", shlex.join(BARE), expect=1)["findings"]
    assert {each["check"] for each in findings if each["tool"] == "files.read"} == {
        "missing-description",
        "rejected-schema",
    }


def test_a_model_rewrites_and_may_not_invent_parameters(server):
    def answer(name):
        parameter = {"name": name, "new_name": "number", "type": "integer", "description": "The customer's number."}
        return "final_result", {"new_name": "find_customer", "description": "Find one.", "parameters": [parameter]}

    write("bad.py", TOOLS.format(hint="", description="Lookup."))
    server.script = [answer("invented"), answer("q"), answer("q")]
    (rewrite,) = stepwell_json("doctor", "--tools", "bad.py", "--suggest", "--fail-on", "never")["rewrites"]
    assert (rewrite["tool"], rewrite["new_name"], rewrite["needs_improvement"]) == ("lookup", "find_customer", True)
    assert [(each["name"], each["new_name"]) for each in rewrite["parameters"]] == [("q", "number")]
    assert "has no type" in json.dumps(server.requests[0])
    assert "q, renamed to number (integer)" in stepwell("doctor", "--tools", "bad.py", "--suggest", expect=1).stdout
    server.script = lambda body: "I would rather not."
    assert "no-rewrite" in stepwell("doctor", "--tools", "bad.py", "--suggest", "--fail-on", "never", expect=1).stdout


@pytest.mark.slow
@pytest.mark.real_model
async def test_the_embedded_model_gives_a_structured_rewrite():
    def weather(city: str):
        """Weather."""

    (rewrite,) = (await examine([weather], suggest=True, model="local")).rewrites
    assert rewrite.tool == "weather"
    assert "weather" in rewrite.description.lower()


async def test_servers_are_seen_as_an_agent_is_offered_them_and_keep_their_recorded_calls():
    async with (
        McpServer(BARE, name="one", only=["echo", "files.read"]) as one,
        McpServer(BARE, name="the other", only=["echo"]) as other,
    ):
        failing = call("files_read", reply={"error": {"code": 1, "message": "no disk"}})
        await run_calls([one, other], call("the_other_echo"), failing)
        report = await examine([one, other], journal=open_journal())
    assert list(report.tokens) == ["one_echo", "files.read", "the_other_echo"]
    assert {use.name: use.calls for use in report.usage} == {"one_echo": 0, "files.read": 1, "the_other_echo": 1}
    assert [each.tool for each in report.findings if each.check == "failures"] == ["files.read"]

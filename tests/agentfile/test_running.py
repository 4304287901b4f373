import asyncio
import itertools
import json
import os
from pathlib import Path

import pytest

from stepwell import Tool
from stepwell.agentfile import load_agent
from stepwell.agentfile.governance import seconds_between
from stepwell.agentfile.problems import AgentfileError
from stepwell.errors import UsageError
from stepwell.journal.store import Query
from stepwell.testing import Recording, crash_test, replay
from tests.support.agentfiles import SHOP, agentfile, bare_server, loaded, tool_names
from tests.support.model_server import by_turn
from tests.support.processes import write
from tests.support.tools import results

CENT_A_REQUEST = {"price": {"input": 1000, "output": 0}}


def by_role(**scripts):
    """Each agent follows the script that its role names."""
    return lambda body: by_turn(*scripts[body["messages"][0]["content"].split()[3].rstrip(".")])(body)


def member(role, **keys):
    return {"metadata": {"role": role}, **keys}


async def test_metadata_skills_and_settings_reach_the_model(server):
    write("skills/refunds/SKILL.md", "---\nname: refunds\ndescription: For refunds.\n---\nCheck the receipt.\n")
    metadata = {"role": "clerk", "goal": "Help", "instructions": "Be kind.\n", "constraints": ["No lies", "No puns"]}
    runtime = {"provider": "openai", "model": "m", "temperature": 0.7, "max_tokens": 99}
    assert (await loaded({"metadata": metadata, "runtime": runtime, "skills": ["./skills/refunds"]}).run("Hi")).output
    sent = server.requests[0]
    assert (sent["model"], sent["temperature"], sent["max_tokens"]) == ("m", 0.7, 99)
    assert sent["messages"][0]["content"] == (
        "You are a clerk.\n\nGoal: Help\n\nInstructions:\nBe kind.\n\nConstraints:\n- No lies\n- No puns\n\n"
        "## Skill: refunds\n\nFor refunds.\n\nCheck the receipt."
    )


@pytest.mark.parametrize(
    ("provider", "key", "url"),
    [
        *((name, f"{name.upper()}_API_KEY", f"{name.upper()}_BASE_URL") for name in ("openai", "mistral", "groq")),
        *(
            (name, f"{name.upper()}_API_KEY", f"{name.upper()}_BASE_URL")
            for name in ("deepseek", "cerebras", "minimax")
        ),
        ("together_ai", "TOGETHERAI_API_KEY", "TOGETHER_BASE_URL"),
        ("fireworks_ai", "FIREWORKS_API_KEY", "FIREWORKS_BASE_URL"),
        ("openrouter", "OPENROUTER_API_KEY", "OPENROUTER_API_URL"),
        ("azure", "AZURE_API_KEY", "AZURE_API_BASE"),
    ],
)
async def test_each_provider_is_asked_with_its_own_key(server, provider, key, url):
    os.environ |= {key: "the-key", url: server.url}
    assert (await loaded({"runtime": {"provider": provider, "model": "org/m"}}).run("Hi")).output == "OK"
    assert server.requests[0]["model"] == "org/m"
    assert "the-key" in (server.headers[0]["Authorization"] or server.headers[0]["api-key"])


async def test_a_missing_key_is_named_when_the_run_begins_and_not_before():
    agent = loaded({"runtime": {"provider": "together_ai", "model": "m"}})
    with pytest.raises(UsageError, match="needs TOGETHERAI_API_KEY"):
        await agent.run("Hi")


@pytest.mark.parametrize("provider", ["anthropic", "google", "bedrock"])
def test_the_other_providers_keep_their_names(provider):
    assert loaded({"runtime": {"provider": provider, "model": "m"}}).model == f"{provider}:m"


@pytest.mark.parametrize(
    ("schema", "wrong", "right", "output"),
    [
        ({"type": "object", "properties": {"n": {"type": "integer", "maximum": 5}}}, {"n": 9}, {"n": 4}, {"n": 4}),
        (
            {"type": "array", "items": {"$ref": "#/definitions/n"}, "definitions": {"n": {"type": "integer"}}},
            {"response": ["x"]},
            {"response": [1]},
            [1],
        ),
    ],
)
async def test_an_answer_must_match_output_type(server, schema, wrong, right, output):
    server.script = [("final_result", wrong), ("final_result", right)]
    run = await loaded({"output_type": schema}).run("Go")
    assert run.output == output
    assert "The answer is not valid" in results(run)[0]


def test_a_schema_that_refers_elsewhere_is_refused_not_fetched(server):
    with pytest.raises(AgentfileError, match="refers to"):
        loaded({"output_type": {"properties": {"a": {"$ref": f"{server.url}/a.json"}}}})
    assert server.connections == 0


async def test_old_turns_leave_the_history_window(server):
    agent = loaded({"runtime": {"history_window_tokens": 500}})
    for turn in range(5):
        await agent.run(f"Turn {turn}. " + "word " * 100, conversation="c")
    assert "Turn 0" not in json.dumps(server.requests[-1])


async def test_tool_files_are_found_from_the_agentfile_and_may_share_a_stem(server, monkeypatch):
    for name in "ab":
        write(f"{name}/helpers.py", f"WORD = {name!r}")
        write(f"{name}/tools.py", f"import stepwell, helpers\n@stepwell.Tool\ndef say_{name}(): return helpers.WORD")
    path = agentfile({"tools": ["./a/tools.py", {"name": "b", "source": "b/tools.py"}]}).absolute()
    monkeypatch.chdir("a")
    server.script = [[("say_a", {}), ("say_b", {})], "Done"]
    assert results(await load_agent(path).run("Go")) == ["a", "b"]


@pytest.mark.parametrize("package", ["stepwell", "ninetrix"])
def test_a_name_is_unique_within_an_agent(package):
    for name in ("one.py", "two.py"):
        write(name, f"from {package} import Tool\n@Tool\ndef look(): ...")
    with pytest.raises(AgentfileError, match=r"Two tools are named 'look': in ./one.py and in ./two.py"):
        loaded({"tools": ["./one.py", "./two.py"]})
    apart = {"a": {"tools": ["./one.py", "./one.py"], "collaborators": ["b"]}, "b": {"tools": ["./two.py"]}}
    assert [tool.name for tool in loaded(agents=apart).tools].count("look") == 1


async def test_actions_narrow_a_source_and_approval_goes_by_name(server):
    write("shop.py", SHOP)
    bare_server()
    tools = [
        {"source": "./shop.py", "actions": ["refund"]},
        {"source": "mcp://bare", "actions": ["echo", "files.read"]},
    ]
    agentfile({"tools": tools}, governance={"human_approval": {"actions": ["refund", "files.read", "added"]}})
    server.script = [[("echo", {"text": "hi"}), ("refund", {"amount": 3}), ("files_read", {}), ("added", {})], "Done"]
    async with load_agent(tools=[Tool(lambda: 1, name="added")]) as agent:
        run = await agent.run("Go")
        assert tool_names(server.requests[0]) == ["refund", "added", "echo", "files_read"]
        assert [call.name for call in run.pending] == ["refund", "files_read", "added"]
        assert not Path("refunds").exists()
        run = await agent.resume(run.id, *(call.approve() for call in run.pending))
    assert results(run) == ["hi", "refunded", "files.read", "1"]


async def test_mistakes_about_mcp_servers_say_what_to_write(server):
    with pytest.raises(AgentfileError, match=r'Add it to mcp.json: \{"mcpServers": \{"bare"'):
        loaded({"tools": ["mcp://bare"]})
    bare_server()
    for keys, said in (
        ({"tools": [{"source": "mcp://bare", "actions": ["ecko"]}]}, "Did you mean echo"),
        ({"tools": ["mcp://bare"], "governance": {"human_approval": {"actions": ["sleeep"]}}}, "sleep would run"),
    ):
        async with loaded(keys) as agent:
            with pytest.raises(UsageError, match=said):
                await agent.run("Go")
    assert server.requests == []


async def test_a_collaborator_is_a_child_run_whose_approval_reaches_the_parent(server):
    write("shop.py", SHOP)
    guarded = {"human_approval": {"actions": ["refund"]}}
    agents = {
        "desk": member("desk", collaborators=["cashier"], tools=["./shop.py"]),
        "cashier": member("cashier", collaborators=["desk"], tools=["./shop.py"], governance=guarded),
    }
    transfers = [("transfer_to_agent", {"agent": name, "message": "Refund 5"}) for name in ("nobody", "cashier")]
    server.script = by_role(desk=[*transfers, "All done"], cashier=[("refund", {"amount": 5}), "Paid"])
    async with loaded(agents=agents) as agent:
        run = await agent.run("Go")
    assert not agent.tools[1].options.get("approval")
    run = await load_agent().resume(run.id, run.pending[0].approve({"amount": 4}))
    assert results(run) == ["Error from transfer_to_agent: Give agent as one of: cashier.", "Paid"]
    assert Path("refunds").read_text() == "4\n"
    assert [row.agent for row in await agent.open_journal().rows(Query(parent=run.id))] == ["cashier"]
    assert load_agent("agentfile.yaml:cashier").name == "cashier"


async def test_parallel_transfers_overlap_survive_crashes_and_replay(server):
    write(
        "meet.py",
        """
        import asyncio, pathlib, stepwell

        @stepwell.Tool(effect="read")
        async def meet(me: str, other: str):
            pathlib.Path(me).touch()
            while not pathlib.Path(other).exists():
                await asyncio.sleep(0.01)
        """,
    )
    agents = {name: member(name, tools=["./meet.py"]) for name in "ab"}
    transfers = [{"agent": name, "message": "Go"} for name in "ab"]
    server.script = by_role(
        boss=[("transfer_to_agents_parallel", {"transfers": transfers}), "Done"],
        a=[("meet", {"me": "a", "other": "b"}), "A"],
        b=[("meet", {"me": "b", "other": "a"}), "B"],
    )
    agent = loaded(agents={"boss": member("boss", collaborators=["a", "b"]), **agents})
    run = await agent.run("Go")
    assert json.loads(results(run)[0]) == [{"agent": "a", "answer": "A"}, {"agent": "b", "answer": "B"}]
    assert (await replay(agent, await Recording.of(agent.open_journal(), run.id))).same
    await crash_test(agent, "Go")


async def test_a_slow_collaborator_is_stopped_at_transfer_timeout(server):
    write(
        "slow.py", "import asyncio, stepwell\n@stepwell.Tool(effect='read')\nasync def nap(): await asyncio.sleep(99)"
    )
    agents = {"a": member("a", collaborators=["b"], transfer_timeout=0.3), "b": member("b", tools=["./slow.py"])}
    server.script = by_role(a=[("transfer_to_agent", {"agent": "b", "message": "Go"}), "Gave up"], b=[("nap", {})])
    assert "did not finish in 0.3 s" in results(await loaded(agents=agents).run("Go"))[0]


async def test_a_sub_agent_has_the_tools_and_approvals_but_no_sub_agent(server):
    write("shop.py", SHOP)
    server.script = [("sub_agent", {"task": "Refund 2"}), ("refund", {"amount": 2}), "Paid", "Done"]
    agent = loaded({"tools": ["sub_agent", "./shop.py"]}, governance={"human_approval": {"actions": ["refund"]}})
    run = await agent.run("Go")
    assert tool_names(server.requests[1]) == ["price", "refund"]
    assert results(await agent.resume(run.id, run.pending[0].approve())) == ["Paid"]


@pytest.mark.parametrize("tool", ["transfer_to_agent", "transfer_to_agents_parallel"])
async def test_a_budget_counts_children_and_stops_the_run(server, caplog, tool):
    write("shop.py", SHOP)
    agents = {
        "a": member("a", collaborators=["b"], runtime=CENT_A_REQUEST),
        "b": member("b", tools=["./shop.py"], runtime=CENT_A_REQUEST, governance={"rate_limit": "none"}),
    }
    transfer = {"agent": "b", "message": "Go"}
    asked = (tool, {"transfers": [transfer] * 3} if tool.endswith("parallel") else transfer)
    server.script = by_role(a=[asked], b=[("price", {"item": "x"})] * 20)
    run = await loaded(agents=agents, governance={"max_budget_per_run": 0.035, "budget_warning_usd": 0.005}).run("Go")
    assert (run.status, run.error_kind, len(server.requests)) == ("failed", "max_cost", 4)
    assert run.usage.cost == pytest.approx(0.04)
    assert "$0.005" in caplog.text
    assert "max_budget_per_run is $" in run.error


def test_only_a_written_budget_applies_and_it_needs_every_price(server):
    agent = loaded({}, governance={"human_approval": {"enabled": True}})
    assert (agent.max_cost, agent.model) == (None, None)
    agents = {"a": {"collaborators": ["b"], "runtime": {"model": "claude-sonnet-4-6"}}, "b": {}}
    with pytest.raises(AgentfileError, match=r"openai:test is not known. Under agents.b.runtime.*price: \{input"):
        loaded(agents=agents, governance={"max_budget_per_run": 1})
    assert load_agent(model="local").max_cost == 1


@pytest.mark.parametrize(
    ("text", "gap"),
    [
        *[("10_requests_per_minute", 6), ("2_per_second", 0.5), ("30_rpm", 2), ("4_rps", 0.25), ("60/hour", 60)],
        *[(off, 0) for off in ("0", "none", "Disabled", "unlimited", "0_rpm")],
        *[(unknown, None) for unknown in ("10", "fast", "10_tokens_per_minute", "5_per_month")],
    ],
)
def test_rates(text, gap):
    assert seconds_between(text) == gap


async def test_model_calls_wait_their_turn_across_runs(server):
    agentfile({}, governance={"rate_limit": "5_per_second"})
    began = asyncio.get_running_loop().time()
    await asyncio.gather(*(load_agent().run("Hi") for _ in range(4)))
    assert all(at - began >= 0.195 * turn for turn, at in zip(itertools.count(), sorted(server.times)))
    assert len(server.times) == 4


@pytest.mark.parametrize(
    ("actions", "waiting"),
    [
        ("refund, echo", ["refund", "echo"]),
        (["Refund"], ["refund"]),
        (["re*", "ec*"], ["refund", "echo"]),
        (["shop.py"], ["price", "refund"]),
        (["mcp://bare"], ["echo"]),
        ("all", ["price", "refund", "echo"]),
        (["*"], ["price", "refund", "echo"]),
    ],
)
async def test_approvals_as_people_write_them(server, actions, waiting):
    write("shop.py", SHOP)
    bare_server()
    server.script = [[("price", {"item": "x"}), ("refund", {"amount": 3}), ("echo", {"text": "hi"})]]
    governance = {"human_approval": {"actions": actions}}
    async with loaded({"tools": ["./shop.py", "mcp://bare"]}, governance=governance) as agent:
        assert [call.name for call in (await agent.run("Go")).pending] == waiting


def test_a_restriction_that_does_not_reach_an_agent_is_named(caplog):
    write("shop.py", SHOP)
    guard = {"human_approval": {"actions": ["refund"]}}
    agents = {"a": {"tools": ["./shop.py"], "collaborators": ["b"], "governance": guard}, "b": {"tools": ["./shop.py"]}}
    loaded(agents=agents, governance={"rate_limit": "9_rps"})
    assert "a has no rate_limit" in caplog.text
    assert "collaborator b, which runs refund unasked" in caplog.text


def test_a_ninetrix_tool_counts_though_its_file_does_not_name_it():
    source = """
        import functools
        from ninetrix import Tool

        def unnamed(a: int): ...
        Tool(unnamed)

        @functools.cache
        @Tool
        def wrapped(a: int): ...

        class Shelf:
            @Tool
            def unbound(self): ...
        """
    write("loose.py", source)
    for _ in range(2):
        assert [tool.name for tool in loaded({"tools": ["./loose.py"]}).tools] == ["unnamed", "wrapped"]


def test_an_approval_of_shell_guards_bash_and_a_tool_of_that_name():
    agentfile({"tools": [{"source": "bash", "approval": False}]}, governance={"human_approval": {"actions": "shell"}})
    assert [tool.options["approval"] for tool in load_agent(tools=[Tool(lambda: 1, name="shell")]).tools] == [True] * 2

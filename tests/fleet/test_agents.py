"""Finding and building a run's agent on a worker."""

import contextlib
import os
import threading
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stepwell import Agent
from stepwell.cli.agent_options import build_agent
from stepwell.errors import UsageError
from stepwell.fleet.agents import Agents, Code, naming_models
from stepwell.journal.store import RunRow
from tests.support.processes import write
from tests.support.serving import eventually


@pytest.fixture
def app(tmp_path):
    for name in ("agent.py", "billing/agent.py", "agentfile.yaml"):
        write(f"app/{name}", "")
    write("outside.py", "")
    return tmp_path / "app"


@pytest.mark.parametrize(
    ("place", "named", "found"),
    [
        ("app", "/home/ana/shop/agent.py:main", "agent.py:main"),
        ("app", "/home/ana/shop/billing/agent.py", "billing/agent.py"),
        ("app", r"C:\shop\billing\agent.py:main", "billing/agent.py:main"),
        ("app", r"C:\shop\agent.py", "agent.py"),
        ("app", "/home/ana/shop/agentfile.yaml:first-line", "agentfile.yaml:first-line"),
        ("/srv/billing=app", "/srv/billing/agent.py", "agent.py"),
        ("/srv/shop=app", "/srv/shop/sales/agent.py", None),
        ("/srv/shop=app", "/srv/other/agent.py", None),
        ("app", "{app}/billing/agent.py", "billing/agent.py"),
        ("app", "{app}/sales/agent.py", None),
        ("app", "{app}/../outside.py", None),
        ("app", "{app.parent}/outside.py", None),
    ],
)
def test_where_a_file_is_found(app, place, named, found):
    reference = {"agent": named.format(app=app)}
    if found:
        assert Code([place]).moved(reference) == {"agent": f"{app}/{found}"}
    else:
        with pytest.raises(UsageError, match="It has nothing like"):
            Code([place]).moved(reference)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["/", "\\", "..", "..:", ".", "app", "billing", "outside.py", "agent.py", "\0", "C:"])))
def test_nothing_is_found_outside_the_folder(app, pieces):
    try:
        [found] = Code(["app"]).moved({"tools": ["".join(pieces)]})["tools"]
    except UsageError:
        return
    assert Path(found).resolve().is_relative_to(app)


def test_tool_files_and_the_folders_of_mcp_servers_move_too(app):
    servers = [{"server": "./s", "cwd": "/srv/shop"}, {"server": "./s", "cwd": "/srv/shop/billing"}]
    moved = Code(["app"]).moved({"agent": None, "tools": ["/srv/shop/agent.py"], "mcp": servers})
    assert (moved["agent"], moved["tools"]) == (None, [str(app / "agent.py")])
    assert [server["cwd"] for server in moved["mcp"]] == [str(app), str(app / "billing")]


async def test_an_agent_is_built_once_and_a_namesake_is_refused():
    write("moved_agent.py", "from stepwell import Agent\nagent = Agent(name='sales')")
    agents, reference = Agents(build_agent, Code(["."])), {"agent": "/srv/sales/moved_agent.py"}
    row = RunRow("r", agent="sales")
    assert await agents.of(row, reference) is await agents.of(row, dict(reference))
    with pytest.raises(UsageError, match="is the agent 'sales', not 'billing'"):
        await agents.of(RunRow("r", agent="billing"), {"agent": "/srv/billing/moved_agent.py"})
    told = Agents(build_agent, Code([".", "/srv/sales=."]))
    assert (await told.of(RunRow("r", agent="its old name"), reference)).name == "sales"


@pytest.mark.parametrize(
    ("own", "setting", "recorded", "used"),
    [
        (None, None, "local", None),
        (None, None, "openai:recorded", "openai:recorded"),
        (None, "local", "openai:recorded", "local"),
        (None, "openai:mine", "local", "openai:mine"),
        ("local", "openai:mine", "local", "local"),
    ],
)
def test_the_embedded_model_answers_only_when_it_is_named(own, setting, recorded, used):
    os.environ["STEPWELL_MODEL"] = setting or ""
    override = naming_models(agent := Agent(own), recorded)
    if used:
        assert override(agent).model == used
        return
    for each in (agent, Agent(name="a sub-agent")):
        with pytest.raises(UsageError, match="It has no model"):
            override(each)


async def test_an_import_that_hangs_fails_its_runs_and_holds_up_no_other_agent(monkeypatch):
    monkeypatch.setattr("stepwell.fleet.agents.IMPORT_SECONDS", 0.05)
    gate, imports = threading.Event(), []

    def build(reference):
        imports.append(name := reference["instructions"])
        if name == "stuck":
            gate.wait()
        return Agent(name=name)

    agents, row = Agents(build, Code()), RunRow("r")
    for _ in range(2):
        with pytest.raises(UsageError, match=r"taken over 0\.05 s"):
            await agents.of(row, {"instructions": "stuck"})
    monkeypatch.setattr("stepwell.fleet.agents.IMPORT_SECONDS", 60)
    assert (await agents.of(row, {"instructions": "other"})).name == "other"
    gate.set()

    async def is_built():
        with contextlib.suppress(UsageError):
            return await agents.of(row, {"instructions": "stuck"})

    assert (await eventually(is_built)).name == "stuck"
    assert sorted(imports) == ["other", "stuck"]

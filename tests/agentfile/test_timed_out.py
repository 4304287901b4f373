import pytest

from tests.agentfile.test_running import CENT_A_REQUEST, by_role, member
from tests.support.agentfiles import loaded
from tests.support.processes import write


@pytest.mark.parametrize("first", ["b", "c"])
async def test_a_child_that_timed_out_counts_towards_the_budget(server, first):
    write(
        "slow.py", "import asyncio, stepwell\n@stepwell.Tool(effect='read')\nasync def nap(): await asyncio.sleep(99)"
    )
    agents = {
        "a": member("a", collaborators=[first], transfer_timeout=3, runtime=CENT_A_REQUEST),
        "b": member("b", collaborators=["c"], runtime=CENT_A_REQUEST),
        "c": member("c", tools=["./slow.py"], runtime=CENT_A_REQUEST),
    }
    to = {key: ("transfer_to_agent", {"agent": key, "message": "Go"}) for key in "bc"}
    server.script = by_role(a=[to[first], "Gave up"], b=[to["c"]], c=[("nap", {})])
    limit = 0.015 if first == "c" else 0.025
    run = await loaded(agents=agents, governance={"max_budget_per_run": limit}).run("Go")
    assert (run.error_kind, run.usage.cost) == ("max_cost", pytest.approx(0.01 * len(server.requests)))

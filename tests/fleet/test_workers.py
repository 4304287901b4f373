"""Workers that are killed, frozen, drained and limited."""

import asyncio
import os
import shutil
import signal

import pytest

from stepwell import Agent
from stepwell.agent import runner
from stepwell.fleet.connection import FleetError
from tests.fleet.helpers import SHOP, new_site, plan, reaches, shop, submit
from tests.support.processes import stepwell, stepwell_json, write
from tests.support.serving import eventually
from tests.support.temporal import Temporal

QUICK = ("--heartbeat-timeout", 2)


def gated(tool, order, gate):
    return tool, {"order": order, "gate": str(gate)}


def charge(order):
    return "charge", {"order": order}


async def test_a_frozen_worker_loses_its_runs_and_starts_no_further_call(site, tmp_path):
    gate, frozen = tmp_path / "gate", site.start(*QUICK)
    reading = await submit(plan(gated("check", "a", gate), charge("a")))
    writing = await submit(plan(gated("ship", "b", gate), charge("b")))
    nested = await submit(plan(("shop", {"prompt": plan(gated("ship", "c", gate), charge("c"))})), shop.manager)
    cancelled = await submit(plan(gated("check", "d", gate), charge("d")))
    await eventually(lambda: len(site.ledger) == 4)
    frozen.send_signal(signal.SIGSTOP)
    await shop.agent.open_journal().request_stop(cancelled)
    gate.touch()
    other = site.start(*QUICK)

    assert (await reaches(reading, "finished")).output == "charged"
    await reaches(cancelled, "cancelled")
    paused = [await reaches(run_id, "paused") for run_id in (writing, nested)]
    for run in paused:
        assert run.pending[0].reason == "unknown"
        assert "may still take effect" in run.pending[0].detail
    before = await shop.agent.open_journal().events(writing)

    frozen.send_signal(signal.SIGCONT)
    frozen.terminate()
    assert frozen.wait(120) == 0
    assert await shop.agent.open_journal().events(writing) == before
    assert [line for line in site.ledger if line.startswith("charge")] == ["charge:a"]
    assert site.writer_of("charge:a") is other
    assert (await shop.agent.resume(writing, paused[0].pending[0].result("shipped"))).output == "charged"
    assert site.ledger.count("ship:b") == 1


async def test_sigterm_lets_calls_finish_and_hands_the_runs_on(site, tmp_path):
    gate, leaving = tmp_path / "gate", site.start("--drain", 600)
    finishing = await submit(plan(gated("ship", "a", gate), charge("a")))
    stuck = await submit(plan(gated("ship", "b", tmp_path / "never")))
    await eventually(lambda: len(site.ledger) == 2)
    leaving.terminate()
    await eventually(lambda: "Draining" in leaving.said)
    gate.touch()
    other = site.start()
    assert (await reaches(finishing, "finished")).output == "charged"
    assert (site.writer_of("charge:a"), site.ledger.count("ship:a"), leaving.poll()) == (other, 1, None)

    leaving.terminate()
    assert leaving.wait(120) == 0
    assert (await reaches(stuck, "paused")).pending[0].detail == "its process shut down while it ran"
    assert "Traceback" not in leaving.said


@pytest.mark.slow
async def test_a_worker_keeps_to_its_concurrency_and_its_time_to_drain(site, tmp_path):
    runs = [await submit(plan(gated("check", str(order), tmp_path / "gate"))) for order in range(5)]
    worker = site.start("--concurrency", 2, "--drain", 0.2)
    await eventually(lambda: len(site.ledger) >= 2)
    worker.terminate()
    assert (worker.wait(120), len(site.ledger)) == (0, 2)
    assert "handing back 2 in progress" in worker.said
    assert {(await shop.agent.open_journal().row(run_id)).status for run_id in runs} == {"interrupted"}


@pytest.mark.slow
async def test_the_rate_limit_is_shared_by_the_workers(site):
    for worker in [site.start("--rate", 4), site.start(STEPWELL_FLEET_RATE="4")]:
        worker.ready()
    await asyncio.gather(*(shop.agent.run("hello") for _ in range(60)))
    assert all("finished" in worker.said for worker in site.started)
    assert site.model.times[-1] - site.model.times[0] > 11  # 7.5 s if each had a limit of its own


@pytest.mark.slow
async def test_a_worker_with_the_code_elsewhere_and_no_model_of_its_own(site, tmp_path):
    os.environ["STEPWELL_JOURNAL"] = site.settings["STEPWELL_JOURNAL"] = str(tmp_path / "on-one-machine.db")
    (tmp_path / "app" / "agents").mkdir(parents=True)
    shutil.copy(SHOP, tmp_path / "app" / "agents")
    site.start("--code", tmp_path / "app", STEPWELL_MODEL="", OPENAI_MODEL_NAME="")
    agent = Agent(name="shop")
    agent.reference = {"agent": r"C:\Users\ana\project\agents\shop.py:agent"}
    run = await agent.run(plan(("whoami", {})))
    assert run.output == f"{site.started[0].pid} from-the-file"
    described = [event for event in await agent.open_journal().events(run.id) if event.type == "configured"]
    assert described[-1].reference == agent.reference


@pytest.mark.slow
async def test_whoever_waits_is_told_what_is_wrong(site, monkeypatch, caplog, tmp_path):
    monkeypatch.setattr(runner, "FOLLOW_SECONDS", 0.1)
    monkeypatch.setattr("stepwell.fleet.runner._SECONDS_BETWEEN_CHECKS", 0)
    waiting = asyncio.create_task(shop.agent.run("hello"))
    await eventually(lambda: "No worker takes runs" in caplog.text)
    worker = site.start("--journal", tmp_path / "another.db")
    await eventually(lambda: "the same STEPWELL_JOURNAL" in caplog.text)
    assert "not in this worker's journal" in worker.said
    waiting.cancel()
    await asyncio.wait([waiting])


@pytest.mark.slow
async def test_runs_outlast_temporal(tmp_path):
    with Temporal(tmp_path / "temporal.db") as temporal, new_site(tmp_path, temporal=temporal) as site:
        os.environ |= site.settings
        gate, worker = tmp_path / "gate", site.start(*QUICK)
        run_id = await submit(plan(gated("ship", "a", gate), ("refund", {"order": "a"})))
        await eventually(lambda: site.ledger)
        temporal.stop()
        with pytest.raises(FleetError, match="Cannot reach Temporal"):
            await submit("hello", run_id="refused")
        assert await shop.agent.open_journal().row("refused") is None
        gate.touch()
        temporal.start()
        run = await reaches(run_id, "paused")
        assert (await shop.agent.resume(run_id, run.pending[0].approve())).output == "refunded"
        assert site.ledger == ["ship:a", "refund:a"]
        temporal.stop()
        worker.terminate()
        assert worker.wait(120) == 0


@pytest.mark.slow
async def test_a_run_that_kills_its_workers_is_paused(site, tmp_path):
    run_id = await submit(plan(gated("check", "a", tmp_path / "never")))
    for deaths in range(3):
        worker = site.start(*QUICK)
        await eventually(lambda deaths=deaths: len(site.ledger) > deaths)
        worker.kill()
    site.start(*QUICK)
    assert "died 3 times" in (await reaches(run_id, "paused")).reason


@pytest.mark.slow
@pytest.mark.real_model
def test_the_embedded_model_answers_on_a_worker_only_when_it_is_named(site):
    del os.environ["STEPWELL_MODEL"], os.environ["OPENAI_BASE_URL"]
    site.start(STEPWELL_MODEL="", OPENAI_BASE_URL="")
    refused = stepwell_json("run", "What is the capital of France?", expect=1)
    assert "It has no model" in refused["error"]
    assert "Paris" in stepwell("resume", refused["id"], "--model", "local", timeout=280).stdout


KILLERS = {
    "exit": "import os\nos._exit(7)",
    "segfault": "import ctypes, resource\nresource.setrlimit(resource.RLIMIT_CORE, (0, 0))\nctypes.string_at(0)",
    "toolset": """
        import os
        from stepwell import Agent

        class Deadly:
            name = "deadly"

            async def get_tools(self):
                os._exit(7)

        agent = Agent(tools=[Deadly()])
        """,
}


@pytest.mark.slow
@pytest.mark.parametrize("how", KILLERS)
async def test_an_agent_whose_set_up_kills_its_workers_is_paused(site, how):
    agent = Agent()
    agent.reference = {"agent": str(write("deadly.py", KILLERS[how]).resolve())}
    run_id, journal = await submit("hello", agent), agent.open_journal()

    async def is_paused_under_a_supervisor():
        if not site.started or site.started[-1].poll() is not None:
            site.start("--heartbeat-timeout", 1)
        return len(site.started) > 6 or (await journal.row(run_id)).status == "paused"

    await eventually(is_paused_under_a_supervisor, 240)
    assert len(site.started) <= 4
    assert "died 3 times in a row while importing" in (await reaches(run_id, "paused")).reason
    assert how != "segfault" or 'deadly.py", line 3' in site.started[0].said
    write("mended.py", "from stepwell import Agent\nagent = Agent()")
    agent.reference = {"agent": os.path.abspath("mended.py")}
    assert (await agent.resume(run_id)).output == "echo hello"

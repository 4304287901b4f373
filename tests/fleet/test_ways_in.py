"""One setting sends every kind of run to the fleet."""

import asyncio
import base64
import json
import os
import re
import subprocess
import sys

import pytest
from temporalio.client import WorkflowFailureError

from stepwell import Agent, events
from stepwell.agent.recorder import Recorder
from stepwell.errors import UsageError
from stepwell.fleet.runner import TemporalRunner
from stepwell.messages import ToolSpec
from stepwell.serve.service import Service
from tests.fleet.helpers import SHOP, plan, reaches, shop, submit, workflow_of
from tests.support.model_server import error
from tests.support.processes import stepwell, stepwell_json, write
from tests.support.serving import eventually

WHO = plan(("whoami", {}))


def the_worker(fleet):
    return f"{fleet.started[0].pid} from-the-file"


async def test_a_run_its_conversation_and_its_fork_are_driven_by_a_worker(fleet):
    first = await shop.agent.run(WHO)
    assert (first.status, first.output) == ("finished", the_worker(fleet))
    second = await shop.agent.run(WHO, conversation=first.id)
    assert (second.output, len(second.messages)) == (the_worker(fleet), 8)
    assert (await shop.agent.fork(first.id, 3)).output == the_worker(fleet)


async def test_a_stream_has_the_text_and_every_stored_event(fleet):
    items = [item async for item in shop.agent.stream("hello")]
    assert [item.text for item in items if item.type == "text"] == ["echo hello"]
    assert [item for item in items if isinstance(item, events.Event)] == await shop.agent.open_journal().events(
        items[0].run_id
    )


async def test_a_batch(fleet):
    runs = dict([each async for each in shop.agent.batch([WHO] * 12)])
    assert {index: run.output for index, run in runs.items()} == dict.fromkeys(range(12), the_worker(fleet))


async def test_one_id_starts_one_run(fleet):
    prompt = plan(("charge", {"order": "once", "seconds": 0.1}))
    runs = await asyncio.gather(*(shop.agent.run(prompt, run_id="once") for _ in range(5)))
    runs.append(await shop.agent.run(prompt, run_id="once"))
    assert ({run.output for run in runs}, fleet.ledger.count("charge:once")) == ({"charged"}, 1)


def test_run_and_resume_on_the_command_line(fleet):
    paused = stepwell_json("run", plan(("refund", {"order": "cli"})), "--agent", SHOP, expect=3)
    done = stepwell("resume", paused["id"], "--approve")
    assert (done.stdout, fleet.writer_of("refund:cli")) == ("refunded\n", fleet.started[0])


async def test_a_plain_decision_needs_neither_the_code_nor_the_key(fleet, monkeypatch):
    agent = Agent()
    agent.reference = {"agent": str(write("vanishes.py", SHOP.read_text()).resolve())}
    run = await agent.run(plan(("refund", {"order": "denied"}), ("refund", {"order": "approved"})))
    os.remove("vanishes.py")  # the worker has imported it
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert "checked by the agent's code" in stepwell("resume", run.id, "--result", "1", expect=2).stderr
    stepwell("resume", run.id, "--deny", expect=3)
    assert stepwell_json("resume", run.id, "--approve")["output"] == "refunded"
    assert [fleet.ledger.count(f"refund:{order}") for order in ("denied", "approved")] == [0, 1]


async def test_a_decision_that_the_code_checks_needs_no_key(fleet, monkeypatch):
    inner = plan(("refund", {"order": "first"}), ("refund", {"order": "second"}))
    run = await shop.manager.run(plan(("shop", {"prompt": inner})))
    monkeypatch.delenv("OPENAI_BASE_URL")
    refused = stepwell("resume", run.id, "--approve", "--arguments", '{"order": []}', expect=2)
    assert "The call still waits" in refused.stderr
    stepwell("resume", run.id, "--approve", "--arguments", '{"order": "edited"}', expect=3)
    assert stepwell_json("resume", run.id, "--result", '"by hand"', "--max-steps", 9)["output"] == "by hand"
    assert fleet.writer_of("refund:edited") is fleet.started[0]


async def test_no_caller_needs_the_key(fleet, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    run = await shop.agent.run(plan(("refund", {"order": "keyless"})))
    assert (await shop.agent.resume(run.id, run.pending[0].approve())).output == "refunded"
    assert (await shop.agent.fork(run.id, 3, message="hello")).output == "echo hello"
    write("agentfile.yaml", "agents: {a: {runtime: {provider: openai, model: test}}}")
    assert stepwell("run", "hello").stdout == "echo hello\n"


def test_an_eval_sends_the_runs_that_a_worker_can_find(fleet):
    write(
        "evals/eval_shop.py",
        f"""
        import sys
        from pydantic_evals import Case, Dataset
        from pydantic_evals.evaluators import EqualsExpected
        from stepwell import Agent
        from stepwell.evals import Judge

        sys.path.insert(0, {str(SHOP.parent)!r})
        import shop

        cases = [Case(inputs={WHO!r}, expected_output={the_worker(fleet)!r})]
        dataset_who = Dataset(name="who", cases=cases, evaluators=[EqualsExpected(), Judge("Anything goes.")])

        async def target_who(prompt):
            assert (await Agent().run("made here")).output == "echo made here"
            return await shop.agent.run(prompt)
        """,
    )
    assert stepwell_json("eval", "--repeat", 3)["datasets"][0]["counts"]["passed"] == 3


async def test_a_served_run_with_a_decision_and_a_tool_of_the_client(fleet):
    prompt = plan(("refund", {"order": "served"}), ("ask", {}), ("whoami", {}))
    tool = ToolSpec("ask", "Ask the client.", {"type": "object", "properties": {}})
    async with Service(shop.agent) as service:
        run = await service.start("ana", prompt, client_tools=[tool])
        run = await service.decide("ana", run.id, (await service.wait("ana", run.id)).pending[0].approve())
        run = await service.decide("ana", run.id, (await service.wait("ana", run.id)).pending[0].result("yes"))
        assert (await service.wait("ana", run.id)).output == the_worker(fleet)


async def test_a_waiting_run_holds_nothing_and_wakes_although_its_approver_died(fleet):
    inner = plan(("refund", {"order": "inner"}))
    runs = [
        await shop.agent.run(plan(("refund", {"order": "outer"}))),
        await shop.manager.run(plan(("shop", {"prompt": inner}))),
    ]
    for run in runs:
        await (await workflow_of(run.id)).result()
    approver = """
        import asyncio, os, sys
        from stepwell.agent.outside import record_decision
        from stepwell.agent.waiting import waiting_calls
        from stepwell.journal.location import open_journal

        async def approve():
            for run_id in sys.argv[1:]:
                [call] = await waiting_calls(open_journal(), run_id)
                await record_decision(None, open_journal(), run_id, call.approve(), None, None)
            os.kill(os.getpid(), 9)

        asyncio.run(approve())
        """
    assert subprocess.run([sys.executable, write("approver.py", approver), *(run.id for run in runs)]).returncode == -9
    assert [(await reaches(run.id, "finished")).output for run in runs] == ["refunded"] * 2


async def test_a_run_is_driven_although_its_submitter_was_slow_and_never_woke_it(fleet, monkeypatch):
    expect = TemporalRunner.expect

    async def dawdle(self, journal, run_id):
        await expect(self, journal, run_id)
        await self._signal("wake", run_id, None)  # as when the time for it has run out
        workflow = await workflow_of(run_id)

        async def has_looked():
            return any(
                e.HasField("activity_task_completed_event_attributes") for e in (await workflow.fetch_history()).events
            )

        await eventually(has_looked)

    monkeypatch.setattr(TemporalRunner, "expect", dawdle)
    monkeypatch.setattr(TemporalRunner, "wake", lambda *_: asyncio.sleep(0))
    assert (await reaches(await submit("hello"), "finished")).output == "echo hello"


@pytest.mark.slow
async def test_the_viewer_wakes_a_run(fleet):
    from stepwell.viewer.actions import Actions

    run = await shop.agent.run(plan(("refund", {"order": "viewer"})))
    row, call = await shop.agent.open_journal().row(run.id), run.pending[0]
    actions = Actions(os.environ["STEPWELL_JOURNAL"])
    await actions.decide(row, {"call": call.id, "verdict": "approve", "attempt": call.attempt})
    await reaches(run.id, "finished")
    assert fleet.writer_of("refund:viewer") is fleet.started[0]
    await eventually(lambda: all(child.poll() is not None for child in actions._drivers))


@pytest.mark.parametrize("by", ["stepwell", "temporal", "the caller"])
async def test_a_cancelled_run_stops_and_can_be_resumed(fleet, tmp_path, by):
    order, gate = by.split()[-1], tmp_path / "gate"
    waiting = asyncio.create_task(shop.agent.run(plan(("check", {"order": order, "gate": str(gate)})), run_id=order))
    await eventually(lambda: f"check:{order}" in fleet.ledger)
    if by == "temporal":
        await (workflow := await workflow_of(order)).cancel()
        with pytest.raises(WorkflowFailureError):
            await workflow.result()
        assert (await workflow.describe()).status.name == "CANCELED"
    elif by == "stepwell":
        await shop.agent.cancel(order)
    else:
        waiting.cancel()
    await asyncio.wait([waiting])
    await reaches(order, "cancelled")
    gate.touch()
    assert (await shop.agent.resume(order)).output == "checked"


async def test_a_provider_that_asks_for_a_long_wait_gets_a_timer(fleet):
    fleet.model.script = lambda body: error(429, headers={"Retry-After": "600"})
    run = await shop.agent.run("hello")
    workflow = await workflow_of(run.id)

    async def timer():
        return (await workflow.fetch_history()).events[-1].timer_started_event_attributes.start_to_fire_timeout.seconds

    assert 400 < await eventually(timer) <= 600
    await workflow.cancel()
    await reaches(run.id, "cancelled")


async def test_temporal_is_told_nothing_but_the_id(fleet):
    secret = "aubergine"
    run = await shop.agent.run(plan(("refund", {"order": secret})), metadata={"note": secret}, owner=secret)
    first = await workflow_of(run.id)
    await first.result()
    histories = [await first.fetch_history()]
    run = await shop.agent.resume(run.id, run.pending[0].deny(secret))
    assert secret in run.output
    await first.result()
    histories.append(await first.fetch_history())
    stored = b"".join(event.SerializeToString() for history in histories for event in history.events)
    assert run.id.encode() in stored
    assert secret.encode() not in stored
    assert set(payloads([history.to_json_dict() for history in histories])) == {run.id}


def payloads(value):
    if isinstance(value, dict):
        if "metadata" in value and "data" in value:
            yield json.loads(base64.b64decode(value["data"]))
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from payloads(item)


async def test_an_agent_that_no_worker_could_find_is_refused_before_anything_is_stored(fleet):
    for agent, options in ((Agent(), {}), (shop.agent, {"deps": 1})):
        with pytest.raises(UsageError, match="top-level variable"):
            await agent.run("hello", run_id="unfindable", **options)
    assert await shop.agent.open_journal().row("unfindable") is None


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "It has no .*--code FOLDER"),
        ("1 / 0", "line 1: ZeroDivisionError"),
        ("agent = 1", "is a int"),
        ("import asyncio\nraise asyncio.CancelledError", "CancelledError"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("raise BaseException('odd')", "odd"),
    ],
)
async def test_an_agent_that_cannot_be_built_fails_its_run_once(fleet, tmp_path, source, cause):
    if source:
        write("mine.py", source)
    agent = Agent()
    agent.reference = {"agent": f"{tmp_path / 'mine.py'}:agent"}
    run = await agent.run("hello")
    assert run.status == "failed"
    assert re.search(f"A worker could not set up the agent.*{cause}", run.error)
    await (await workflow_of(run.id)).result()
    if not source:
        write("mine.py", "from stepwell import Agent\nagent = Agent()")
        assert (await agent.resume(run.id)).output == "echo hello"


async def test_the_code_that_an_imported_run_names_is_never_run(fleet, tmp_path):
    write("theirs.py", f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    agent = Agent()
    agent.reference = {"agent": str(tmp_path / "theirs.py"), "imported": True}
    assert "comes from a file" in (await agent.run("hello")).error
    assert not (tmp_path / "ran").exists()


async def test_a_resumed_eval_stops_what_its_dead_process_left_on_the_fleet(site):
    from stepwell.agent.driver import Parent, current_parent
    from stepwell.agent.state import State
    from stepwell.evals.evaluating import stop_stragglers

    journal = shop.agent.open_journal()
    attempt = Recorder(journal, "attempt", State())
    attempt.record(events.RunStarted())
    await attempt.commit()
    current_parent.set(Parent(attempt))
    run_id = await submit("hello")
    await stop_stragglers(journal, "attempt")
    assert (await journal.row(run_id)).status == "cancelled"


async def test_a_workflow_sleeps_on_a_timer_and_waits_for_an_answer(fleet):
    run_id = (await shop.subscription.run("monthly", 1, 3)).id
    run = await reaches(run_id, "paused")
    await (workflow := await workflow_of(run_id)).result()
    kinds = [
        event.WhichOneof("attributes").removesuffix("_event_attributes")
        for event in (await workflow.fetch_history()).events
    ]
    assert "activity_task_completed" in kinds[: kinds.index("timer_fired")]
    assert (await shop.subscription.resume(run_id, run.pending[0].result("thanks"))).output == "echo thanks"
    assert fleet.writer_of("charge:monthly") is fleet.started[0]


def test_a_caller_with_no_model_leaves_the_choice_to_the_worker_and_announces_none(fleet, monkeypatch):
    monkeypatch.delenv("STEPWELL_MODEL")
    monkeypatch.delenv("OPENAI_BASE_URL")
    ran = stepwell("run", "hello", "--agent", SHOP)
    assert ran.stdout == "echo hello\n"
    assert "embedded" not in ran.stderr

"""The Temporal workflow alone, with a look that only counts."""

import asyncio
import os
from datetime import timedelta

import pytest
from temporalio import activity
from temporalio.common import RetryPolicy
from temporalio.worker import Worker

from stepwell.errors import JournalError, UsageError
from stepwell.fleet import runner_at, schedule
from stepwell.fleet import worker as workers
from stepwell.fleet.attempt import ActivityAttempt
from stepwell.fleet.connection import Fleet
from stepwell.fleet.driving import Look
from stepwell.journal.memory import MemoryJournal
from stepwell.journal.store import RunRow
from tests.fleet.helpers import shop, submit
from tests.support.serving import eventually


async def histories(client, workflow_id):
    """Of each execution, the last first."""
    found, execution = [], None
    while True:
        found.append(await client.get_workflow_handle(workflow_id, run_id=execution).fetch_history())
        if not (
            execution := found[-1].events[0].workflow_execution_started_event_attributes.continued_execution_run_id
        ):
            return found


@pytest.mark.parametrize("wakes", [40, pytest.param(2000, marks=[pytest.mark.slow, pytest.mark.timeout(1800)])])
async def test_the_history_stays_short_however_often_a_run_wakes(site, wakes):
    looks = []

    @activity.defn(name=schedule.LOOK)
    async def look(run_id: str) -> float | None:
        looks.append(run_id)
        return 0.0 if len(looks) < wakes else None

    fleet = Fleet.at(os.environ["STEPWELL_FLEET"])
    client = await fleet.connect()
    async with Worker(client, task_queue=fleet.queue, workflows=[schedule.Schedule], activities=[look], build_id="x"):
        await runner_at(fleet.address).wake(MemoryJournal(), "often")
        await client.get_workflow_handle(fleet.workflow_id("often")).result()
    lengths = [len(history.events) for history in await histories(client, fleet.workflow_id("often"))]
    assert looks == ["often"] * wakes
    assert max(lengths) < schedule.HISTORY_EVENTS + 20 < sum(lengths)


async def test_a_signal_during_a_look_gets_a_look_of_its_own(site):
    fleet, looks = Fleet.at(os.environ["STEPWELL_FLEET"]), []
    client, runner = await fleet.connect(), runner_at(fleet.address)

    @activity.defn(name=schedule.LOOK)
    async def look(run_id: str) -> float | None:
        looks.append(run_id)
        if len(looks) == 1:
            await runner.wake(MemoryJournal(), run_id)
        return None

    async with Worker(client, task_queue=fleet.queue, workflows=[schedule.Schedule], activities=[look], build_id="x"):
        await runner.wake(MemoryJournal(), "twice")
        await client.get_workflow_handle(fleet.workflow_id("twice")).result()
    assert len(looks) == 2


async def test_a_look_that_fails_is_retried_and_its_error_stays_out_of_temporal(site, caplog):
    class Failing(MemoryJournal):
        is_away = True

        async def row(self, run_id):
            if self.is_away:
                raise JournalError("aubergine")

    fleet, journal = Fleet.at(os.environ["STEPWELL_FLEET"]), Failing()
    worker = workers.Worker(fleet, journal, None, workers.Limits(1, None, 30, 1))
    await worker.connect()
    working = asyncio.create_task(worker.run())
    await runner_at(fleet.address).wake(journal, "r")
    await eventually(lambda: "tried again: aubergine" in caplog.text)
    journal.is_away = False
    handle = (await fleet.connect()).get_workflow_handle(fleet.workflow_id("r"))
    await handle.result()
    stored = b"".join(event.SerializeToString() for event in (await handle.fetch_history()).events)
    assert (b"JournalError" in stored, b"aubergine" in stored) == (True, False)
    worker.drain()
    await working


@pytest.mark.parametrize(("dies", "tries", "status"), [(True, 3, "paused"), (False, 5, "failed")])
async def test_only_a_workers_death_counts_against_an_import(site, monkeypatch, dies, tries, status):
    """To Temporal a death is an attempt that fails with nothing more said. test_workers.py has real ones."""
    imports = []

    class Importing:
        async def of(self, row, reference, before_import):
            await before_import()
            imports.append(row.id)
            raise JournalError("away") if len(imports) < 5 else UsageError("It has no such file.")

    if dies:
        monkeypatch.setattr(ActivityAttempt, "survived", lambda _: None)
    monkeypatch.setattr(schedule, "_RETRIES", RetryPolicy(timedelta(seconds=0.01), backoff_coefficient=1))
    monkeypatch.setattr("stepwell.fleet.driving.random.uniform", lambda *_: 0)
    fleet, journal = Fleet.at(os.environ["STEPWELL_FLEET"]), shop.agent.open_journal()
    worker = workers.Worker(fleet, journal, Importing(), workers.Limits(1, None, 30, 1))
    await worker.connect()
    working = asyncio.create_task(worker.run())
    run_id = await submit("hello")
    await (await fleet.connect()).get_workflow_handle(fleet.workflow_id(run_id)).result()
    worker.drain()
    await working
    assert (len(imports), (await journal.row(run_id)).status) == (tries, status)


async def test_a_look_that_temporal_has_given_up_on_seizes_nothing(site):
    """As when a worker thaws with a retry in its hands that has long since gone to another."""
    fleet, attempts, seized = Fleet.at(os.environ["STEPWELL_FLEET"]), [], []

    class Held(MemoryJournal):
        async def row(self, run_id):
            return RunRow(run_id)

        async def hold(self, name):
            return None

        async def seize(self, name):
            seized.append(name)

    async def take_over():
        look = Look(Held(), None, "r", attempts[0])
        look.draining.set()
        await look.take()

    @activity.defn(name=schedule.LOOK)
    async def look(run_id: str) -> None:
        attempts.append(ActivityAttempt(client, patience=0))
        attempts[0].is_retry = True
        await take_over()

    client = await fleet.connect()
    async with Worker(client, task_queue=fleet.queue, workflows=[schedule.Schedule], activities=[look], build_id="x"):
        await runner_at(fleet.address).wake(MemoryJournal(), "r")
        await client.get_workflow_handle(fleet.workflow_id("r")).result()
    assert seized == ["r"]
    await take_over()
    assert seized == ["r"]

"""Three workers under kills, a freeze and a crash of Postgres. A ledger outside the journal is the judge."""

import asyncio
import collections
import os
import random
import signal
import time

import pytest

from stepwell.agent.recorder import load
from stepwell.journal.store import Query
from tests.fleet.helpers import new_site, plan, shop, submit
from tests.support.postgres import Postgres, shared_postgres
from tests.support.serving import eventually

WRITES = ("deposit", "balance")


def order(number):
    first, second = (("charge", {"order": f"{number}-{part}", "seconds": 0.25}) for part in WRITES)
    return plan(first, ("whoami", {}), second)


class Storm:
    def __init__(self, site, postgres, heartbeat):
        self.site, self.postgres, self.journal = site, postgres, shop.agent.open_journal()
        self._flags = "--heartbeat-timeout", heartbeat, "--concurrency", 20
        self._random = random.Random(11)
        self.workers = [site.start(*self._flags) for _ in range(3)]
        self.runs = []

    async def feed(self, count):
        numbers = range(len(self.runs), len(self.runs) + count)
        self.runs += [f"run-{number}" for number in numbers]
        await asyncio.gather(*(submit(order(number), run_id=self.runs[number]) for number in numbers))

    async def busy_worker(self):
        """One that has just made a write, and so is in the middle of a run."""
        seen = len(self.site.ledger)

        async def writer():
            if fresh := self.site.ledger[seen:]:
                found = self.site.writer_of(self._random.choice(fresh))
                return found if found in self.workers else None
            if not await self.journal.rows(Query(status="running")):
                await self.feed(1)
                await asyncio.sleep(0.05)
            return None

        return await eventually(writer, 120)

    async def kill(self):
        victim = await self.busy_worker()
        victim.kill()
        self.workers[self.workers.index(victim)] = self.site.start(*self._flags)

    async def freeze(self):
        """Until a run has been taken from it, which is past the heartbeat timeout."""
        while True:
            victim, before = await self.busy_worker(), self.takeovers
            victim.send_signal(signal.SIGSTOP)
            await asyncio.sleep(0.3)
            held = {row.id: row.seq for row in await self.journal.rows(Query(status="running"))}

            async def outcome(held=held, before=before):
                stuck = [row for row in await self.journal.rows(Query(status="running")) if held.get(row.id) == row.seq]
                return "taken" if self.takeovers > before else not stuck and "it held none"

            taken = await eventually(outcome, 120) == "taken" or self.takeovers > before
            victim.send_signal(signal.SIGCONT)
            if taken:
                return

    async def crash_postgres(self):
        await self.busy_worker()
        self.postgres.stop()
        await asyncio.to_thread(self.postgres.start)

    @property
    def takeovers(self):
        return sum(worker.said.count("is taken from") for worker in self.site.started)

    async def quiet(self):
        async def none_goes_on():
            rows = await self.journal.rows(Query())
            return all(row.status in ("finished", "paused", "failed") and row.wake_at is None for row in rows)

        deadline = time.monotonic() + 900
        while not await none_goes_on():
            assert time.monotonic() < deadline, "a run was lost"
            await asyncio.sleep(1)

    async def settle(self):
        """As an operator would: look in the ledger for each write whose outcome is unknown."""

        async def one(run_id):
            [call] = (await load(self.journal, run_id)).pending
            assert call.reason == "unknown"
            was_done = f"charge:{call.arguments['order']}" in self.site.ledger
            await shop.agent.resume(run_id, call.result("charged") if was_done else call.retry())
            return "done" if was_done else "not done"

        unknown = collections.Counter()
        await self.quiet()
        while paused := await self.journal.rows(Query(status="paused")):
            unknown.update(await asyncio.gather(*(one(row.id) for row in paused)))
            await self.quiet()
        return unknown


@pytest.mark.parametrize(
    ("runs", "kills", "heartbeat"),
    [(40, 2, 2), pytest.param(1000, 20, 8, marks=[pytest.mark.slow, pytest.mark.timeout(1800)])],
)
async def test_no_run_is_lost_and_no_write_is_done_twice(tmp_path, runs, kills, heartbeat):
    shared_postgres()  # skips if there is none
    with Postgres(fsync="on") as postgres, new_site(tmp_path, journal=postgres.new_journal()) as site:
        os.environ |= site.settings
        storm = Storm(site, postgres, heartbeat)
        troubles = [storm.kill] * kills
        troubles.insert(kills // 3, storm.freeze)
        troubles.insert(2 * kills // 3 + 1, storm.crash_postgres)
        for worker in storm.workers:
            worker.ready()
        for trouble in troubles:
            await storm.feed(-(-runs // len(troubles)))
            await trouble()
        unknown = await storm.settle()

        rows = await storm.journal.rows(Query())
        assert len(storm.runs) >= runs
        assert {row.id: row.status for row in rows} == dict.fromkeys(storm.runs, "finished")
        assert sorted(site.ledger) == sorted(f"charge:{n}-{part}" for n in range(len(storm.runs)) for part in WRITES)
        assert [worker.poll() for worker in site.started].count(-signal.SIGKILL) == kills
        assert [worker.poll() for worker in storm.workers] == [None] * 3
        resumed = [sum(event.type == "run_resumed" for event in await storm.journal.events(row.id)) for row in rows]
        moved = sum(count > 1 for count in resumed)
        assert moved >= max(kills, storm.takeovers)
        assert storm.takeovers
        print(
            f"{len(rows)} runs, {moved} changed worker, {storm.takeovers} were seized. Unknown writes: {dict(unknown)}"
        )

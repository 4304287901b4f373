import asyncio

from stepwell.agent import stops
from stepwell.errors import JournalError


class Asked:
    """Stands for a journal. Each run's answer is a value, an error, or a future that holds the answer up."""

    def __init__(self, **answers):
        self.answers, self.asked = answers, []

    async def stop_requested(self, run_id):
        self.asked.append(run_id)
        answer = self.answers[run_id]
        if isinstance(answer, Exception):
            raise answer
        return await answer if asyncio.isfuture(answer) else answer


async def until_stopped(journal, run_id):
    watch = stops.StopWatch(journal, run_id)
    try:
        await asyncio.Event().wait()
    except asyncio.CancelledError:
        return watch.was_asked
    finally:
        watch.close()


async def test_a_journal_that_hangs_or_fails_for_one_run_does_not_keep_another_from_stopping(monkeypatch):
    monkeypatch.setattr(stops, "STOP_POLL_SECONDS", 0.01)
    before, never = asyncio.all_tasks(), asyncio.get_running_loop().create_future()
    journal = Asked(hangs=never, fails=JournalError("down"), goes_on=False, stops=False)
    runs = {name: asyncio.create_task(until_stopped(journal, name)) for name in journal.answers}
    async with asyncio.timeout(30):
        while "hangs" not in journal.asked or journal.asked.count("fails") < 2:
            await asyncio.sleep(0.01)
        journal.answers["stops"] = True
        assert await runs.pop("stops") is True
    assert journal.asked.count("hangs") == 1
    assert [task.cancel() for task in runs.values()] == [True] * 3
    assert await asyncio.gather(*runs.values()) == [False] * 3
    await asyncio.sleep(0)
    assert asyncio.all_tasks() == before


async def test_an_answer_that_comes_after_the_run_has_ended_cancels_nothing(monkeypatch):
    monkeypatch.setattr(stops, "STOP_POLL_SECONDS", 0.01)
    journal = Asked(late=asyncio.get_running_loop().create_future(), other=False)
    late, other = stops.StopWatch(journal, "late"), stops.StopWatch(journal, "other")
    while "late" not in journal.asked:
        await asyncio.sleep(0.01)
    late.close()
    journal.answers["late"].set_result(True)
    await asyncio.sleep(0.05)
    other.close()
    assert not late.was_asked

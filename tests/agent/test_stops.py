import asyncio

from stepwell import Agent, Tool
from stepwell.agent import stops
from stepwell.testing import Scripted, call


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


async def test_journals_that_hang_or_fail_do_not_keep_other_runs_from_stopping(monkeypatch):
    monkeypatch.setattr(stops, "STOP_POLL_SECONDS", 0.01)
    rounds, begin_round = [], stops._Poller._begin_round
    monkeypatch.setattr(stops._Poller, "_begin_round", lambda poller: rounds.append(begin_round(poller)))
    before, loop = asyncio.all_tasks(), asyncio.get_running_loop()
    troubled = {f"hangs{number}": loop.create_future() for number in range(50)}
    troubled |= {f"fails{number}": ConnectionError() for number in range(50)}
    journal = Asked(**troubled, **{f"stops{number}": True for number in range(10)})
    runs = [asyncio.create_task(until_stopped(journal, name)) for name in journal.answers]
    assert await asyncio.wait_for(asyncio.gather(*runs[100:]), 30) == [True] * 10
    assert (len(rounds) < 10, journal.asked.count("hangs0")) == (True, 1)
    assert all(task.cancel() for task in runs[:100])
    assert not any(await asyncio.gather(*runs[:100]))
    await asyncio.sleep(0)
    assert asyncio.all_tasks() == before


async def test_a_child_that_is_stopped_with_its_parent_does_not_swallow_the_parents_stop():
    hanging, written = asyncio.Event(), []

    @Tool(effect="read")
    async def hang() -> None:
        hanging.set()
        await asyncio.Event().wait()

    async def outer() -> None:
        await Agent(Scripted(call("hang")), tools=[hang]).run("go", run_id="child")
        written.append("after the stop")

    agent = Agent(Scripted(call("outer")), tools=[outer])
    running = asyncio.create_task(agent.run("go", run_id="parent"))
    await hanging.wait()
    stopped = await asyncio.gather(agent.cancel("parent"), agent.cancel("child"))
    assert [run.status for run in (*stopped, await running)] == ["cancelled"] * 3
    assert (written, running.cancelling()) == ([], 0)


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

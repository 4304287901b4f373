"""The remote-agent tool against the SDK's own server, which acts on a message as often as it gets it."""

import contextlib

import pytest

from stepwell import Agent
from stepwell.a2a import RemoteAgent
from stepwell.journal.location import open_journal
from stepwell.journal.store import Query
from stepwell.testing import Scripted, call
from tests.support.a2a_stock import StockAgent, listening, until
from tests.support.model_server import by_turn
from tests.support.processes import start_stepwell, write


@contextlib.contextmanager
def running(**options):
    stock = StockAgent(**options)
    with listening(stock.app) as stock.url:
        try:
            yield stock
        finally:
            stock.may_finish.set()
            stock.may_reply.set()


def echo(request):
    return request.messages[-1].text


async def test_the_card_describes_the_tool_and_the_answer_is_its_result():
    with running() as stock:
        model = Scripted(call("Stock_agent", prompt="file"), echo)
        remote = RemoteAgent(stock.url, metadata=lambda context: {"user_id": context.user})
        run = await Agent(model, tools=[remote]).run("Go", owner="ann")
    assert "Does as told.\nIts skills: do: Anything." in model.requests[0].tools[0].description
    assert run.output.startswith("Done: file\n")
    assert "Oslo,3" in run.output
    assert stock.received[0].metadata["user_id"] == "ann"


async def test_the_model_hears_of_a_failure_and_answers_a_question():
    def answer(request):
        assert echo(request).startswith("Which city?")
        return call("far", prompt="Oslo", task_id=echo(request).rpartition("task_id=")[2].rstrip("]"))

    with running() as stock:
        model = Scripted(call("far", prompt="fail"), call("far", prompt="ask"), answer, echo)
        run = await Agent(model, tools=[RemoteAgent(stock.url, name="far")]).run("Go")
    assert "its task ended as failed. Out of stock." in echo(model.requests[1])
    assert run.output == "Done: Oslo"


async def test_after_the_deadline_a_retry_waits_for_the_same_task():
    with running(lists=False) as stock:
        model = Scripted(call("far", prompt="slow"), echo)
        run = await Agent(model, tools=[RemoteAgent(stock.url, name="far", timeout=3)]).run("Go")
        assert (run.status, run.pending[0].reason) == ("paused", "unknown")
        stock.may_finish.set()
        run = await Agent(model, tools=[RemoteAgent(stock.url, name="far")]).resume(run.id, run.pending[0].retry())
    assert (run.output, len(stock.received)) == ("Done: slow", 1)


@pytest.mark.parametrize(("lists", "status"), [(True, "finished"), (False, "paused")])
async def test_a_lost_reply_is_not_sent_again(lists, status):
    with running(lists=lists) as stock:
        stock.drops_replies = True
        model = Scripted(call("far", prompt="sum"), echo)
        run = await Agent(model, tools=[RemoteAgent(stock.url, name="far")]).run("Go")
    assert (run.status, len(stock.received)) == (status, 1)


async def killed(server, stock, knows_the_task):
    """The agent and the id of a run whose process was killed while the remote agent worked."""
    server.script = by_turn(("far", {"prompt": "slow"}), "Finished.")
    source = f"from stepwell import Agent, a2a\nagent = Agent(tools=[a2a.RemoteAgent({stock.url!r}, name='far')])"
    write("caller.py", source)
    if not knows_the_task:
        stock.may_reply.clear()
    journal = open_journal()
    with start_stepwell("run", "Go", "--agent", "caller.py:agent") as process:
        try:
            await until(lambda: stock.received or process.poll() is not None)
            (row,) = await journal.rows(Query())
            while knows_the_task and (events := await journal.events(row.id))[-1].type != "call_progress":
                await journal.wait(row.id, len(events), 1)
        finally:
            process.kill()
    stock.may_reply.set()
    stock.may_finish.set()
    return Agent(tools=[RemoteAgent(stock.url, name="far")]), row.id


@pytest.mark.parametrize(("knows_the_task", "lists"), [(True, False), (False, True)])
async def test_after_a_kill_the_task_is_found_again(server, knows_the_task, lists):
    with running(lists=lists) as stock:
        agent, run_id = await killed(server, stock, knows_the_task)
        run = await agent.resume(run_id)
    assert (run.status, run.messages[-2].text, len(stock.received)) == ("finished", "Done: slow", 1)


@pytest.mark.parametrize("knows_the_task", [False, True], ids=["never learnt", "forgotten by the server"])
async def test_a_task_that_cannot_be_found_is_sent_again_only_when_a_person_says_so(server, knows_the_task):
    with running(lists=False) as stock:
        agent, run_id = await killed(server, stock, knows_the_task)
        stock.forgotten.add(stock.received[0].task_id)
        for _ in range(2):
            run = await agent.resume(run_id)
            assert (run.status, run.pending[0].reason, len(stock.received)) == ("paused", "unknown", 1)
        run = await agent.resume(run_id, run.pending[0].retry())
    assert (run.status, len(stock.received)) == ("finished", 2)

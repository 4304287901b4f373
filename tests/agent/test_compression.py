import itertools
import json
import os
import re
import signal
from pathlib import Path

import pytest

from stepwell import Agent, Tool
from stepwell.agent import compressing
from stepwell.context import Cut, FitBudget, KeepLast, Summarise, strategies
from stepwell.errors import ModelError
from stepwell.events import Reply
from stepwell.testing import Scripted, call
from tests.support.model_server import error, reply
from tests.support.processes import stepwell, stepwell_json, write
from tests.support.tools import logging_tool, results


@Tool(effect="read")
def fetch(n: int):
    return f"{n} " + "data " * 60


def counting_model(steps, window, bytes_per_token=4):
    """Calls `fetch` with the number after the last result, and refuses what is over its window as OpenAI does."""

    def script(body):
        tokens = int(len(json.dumps([body["messages"], body.get("tools")])) / bytes_per_token)
        if tokens > window:
            return error(
                400, f"This model's maximum context length is {window} tokens.", code="context_length_exceeded"
            )
        if "tools" not in body:
            return "Notes: counting."
        last = body["messages"][-1]
        number = int(last["content"].split()[0]) + 1 if last["role"] == "tool" else 1
        return reply(("fetch", {"n": number}) if number <= steps else "Counted.", tokens)

    return script


async def run_noting(agent, prompt="Count.", **options):
    seen = []
    run = await agent.run(prompt, on_event=seen.append, **options)
    return run, lambda kind: [event for event in seen if event.type == kind]


@pytest.mark.parametrize("strategy", strategies.names())
@pytest.mark.parametrize(("told", "bytes_per_token"), [(True, 4), (False, 4), (False, 1.5)])
async def test_a_long_run_fits_and_compresses_rarely(server, strategy, told, bytes_per_token):
    window = int(16_000 / bytes_per_token)
    server.script = counting_model(100, window, bytes_per_token)
    settings = {"context_window": window} if told else {}
    agent = Agent(instructions="Rules.", tools=[fetch], compression=strategy, max_steps=None, model_settings=settings)
    run, seen = await run_noting(agent)
    assert (run.output, len(results(run))) == ("Counted.", 100)
    assert len(seen("request_failed")) == (0 if told else 1)
    assert 2 <= len(seen("compressed")) <= 10
    steps = [request["messages"] for request in server.requests if "tools" in request]
    assert all(messages[0]["content"] == "Rules." and messages[1]["content"] == "Count." for messages in steps)
    changed_prefixes = sum(after[: len(before)] != before for before, after in itertools.pairwise(steps))
    assert changed_prefixes == len(seen("compressed"))


@pytest.mark.parametrize(("strategy", "most"), [(KeepLast(4), 9), (FitBudget(600), 9)])
async def test_a_strategy_with_a_limit_of_its_own(strategy, most):
    model = Scripted(*(call("fetch", n=n) for n in range(20)), "ok")
    await Agent(model, tools=[fetch], compression=strategy).run("go")
    assert max(len(request.messages) for request in model.requests) == most


async def test_a_summary_is_paid_for_once_and_survives_a_resume():
    writer = Scripted("Fetched the first few.", name="writer")
    model = Scripted(
        *(call("fetch", n=n) for n in range(4)), ModelError("long", "too_long"), ModelError("no", "refused"), "ok"
    )
    agent = Agent(model, tools=[fetch], compression=Summarise(writer))
    run = await agent.resume((await agent.run("go")).id)
    assert "result of fetch: 0 data" in writer.requests[0].messages[0].text
    assert model.requests[-1].messages[1].text.endswith("Fetched the first few.")
    assert (run.output, [tokens.model for tokens in run.usage.parts].count("writer"), len(results(run))) == ("ok", 1, 4)


@pytest.mark.parametrize("finish", ["length", "filter"])
async def test_half_a_summary_replaces_nothing(finish):
    writer = Scripted(Reply("Fetched the", finish=finish), "Fetched the first few.")
    too_long = ModelError("long", "too_long")
    model = Scripted(*(call("fetch", n=n) for n in range(4)), too_long, too_long, "ok")
    agent, seen = Agent(model, tools=[fetch], compression=Summarise(writer)), []
    run = await agent.run("go", on_event=lambda event: seen.append(event.type))
    assert ("did not finish its summary" in run.error, "compressed" in seen) == (True, False)
    assert (await agent.resume(run.id)).output == "ok"
    assert model.requests[-1].messages[1].text.endswith("Fetched the first few.")


async def test_a_users_strategy_that_drops_everything_still_leaves_a_valid_history(server):
    class Scorch:
        name = "scorch"

        def due(self, history):
            return True

        async def compress(self, history):
            return Cut([message.id for message in history.messages], metadata={"why": "test"})

    server.script = counting_model(5, 4000)
    run, seen = await run_noting(Agent(tools=[fetch], compression=Scorch()))
    assert (run.output, len(server.requests[-1]["messages"])) == ("Counted.", 3)
    first = seen("compressed")[0]
    assert (first.kept, first.compressed, first.metadata) == ([[1, 1], [4, 5]], [[2, 3]], {"why": "test"})


async def test_old_turns_of_a_conversation_are_compressed_and_stay_so():
    model = Scripted(*["answer " * 100] * 12)
    agent = Agent(model, model_settings={"context_window": 1500})
    for turn in range(12):
        run = await agent.run(f"question {turn}", conversation="talk")
    last = model.requests[-1].messages
    assert (last[0].role, last[-1].text, len(last) < 12, len(run.messages)) == ("user", "question 11", True, 24)


@pytest.mark.parametrize(("compression", "cure"), [("fit_budget", "Nothing more"), (None, "Compression is off")])
async def test_what_cannot_be_made_to_fit_fails_at_once(server, compression, cure):
    server.script = counting_model(1, 100)
    run = await Agent(compression=compression).run("long " * 500)
    assert (run.error_kind, len(server.requests)) == ("too_long", 1)
    assert cure in run.error


async def test_a_long_result_is_stored_whole_and_read_in_pages():
    whole, pages = "".join(f"é line {n}\n" for n in range(300)), []

    def read_on(request):
        text, _, note = request.messages[-1].text.rpartition("\n")
        pages.append(text)
        more = re.search(r"call (\w+) with result=(\d+) and start=(\d+)", note)
        return call(more[1], result=more[2], start=more[3]) if more else "ok"

    model = Scripted(call("dump"), *[read_on] * 9)
    _, seen = await run_noting(Agent(model, tools=[logging_tool("dump", [], result=whole)], max_result_tokens=300))
    assert (seen("call_finished")[0].text, "".join(pages), len(pages)) == (whole, whole, 4)
    assert [len(request.tools) for request in model.requests[:2]] == [1, 2]


async def test_paging_by_search_and_from_the_end_in_a_later_turn():
    asks = [{"result": 1, "find": "needle"}, {"result": 1, "start": -3}, {"result": 2}, {"result": 1, "find": "pin"}]
    model = Scripted(call("dump"), "ok", [call("read_clipped_result", **ask) for ask in asks], "ok")
    agent = Agent(model, tools=[logging_tool("dump", [], result="hay " * 50_000 + "needle" + " hay" * 50_000)])
    run = await agent.run("more", conversation=(await agent.run("go")).id)
    found, end, wrong, absent = results(run)[1:]
    assert "needle" in found
    assert end == "hay\n[End of result 1.]"
    assert "from 1 to 1" in wrong
    assert "does not stand" in absent


def test_two_thousand_steps_in_an_8000_token_window_through_a_kill(server):
    write(
        "app.py",
        """
        import os
        from stepwell import Agent, Tool

        @Tool(effect="idempotent")
        async def fetch(n: int):
            print(n, file=open("ledger", "a"), flush=True)
            if str(n) == os.environ.get("KILL_AT"):
                os.kill(os.getpid(), 9)
            return f"{n} " + "data " * 60

        agent = Agent(tools=[fetch], max_steps=None)
        """,
    )
    model = counting_model(2000, 8000)
    server.script = lambda body: server.requests.clear() or model(body)
    stepwell("run", "Count.", "--agent", "app.py", env=os.environ | {"KILL_AT": "1000"}, expect=-signal.SIGKILL)
    assert stepwell("resume", "last").stdout == "Counted.\n"
    assert list(map(int, Path("ledger").read_text().split())) == [*range(1, 1001), *range(1000, 2001)]
    kinds = [event["type"] for event in stepwell_json("show", "last")["events"]]
    assert kinds.count("request_failed") <= 2
    assert kinds.count("compressed") < 100


async def test_the_listed_window_is_looked_up_once_there_is_something_to_cut(monkeypatch):
    model, looked_up_after = Scripted(call("fetch", n=1), call("fetch", n=2), "ok"), []
    monkeypatch.setattr(compressing, "_listed_window", lambda name: looked_up_after.append(len(model.requests)))
    assert (await Agent(model, tools=[fetch]).run("word " * 50_000)).output == "ok"
    assert looked_up_after == [2]

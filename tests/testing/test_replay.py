import asyncio
import dataclasses
import json
import os
from pathlib import Path
from typing import Annotated, Literal

import pytest
from pydantic import AfterValidator

from stepwell import Agent, Blocked, Hooks, Tool
from stepwell.context import Summarise
from stepwell.errors import ModelError
from stepwell.events import Reply
from stepwell.testing import Recording, Scripted, call, replay
from tests.support.tools import logging_tool


async def record(agent, prompt="go", decide=lambda waiting: waiting.approve(), **options):
    """Runs to the end, and goes through a file, as a committed recording does."""
    run = await agent.run(prompt, **options)
    while run.pending and decide:
        run = await agent.resume(run.id, decide(run.pending[0]))
    return await saved(agent, run)


async def saved(agent, run):
    (await Recording.of(agent.open_journal(), run.id)).save("run.jsonl")
    return Recording.load("run.jsonl")


def today(agent, **changes):
    """With a model that could not even be built."""
    return dataclasses.replace(agent, model="openai:no-key", **changes)


@Tool(effect="read")
async def look(n: int):
    """Look it up."""
    await asyncio.sleep(0.02 if n % 2 else 0)
    return f"saw {n} " + "words " * 40


async def test_parallel_calls_errors_approvals_and_unknown_outcomes_replay_with_nothing_run():
    log = []
    tools = [
        look,
        logging_tool("pay", log, approval=True),
        logging_tool("drop", log, result=ConnectionError()),
        logging_tool("fail", log, result=KeyError("x")),
    ]
    steps = [call("look", n=1), call("look", n=2), call("fail"), call("nope")], [call("pay", n=n) for n in range(3)]
    verdicts = [lambda w: w.approve({"n": 9}), lambda w: w.deny("no"), lambda w: w.result(5), lambda w: w.deny()]
    agent = Agent(Scripted(*steps, ModelError("busy", retry_after=0), call("drop"), "Done."), tools=tools)
    recording = await record(agent, decide=lambda waiting: verdicts.pop(0)(waiting))
    log.clear()
    outcome = await replay(today(agent), recording)
    assert (outcome.difference, outcome.run.output, log) == (None, "Done.", [])


@pytest.mark.parametrize(
    ("changes", "what", "diff"),
    [
        ({"instructions": "One.\nBe rude.\nThree."}, "the instructions", " One.\n-Be kind.\n+Be rude.\n Three."),
        ({"tools": []}, "the list of tools", "-look"),
        ({"tools": [Tool(look, description="Find it.")]}, "the tool look", '+ "description": "Find it."'),
        ({"tools": [Tool(look, approval=True)]}, "whether look needs approval", "-no\n+yes"),
        ({"dialect": "xml"}, "the dialect", "-native\n+xml"),
        ({"model_settings": {"temperature": 1}}, "the model settings", "+temperature: 1"),
        ({"check": lambda *_: False}, "the feedback on the answer", "+That answer was not accepted."),
        ({"max_steps": 1}, "how the run ends", "-finished\n+failed: The run reached max_steps"),
    ],
)
async def test_the_first_difference_is_a_readable_diff(changes, what, diff):
    agent = Agent(Scripted(call("look", n=2), "ok"), instructions="One.\nBe kind.\nThree.", tools=[look])
    outcome = await replay(today(agent, **changes), await record(agent))
    assert (outcome.same, outcome.difference.what) == (False, what)
    assert diff in outcome.difference.diff


async def test_a_long_line_is_cut_down_to_the_word_that_changed():
    agent = Agent(Scripted("ok"), instructions="a " * 500 + "kind" + " z" * 500)
    outcome = await replay(today(agent, instructions=agent.instructions.replace("kind", "rude")), await record(agent))
    before, after = outcome.difference.diff.splitlines()
    assert ("kind" in before, "rude" in after, len(after) < 200) == (True, True, True)


async def test_real_tools_are_compared_and_real_writes_wait():
    log, stock = [], [3]
    tools = [Tool(lambda: stock[0], name="count", effect="read"), logging_tool("order", log, approval=True)]
    agent = Agent(Scripted(call("count"), call("order"), "ok"), tools=tools)
    recording = await record(agent)
    assert ((await replay(today(agent), recording, real_tools=True)).waits, log) == (True, ["order"])
    assert (await replay(today(agent), recording, real_tools=True, allow_writes=True)).same
    assert (await replay(today(agent), recording, real_tools=True, ask=lambda waiting: waiting.approve())).same
    stock[0] = 0
    outcome = await replay(today(agent), recording, real_tools=True, allow_writes=True)
    assert (outcome.difference.diff, log) == ("-3\n+0", ["order"] * 3)


async def test_sub_agents_replay_and_their_changes_show():
    log = []
    model = Scripted(call("pay"), "first", "second")
    clerk = Agent(model, name="clerk", instructions="Pay.", tools=[logging_tool("pay", log, approval=True)])
    boss = Agent(
        Scripted([call("clerk", prompt="a"), call("clerk", prompt="b")], "ok"), tools=[clerk.as_tool(description="d")]
    )
    recording = await record(boss)
    assert ((await replay(today(boss), recording)).same, log) == (True, ["pay"])
    clerk.instructions = "Refuse."
    difference = (await replay(today(boss), recording)).difference
    assert (difference.diff, difference.run_id != recording.run_id) == ("-Pay.\n+Refuse.", True)


async def test_runs_inside_real_tools_and_graders_replay_and_a_new_one_is_a_miss():
    inner = Agent(Scripted("from the tool", "yes"))

    async def judge(response, answer, params):
        return (await inner.run(response)).output == "yes"

    ask = Tool(lambda: inner.run_sync("q").output, name="ask", effect="read")
    agent = Agent(Scripted(call("ask"), "ok"), tools=[ask], check=judge)
    recording = await record(agent)
    assert (await replay(today(agent), recording, real_tools=True)).same
    assert (await replay(today(agent), recording)).same
    outcome = await replay(today(agent, check=[judge, judge]), recording, real_tools=True)
    assert "the record does not have" in outcome.difference.diff


async def test_compression_clipping_subtasks_and_typed_output_replay():
    tools = [look, logging_tool("dump", [], result="x" * 9000), Tool(lambda: "sub", name="begin", task="entry")]
    steps = [
        call("dump"),
        call("read_clipped_result", result=1, start=500),
        *(call("look", n=2 * n) for n in range(12)),
    ]
    steps += [call("begin"), "sub done", call("final_result", response=[1])]
    agent = Agent(
        Scripted(*steps),
        tools=tools,
        output_type=list[int],
        model_settings={"context_window": 1500},
        compression=Summarise(Scripted(*["notes"] * 20)),
    )
    recording = await record(agent)
    assert any(event.type == "compressed" for event in recording.runs[recording.run_id])
    outcome = await replay(today(agent, model_settings=None), recording)
    assert (outcome.difference, outcome.run.output) == (None, [1])


async def test_a_later_turn_replays_on_its_conversation():
    agent = Agent(Scripted("one", call("look", n=2), "two"), tools=[look])
    await agent.run("first", conversation="talk")
    outcome = await replay(today(agent), await record(agent, "second", conversation="talk"))
    assert outcome.same
    assert [message.text for message in outcome.run.messages[:3]] == ["first", "one", "second"]


async def test_hooks_do_not_change_the_record_twice_but_may_block_it():
    def request(draft):
        if draft.prompt:
            draft.prompt += "!"
            draft.instructions = "A new question."

    def before_call(draft):
        draft.arguments["n"] += 2

    def after(draft):
        draft.text += "!"

    def block(draft):
        raise Blocked("new rule")

    agent = Agent(Scripted(call("look", n=0), "ok"), tools=[look], hooks=Hooks(request, before_call, after))
    recording = await record(agent)
    assert (await replay(today(agent), recording)).same
    assert (await replay(today(agent), recording, real_tools=True)).same
    assert "new rule" in (await replay(today(agent, hooks=Hooks(request, block)), recording)).difference.diff


@pytest.mark.parametrize(("last", "status"), [(call("pay"), "paused"), (ModelError("down", "refused"), "failed")])
async def test_an_unfinished_run_replays_as_far_as_it_got(last, status):
    agent = Agent(Scripted(call("look", n=2), last), tools=[look, logging_tool("pay", [], approval=True)])
    outcome = await replay(today(agent), await record(agent, decide=None))
    assert (outcome.same, outcome.run.status) == (True, status)


async def test_stopping_short_of_an_unfinished_record_is_a_difference():
    agent = Agent(Scripted(call("look", n=2), call("pay")), tools=[look, logging_tool("pay", [], approval=True)])
    assert "max_steps" in (await replay(today(agent, max_steps=1), await record(agent, decide=None))).difference.diff


async def test_a_run_that_failed_and_was_resumed_replays():
    agent = Agent(Scripted(Reply("half", finish="length"), "whole"))
    run = await agent.resume((await agent.run("go")).id)
    assert (await replay(today(agent), await saved(agent, run))).run.output == "whole"


async def test_a_miss_never_reaches_a_live_model(server):
    agent = Agent(Scripted(call("look", n=2)), tools=[look], max_steps=1)
    outcome = await replay(dataclasses.replace(agent, model=None, max_steps=5), await record(agent))
    assert "asks for reply 2" in outcome.difference.diff
    assert server.requests == []


async def test_a_toolset_is_not_contacted():
    class Remote:
        name, up = "remote", True

        async def get_tools(self):
            assert self.up
            return [look]

    agent = Agent(Scripted(call("look", n=2), "ok"), tools=[remote := Remote()])
    recording = await record(agent)
    remote.up = False
    assert (await replay(today(agent), recording)).same


async def test_a_masked_secret_matches_whatever_it_is_today():
    os.environ["SHOP_TOKEN"] = "tok-123456"
    agent = Agent(Scripted("ok"), instructions="Use tok-123456 to pay.")
    recording = await record(agent)
    assert (await replay(today(agent, instructions="Use tok-654321 to pay."), recording)).same
    assert not (await replay(today(agent, instructions="Use tok-654321 to steal."), recording)).same


async def test_a_fork_replays_from_where_it_began():
    agent = Agent(Scripted(call("look", n=2), "ok"), instructions="Old.", tools=[look, logging_tool("pay", [])])
    run = await agent.run("go")
    changed = dataclasses.replace(agent, model=Scripted(call("pay"), "other"), instructions="New.")
    fork = await changed.fork(run.id, 6, result="edited")
    fork = await changed.resume(fork.id, fork.pending[0].approve())
    outcome = await replay(today(changed), await saved(agent, fork))
    assert (outcome.difference, outcome.run.output) == (None, "other")


async def test_masked_arguments_need_not_pass_validation_or_an_approval_rule():
    @Tool(approval=lambda card: card > 10)
    def charge(card: int, db: Literal["postgres"]): ...

    os.environ["POSTGRES_PASSWORD"] = "postgres"
    agent = Agent(Scripted(call("charge", card=4111111111111111, db="postgres"), "ok"), tools=[charge])
    (await record(agent, conversation="4111111111111111")).save("masked.jsonl", mask=[r"4111\d{12}"])
    assert "41111111" not in Path("masked.jsonl").read_text()
    assert (await replay(today(agent), "masked.jsonl")).difference is None


async def test_a_call_that_no_longer_reaches_its_recorded_pause_is_a_difference():
    def stricter(n):
        raise ValueError("too many")

    def pay(n: int): ...

    def pay_today(n: Annotated[int, AfterValidator(stricter)]): ...

    agent = Agent(Scripted(call("pay", n=1)), tools=[Tool(pay, approval=True)])
    recording = await record(agent, decide=None)
    assert not (await replay(today(agent, tools=[Tool(pay_today, name="pay", approval=True)]), recording)).same


async def test_two_compressions_in_one_step_replay():
    steps = [call("look", n=2 * n) for n in range(12)]
    agent = Agent(Scripted(*steps, *[ModelError("long", "too_long")] * 2, "ok"), tools=[look], compression="fit_budget")
    recording = await record(agent)
    assert (await replay(today(agent), recording)).same
    assert not (await replay(today(agent, max_result_tokens=100), recording)).same


async def test_a_recording_whose_keys_were_sorted_is_the_same():
    @Tool(effect="read")
    def pair(z: int, a: int):
        """Add."""
        return z + a

    steps = call("pair", z=1, a=2), call("final_result", response={"z": 1, "a": 2})
    settings = {"extra_body": {"z": 1, "a": 2}}
    agent = Agent(Scripted(*steps), tools=[pair], output_type=dict[str, int] | None, model_settings=settings)
    await record(agent)
    lines = [json.dumps(json.loads(line), sort_keys=True) for line in Path("run.jsonl").read_text().splitlines()]
    Path("run.jsonl").write_text("\n".join(lines))
    outcome = await replay(today(agent), Recording.load("run.jsonl"))
    assert (outcome.difference, outcome.run.output) == (None, {"z": 1, "a": 2})

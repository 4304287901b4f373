import collections
import os
import signal
from pathlib import Path

import pytest

from tests.support.evals import eval_file
from tests.support.model_server import by_turn
from tests.support.processes import start_stepwell, stepwell, stepwell_json, wait_until, write

STALLS_AT_C = """
    from pydantic import BaseModel
    from wording import INSTRUCTIONS
    class Answer(BaseModel):
        text: str

    @Tool(effect=os.environ["EFFECT"])
    async def pay(who: str):
        with open("ledger", "a") as ledger:
            ledger.write(who)
        if who == "c" and not Path("stalled").exists():
            Path("stalled").touch()
            await asyncio.sleep(60)

    agent = Agent(instructions=INSTRUCTIONS, tools=[pay])
    dataset_it = cases(*[{"who": who, "tags": {"x", "y", "z"}, "handle": object()} for who in "abcd"], evaluators=[])
    async def target_it(inputs) -> Answer: return Answer(text=(await agent.run(inputs["who"])).output)
    def evaluator_it(ctx): return ctx.output.text == "OK"
    def scorer_typed(report): return [case.output for case in report.cases] == [Answer(text="OK")] * 4
"""


@pytest.fixture
def stalled(server):
    """Starts an eval, and returns its process once two cases are done and the third is inside its tool."""
    server.script = lambda body: by_turn(("pay", {"who": body["messages"][1]["content"]}), "OK")(body)
    processes = []

    def start(effect, *flags):
        os.environ["EFFECT"] = effect
        write("evals/wording.py", "INSTRUCTIONS = 'Pay.'")
        eval_file(STALLS_AT_C)
        processes.append(start_stepwell("eval", "--concurrency", 1, *flags))
        wait_until(Path("stalled").exists)
        return processes[0]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def kill(process):
    process.kill()
    process.wait()


def asked(server):
    return collections.Counter(body["messages"][1]["content"] for body in server.requests)


def test_after_a_kill_the_same_command_pays_only_for_what_was_not_finished(stalled, server):
    kill(stalled("read"))
    (row,) = stepwell_json("runs")
    assert row["status"] == "interrupted"
    result = stepwell_json("eval")
    assert (result["id"], result["passed"]) == (row["id"], True)
    assert asked(server) == {"a": 2, "b": 2, "c": 3, "d": 2}
    assert [each["tools"] for each in result["datasets"][0]["attempts"]] == [["pay"]] * 4


def test_a_write_that_was_in_flight_is_not_repeated_until_someone_says_so(stalled, evaluate):
    kill(stalled("write"))
    for _ in range(2):
        evaluate("--resume", "--max-errors", 9, expect=3)
        assert 'pay {"who":"c"} may have run' in evaluate.out
        assert "--retry" in evaluate.err
        assert Path("ledger").read_text() == "abcd"
    assert "is paused" in evaluate("--show", stepwell_json("runs")[0]["id"], expect=2).err
    evaluate("--resume", "--retry")
    assert Path("ledger").read_text() == "abcdc"
    assert evaluate.json()["id"] != stepwell_json("runs")[1]["id"]


def test_a_resumed_eval_is_as_strict_as_it_began(stalled, evaluate):
    kill(stalled("read", "--max-errors", 9, "--include-evaluator-failures"))
    eval_file(STALLS_AT_C + "    def evaluator_crashes(ctx): return ctx.inputs['who'] != 'd' or 1 / 0\n")
    assert "an evaluator crashed in 1 of 4" in evaluate("--resume", expect=1).out


def test_a_changed_prompt_starts_a_new_eval_and_says_so(stalled, server):
    kill(stalled("read"))
    write("evals/wording.py", "INSTRUCTIONS = 'Pay promptly.'")
    assert "every case runs anew" in stepwell("eval").stderr
    assert asked(server)["a"] == 4


@pytest.mark.parametrize("how", ["interrupt", "cancel"])
def test_stopping_an_eval_stores_no_false_errors(stalled, server, evaluate, how):
    process = stalled("read")
    if how == "cancel":
        stepwell("cancel", "last")
    else:
        process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=30)
    assert process.returncode == 130
    assert "eval --resume" in errors
    assert "Traceback" not in errors
    stopped = [row["agent"] for row in stepwell_json("runs", "--all", "--status", "cancelled")]
    assert sorted(stopped) == ["agent", "eval"]
    assert evaluate.dataset("--resume", "last")["counts"]["passed"] == 4
    assert asked(server)["a"] == 2


def test_a_live_eval_cannot_be_taken_over_and_fresh_leaves_a_dead_one_alone(stalled, server, evaluate):
    process = stalled("read")
    assert "already has a driver" in evaluate("--resume", expect=1).err
    kill(process)
    stepwell("eval", "--fresh")
    assert asked(server)["a"] == 4

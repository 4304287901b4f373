"""Workflows through the command line, in real processes."""

import time
from pathlib import Path

from tests.support.processes import stepwell, stepwell_json, write

SOURCE = """
    import os, signal
    from pathlib import Path
    from stepwell import Tool, Workflow, workflow

    @Tool
    def post(line: str) -> int:
        with open("ledger", "a") as ledger:
            print(line, file=ledger)
        if line == "fatal":
            os.kill(os.getpid(), signal.SIGKILL)
        return len(line)

    @Tool(effect="read")
    def explode() -> None:
        os.kill(os.getpid(), signal.SIGKILL)

    @Workflow
    async def flow(line: str) -> dict[str, int]:
        return {"first": await post("first"), line: await post(line), "last": await post("last")}

    @Workflow(max_wait=0)
    async def nap(seconds: float):
        await workflow.sleep(seconds)
        return await post("awake")

    @Workflow
    async def survey(_: str):
        return [await workflow.ask("Go?", bool), await workflow.ask("Which?", list[int]), await workflow.ask("Why?")]

    @Workflow
    async def poison(_: str):
        await explode()
"""


def test_a_killed_workflow_pauses_then_goes_on_and_reads_like_any_run():
    write("jobs.py", SOURCE)
    stepwell("run", "fatal", "--agent", "jobs.py:flow", expect=-9)
    assert 'Outcome unknown: post(line="fatal")' in stepwell("resume", "last", expect=3).stderr
    run = stepwell_json("resume", "last", "--result", "99")
    assert (run["output"], Path("ledger").read_text()) == ({"first": 5, "fatal": 99, "last": 4}, "first\nfatal\nlast\n")
    assert 'step        3: post(line="last")' in stepwell("show", "last").stdout
    assert "replays the same" in stepwell("replay", "last").stdout
    fork = stepwell_json("fork", run["id"], "--at", 3, "--message", "other", "--allow-writes")
    assert fork["output"]["other"] == 5
    assert "the prompt" in stepwell("diff", run["id"], fork["id"]).stdout


def test_resume_all_takes_what_is_due_or_orphaned_and_gives_up_on_poison():
    write("jobs.py", SOURCE)
    assert stepwell_json("resume", "--all") == []
    stepwell("run", "3600", "--agent", "jobs.py:nap", expect=3)
    soon = stepwell_json("run", "1", "--agent", "jobs.py:nap", expect=3)
    stepwell("run", "x", "--agent", "jobs.py:poison", expect=-9)
    time.sleep(max(0, soon["wake_at"] - time.time()))
    woken, poisoned = stepwell_json("resume", "--all", expect=1)
    assert (woken["id"], woken["output"], poisoned["error"]) == (soon["id"], 5, "Its process ended with status -9.")
    stepwell("resume", "--all", expect=1)
    assert "died 3 times" in stepwell("resume", "--all").stderr
    assert "No run is due" in stepwell("resume", "--all").stderr


def test_a_question_says_what_it_expects_and_the_summary_counts_requests():
    write("jobs.py", SOURCE)
    assert '"Go?") (expects true or false)' in stepwell("run", "x", "--agent", "jobs.py:survey", expect=3).stderr
    assert '"Which?") (expects list[int])' in stepwell("resume", "last", "--result", "true", expect=3).stderr
    assert '"Why?")\n' in stepwell("resume", "last", "--result", "[1]", expect=3).stderr
    assert "finished: 0 model requests, 0 tokens" in stepwell("resume", "last", "--result", '"So"').stderr

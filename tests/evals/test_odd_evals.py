import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from stepwell.cli.main import main
from tests.support.evals import eval_file, marks

ONE = "def target_it(inputs): return 'OK'\ndataset_it = cases('a')\n"


@pytest.mark.parametrize("given", ["no", "EvaluationReason(no, 'why')", "{'evaluator_close': no}", "np.array(no)"])
def test_numpys_false_is_a_failed_assertion(evaluate, given):
    eval_file(f"{ONE}import numpy as np\nno = np.float64(0.2) > 0.8\ndef evaluator_close(ctx): return {given}")
    (attempt,) = evaluate.dataset(expect=1)["attempts"]
    assert (marks(attempt), attempt["scores"]) == ({"EqualsExpected": True, "evaluator_close": False}, {})


@pytest.mark.parametrize("score", ["sys.float_info.max", "-10**400", "float('nan')"])
def test_a_score_that_cannot_be_averaged_is_an_error_of_its_case(evaluate, score):
    eval_file(f"{ONE}dataset_it = cases('a', 'b')\ndef evaluator_far(ctx): return {score}")
    dataset = evaluate.dataset(expect=1)
    assert dataset["counts"]["error"] == 2
    assert "A score must be" in dataset["attempts"][0]["errors"][0]["message"]


@pytest.mark.parametrize("output", ["Detached()", "10**5000"])
def test_an_output_that_cannot_be_stored_keeps_its_marks(evaluate, output):
    eval_file(f"""
        class Detached:
            def __repr__(self): raise RuntimeError("its session has closed")
        def target_it(inputs): return {output}
        dataset_it = cases("a", evaluators=[lambda ctx: True])
    """)
    assert "cannot be stored" in evaluate.dataset()["attempts"][0]["output"]


@pytest.mark.parametrize("line", ["evaluator_all = [MaxSteps(0)]", "dataset_more = [Case(inputs='b')]"])
def test_a_list_that_would_be_overlooked_is_refused(evaluate, line):
    eval_file(ONE + line)
    assert "which no data set uses" in evaluate(expect=1).err


def test_lists_in_use_numbered_cases_and_a_target_that_changes_folder(evaluate):
    report = Path("report.xml").absolute()
    Path("elsewhere").mkdir()
    eval_file(f"""
        def target_it(inputs):
            os.chdir({str(Path("elsewhere").absolute())!r})
            return "OK"
        evaluator_all = [EqualsExpected()]
        dataset_cases = [Case(name=number, inputs=number, expected_output="OK") for number in range(3)]
        dataset_it = Dataset(name="Title", cases=dataset_cases[:2], evaluators=evaluator_all)
    """)
    assert [attempt["case"] for attempt in evaluate.dataset("--junit", "report.xml")["attempts"]] == ["0", "1"]
    assert 'tests="2" failures="0" errors="0"' in report.read_text()


def test_a_task_groups_error_is_named(evaluate):
    eval_file("""
        async def broken(): raise KeyError("the cause")
        async def target_it(inputs):
            async with asyncio.TaskGroup() as group:
                group.create_task(broken())
        dataset_it = cases("a")
    """)
    assert "KeyError: 'the cause'" in evaluate(expect=1).out


def test_stuck_threads_hold_up_neither_other_cases_nor_the_verdict_even_with_no_reader():
    eval_file("""
        import stepwell.evals.calling
        stepwell.evals.calling.SECONDS_TO_STOP = 0.1
        def work(inputs):
            Path(f"began-{inputs}").touch()
            time.sleep(600)
        async def target_it(inputs): return await asyncio.to_thread(work, inputs)
        dataset_it = cases(*range(40))
    """)
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "stepwell", "eval", "--timeout", "1", "--concurrency", "40", "--junit", "r.xml"]
    with open(writing, "wb") as unread:
        ended = subprocess.run(command, stdout=unread, stderr=subprocess.PIPE, text=True, timeout=120)
    assert (ended.returncode, "Error" in ended.stderr) == (1, False), ended.stderr
    assert len(list(Path().glob("began-*"))) == 40
    assert 'errors="40"' in Path("r.xml").read_text()


def test_a_structured_answer_equals_its_recorded_form(evaluate):
    eval_file("""
        from pydantic import BaseModel
        class Order(BaseModel):
            number: int
        def target_it(inputs): return [Order(number=7)] if inputs == "list" else Order(number=7)
        pairs = ("one", {"number": 7}), ("list", [{"number": 7}]), ("typed", Order(number=7)), ("one", {"number": 8})
        listed = [Case(inputs=inputs, expected_output=expected) for inputs, expected in pairs]
        dataset_it = Dataset(name="Title", cases=listed, evaluators=[EqualsExpected()])
    """)
    assert [each["status"] for each in evaluate.dataset(expect=1)["attempts"]] == ["passed"] * 3 + ["failed"]


def test_the_doctor_counts_an_evals_agents_and_not_its_own_records(evaluate, capfd):
    eval_file("from stepwell.testing import Scripted\ntarget_it = Agent(Scripted('OK'))\ndataset_it = cases('a')")
    evaluate()
    assert main(["doctor", "--json"]) == 0
    assert json.loads(capfd.readouterr().out)["runs"] == 1

import subprocess
import sys

import pytest
from pydantic_evals import Case
from pydantic_evals.evaluators import EqualsExpected

from aixtools.evals.dataset import AixDataset, average_assertions
from stepwell.cli.main import main
from tests.support.processes import write

SUMS = """
    from aixtools.agents import get_agent, run_agent
    from aixtools.evals.dataset import AixDataset, average_assertions
    from pydantic_evals import Case, Dataset

    cases = [Case(inputs="1 + 3", expected_output="4"), Case(inputs="7 + 8", expected_output="15")]
    dataset_sums = Dataset(name="Sums", cases=cases)
    dataset_own = AixDataset(cases, lambda text: str(eval(text)))

    async def target_sums(text: str) -> str:
        answer, _ = await run_agent(get_agent(system_prompt="Add."), text)
        return answer

    def evaluator_same(ctx) -> bool:
        return ctx.output == ctx.expected_output

    def scorer_default(report, dataset: AixDataset, min_score=1.0, verbose=False) -> bool:
        return average_assertions(report, dataset, min_score, verbose)
"""


def evals(*flags):
    command = [sys.executable, "-m", "aixtools.evals", "--evals-dir", "checks", *flags]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_module_takes_aixtools_flags_and_gives_its_exit_codes(server):
    server.script = lambda body: "4"
    write("checks/eval_sums.py", SUMS)
    shown = "--verbose", "--include-input", "--include-output", "--include-reasons", "--include-evaluator-failures"
    done = evals(*shown, "--min-assertions", "0.5")
    assert done.returncode == 0, done.stderr
    assert "2 of 2 data sets passed" in done.stdout
    assert evals("--filter", "dataset_sums").returncode == 1
    assert evals("--nope").returncode == 2


async def test_an_aix_dataset_evaluates_alone_and_the_default_scorer_counts_crashes():
    cases = [Case(inputs=1, expected_output=1), Case(inputs=0, expected_output=1)]
    dataset = AixDataset(cases, lambda number: 1 // number, [EqualsExpected()])
    report = await dataset.evaluate()
    assert not average_assertions(report, dataset)
    assert average_assertions(report, dataset, min_score=0.5)


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ('Case(input="1", expected="1")', "Write Case(inputs=..., expected_output=...)"),
        ('Dataset(name="d", cases=[], evaluators=[...])', "Put evaluators in place of the ..."),
        ("hint = EvaluatorContext", "from pydantic_evals.evaluators import EvaluatorContext"),
    ],
)
def test_a_mistake_copied_from_aixtools_manual_says_what_to_write(capsys, line, cure):
    assert main(["eval", str(write("eval_copied.py", f"from pydantic_evals import Case, Dataset\n{line}"))]) == 1
    assert cure in capsys.readouterr().err

"""Finding data sets, targets, evaluators and scorers by their names."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Evaluator, FunctionEvaluator

from stepwell import usercode
from stepwell.agent.agent import Agent
from stepwell.errors import UsageError
from stepwell.evals.calling import name_of, positions
from stepwell.evals.evaluating import Guarded
from stepwell.evals.results import EvalError
from stepwell.evals.suite import Suite

_CURES = {
    "unexpected keyword argument 'input'": "Write Case(inputs=..., expected_output=...).",
    "unexpected keyword argument 'expected'": "Write Case(inputs=..., expected_output=...).",
    "got Ellipsis": "Put evaluators in place of the ..., or leave the argument out.",
    "name 'EvaluatorContext' is not defined": "Add: from pydantic_evals.evaluators import EvaluatorContext",
}


def eval_files(paths: Sequence[str]) -> list[Path]:
    """A folder stands for the `eval_*.py` files directly in it."""
    files = []
    for path in (Path(each).expanduser() for each in paths):
        if path.is_dir():
            if not (inside := sorted(file for file in path.glob("eval_*.py") if file.is_file())):
                raise EvalError(f"{path} has no eval_*.py file. Add one, or name another folder with --evals-dir.")
            files += inside
        elif not path.exists():
            raise EvalError(f"There is no {path}. Put eval_*.py files in ./evals, or name their folder or a file.")
        elif path.suffix != ".py":
            raise UsageError(f"{path} is not a Python file. To use it as cases, call load_cases in an eval_*.py file.")
        else:
            files.append(path)
    return list({file.resolve(): file for file in files}.values())


def discover(files: Sequence[Path], wanted: str | None, tell: Callable[[str], None]) -> list[Suite]:
    """Every file must load, whatever the filter, and all problems are reported before anything is paid for."""
    found: list[tuple[Path, Suite]] = []
    problems = []
    for file in files:
        shares_name = sum(other.stem == file.stem for other in files) > 1
        prefix = Path(os.path.relpath(file)).with_suffix("").as_posix() if shares_name else file.stem
        try:
            suites = _suites(file, prefix)
        except UsageError as error:
            problems.append(str(error) + next((f". {cure}" for sign, cure in _CURES.items() if sign in str(error)), ""))
            continue
        found += [(file, suite) for suite in suites]
        tell(f"{file}: {', '.join(suite.name for suite in suites) or 'no data set'}")
    if problems:
        raise EvalError("\n".join(problems))
    if not found:
        raise EvalError(f"There is no data set in {', '.join(map(str, files))}. Assign a Dataset to dataset_NAME.")
    chosen = [
        suite
        for file, suite in found
        if any((wanted or "") in name for name in (suite.name, file.name, suite.dataset.name))
    ]
    if not chosen:
        names = ", ".join(suite.name for _, suite in found)
        raise EvalError(f"The filter {wanted!r} matches no data set. There are: {names}")
    for suite in chosen:
        if not suite.cases:
            raise EvalError(f"{suite.name} has no cases. Add some, or leave it out with --filter.")
        evaluators = ", ".join(each.get_default_evaluation_name() for each in suite.evaluators) or "none"
        scorers = ", ".join(map(name_of, suite.scorers)) or "average_assertions"
        tell(f"{suite.name}: target {name_of(suite.target_func)}; evaluators {evaluators}; scorers {scorers}")
    return chosen


def _suites(file: Path, prefix: str) -> list[Suite]:
    names = vars(usercode.import_file(file))
    datasets = _named(names, "dataset_", lambda value: isinstance(value, Dataset | Suite))
    targets = _named(names, "target_", lambda value: callable(value) or isinstance(value, Agent))
    scorers = list(_named(names, "scorer_", callable).values())
    evaluators = _named(names, "evaluator_", lambda value: callable(value) or isinstance(value, Evaluator))
    if targets and not datasets:
        raise UsageError(f"{file} has {', '.join(targets)} but no data set. Assign a Dataset to dataset_NAME.")
    shared = [_evaluator(file, name, value) for name, value in evaluators.items()]
    suites = []
    for variable, value in datasets.items():
        suite = value if isinstance(value, Suite) else Suite(variable, value, _only_target(file, targets))
        listed = [each.function if isinstance(each, FunctionEvaluator) else each for each in suite.evaluators]
        added = [
            evaluator
            for evaluator, given in zip(shared, evaluators.values(), strict=True)
            if not any(given is each for each in listed)
        ]
        dataset = suite.dataset.model_copy(update={"evaluators": [*suite.evaluators, *added]})
        all_scorers = [*suite.scorers, *(scorer for scorer in scorers if scorer not in suite.scorers)]
        suites.append(Suite(f"{prefix}.{variable}", dataset, suite.target_func, all_scorers))
    _refuse_unused_lists(file, names, suites)
    return suites


def _refuse_unused_lists(file: Path, names: dict[str, Any], suites: Sequence[Suite]) -> None:
    """Checks or cases that are named as if to be found, and are not, would let an eval pass without them."""
    cases = [case for suite in suites for case in suite.cases]
    checks = [each for suite in suites for each in suite.evaluators]
    checks += [each for case in cases for each in case.evaluators]
    used = {id(each.inner if isinstance(each, Guarded) else each) for each in (*cases, *checks)}
    for prefix, kind, cure in (
        ("evaluator_", Evaluator, "Give each its own evaluator_NAME, or pass them as Dataset(evaluators=...)."),
        ("dataset_", Case, "Write Dataset(name=..., cases=...)."),
    ):
        for name, value in _named(names, prefix, lambda value: isinstance(value, list | tuple)).items():
            if (members := {id(each) for each in value if isinstance(each, kind)}) and not members & used:
                raise UsageError(f"{name} in {file} is a list, which no data set uses. {cure}")


def _named(names: dict[str, Any], prefix: str, fits: Callable[[Any], bool]) -> dict[str, Any]:
    return {name: value for name, value in names.items() if name.startswith(prefix) and fits(value)}


def _only_target(file: Path, targets: dict[str, Any]) -> Any:
    if len(targets) != 1:
        has = f"{len(targets)} targets ({', '.join(targets)})" if targets else "no target"
        raise UsageError(f"{file} has {has}. Define exactly one function named target_NAME.")
    ((name, target),) = targets.items()
    fewest, most = (1, 1) if isinstance(target, Agent) else positions(target)
    if not fewest <= 1 <= most:
        raise UsageError(f"{name} in {file} must take one argument, the case's inputs.")
    return target


def _evaluator(file: Path, name: str, value: Any) -> Evaluator:
    if isinstance(value, type):
        raise UsageError(f"{name} in {file} is a class. Assign an instance: {name} = {value.__name__}(...)")
    return Guarded.of(value if isinstance(value, Evaluator) else FunctionEvaluator(value), name)

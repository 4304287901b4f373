"""examples:
  stepwell eval                                   every eval_*.py in ./evals
  stepwell eval --filter refunds --repeat 5 --min-assertions 0.9
  stepwell eval --baseline last --junit eval.xml  run, and compare with the eval before
  stepwell eval --compare 3f2a 9c41

After an interruption, the same command goes on where it stopped.
"""

import argparse
import asyncio
import contextlib
import dataclasses
import json
import math
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from stepwell.cli.journal_options import add_journal_options, count
from stepwell.cli.main import CANCELLED, FAILED, FINISHED, PAUSED
from stepwell.cli.terminal import note, put, safe
from stepwell.errors import StepwellError, UsageError, needs_extra

if TYPE_CHECKING:  # imported when needed, so that --help is quick and works without the extra
    from stepwell.evals.compare import Comparison
    from stepwell.evals.results import Attempt, EvalResult
    from stepwell.evals.running import Setup
    from stepwell.journal.store import Journal

CONCURRENCY = 8


def configure(parser: argparse.ArgumentParser) -> None:
    switch = argparse.BooleanOptionalAction
    add = parser.add_argument_group("what to run").add_argument
    add("paths", metavar="PATH", nargs="*", help="eval files, or folders of them")
    add("--evals-dir", metavar="DIR", help="a folder of eval_*.py files; default: evals")
    add("--filter", metavar="TEXT", help="only data sets with this in eval_file.dataset_name, or in their own name")
    add("--repeat", metavar="N", type=_positive, help="attempts at each case; default 1")
    add("--concurrency", metavar="N", type=_positive, default=CONCURRENCY, help="attempts at once; default %(default)s")
    add("--timeout", metavar="SECONDS", type=_seconds, help="for each call of the target; default: none")
    add = parser.add_argument_group("what passes").add_argument
    add("--min-assertions", metavar="SHARE", type=_share, help="the threshold, from 0 to 1; default 1")
    add("--max-errors", metavar="N", type=count, help="crashed attempts allowed in a data set; default 0")
    add("--baseline", metavar="EVAL", help="also compare with this eval, and fail if worse beyond noise")
    group = parser.add_argument_group("earlier evals (EVAL is an id, a unique prefix of one, or 'last')")
    add = group.add_mutually_exclusive_group().add_argument
    add("--resume", metavar="EVAL", nargs="?", const="last", help="go on with it, even if the code has changed")
    add("--fresh", action="store_true", help="start anew, even if the last eval is unfinished")
    add("--show", metavar="EVAL", help="run nothing; print its report")
    add("--compare", metavar=("BEFORE", "AFTER"), nargs=2, help="run nothing; compare two evals case by case")
    group.add_argument("--retry", action="store_true", help="run again interrupted cases that had begun to write")
    add = parser.add_argument_group("the report").add_argument
    add("--include-input", action=switch, default=True, help="show inputs; on by default")
    add("--include-output", action=switch, default=True, help="show outputs; on by default")
    add("--include-reasons", action="store_true", help="show every evaluator's value and reason, not only failures")
    strict = "show their tracebacks; any one fails the eval"
    add("--include-evaluator-failures", action="store_true", default=None, help=strict)
    add("--verbose", "-v", action="store_true", help="show discovery, every repeat, whole texts and tracebacks")
    add("--progress", action=switch, help="a bar on stderr; by default, if that is a terminal")
    add("--junit", "--junit-xml", metavar="FILE", help="also write JUnit XML")
    add_journal_options(parser)


def execute(options: argparse.Namespace) -> int:
    from stepwell.cli.live import reserved_stdout
    from stepwell.evals import junit
    from stepwell.evals.results import EvalError

    selecting = options.paths or options.evals_dir or options.filter or options.repeat
    if selecting and (options.resume or options.show or options.compare):
        raise UsageError(
            "--resume, --show and --compare take the files, filter and repeats from the journal. Drop those."
        )
    if (options.show or options.compare) and (options.min_assertions, options.max_errors) != (None, None):
        raise UsageError("A finished eval keeps the verdict that it got. To apply another threshold, run it again.")
    if options.compare and (options.baseline or options.junit):
        raise UsageError("--compare goes with neither --baseline nor --junit. Use: --show AFTER --baseline BEFORE")
    options.junit = options.junit and os.path.abspath(os.path.expanduser(options.junit))  # a target may change folder
    _write_junit(options, junit.problem_xml("The eval did not finish."))
    with reserved_stdout() as stdout:
        try:
            return _compare(options, stdout) if options.compare else _report(options, stdout)
        except StepwellError as error:
            _write_junit(options, junit.problem_xml(str(error)))
            if options.json and isinstance(error, EvalError):
                put(json.dumps({"status": "failed", "passed": False, "error": str(error)}), stdout)
            raise
        except asyncio.CancelledError:
            return CANCELLED


def _compare(options: argparse.Namespace, stdout: TextIO) -> int:
    from stepwell.cli.eval_report import comparison_lines
    from stepwell.evals.compare import compare

    comparison = compare(*(_stored(options, name) for name in options.compare))
    put(json.dumps(comparison) if options.json else safe("\n".join(comparison_lines(comparison))), stdout)
    return FAILED if comparison["worse"] else FINISHED


def _report(options: argparse.Namespace, stdout: TextIO) -> int:
    from stepwell.cli.eval_report import comparison_lines, report_lines
    from stepwell.evals import junit
    from stepwell.evals.compare import compare

    baseline = _stored(options, options.baseline) if options.baseline else None
    result = _stored(options, options.show) if options.show else _run(options)
    comparison: Comparison | None = None
    problem = ""
    if baseline:
        try:
            comparison = compare(baseline, result)
        except UsageError as error:  # the report has been paid for, so it is still printed
            problem = str(error)
        if comparison and comparison["worse"]:
            problem = f"Fewer cases pass than in eval {baseline['id']}, by more than noise."
    _write_junit(options, junit.report_xml(result, problem))
    passed = result["passed"] and not problem
    if options.json:
        added = {"comparison": comparison, "passed": passed} if baseline else {}
        put(json.dumps({**result, **added}), stdout)
    else:
        lines = [*report_lines(result, options), *(["", *comparison_lines(comparison)] if comparison else [])]
        put(safe("\n".join(lines)), stdout)
    if problem:
        put(safe(problem), sys.stderr)
    if result["status"] == "paused":
        advice = (
            "Some cases were interrupted after they began to write, and running them again would repeat that.\n"
            f"If that is safe: {_resume_command(options, result['id'])} --retry\n"
            "To drop this eval and run every case anew, add --fresh to the first command."
        )
        put(safe(advice), sys.stderr)
        return PAUSED
    return FINISHED if passed else FAILED


def _stored(options: argparse.Namespace, name: str) -> "EvalResult":
    from stepwell.evals.results import load_eval
    from stepwell.journal.location import open_journal

    return asyncio.run(load_eval(open_journal(options.journal, create=False), name))


def _run(options: argparse.Namespace) -> "EvalResult":
    with needs_extra("evals", "Running an eval"):
        from stepwell.evals.calling import run_to_end
        from stepwell.evals.discovery import discover, eval_files
        from stepwell.evals.fingerprint import fingerprint
        from stepwell.evals.running import Eval
        from stepwell.evals.scoring import Bar
    from stepwell.journal.location import open_journal

    if os.getcwd() not in sys.path:  # as under `python -m`, an eval file can import the project that it tests
        sys.path.insert(0, os.getcwd())
    paths = [*options.paths, *filter(None, [options.evals_dir])] or ["evals"]
    known = open_journal(options.journal, create=False)
    setup, run_id = asyncio.run(_setup(known, paths, options))
    files = eval_files(setup.paths if options.resume else paths)
    suites = discover(files, setup.filter, note if options.verbose else lambda text: None)
    tested = fingerprint(files, suites)
    run_id = None if options.fresh else asyncio.run(_to_resume(known, setup, tested, run_id, options))
    evaluation = Eval(open_journal(options.journal), suites, setup, run_id)
    done, total = asyncio.run(evaluation.recall()), len(evaluation.jobs)
    if run_id:
        note(f"Going on with eval {run_id}: {done} of {total} attempts are done. To start anew, use --fresh.")
    else:
        note(f"Eval {evaluation.id}: {total} attempt{'s' * (total != 1)}.")
    bar = Bar(setup.min_assertions, setup.max_errors, setup.include_evaluator_failures, options.verbose)
    try:
        with _progress(done, total, options.progress) as advance:
            running = evaluation.run(
                tested, bar, concurrency=options.concurrency, retry=options.retry, on_result=advance
            )
            return run_to_end(running)
    except (KeyboardInterrupt, asyncio.CancelledError):
        note(f"Eval {evaluation.id} is cancelled. Go on with: {_resume_command(options, evaluation.id)}")
        raise


async def _setup(journal: "Journal", paths: list[str], options: argparse.Namespace) -> tuple["Setup", str | None]:
    from stepwell.evals.results import find_eval
    from stepwell.evals.running import Setup

    setup, run_id = Setup([os.path.realpath(os.path.expanduser(path)) for path in paths]), None
    if options.resume:
        run_id = (await find_eval(journal, options.resume, finished=False)).id
        setup, _ = await Setup.recorded(journal, run_id)
    flags = {field.name: getattr(options, field.name) for field in dataclasses.fields(setup) if field.name != "paths"}
    return dataclasses.replace(setup, **{name: value for name, value in flags.items() if value is not None}), run_id


async def _to_resume(
    journal: "Journal", setup: "Setup", tested: str, named: str | None, options: argparse.Namespace
) -> str | None:
    from stepwell.evals.running import Setup, left_unfinished

    run_id = named or (row.id if (row := await left_unfinished(journal, setup)) else None)
    if run_id is None or (await Setup.recorded(journal, run_id))[1] == tested:
        return run_id
    changed = f"The code, the cases or the model changed after eval {run_id} stopped"
    if named:
        note(f"{changed}. The results that it has are kept all the same.")
    else:
        note(f"{changed}, so every case runs anew. To finish that one instead: {_resume_command(options, run_id)}")
    return named


def _resume_command(options: argparse.Namespace, run_id: str) -> str:
    from stepwell.cli.wording import resume_command
    from stepwell.journal.location import open_journal

    command = resume_command(run_id, open_journal(options.journal, create=False))
    return command.replace(f" resume {run_id}", f" eval --resume {run_id}")


@contextlib.contextmanager
def _progress(done: int, total: int, wanted: bool | None) -> Iterator[Callable[["Attempt"], None]]:
    if not (sys.stderr.isatty() if wanted is None else wanted):
        yield lambda attempt: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)) as bar:
        task = bar.add_task("Attempts", total=total, completed=done)
        bad = 0

        def advance(attempt: "Attempt") -> None:
            nonlocal bad
            bad += attempt["status"] in ("failed", "error")
            bar.update(task, advance=1, description=f"Attempts ({bad} not passed)" if bad else None)

        yield advance


def _write_junit(options: argparse.Namespace, document: bytes) -> None:
    if options.junit:
        try:
            Path(options.junit).parent.mkdir(parents=True, exist_ok=True)
            Path(options.junit).write_bytes(document)
        except OSError as error:
            raise UsageError(f"Cannot write {options.junit}: {error.strerror}. Give --junit another path.") from None


def _positive(text: str) -> int:
    if not count(text):
        raise argparse.ArgumentTypeError("it must be 1 or more")
    return int(text)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _seconds(text: str) -> float:
    if not 0 < _number(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0")
    return float(text)


def _share(text: str) -> float:
    if not 0 <= _number(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share from 0 to 1, such as 0.8")
    return float(text)

import json
import sys
from pathlib import Path

import pytest

from stepwell.cli.main import main
from stepwell.grading import Result
from stepwell.grading.graders import graders
from tests.support.grading import FUNCTION
from tests.support.processes import stepwell_json

CSV = "student,response,answer\nann,B u A,\nbo,A,\ncy,B,\ndi,A u,\ned,A,A\n"


@pytest.fixture
def grade(capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*words):
        code = main(["grade", *words])
        return code, *capsys.readouterr()

    return run


def test_one_response(grade):
    assert grade("numeric", "3.14", "--answer", "3.1416", "--param", "atol=0.01") == (0, "correct\n", "")
    assert grade("numeric", "--answer", "1/3", "--", "-1/3")[:2] == (
        0,
        "incorrect (wrong_sign)\nCheck the sign.\n",
    )
    assert grade("sets", "A U B", "--answer", "A")[:2] == (0, "invalid\nA U B\n  ^\n")
    assert json.loads(grade("exact", "a", "--answer", "A", "--param", "case_sensitive=False", "--json")[1]) == {
        "verdict": "correct",
        "result": {"is_correct": True, "feedback": "", "tags": []},
    }


def test_a_csv_with_counts_for_each_tag(grade):
    Path("r.csv").write_text(CSV)
    assert grade("sets", "--csv", "r.csv", "--answer", "A u B")[1].splitlines() == [
        " line  verdict    response  feedback",
        "    2  correct    B u A",
        "    3  incorrect  A         Your set leaves out A' ∩ B.",
        "    4  incorrect  B         Your set leaves out A ∩ B'.",
        "    5  invalid    A u       Syntax error at character 3.",
        "    6  correct    A",
        "",
        "5 responses: 2 correct, 2 incorrect, 1 invalid",
        "",
        "count  tag",
        "    2  missing_region",
    ]
    report = json.loads(grade("sets", "--csv", "r.csv", "--answer", "A u B", "--json")[1])
    assert report.pop("rows")[3]["error"]["code"] == "INVALID_SUBMISSION"
    assert report == {
        "total": 5,
        "correct": 2,
        "incorrect": 2,
        "invalid": 1,
        "failed": 0,
        "tags": {"missing_region": 2},
    }


def test_a_crash_is_located_and_the_other_rows_are_still_graded(grade):
    Path("crashing.py").write_text(
        "async def mark(response, answer, params):\n"
        "    print('thinking')\n"
        "    return {'is_correct': 1 / response == params['limits'].pop()}\n"
    )
    Path("r.csv").write_text("response\n1\n0\n1\n")
    code, out, err = grade("crashing.py:mark", "--csv", "r.csv", "--typed", "--params", '{"limits": [1]}')
    assert (code, err) == (1, "thinking\n" * 3)
    assert "division by zero" in out
    assert "crashing.py, line 3" in out
    assert "2 correct, 1 failed" in out


def test_a_file_that_starts_its_server_is_tried_without_serving():
    report = stepwell_json("grade", FUNCTION, "--csv", "-", "--answer", "a", stdin="response\na\nb\n")
    assert report["tags"] == {"hint": 1, "error": 1}


def test_a_file_in_a_package_may_import_its_neighbours(grade):
    Path("marking").mkdir()
    Path("marking/__init__.py").write_text("VERDICT = {'is_correct': True}")
    Path("marking/evaluation.py").write_text("from . import VERDICT\nevaluation_function = lambda *_: VERDICT")
    assert grade("marking/evaluation.py", "x")[:2] == (0, "correct\n")


def test_a_registered_grader_and_a_response_that_a_terminal_would_obey(grade, monkeypatch):
    monkeypatch.setattr(graders, "_loaded", {})
    graders.register("echo", lambda response, *_: Result(feedback_items=[(response, response)]))
    graders.register("bare", lambda *_: True)
    Path("r.csv").write_text("response\n\x1b[2J\n")
    assert grade("echo", "--csv", "r.csv")[1].count("\\x1b[2J") == 3
    assert grade("bare", "x")[:2] == (
        1,
        "failed\nThe grader must return a Result, or a dict whose is_correct is a bool.\n",
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("exact", "either one response or --csv"),
        ("exakt a", "Choose one of: exact, json"),
        ("none.py a", "no file none.py"),
        ("empty.py a", "empty.py has no grader"),
        ("exact --csv none.csv", "Cannot read none.csv"),
        ("exact a --params [", "not a JSON object"),
        ("exact a --param atol", "NAME=VALUE"),
        ("exact a --typed", "must be JSON"),
        ("exact a", "needs an answer"),
    ],
)
def test_wrong_usage_is_one_line(grade, words, cause):
    Path("empty.py").touch()
    code, out, err = grade(*words.split())
    assert (code, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize(
    ("word", "encoding", "flags"),
    [("Москва столица", "cp1251", []), ("とうきょう", "cp932", []), ("é", "cp850", ["--encoding", "cp850"])],
)
def test_a_legacy_encoding_costs_no_marks(grade, word, encoding, flags):
    Path("old.csv").write_bytes(f"response\n{word}\n".encode(encoding))
    assert "1 response: 1 correct" in grade("exact", "--csv", "old.csv", "--answer", word, *flags)[1]

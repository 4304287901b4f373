import itertools

import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwell.errors import UsageError
from stepwell.grading import InvalidSubmissionError
from stepwell.grading.graders import graders, json_match, numeric, regex, set_equivalence, set_preview, text


class Order(pydantic.BaseModel):
    id: int


CASES = {
    "exact": [
        (" café\n", "cafe\u0301", {}, ""),
        ("42", 42, {}, ""),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}, {}, ""),
        ("STRASSE", "Straße", {"case_sensitive": False}, ""),
        ("paris", "Paris", {}, "wrong_case"),
        ("a ", "a", {"strip": False}, "mismatch"),
        (True, 1, {}, "mismatch"),
        (None, "None", {}, "mismatch"),
    ],
    "numeric": [
        ("0.4", 0.3, {"atol": 0.1}, ""),
        ("0.4000001", 0.3, {"atol": 0.1}, "outside_tolerance"),
        (-111, -100, {"rtol": 0.1, "atol": "1"}, ""),
        ("0.3", 0.1 + 0.2, {}, ""),
        ("0.3", 0.1 + 0.2, {"atol": 0}, "outside_tolerance"),
        ("1000000001", 10**9, {}, "outside_tolerance"),
        (" −1/4 ", "-.25", {}, ""),
        ("1,234.5", 1234.5, {}, ""),
        ("1\u202f234", 1234, {}, ""),
        ("1.234,5", "1234.5", {"decimal_comma": True}, ""),
        ("6.02 × 10^23", 6.02e23, {}, ""),
        ("3,142", "3,142", {"decimal_comma": True}, ""),
        ("3,142", "3.142", {"decimal_comma": True}, ""),
        ("３．５", 3.5, {}, ""),
        ("2²", 22, {}, "not_a_number"),
        ("1 100/200", 5.5, {}, "not_a_number"),
        ("-2", 2, {}, "wrong_sign"),
        *[
            (bad, 1, {}, "not_a_number")
            for bad in ["", "1,5", "0,500", "1 m", "nan", "1/0", "1e99999", "1" * 5000, True, None, [1]]
        ],
    ],
    "regex": [
        ("ab12\n", r"[a-z]+\d+", {}, ""),
        ("x ab12", r"[a-z]+\d+", {}, "no_match"),
        ("x AB12", r"[a-z]+\d+", {"search": True, "case_sensitive": False}, ""),
        ("ab", "a|b", {}, "no_match"),
        (12, r"\d+", {}, ""),
    ],
    "json": [
        ('```json\n{"b": [1.0], "a": null}\n```', {"a": None, "b": [1]}, {}, ""),
        (Order(id=7), '{"id": 7}', {}, ""),
        ("[1]", None, {}, ""),
        ("[1", None, {}, "invalid_json"),
        ("NaN", 1, {}, "invalid_json"),
        ("[true]", [1], {}, "wrong_type"),
        ({"a": 1, "c": 1}, {"a": 2, "b": 1}, {}, "wrong_value missing_key extra_key"),
        ({"a": 1.05, "c": 1}, {"a": 1}, {"allow_extra_keys": True, "atol": 0.1}, ""),
        ([1, 2], [2, 1], {}, "wrong_value"),
        ([1, 1, 2], [1, 2, 2], {"ignore_order": True}, "wrong_value"),
        ([1], [1, 1], {}, "wrong_length"),
    ],
    "sets": [
        ("(A u B)'", "A' n B'", {}, ""),
        (r"B \cap A", "A n B", {"is_latex": True}, ""),
        ("B n A", r"A \cap B", {}, ""),
        ("A", "A n B", {}, "extra_region"),
        ("A n B u C", "(A n B) u C", {}, "missing_region grouping"),
        ("A n B u C", "(A n B) u C", {"precedence": "conventional"}, ""),
    ],
}


@pytest.mark.parametrize(
    ("name", "case"), [(name, case) for name in CASES for case in CASES[name]], ids=lambda v: str(v)[:40]
)
def test_verdicts(name, case):
    *arguments, tags = case
    result = graders.get(name)(*arguments)
    assert (result.is_correct, result.tags) == (not tags, tags.split())


@pytest.mark.parametrize(
    ("name", "answer", "params"),
    [
        ("exact", None, {}),
        ("exact", "a", {"case_sensitive": "no"}),
        ("numeric", "secret", {}),
        ("numeric", 1, {"atol": -1}),
        ("regex", "(secret", {}),
        ("json", "secret", {}),
        ("sets", "secret", {}),
        ("sets", "A", {"precedence": "left"}),
    ],
)
def test_the_authors_mistake_is_not_the_students_and_does_not_give_the_answer_away(name, answer, params):
    with pytest.raises(UsageError) as caught:
        graders.get(name)("A", answer, params)
    assert "secret" not in str(caught.value)


def test_a_pattern_that_backtracks_is_stopped(monkeypatch):
    monkeypatch.setattr(text, "REGEX_SECONDS", 0.05)
    with pytest.raises(InvalidSubmissionError, match="too long"):
        regex("a" * 100 + "!", "(a|aa)+")


def test_json_feedback_gives_paths_and_keeps_a_students_key_as_text():
    result = json_match({"items": [{"n": "1"}], "<img src=x> [a](b)": 1}, {"items": [{"n": 1}]})
    assert result.feedback == (
        "response.items[0].n should be a number, not a string.<br>"
        'response["&lt;img src=x&gt; &#91;a&#93;(b)"] should not be there.'
    )


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=5))
def test_ignoring_order_finds_a_pairing_whenever_there_is_one(pairs):
    given, expected = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    possible = any(
        all(abs(a - b) <= 1 for a, b in zip(order, expected, strict=True)) for order in itertools.permutations(given)
    )
    assert json_match(given, expected, {"ignore_order": True, "atol": 1}).is_correct == possible


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_float_equals_its_text(number):
    assert numeric(repr(number), number, {"atol": 0}).is_correct


def test_set_feedback_and_preview():
    assert set_equivalence("A u B", "A ^ B").feedback == "Your set includes A ∩ B, which it should not."
    assert set_preview("A u B n C") == {"preview": {"latex": r"A \cup \left(B \cap C\right)", "sympy": "A u (B n C)"}}
    assert set_preview("A - B - C")["preview"]["feedback"].startswith("This was read as A ∖ (B ∖ C).")
    assert set_preview("A - B - C", {"precedence": "conventional"})["preview"]["sympy"] == r"(A \ B) \ C"

"""The target for set notation."""

import contextlib

from benchmarks.fuzz.target import Target
from stepwell.grading import sets
from stepwell.grading.sets.nodes import variables

_PRINTERS = [(sets.ASCIIPrinter(), False), (sets.UnicodePrinter(), False), (sets.LatexPrinter(), True)]
_EXPRESSIONS = ["A n B'", "(A u B)' \\ C /\\ Omega", "{1,a,02} - {} u A''", "∅ ∪ (B ∩ {x})′ △ Z", "A without B uu C"]
_LATEX = r"\cup \cap \setminus \triangle \overline{ \bar{ \left( \right) \{ \} \left\{ \right\} \emptyset \Omega \,"


def check(data: bytes) -> None:
    text = data.decode("utf-8", "replace")
    for latex in (False, True):
        try:
            trees = [sets.parse(text, latex, precedence=precedence) for precedence in ("right", "conventional")]
        except sets.ParseError as error:
            _check_error(error, text)
            continue
        for tree in trees:
            with contextlib.suppress(sets.LimitError):  # printing adds brackets
                _check_meaning(tree, simplifies=len(text) <= 24)


def _check_error(error: sets.ParseError, text: str) -> None:
    assert 0 <= error.position <= len(text)
    assert isinstance(error, sets.LimitError) or str(error).endswith("^\n")


def _check_meaning(tree: sets.Set, *, simplifies: bool) -> None:
    """Equality is decided on a Venn diagram, so it is checked against sets with real elements too."""
    given = {name: {number for number in range(16) if number * ord(name) % 7 < 3} for name in variables(tree)}
    elements = sets.evaluate(tree, given)
    for printer, latex in _PRINTERS:
        again = sets.parse(printer.print(tree), latex)
        assert sets.equivalent(tree, again), printer.print(tree)
        assert sets.evaluate(again, given) == elements, printer.print(tree)
    assert not sets.equivalent(tree, sets.Complement(tree))
    if simplifies and len(given) <= 4:
        assert sets.equivalent(tree, sets.simplify(tree))


def seeds() -> list[bytes]:
    printed = [sets.LatexPrinter().print(sets.parse(text)) for text in _EXPRESSIONS]
    return [text.encode() for text in (*_EXPRESSIONS, *printed, r"\bar{\bar{A}} \cup \left\{1\right\}")]


SETS = Target(check, seeds, [*_LATEX.split(), *"∪∩∖△Ω∅′", " u ", " n ", "Omega", "symdiff", "{1,2}", "(A)", "''''"])

"""A program written against a release keeps working: the public surface may only grow."""

import ast
import importlib
import subprocess

import pytest

from tests.freeze import surface
from tests.support.shared import ROOT
from tests.test_docs import EXAMPLE, PAGES


@pytest.fixture(scope="module")
def now():
    return surface.facts()


def ever_listed():
    """Deleting a line from the listing does not take back its promise."""
    log = subprocess.run(["git", "log", "-p", "--format=", "--", surface.LISTING], cwd=ROOT, capture_output=True)
    added = (line[1:] for line in log.stdout.decode().splitlines() if line[:1] == "+" and line[:3] != "+++")
    return {*added, *surface.listed()}


def test_nothing_that_was_offered_is_gone_or_asks_for_more(now):
    assert surface.breaks(ever_listed(), now) == []


def test_what_is_new_is_listed_on_purpose(now):
    assert sorted(now - surface.listed()) == [], "to promise these, run: python -m tests.freeze.surface"


@pytest.mark.parametrize(
    ("changed", "breaks"),
    [
        (lambda a, b=1, c=2, *, d=3: None, False),
        (lambda a=0, b=1: None, False),
        (lambda a: None, True),
        (lambda a, b: None, True),
        (lambda a, b=2: None, True),
        (lambda a, c=0, b=1: None, True),
        (lambda a, *, b=1: None, True),
        (lambda z, b=1: None, True),
        (lambda a, b=1, *, c: None, True),
    ],
)
def test_the_check_tells_growth_from_a_break(changed, breaks):
    before, after = ({"f", *surface._parameters("f", function)} for function in (lambda a, b=1: None, changed))
    assert bool(surface.breaks(before, after)) == breaks


def test_the_docs_and_examples_import_only_public_names():
    programs = [code for page in PAGES for _, code in EXAMPLE.findall(page.read_text(encoding="utf-8"))]
    programs += [path.read_text(encoding="utf-8") for path in (ROOT / "examples").rglob("*.py")]
    imports = [node for code in programs for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ImportFrom)]
    used = {
        f"{node.module}.{each.name}" for node in imports for each in node.names if node.module.startswith("stepwell")
    }
    public = {f"{name}.{each}" for name in surface.PUBLIC for each in surface.names_in(importlib.import_module(name))}
    assert used - public - set(surface.PUBLIC) == set()

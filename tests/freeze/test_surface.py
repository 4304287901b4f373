"""A program written against a release keeps working: the public surface may only grow."""

import ast
import subprocess
from pathlib import Path

import pytest

import stepwell
from stepwell import context, events, mcp, workflow
from stepwell.cli import runs
from stepwell.serve.api import RunsApi
from tests.freeze import outer_facts, python_facts, scope, surface
from tests.support.shared import ROOT
from tests.test_docs import EXAMPLE, PAGES


@pytest.fixture(scope="module")
def promised():
    return surface.ever_listed()


@pytest.fixture(scope="module")
def now(promised):
    return surface.facts(promised)


def test_nothing_that_was_offered_is_gone_or_asks_for_more(promised, now):
    assert surface.breaks(promised, now) == []


def test_what_is_new_is_listed_on_purpose(now):
    cure = "to promise these, run `python -m tests.freeze.surface`; to keep them internal, see tests/freeze/scope.py"
    assert sorted(now - surface.listed()) == [], cure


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
    before, after = ({"f", *python_facts.parameters("f", function)} for function in (lambda a, b=1: None, changed))
    assert bool(surface.breaks(before, after)) == breaks


def without_flags(patch):
    patch.setattr(runs, "configure", lambda parser: parser.add_argument("--limit", default=1))


def without_routes(patch):
    patch.setattr(RunsApi, "operations", lambda self, all_of=RunsApi.operations: all_of(self)[:1])


@pytest.mark.parametrize(
    ("change", "broken"),
    [
        (lambda patch: patch.delattr(workflow, "sleep"), "stepwell.workflow.sleep"),
        (lambda patch: patch.delattr(stepwell.Run, "require_output"), "stepwell.Run.require_output"),
        (
            lambda patch: patch.delattr("aixtools.agents.print_nodes.print_node"),
            "aixtools.agents.print_nodes.print_node",
        ),
        (lambda patch: patch.setattr(events.Text, "type", "words"), "stepwell.events.Text.type is 'text'"),
        (
            lambda patch: patch.delitem(context.strategies._paths, "keep_last"),
            "stepwell.context.strategies has keep_last",
        ),
        (
            lambda patch: patch.setitem(workflow.map.__kwdefaults__, "concurrency", 9),
            "stepwell.workflow.map defaults concurrency to 8",
        ),
    ],
)
def test_a_change_to_the_python_surface_is_noticed(change, broken, promised, now, monkeypatch):
    change(monkeypatch)
    assert broken in promised & now - set(python_facts.facts(promised))


@pytest.mark.parametrize(
    ("change", "facts", "broken"),
    [
        (without_flags, outer_facts.commands, "command runs --all"),
        (without_routes, outer_facts.routes, "route POST /runs/{id}/cancel"),
    ],
)
def test_a_lost_flag_or_route_is_noticed(change, facts, broken, promised, now, monkeypatch):
    change(monkeypatch)
    assert broken in promised & now - set(facts())


def test_a_name_may_be_exported_from_one_more_place(promised, now, monkeypatch):
    before = set(python_facts.facts(promised))
    monkeypatch.setattr(stepwell, "McpServer", mcp.McpServer, raising=False)
    monkeypatch.setattr(stepwell, "__all__", ["McpServer", *stepwell.__all__])
    assert set(python_facts.facts(promised)) == before | {"stepwell.McpServer"}


def test_a_deleted_line_is_still_promised_wherever_there_is_a_history(monkeypatch):
    def git(*words):
        settings = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *settings, *words], check=True, capture_output=True)

    listing = Path("full/listing.txt").absolute()
    git("init", "full")
    git("-C", "full", "config", "color.ui", "always")
    for text in ("kept\ndeleted\n", "kept\n"):
        listing.write_text(text)
        git("-C", "full", "add", ".")
        git("-C", "full", "commit", "-m", "List")
    git("clone", "--depth=1", listing.parent.as_uri(), "shallow")
    Path("listing.txt").write_text("kept\n")
    found = [surface.ever_listed(Path(folder, "listing.txt")) for folder in ("full", "shallow", ".")]
    monkeypatch.setenv("PATH", "")
    assert [*found, surface.ever_listed(listing)] == [{"kept", "deleted"}, {"kept"}, {"kept"}, {"kept"}]


def test_the_docs_and_examples_import_only_public_names():
    programs = [code for page in PAGES for _, code in EXAMPLE.findall(page.read_text(encoding="utf-8"))]
    programs += [path.read_text(encoding="utf-8") for path in (ROOT / "examples").rglob("*.py")]
    imports = [node for code in programs for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ImportFrom)]
    used = {
        f"{node.module}.{each.name}" for node in imports for each in node.names if node.module.startswith("stepwell")
    }
    assert used - dict(python_facts.exported()).keys() - set(scope.WHOLE_MODULES) == set()

import asyncio
import contextlib
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.harness import ROOT
from benchmarks.soak import plans
from benchmarks.soak.audit import CHECKS, audit
from benchmarks.soak.board import PLACES
from benchmarks.soak.ledger import Ledger
from tests.support.postgres import journal_url  # noqa: F401

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the soak forks")


def soak(*words, expect=0):
    command = [sys.executable, "-m", "benchmarks.soak", "--seed", "1", *map(str, words)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == expect, done.stdout + done.stderr
    return dict(re.findall(r"^\| (.+?) +\| +(.+?) \|$", done.stdout, re.MULTILINE))


def count(table, row):
    return int(table[row].replace(",", ""))


@pytest.fixture(scope="module")
def soaked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("soak") / "kept"
    return folder, soak("--kills", 20, "--keep", folder)


def test_the_promises_hold_through_a_few_kills(soaked):
    _, table = soaked
    assert [table[check] for check in CHECKS.values()] == ["ok"] * len(CHECKS)
    assert count(table, "kills") == 20
    assert count(table, "writes whose outcome was unknown") > 0
    assert count(table, "events acknowledged") > 200


def test_without_the_guard_a_write_is_repeated(tmp_path):
    """Only some kills land just after an effect, so a few rounds may be needed."""
    for attempt in range(6):
        command = [sys.executable, "-m", "benchmarks.soak", "--kills", "20", "--without-guard"]
        done = subprocess.run([*command, "--keep", tmp_path / str(attempt)], cwd=ROOT, capture_output=True, text=True)
        if done.returncode:
            break
    assert done.returncode == 1
    assert re.findall(r"^FAILED: (.+)", done.stdout, re.MULTILINE) == [CHECKS["repeated"]], done.stdout + done.stderr


def audited(folder):
    ledger = Ledger(folder)
    jobs = sorted(ledger.jobs())
    return asyncio.run(audit(str(folder / "journal.db"), jobs[0].partition("_")[0], jobs, ledger)).failed


def sql(statement):
    def change(folder):
        with contextlib.closing(sqlite3.connect(folder / "journal.db")) as database:
            database.executescript(statement)

    return change


def a_write(folder):
    ledger = Ledger(folder)
    effects = (effect for job in sorted(ledger.jobs()) for effect in ledger.effects(job))
    return next(effect for effect in effects if effect[0].rpartition("/")[2].startswith(("pay", "send")))


def forget_a_job(folder):
    (folder / "effects" / plans.job_of(a_write(folder)[0])).write_text("")


WRONG_INDEX = """PRAGMA writable_schema = ON;
    UPDATE sqlite_master SET sql = replace(sql, '(agent)', '(title)') WHERE name = 'runs_by_agent'"""


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        ("repeated", lambda folder: Ledger(folder).act(*a_write(folder))),
        ("missing", forget_a_job),
        ("forbidden", lambda folder: Ledger(folder).act(f"{a_write(folder)[0]}.{plans.HALF}", "call")),
        ("unrecorded", lambda folder: Ledger(folder).act(a_write(folder)[0], "call_unheard_of")),
        ("lost", sql("UPDATE events SET body = replace(body, 'Working.', 'Resting.')")),
        ("lost", sql("DELETE FROM events WHERE type = 'run_finished'")),
        ("causeless", sql("UPDATE events SET type = 'run_paused', body = '{}' WHERE type = 'run_finished'")),
        ("unfinished", sql("UPDATE events SET body = '{}' WHERE type = 'run_finished'")),
        ("damaged", sql("DELETE FROM events WHERE seq = 2")),
        ("damaged", sql("UPDATE runs SET steps = 99")),
        ("damaged", sql(WRONG_INDEX)),
        ("problems", lambda folder: Ledger(folder).note("problems", "A worker raised.")),
    ],
)
def test_each_check_can_fail(soaked, check, damage):
    folder = Path(shutil.copytree(soaked[0], "copy")).resolve()
    damage(folder)
    assert check in audited(folder)


def test_an_untouched_copy_passes(soaked):
    assert audited(Path(shutil.copytree(soaked[0], "copy")).resolve()) == []


@pytest.mark.slow
def test_a_thousand_kills_land_everywhere():
    table = soak()
    assert count(table, "kills") == 1000
    assert all(count(table, f"killed {place}") > 0 for place in PLACES.values())


@pytest.mark.slow
def test_on_postgres(journal_url):  # noqa: F811
    assert count(soak("--kills", 100, "--journal", journal_url), "writes whose outcome was unknown") > 0

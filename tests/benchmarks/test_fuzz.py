import random
import subprocess
import sys

import pytest

from benchmarks.fuzz import targets
from benchmarks.fuzz.target import with_json_changed
from benchmarks.harness import ROOT
from benchmarks.soak.wire import event
from stepwell.dialects.xml import Xml
from stepwell.files.tables.delimited import Delimited
from stepwell.grading.sets import LatexPrinter
from stepwell.rpc.framing import LineFramer


@pytest.mark.parametrize("name", targets.HOMES)
def test_the_seeds_and_some_changes_to_them_pass(name):
    target, chance = targets.load(name), random.Random(0)
    for seed in target.seeds():
        target.check(seed)
        for _ in range(5):
            at = chance.randrange(len(seed))
            target.check(seed[:at])
            target.check(seed[:at] + chance.choice(target.words).encode() + seed[at:])
            if target.is_json_lines:
                target.check(with_json_changed(seed, chance))


@pytest.mark.parametrize(
    "delta",
    [
        {"reasoning": ["x"]},
        {"reasoning_details": [{"n": float("nan")}]},
        {"tool_calls": [{"function": {"name": "ping"}, "extra_content": float("inf")}]},
    ],
)
def test_an_odd_delta_is_refused_or_can_be_stored(delta):
    targets.load("stream").check(event(delta) + event({}, "stop"))


def test_no_row_is_lost_where_the_encoding_is_found_among_escaped_quotes():
    targets.load("csv").check(
        b'id,na\n2,"x,QQQQQQQQQQQQQQQQQQy;z\\"x\n"\xffb\\"\xfei\0t\0e\0\n\0\nt\0e","1,4"\xf7\n3,,'
    )


@pytest.mark.parametrize(
    ("name", "holder", "attribute", "fault"),
    [
        ("rpc", LineFramer, "feed", lambda self, chunk: [line.decode() for line in chunk.splitlines()]),
        ("xml", Xml, "format_result", lambda self, result, tools: result.text),
        ("sets", LatexPrinter, "_difference", r"\cap"),
        ("csv", Delimited, "_count", lambda self, data, bare: setattr(self, "width", 9) or data.count(b"\n")),
    ],
)
def test_a_wrong_result_is_caught_with_no_crash(monkeypatch, name, holder, attribute, fault):
    target = targets.load(name)
    seeds = target.seeds()
    monkeypatch.setattr(holder, attribute, fault)
    with pytest.raises(AssertionError):
        list(map(target.check, seeds))


@pytest.mark.slow
def test_each_target_runs_under_atheris(tmp_path):
    command = [sys.executable, "-m", "benchmarks.fuzz", "--seconds", "10", "--folder", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count(" ok |") == len(targets.HOMES)

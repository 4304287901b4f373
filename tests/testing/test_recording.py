import os
import pickle
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwell import Agent
from stepwell.errors import UsageError
from stepwell.testing import Recording, Scripted, call
from stepwell.testing.masking import MASK, Masker, matches
from tests.support.tools import logging_tool


async def recorded(text="é\u2028🚀", **options):
    clerk = Agent(Scripted("helped"), name="clerk")
    model = Scripted("one", [call("clerk", prompt="help"), call("get", text=text)], text)
    agent = Agent(model, instructions=text, tools=[clerk, logging_tool("get", [], result={text: text})], journal=False)
    first = await agent.run("first")
    await agent.run(text, conversation=first.id)
    recording = await Recording.of(agent.open_journal())
    recording.save("run.jsonl", **options)
    return recording


def without_times(recording):
    return {
        run: [vars(event) | {"time": round(event.time, 4)} for event in events]
        for run, events in recording.runs.items()
    }


@pytest.mark.parametrize(
    "resave",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: f"\n{text}\n".encode("utf-16"),
    ],
)
async def test_a_file_holds_the_run_its_earlier_turn_and_its_child(resave):
    recording = await recorded()
    Path("run.jsonl").write_bytes(resave(Path("run.jsonl").read_bytes().decode()))
    assert len(recording.runs) == 3
    assert without_times(Recording.load("run.jsonl")) == without_times(recording)


async def test_recording_the_same_run_again_changes_only_the_last_line():
    first, second = [(await recorded()).text().split("\n") for _ in range(2)]
    assert first[:-2] == second[:-2]
    assert first[-2] != second[-2]


async def test_secrets_and_named_patterns_are_masked_everywhere():
    os.environ |= {"SHOP_API_KEY": 'sk-"quoted"', "DB": "postgres://app:hunter22@db/x", "MAX_TOKENS": "5000000"}
    Path(".env").write_text("MAIL_PASSWORD=swordfish\n")
    await recorded('sk-"quoted" hunter22 swordfish 4111-1111 5000000', mask=[r"\d+-\d+", "tool|call"])
    text = Path("run.jsonl").read_text()
    assert [secret for secret in ("quoted", "hunter22", "swordfish", "4111", "5000000") if secret in text] == [
        "5000000"
    ]
    recording = Recording.load("run.jsonl")
    assert recording.state(recording.run_id).ending.output == f"{MASK} " * 4 + "5000000"


def edited(old, new):
    return lambda lines: [line.replace(old, new) for line in lines]


def before_the_end(fields):
    return lambda lines: [*lines[:-2], f'{{"run_id":"#1",{fields}}}', *lines[-2:]]


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: [*lines[:4], lines[4][:20], *lines[5:]], "line 5"),
        (lambda lines: lines[1:], "not a recording"),
        (lambda lines: [], "not a recording"),
        (lambda lines: [lines[0].replace('"format":1', '"format":2'), *lines[1:]], "Upgrade"),
        (lambda lines: [line for line in lines if '"type":"reply"' not in line], "damaged"),
        (lambda lines: [lines[0], *lines[7:]], "damaged"),
        (lambda lines: [line.replace('"agent":"clerk"', '"agent":[]') for line in lines], r"damaged \(agent: .*again"),
        (edited('"times":[', '"times":[' + "9" * 400 + ","), "too large"),
        (edited('"times":[', '"times":[NaN,'), "damaged"),
        (edited('"times":[', '"times":[1e18,'), "no date"),
        (edited('"input":', '"input":' + "9" * 30), "impossible count"),
        (before_the_end('"type":"run_paused","wake_at":' + "9" * 30), "no date"),
        (before_the_end('"type":"compressed","strategy":"s","kept":[[1,1000000]]'), "more messages than there are"),
    ],
)
async def test_a_damaged_file_says_what_is_wrong(damage, said):
    Path("bad.jsonl").write_bytes("\n".join(damage((await recorded()).text().split("\n")[:-1])).encode())
    with pytest.raises(UsageError, match=said):
        Recording.load("bad.jsonl")


def test_a_pickle_is_refused():
    Path("run.jsonl").write_bytes(pickle.dumps([]))
    with pytest.raises(UsageError, match="pickle"):
        Recording.load("run.jsonl")


@given(st.text("ab1 "), st.text("ab1 "))
def test_masked_text_matches_its_original_and_unmasked_text_only_itself(text, other):
    assert matches(Masker(["1+", "x*"]).value(text), text)
    assert matches(text, other) == (text == other)
    assert not matches(f"x{MASK}x", "x")

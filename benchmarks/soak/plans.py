"""What each job must do, as a function of its name alone, so that the model, the workers and the audit agree."""

import functools
import random
from collections.abc import Iterator
from typing import NamedTuple

WRITES = ("pay", "send", "refund", "remote")
DELEGATES = {"helper": "subagent", "errand": "subworkflow"}
TOOLS_BY_KIND = {
    "agent": ("pay", "send", "put", "look"),
    "approvals": ("refund", "refund", "send"),
    "subagents": ("helper", "helper", "errand", "pay"),
    "mcp": ("remote", "remote", "look"),
    "compression": ("fetch", "fetch", "pay", "send"),
    "workflow": ("pay", "send", "put", "refund", "helper", "errand", "sleep", "ask"),
    "subagent": ("pay", "send", "refund", "look"),
    "subworkflow": ("pay", "send", "refund", "helper", "sleep"),
}
KINDS = [kind for kind in TOOLS_BY_KIND if kind not in DELEGATES.values()]
HALF = "half"
"""Ends the key of a call in a reply that never becomes whole."""


class Task(NamedTuple):
    tool: str
    key: str
    """The job's name, then a tool, a step and a position for each level: TAG_1-0-7-subagents/helper.0.1/pay.2.0"""


def job_name(tag: str, seed: int, lane: int, number: int) -> str:
    return f"{tag}_{seed}-{lane}-{number}-{KINDS[(lane + number) % len(KINDS)]}"


def job_of(key: str) -> str:
    return key.partition("/")[0]


def kind_of(key: str) -> str:
    """Of a job, or of the child behind a task."""
    return DELEGATES[key.rpartition("/")[2].partition(".")[0]] if "/" in key else key.rpartition("-")[2]


def step_of(key: str) -> int:
    return int(key.rpartition("/")[2].split(".")[1])


@functools.lru_cache(maxsize=1024)
def steps(key: str) -> list[list[Task]]:
    """The tasks of one step are asked for together."""
    chance, kind = _chance(key), kind_of(key)
    count = 7 if kind == "compression" else chance.randint(1, 2) if "/" in key else chance.randint(2, 4)
    chosen = [chance.choices(TOOLS_BY_KIND[kind], k=chance.choice([1, 1, 2, 3])) for _ in range(count)]
    return [
        [Task(tool, f"{key}/{tool}.{step}.{position}") for position, tool in enumerate(tools)]
        for step, tools in enumerate(chosen)
    ]


def all_tasks(key: str) -> Iterator[Task]:
    for step in steps(key):
        for task in step:
            yield task
            if task.tool in DELEGATES:
                yield from all_tasks(task.key)


def is_approved(key: str) -> bool:
    return _chance(key).random() < 0.8


def done(key: str) -> str:
    return f"done {key}"


def _chance(key: str) -> random.Random:
    return random.Random(key.partition("_")[2])  # the tag only keeps soaks apart in a journal that they share

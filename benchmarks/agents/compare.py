"""Stepwell beside its peers on each kind of work."""

import collections
import statistics
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from benchmarks.agents.running import measure, scripted_model
from benchmarks.harness import print_table

OURS, FLOOR = "Stepwell", "bare aiohttp"
PEERS = {"Agno": "agno", "OpenAI Agents": "openai_agents", "LangGraph": "langgraph", "pydantic-ai": "pydantic_ai"}
DURABLE = {"LangGraph, SQLite": "langgraph:sqlite", "its DeltaChannel": "langgraph:delta", "pydantic-ai, DBOS": "dbos"}
CLIENTS = {OURS: "stepwell", FLOOR: "aiohttp", **PEERS, **DURABLE}
CPU, CLOCK, MEMORY, DISK = range(4)
_BAR = 40


class Line(NamedTuple):
    label: str
    work: str
    target: float | None
    figure: int = CPU
    tls: bool = False
    peers: Sequence[str] = tuple(PEERS)


LINES = (
    Line("cold start, ms", "cold", 2.5),
    Line("cold start, peak MB", "cold", 1.5, MEMORY),
    Line("a step of 10, ms", "step10", 3),
    Line("a step of 200, ms", "step200", 8),
    Line("a text chunk, µs", "chunk", 6),
    Line("a 200 KB argument, ms", "argument", 6),
    Line("a chunk 1 ms apart, µs", "paced", 2.5),
    Line("200 concurrent runs, ms", "concurrent", 5),
    Line("TLS: cold start, ms", "cold", None, tls=True),
    Line("TLS: a step of 10, ms", "step10", None, tls=True),
    Line("TLS: a chunk 1 ms apart, µs", "paced", None, tls=True),
    Line("durable: a step of 200, ms", "step200", 10, peers=tuple(DURABLE)),
    Line("durable: the same by the clock", "step200", 10, CLOCK, peers=tuple(DURABLE)),
    Line("durable: KB on disk", "step200", 1, DISK, peers=tuple(DURABLE)),
)


def compare(rounds: int, only: Sequence[str] = ()) -> bool:
    """Prints the table and the chart. True if every target is met."""
    lines = [line for line in LINES if not only or line.work in only]
    jobs = dict.fromkeys((line.work, line.tls, name) for line in lines for name in (OURS, FLOOR, *line.peers))
    samples = collections.defaultdict(list)
    with scripted_model() as servers:
        for number in range(rounds):  # interleaved, so that a busy spell on the machine falls on all alike
            print(f"Round {number + 1} of {rounds}", file=sys.stderr)
            for work, tls, name in jobs:
                got = measure(["benchmarks.agents.measure", CLIENTS[name], work], servers[tls], ours=name == OURS)
                samples[work, tls, name].append((*got.printed, got.stored_bytes / 1000))
    medians = {job: [statistics.median(column) for column in zip(*got, strict=True)] for job, got in samples.items()}
    figures = {
        line: {name: medians[line.work, line.tls, name][line.figure] for name in (OURS, FLOOR, *line.peers)}
        for line in lines
    }
    ratios = {line: min(each[peer] for peer in line.peers) / each[OURS] for line, each in figures.items()}
    print_table(
        [f"Client CPU, median of {rounds}", OURS, FLOOR, *PEERS, " / ".join(DURABLE), "ratio", "target"],
        [_row(line, figures[line], ratios[line]) for line in lines],
    )
    print("\nThe best peer over Stepwell. The target is at |.\n")
    for line, ratio in ratios.items():
        print(_bar(line, ratio, max(ratios.values())))
    return all(ratio >= (line.target or 0) for line, ratio in ratios.items())


def _row(line: Line, figures: Mapping[str, float], ratio: float) -> list[str]:
    shown = {name: f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}" for name, value in figures.items()}
    durable = " / ".join(shown[name] for name in DURABLE if name in shown)
    target = f"{line.target:g}×" if line.target else ""
    return [line.label, *(shown.get(name, "") for name in (OURS, FLOOR, *PEERS)), durable, f"{ratio:.1f}×", target]


def _bar(line: Line, ratio: float, longest: float) -> str:
    cells = list(("█" * round(_BAR * ratio / longest)).ljust(_BAR + 1))
    if line.target:
        cells[min(_BAR, round(_BAR * line.target / longest))] = "|"
    missed = "  missed" if ratio < (line.target or 0) else ""
    label = line.label.rpartition(",")[0] if line.figure == CPU else line.label
    return f"{label:<31}{''.join(cells)} {ratio:4.1f}×{missed}"

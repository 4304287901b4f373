"""examples:
  stepwell doctor --tools tools.py            # the definitions, with no model
  stepwell doctor --mcp "python server.py" --suggest
  stepwell doctor                             # how tools fared in the journal's runs
  stepwell doctor last --json

exit codes: 0 nothing found at the --fail-on level, 1 something found, 2 wrong usage
"""

import argparse
import asyncio
import json
import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from stepwell.cli.agent_options import add_agent_options, build_agent, reference_from
from stepwell.cli.journal_options import add_journal_options, count
from stepwell.cli.live import reserved_stdout
from stepwell.cli.main import FAILED, FINISHED
from stepwell.cli.terminal import one_line, put
from stepwell.doctor import Report, Rewrite, ToolUse, examine
from stepwell.doctor.examine import RECENT_RUNS
from stepwell.doctor.report import SEVERITIES
from stepwell.errors import UsageError
from stepwell.journal.location import open_journal


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", nargs="*", help="look at these runs and their children")
    parser.add_argument("--runs", action="store_true", help="look at the journal too, when tools are named")
    parser.add_argument(
        "--limit",
        metavar="N",
        type=count,
        default=RECENT_RUNS,
        help=f"the latest N runs (default {RECENT_RUNS}; 0 is all)",
    )
    parser.add_argument("--suggest", action="store_true", help="ask a model for rewrites; --model implies it")
    parser.add_argument(
        "--fail-on", choices=(*SEVERITIES, "never"), default="warning", help="the least that exits 1 (default warning)"
    )
    add_journal_options(parser)
    add_agent_options(parser)


def execute(options: argparse.Namespace) -> int:
    for name in options.run:
        if name.endswith((".py", ".json")) or "://" in name:
            raise UsageError(f"{name} is not a run. Put {'--tools' if name.endswith('.py') else '--mcp'} before it.")
    with reserved_stdout():
        report = asyncio.run(_examine(options))
    put(json.dumps(report.as_json()) if options.json else "\n".join(lines_of(report)), sys.stdout)
    no_answer = any(each.check == "no-rewrite" for each in report.findings)
    return FAILED if no_answer or (options.fail_on != "never" and report.has(options.fail_on)) else FINISHED


async def _examine(options: argparse.Namespace) -> Report:
    agent = build_agent(reference_from(options))
    names_tools = bool(options.agent or options.tools or options.mcp)
    journal = None
    if options.run or options.runs or options.journal or not names_tools:
        own = agent.journal and not options.journal
        journal = agent.open_journal() if own else open_journal(options.journal, create=False)
    report = await examine(
        agent.tools if names_tools else None,
        journal=journal,
        runs=options.run,
        limit=options.limit or None,
        suggest=options.suggest or bool(options.model),
        model=agent.model,
    )
    if journal and not report.runs:
        raise UsageError("The journal has no runs to look at. To check definitions, give only --tools or --mcp.")
    return report


def lines_of(report: Report) -> Iterator[str]:
    uses = {use.name: use for use in report.usage}
    names = list(dict.fromkeys([*uses, *report.tokens]))
    header = ["TOOL", "TOKENS", *(("CALLS", "INVALID", "FAILED", "REPEATED", "MEDIAN", "SLOWEST", "RUN") * bool(uses))]
    rows = [
        [one_line(name, 64), f"{report.tokens[name]:,}" if name in report.tokens else "-"]
        + (_cells(uses.get(name, ToolUse(name))) if uses else [])
        for name in names
    ]
    if rows:
        yield from (*_table([header, *rows]), "")
    for finding in report.findings:
        yield f"{finding.severity}: {one_line(finding.tool, 64) or 'all tools'} [{finding.check}]"
        yield _paragraph(finding.message)
        if finding.run:
            yield f"    See: stepwell show {one_line(finding.run)}"
    if report.findings:
        yield ""
    for rewrite in report.rewrites:
        yield from _rewrite_lines(rewrite)
    found = Counter(each.severity for each in report.findings)
    summary = ", ".join(_counted(found[severity], severity) for severity in SEVERITIES if found[severity])
    runs = f", {_counted(report.runs, 'run')}" if report.runs else ""
    tools = f"{_counted(len(report.tokens), 'tool')} (about {sum(report.tokens.values()):,} tokens)"
    yield f"{tools}{runs}: {summary or 'nothing found'}."


def _cells(use: ToolUse) -> list[str]:
    rates = [f"{rate:.0%}" if use.calls else "-" for rate in (use.invalid_rate, use.failure_rate)]
    times = ["-" if seconds is None else f"{seconds:.2f} s" for seconds in (use.median_seconds, use.slowest_seconds)]
    run = use.runs.get("slowest") or use.runs.get("calls") or use.runs.get("offered", "-")
    return [f"{use.calls:,}", *rates, f"{use.repeated:,}", *times, one_line(run)]


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join([name.ljust(first), *(cell.rjust(width) for cell, width in zip(cells, others, strict=True))])


def _rewrite_lines(rewrite: Rewrite) -> Iterator[str]:
    renamed = f", renamed to {rewrite.new_name}" if rewrite.new_name else ""
    yield one_line(f"rewrite: {rewrite.tool}{renamed if rewrite.needs_improvement else ' needs none'}")
    if rewrite.needs_improvement:
        yield _paragraph(rewrite.description)
        for each in rewrite.parameters:
            name = each.name + (f", renamed to {each.new_name}" if each.new_name else "")
            yield _paragraph(f"{name}{f' ({each.type})' if each.type else ''}: {each.description}")
        if rewrite.returns:
            yield _paragraph(f"Returns: {rewrite.returns}")
    yield ""


def _paragraph(text: str) -> str:
    width = max(40, shutil.get_terminal_size((120, 0)).columns)
    return textwrap.fill(one_line(text), width, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"

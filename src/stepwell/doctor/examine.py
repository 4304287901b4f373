"""The whole examination: definitions, recorded runs, and a model's advice."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from stepwell.agent.agent import Agent
from stepwell.agent.setup import prefixed
from stepwell.doctor.definitions import check_definitions, check_one, check_together, tokens_of
from stepwell.doctor.report import SEVERITIES, Finding, Report
from stepwell.doctor.rewrites import suggest_rewrites
from stepwell.doctor.usage import Tally
from stepwell.evals.results import ATTEMPT, EVAL
from stepwell.journal.store import Journal, Query, find_run
from stepwell.mcp import McpServer
from stepwell.mcp.convert import usable_names
from stepwell.messages import ToolSpec
from stepwell.tools.tool import Tool

RECENT_RUNS = 1000


async def examine(
    tools: Iterable[Any] | None = None,
    *,
    journal: Journal | None = None,
    runs: Sequence[str] = (),
    limit: int | None = RECENT_RUNS,
    suggest: bool = False,
    model: Any = None,
) -> Report:
    """With a journal and no `tools`, the definitions are those that the runs recorded."""
    tally = await read_runs(journal, runs, limit) if journal else Tally()
    specs = None if tools is None else await specs_of(tools)
    report = report_on(tally, specs)
    if suggest:
        asked = list(tally.specs.values()) if specs is None else specs
        report.rewrites, failures = await suggest_rewrites(asked, report.findings, model=model)
        report.findings[:0] = failures
    return report


async def specs_of(tools: Iterable[Any]) -> list[ToolSpec]:
    """The definitions of whatever `Agent(tools=...)` takes. A server's are as its author wrote them."""
    found: list[tuple[str, ToolSpec]] = []
    for given in tools:
        source: Any = given if isinstance(given, ToolSpec) else Agent(tools=[given]).tools[0]
        if isinstance(source, ToolSpec | Tool):
            found.append(("", source.spec if isinstance(source, Tool) else source))
        elif isinstance(source, McpServer):
            found += [(source.name, spec) for spec in await source.describe()]
        else:
            found += [(source.name, tool.spec) for tool in await source.get_tools()]
    uses = Counter(spec.name for _, spec in found)
    return [
        dataclasses.replace(spec, name=prefixed(toolset, spec.name)) if toolset and uses[spec.name] > 1 else spec
        for toolset, spec in found
    ]


async def read_runs(journal: Journal, names: Sequence[str] = (), limit: int | None = RECENT_RUNS) -> Tally:
    """The named runs with their children, or else the latest runs."""
    rows = [await find_run(journal, name) for name in names] or await journal.rows(Query(limit=limit))
    tally, read = Tally(), set()
    for row in rows:
        if row.id not in read:
            read.add(row.id)
            if row.model or row.agent not in (EVAL, ATTEMPT):  # those only hold an eval's results
                tally.add(await journal.events(row.id))
            rows += await journal.rows(Query(parent=row.id)) if names else []
    return tally


def report_on(tally: Tally, specs: Sequence[ToolSpec] | None = None) -> Report:
    findings, usage = list(tally.findings()), tally.uses()
    if specs is None:
        specs = list(tally.specs.values())
        findings += _recorded_definitions(tally)
    else:
        # A run records a server's files.read as files_read.
        own = {usable: name for name, usable in usable_names(list({spec.name for spec in specs})).items()}
        usage = [dataclasses.replace(use, name=own[use.name]) for use in usage if use.name in own]
        findings = [
            dataclasses.replace(each, tool=own.get(each.tool, each.tool))
            for each in findings
            if each.tool in own or each.check == "unknown-tool"
        ]
        findings += check_definitions(specs)
    findings.sort(key=lambda each: (SEVERITIES.index(each.severity), each.tool))
    return Report({spec.name: tokens_of(spec) for spec in specs}, findings, tally.runs, usage)


def _recorded_definitions(tally: Tally) -> list[Finding]:
    """Tools can be confused only if one run offered both."""
    found: dict[Finding, str] = {}
    checked: set[str] = set()
    for names, run_id in tally.offered_together.items():
        specs = [tally.specs[name] for name in names]
        for finding in (
            *(f for spec in specs if spec.name not in checked for f in check_one(spec)),
            *check_together(specs),
        ):
            found.setdefault(finding, run_id)
        checked.update(names)
    return [dataclasses.replace(finding, run=run_id) for finding, run_id in found.items()]

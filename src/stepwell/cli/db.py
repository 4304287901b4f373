"""
examples:
  stepwell db upgrade postgresql://app@db.internal/agents
  stepwell db copy .stepwell/journal.db       # into STEPWELL_JOURNAL
  stepwell db delete 3f9a2c
  stepwell db delete --older-than 30d --also failed --dry-run

Other users of a machine can see a command line, so keep a password in STEPWELL_JOURNAL or PGPASSWORD.
"""

import argparse
import asyncio
import dataclasses
import os
import re
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, cast

from stepwell import settings
from stepwell.cli.journal_options import add_journal_options
from stepwell.cli.main import FAILED, FINISHED
from stepwell.cli.terminal import answer, note, one_line, print_json
from stepwell.errors import UsageError
from stepwell.journal.copying import Copied, copy_runs
from stepwell.journal.deleting import Deleted, Deletion
from stepwell.journal.location import journal_location, journal_path, open_journal
from stepwell.journal.memory import MemoryJournal
from stepwell.journal.postgres.url import PostgresUrl
from stepwell.journal.store import Query, find_run

if TYPE_CHECKING:
    from stepwell.journal.postgres.store import PostgresJournal
    from stepwell.journal.sqlite import SqliteJournal

LISTED = 20
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", dest="action", required=True)

    def action(name: str, summary: str) -> argparse.ArgumentParser:
        return actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    upgrade = action("upgrade", "create a Postgres journal, or bring its schema up to date")
    upgrade.add_argument("target", metavar="TARGET", nargs="?", help="a Postgres URL; by default, the journal")
    add_journal_options(upgrade)

    copy = action("copy", "add one journal's runs to another, under the same ids")
    copy.add_argument("source", metavar="SOURCE", help="a SQLite file or a Postgres URL")
    copy.add_argument("target", metavar="TARGET", nargs="?", help="likewise; by default, the journal")
    add_journal_options(copy)

    delete = action("delete", "delete runs, with their children and blobs")
    delete.add_argument("runs", metavar="RUN", nargs="*", help="an id, a unique prefix of one, or 'last'")
    delete.add_argument("--older-than", metavar="AGE", type=_age, help="finished runs unchanged for 12h, 30d, 8w ...")
    delete.add_argument(
        "--also",
        action="append",
        default=[],
        choices=("failed", "cancelled", "paused", "interrupted"),
        help="by age, delete runs with this status too; can be repeated",
    )
    delete.add_argument("--dry-run", action="store_true", help="say what would be deleted")
    add_journal_options(delete)


def execute(options: argparse.Namespace) -> int:
    return {"upgrade": _upgrade, "copy": _copy, "delete": _delete}[options.action](options)


def _upgrade(options: argparse.Namespace) -> int:
    target = _target(options)
    location, shown = journal_location(target), journal_path(target)
    if isinstance(location, PostgresUrl):
        from stepwell.journal.postgres.upgrading import upgrade

        created, before, after = upgrade(location)
        did = "is up to date, at" if before == after else f"went from {before} to" if before else "is ready, at"
        words = "Created the database. " * created + f"The journal {shown} {did} revision {after}."
    else:
        if not target and not settings.get("STEPWELL_JOURNAL") and settings.get("POSTGRES_URL"):
            raise UsageError(
                "POSTGRES_URL names the journal only if it begins with postgresql+asyncpg:// and stepwell[postgres] "
                "is installed. To use that database, set STEPWELL_JOURNAL to its URL."
            )
        asyncio.run(open_journal(location, create=False).rows(Query(limit=1)))  # a foreign or newer file fails here
        created, before, after = False, None, None
        words = f"The journal {shown} is SQLite, which needs no upgrade. For Postgres, set STEPWELL_JOURNAL to a URL."
    if options.json:
        print_json({"journal": shown, "created": created, "before": before, "after": after})
    else:
        answer(words)
    return FINISHED


def _copy(options: argparse.Namespace) -> int:
    target = _target(options)
    if journal_path(options.source) == journal_path(target):
        raise UsageError(f"{journal_path(target)} is both the source and the target. Name another as TARGET.")
    if isinstance(source := journal_location(options.source), str) and not os.path.isfile(source):
        raise UsageError(f"There is no file {options.source}. Give a SQLite journal or a Postgres URL.")
    if isinstance(source, str) and not os.path.getsize(source):
        raise UsageError(f"{options.source} is empty. Give a SQLite journal or a Postgres URL.")

    async def copy() -> Copied:
        await open_journal(target).rows(Query(limit=1))  # even with nothing to copy, a bad target is an error
        return await copy_runs(open_journal(options.source), open_journal(target))

    report = asyncio.run(copy())
    if options.json:
        print_json(dataclasses.asdict(report))
    else:
        _explain("Skipped", report.skipped)
        answer(f"Copied {_runs(len(report.copied))} to {journal_path(target)}. Already there: {report.unchanged:,}.")
    return FAILED if report.skipped else FINISHED


def _delete(options: argparse.Namespace) -> int:
    by_age = options.older_than is not None
    if bool(options.runs) == by_age:
        raise UsageError("Say what to delete: either runs, or --older-than AGE.")
    if options.also and not by_age:
        raise UsageError("--also goes with --older-than. A run that you name is deleted unless it is running.")

    async def delete() -> Deleted:
        journal = open_journal(options.journal, create=False)
        if isinstance(journal, MemoryJournal):
            raise UsageError(f"There is no journal {journal_path(options.journal)}. Name one with --journal.")
        rows = [await find_run(journal, name) for name in options.runs]
        continuations = await cast("SqliteJournal | PostgresJournal", journal).continuations()
        deletion = Deletion(journal, continuations, dry_run=options.dry_run)
        return await (
            deletion.of_runs(rows) if rows else deletion.of_age(time.time() - options.older_than, options.also)
        )

    report = asyncio.run(delete())
    if options.json:
        print_json(dataclasses.asdict(report) | {"dry_run": options.dry_run})
    else:
        _explain("Kept", report.kept)
        answer(f"{'Would delete' if options.dry_run else 'Deleted'} {_runs(len(report.deleted))}.")
    return FAILED if report.kept and not by_age else FINISHED


def _target(options: argparse.Namespace) -> str | None:
    if options.target and options.journal:
        raise UsageError("TARGET and --journal both name the target. Give one.")
    return options.target or options.journal or None


def _explain(verb: str, reasons: Mapping[str, str]) -> None:
    for run_id, why in list(reasons.items())[:LISTED]:
        note(one_line(f"{verb} {run_id}: {why}"))
    if len(reasons) > LISTED:
        note(f"{verb} {len(reasons) - LISTED:,} more. --json lists all.")


def _runs(number: int) -> str:
    return f"{number:,} run{'s' * (number != 1)}"


def _age(text: str) -> float:
    if not (match := re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]+)?) ?([smhdw])", text.strip())):
        raise argparse.ArgumentTypeError(f"{text!r} is not an age. Write a number and s, m, h, d or w, as in 30d")
    return float(match[1]) * _SECONDS[match[2]]

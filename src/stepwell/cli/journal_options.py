"""The options of every verb that reads the journal."""

import argparse


def add_journal_options(parser: argparse.ArgumentParser, *, takes_run: bool = False) -> None:
    if takes_run:
        parser.add_argument("run", metavar="RUN", help="an id, a unique prefix of one, or 'last'")
    parser.add_argument(
        "--journal", metavar="WHERE", help="a SQLite file or a Postgres URL, instead of STEPWELL_JOURNAL"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)

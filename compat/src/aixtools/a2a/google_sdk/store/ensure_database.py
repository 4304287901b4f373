"""Run as a script, this creates the database that POSTGRES_URL names, unless it exists."""

import sys

from stepwell.errors import StepwellError


def main() -> int:
    try:
        from stepwell.journal.postgres.upgrading import ensure_database, url_for_alembic

        url = url_for_alembic()
        print(f"Database {url.shown} {'created successfully' if ensure_database(url) else 'already exists'}.")
    except StepwellError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""What Alembic runs, whether `stepwell db upgrade` or the `alembic` command called it."""

from stepwell.journal.postgres.upgrading import run_environment

run_environment()

"""The journal's tables, and the functions that write to them."""

from pathlib import Path

from alembic import op

from stepwell.errors import UsageError

revision = "0001"
down_revision = None


def upgrade() -> None:
    connection = op.get_bind()
    before = connection.exec_driver_sql("SHOW search_path").scalar_one()
    connection.exec_driver_sql(Path(__file__).with_suffix(".sql").read_text(encoding="utf-8"))
    connection.exec_driver_sql("SELECT set_config('search_path', %s, true)", (before,))


def downgrade() -> None:
    raise UsageError("That would delete every run. If you mean it, run: DROP SCHEMA stepwell_journal CASCADE")

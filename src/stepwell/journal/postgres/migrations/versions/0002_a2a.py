"""The tables of a2a-sdk 1's database stores, in the default schema, where the SDK looks for them."""

import logging

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_tables = sa.MetaData()
sa.Table(
    "tasks",
    _tables,
    sa.Column("id", sa.String(36), primary_key=True, index=True),
    sa.Column("context_id", sa.String(36), nullable=False),
    sa.Column("kind", sa.String(16), nullable=False),
    sa.Column("owner", sa.String(255)),
    sa.Column("last_updated", sa.DateTime),
    sa.Column("status", sa.JSON, nullable=False),
    sa.Column("artifacts", sa.JSON),
    sa.Column("history", sa.JSON),
    sa.Column("protocol_version", sa.String(16)),
    sa.Column("metadata", sa.JSON),
    sa.Index("idx_tasks_owner_last_updated", "owner", "last_updated"),
)
sa.Table(
    "push_notification_configs",
    _tables,
    sa.Column("task_id", sa.String(36), primary_key=True),
    sa.Column("config_id", sa.String(255), primary_key=True),
    sa.Column("config_data", sa.LargeBinary, nullable=False),
    sa.Column("owner", sa.String(255), index=True),
    sa.Column("protocol_version", sa.String(16)),
)
sa.Table(
    "task_events",
    _tables,
    sa.Column("seq", sa.BigInteger, primary_key=True, autoincrement=True),
    sa.Column("task_id", sa.String(36), nullable=False, index=True),
    sa.Column("owner", sa.String(255)),
    sa.Column("task_version", sa.BigInteger, nullable=False),
    sa.Column("event_data", sa.LargeBinary, nullable=False),
)
sa.Table(
    "task_versions",
    _tables,
    sa.Column("task_id", sa.String(36), primary_key=True),
    sa.Column("owner", sa.String(255)),
    sa.Column("version", sa.BigInteger, nullable=False),
)


def upgrade() -> None:
    """A table that an older SDK made gains the new columns. Another program's table of the same name is left."""
    connection = op.get_bind()
    existing = sa.inspect(connection)
    for table in _tables.sorted_tables:
        if not existing.has_table(table.name):
            table.create(connection)
            continue
        present = {column["name"] for column in existing.get_columns(table.name)}
        missing = [column for column in table.columns if column.name not in present]
        if any(not column.nullable for column in missing):
            logging.getLogger("stepwell").warning(
                "The table %s belongs to another program, and was left as it is. The journal does not need it, "
                "but a2a-sdk's database stores need a database without it.",
                table.name,
            )
            continue
        for column in missing:
            op.add_column(table.name, sa.Column(column.name, column.type))
        for index in table.indexes:
            index.create(connection, checkfirst=True)


def downgrade() -> None:
    """The tables stay, since they may be older than this revision."""

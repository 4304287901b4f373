"""The Alembic configuration for the tables of A2A tasks."""

"""The journal in Postgres, shared by any number of machines. docs/postgres.md describes it."""

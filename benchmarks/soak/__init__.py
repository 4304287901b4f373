"""Kills workers at random instants, and checks the promises against a ledger kept outside the journal."""

"""Serving an agent over A2A, and calling one."""

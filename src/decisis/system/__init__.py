"""Checks the running system against the decisions."""

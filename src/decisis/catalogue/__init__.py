"""Knows which tools do the same job, and finds their names in a text."""

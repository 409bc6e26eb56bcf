"""Writes an entry as a new ADR, in the form that a folder's records already have."""

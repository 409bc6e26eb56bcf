"""Reads a record as what it binds the team to."""

"""Reads a log: one file that holds many decision records."""

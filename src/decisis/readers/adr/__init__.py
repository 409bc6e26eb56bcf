"""Reads a decision record: its metadata, claims, options and links."""

"""Frozen records, errors and text helpers. Imports nothing from the rest of the package."""

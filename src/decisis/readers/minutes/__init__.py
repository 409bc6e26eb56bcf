"""Reads what was agreed from meeting notes."""

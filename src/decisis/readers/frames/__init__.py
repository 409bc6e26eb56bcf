"""Gives each claim the polarity and the scope of the heading, label or column above it."""

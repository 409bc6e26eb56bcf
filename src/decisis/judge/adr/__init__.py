"""Judges decision records against each other."""

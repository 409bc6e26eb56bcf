"""Judges the steps of a statement, a rule or a plan against records."""

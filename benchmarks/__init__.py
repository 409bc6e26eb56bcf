"""Measurements of accuracy and speed. docs/judge.md gives the figures and the method."""

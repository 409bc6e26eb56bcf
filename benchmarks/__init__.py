"""Measurements of accuracy and speed. docs/figures.md gives the figures and the method."""

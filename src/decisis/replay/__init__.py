"""Computes entries and questions from events and tracked files. It holds no SQL."""

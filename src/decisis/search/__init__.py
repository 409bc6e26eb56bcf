"""Neighbours of a text, by words and by meaning together."""

"""Finds the entries that are closest to a text, by words and by meaning together."""

"""Entries out, in forms that other tools and people read. Nothing here writes a file."""

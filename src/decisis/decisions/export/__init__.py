"""Writes entries out, in forms that other tools and people read."""

"""Merges two claims under one name, but only when nothing is lost or invented."""

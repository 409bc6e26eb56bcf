"""Merging two claims under one name, only when nothing is lost or invented."""

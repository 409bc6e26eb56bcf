"""Answers coding agents' hooks. They run on every prompt and edit, so they import little."""

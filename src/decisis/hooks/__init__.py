"""Coding agents' hooks. They start on every prompt and edit, so they import as little as they can."""

"""Reads Docker Compose projects."""

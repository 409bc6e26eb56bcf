"""Reads the lasting rules that a user gave in a conversation with a coding agent."""

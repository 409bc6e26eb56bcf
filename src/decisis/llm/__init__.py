"""Gives optional access to an LLM. Only `providers` imports pydantic-ai, and it is loaded on first use."""

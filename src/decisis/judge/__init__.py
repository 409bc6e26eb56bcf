"""Decides whether two entries conflict: by rules, then by the local model, then by an LLM if one is set."""

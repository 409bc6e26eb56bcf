"""Verdicts: model-free checks first, then the local model, then an LLM if one is configured."""

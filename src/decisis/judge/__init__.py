"""Verdicts: model-free checks first, then the local model, claim by claim."""

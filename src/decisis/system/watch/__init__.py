"""Builds the graph, detects its changes and tests guards. Nothing here calls a model."""

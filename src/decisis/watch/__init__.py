"""Observations in; a graph, signals and the findings of guards out. Nothing here calls a model."""

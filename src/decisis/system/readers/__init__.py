"""Reads manifests, Compose files, traces and JSON lines into one source's share of the graph."""

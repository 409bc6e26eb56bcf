"""Manifests, Compose files, traces and JSON lines in; shares of the graph out."""

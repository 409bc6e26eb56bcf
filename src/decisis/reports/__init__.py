"""Writes results for other tools: SARIF, pull request annotations and Mermaid."""

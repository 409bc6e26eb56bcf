"""Connects coding agents to the ledger: MCP, hooks and their set-up."""

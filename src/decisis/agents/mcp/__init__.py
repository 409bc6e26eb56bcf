"""Offers the ledger to a coding agent as MCP tools."""

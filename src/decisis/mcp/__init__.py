"""The ledger as tools for a coding agent."""

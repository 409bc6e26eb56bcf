"""Stores a ledger in PostgreSQL, where many machines share it."""

"""A ledger in PostgreSQL, which many machines share."""

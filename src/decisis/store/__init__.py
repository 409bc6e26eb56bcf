"""Stores the journal, the index and the state, in a folder or in PostgreSQL. All SQL is here."""

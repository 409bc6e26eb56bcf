"""Reads a team's files into documents and statements. Readers never touch the store."""

"""Holds the tables for looking up entries and questions. They can be rebuilt from the journal."""

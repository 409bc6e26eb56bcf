"""The tables that answer look-ups of entries and questions. They can be rebuilt from the journal."""

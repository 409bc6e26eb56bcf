"""Everything that adds an event to the journal."""

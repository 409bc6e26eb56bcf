"""Records decisions, checks them against each other, and answers look-ups."""

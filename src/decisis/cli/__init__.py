"""The `decisis` command. It parses, calls the ledger and prints; it has no rules of its own."""

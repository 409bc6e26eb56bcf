"""A team's files as the ledger sees them: in the working tree, on a branch, and in a shared ledger."""

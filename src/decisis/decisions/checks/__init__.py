"""The checks of a statement, a folder, a ledger or a branch."""

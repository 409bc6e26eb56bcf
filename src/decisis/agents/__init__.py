"""Sets coding agents up to use the ledger, by editing their settings in one project."""

"""Holds `Ledger`, the one object that callers use, with migration and tokens."""

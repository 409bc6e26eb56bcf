"""Holds the version of the readers."""

# Readings are cached under this number, so raise it whenever the same file would be read differently.
READER_VERSION = 11

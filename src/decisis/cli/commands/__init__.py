"""Holds the commands, by subject. Importing a module adds its commands to the group in `cli/app.py`."""

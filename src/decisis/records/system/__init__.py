"""Holds the data classes that describe the running system."""

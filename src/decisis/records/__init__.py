"""Holds the data classes and errors that all other packages share."""

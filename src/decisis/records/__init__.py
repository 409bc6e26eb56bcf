"""The data classes and errors that all other packages share."""

"""The data classes that describe the running system."""

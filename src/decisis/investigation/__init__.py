"""Signals in, findings out. An analyzer advises; code decides what it sees, may cite, and brings about."""

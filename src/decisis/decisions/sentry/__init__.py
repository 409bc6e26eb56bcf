"""Finds conflicts and decides what to ask a person."""

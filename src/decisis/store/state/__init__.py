"""Holds the tables for the observed system, its signals and its findings."""

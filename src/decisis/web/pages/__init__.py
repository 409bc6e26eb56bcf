"""Holds the review pages. They work without scripts; the one script adds shortcuts and highlights."""

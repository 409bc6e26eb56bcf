"""Helpers for plain text: sentences, words, amounts, dates, secrets and globs."""

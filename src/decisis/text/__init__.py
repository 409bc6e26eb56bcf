"""Works on plain text: sentences, words, amounts, dates, secrets and globs."""

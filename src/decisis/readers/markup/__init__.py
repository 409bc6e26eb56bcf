"""Scans Markdown, reStructuredText and AsciiDoc into the same kinds of block."""

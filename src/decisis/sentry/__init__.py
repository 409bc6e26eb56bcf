"""Statements in; a report and questions out."""

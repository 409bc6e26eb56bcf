"""The review pages. They work without scripts; the one script adds the keys."""

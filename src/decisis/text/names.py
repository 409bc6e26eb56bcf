"""Compares the names of entries, and finds the `[[name]]` links in a text."""

import re

from decisis.text.sentences import normalise


def name_key(name: str) -> str:
    """Return the form in which names are compared: Refund Policy and refund_policy give refund-policy."""
    return re.sub(r"[\s_-]+", "-", normalise(name))


def linked_names(text: str) -> list[str]:
    """Return the key of each name that the text links to as `[[name]]`, once and in order."""
    return list(dict.fromkeys(name_key(name) for name in re.findall(r"\[\[([^\[\]\n]{1,500})\]\]", text)))

"""Finds the heading or the label, such as "Never", that turns an imported file's orders into something else.

It goes by lines, because imports are looked for in every hook, where scanning the markup would take too long.
"""

import re
from collections.abc import Iterator
from itertools import zip_longest

from decisis.readers.frames.labels import protects_a_text, stance_of

_HEADING = re.compile(r" {0,3}([#=]{1,6}) +(\S.*)")
_UNDERLINE = re.compile(r"([=~^-])\1{2,}\s*")
_OPENING = re.compile(r"([ \t>]*)((?:[-*+]|\d+[.)]) +)?")
_SHORT_LABEL = 3


def lines_with_bans(text: str) -> Iterator[tuple[str, str | None]]:
    """Yield each line that is not empty, with the label that keeps it from being an order, if any does."""
    headings: list[tuple[int, str]] = []
    labels: list[tuple[int, str]] = []
    lines = text.split("\n")
    for line, below in zip_longest(lines, lines[1:], fillvalue=""):
        if not line.strip() or _UNDERLINE.fullmatch(line):
            continue
        opening = _OPENING.match(line)
        indent, is_item = (len(opening[1]), bool(opening[2])) if opening else (0, False)
        written = line[opening.end() if opening else 0 :].strip()
        if heading := _heading(line, "" if is_item or "@" in line else below):
            headings, labels = [*(each for each in headings if each[0] < heading[0]), heading], []
        else:
            # A paragraph's label reaches the list or the imports below it, and a bullet what is nested in it.
            is_listed = written.startswith("@") or ("@" in written and len(labels) == 1)
            depth = indent + 1 if is_item or indent or is_listed else 0
            label = _label(written, is_item=is_item)
            labels = [*(each for each in labels if each[0] < depth), (depth, label)]
        titles = (name for level, name in headings if level > 1 or not _is_a_banner(name))
        yield line, _ban_among([*titles, *(name for _, name in labels)])


def _heading(line: str, below: str) -> tuple[int, str] | None:
    if marked := _HEADING.match(line):
        return len(marked[1]), marked[2].strip("*_# ")
    return (1 if below[0] == "=" else 2, line.strip("*_ ")) if _UNDERLINE.fullmatch(below) else None


def _label(written: str, *, is_item: bool) -> str:
    """Return the words with which a line introduces what follows, or none if it is a sentence of its own."""
    words = written.partition("@")[0].strip("*_ ")
    if words.endswith((":", "：")):
        return words
    is_label = len(words.split()) <= _SHORT_LABEL or (not is_item and written.endswith("**"))
    return words if is_label and not _is_a_banner(words) else ""


def _is_a_banner(label: str) -> bool:
    return protects_a_text(stance_of(label))


def _ban_among(labels: list[str]) -> str | None:
    """Return the innermost label that takes a stance, unless it asks for what stands below it."""
    for label in reversed(labels):
        if stance := stance_of(label):
            return None if stance.kind in ("do", "always") else label.rstrip(":：")
    return None

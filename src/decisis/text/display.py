"""Prepares text for a message: shortened, counted, and safe to print."""

import re

# Control characters, and those that reorder text.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def shorten(text: str, width: int = 80) -> str:
    """Return the text on one line, cut to the width with an ellipsis."""
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Return a count with its noun in the right number, such as "1 file" or "2,000 files"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def printable(text: str) -> str:
    """Return the text with control characters replaced, so that it is safe to print.

    Anyone who can edit a file could put into an entry what a terminal would act on.
    """
    return UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def with_reason(text: str, reason: str) -> str:
    """Return a text followed by its reason, if it has one."""
    return f"{text}: {reason}" if reason else text

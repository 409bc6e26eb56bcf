"""Exit statuses, JSON, and text that is safe to print."""

import re
import sys
from typing import Any

import click

DONE, FOUND, BAD_INPUT, FAILED, INTERRUPTED = 0, 1, 2, 3, 130

# Control characters, and those that reorder text. Anyone who can edit a file could put them in an entry.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def safe(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def warn(message: str) -> None:
    click.echo(safe(message), err=True)


def print_json(result: Any) -> None:
    import msgspec

    click.echo(escaped(msgspec.json.encode(result).decode()).encode())


def escaped(json: str) -> str:
    """The same JSON value, with nothing in it that a terminal would act on."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match.group()):04x}", json)


def is_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))

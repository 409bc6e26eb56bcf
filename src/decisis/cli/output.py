"""Exit statuses, JSON, and text that is safe to print."""

import sys
from typing import Any

import click

from decisis.text.sentences import UNPRINTABLE, printable

DONE, FOUND, BAD_INPUT, FAILED, INTERRUPTED = 0, 1, 2, 3, 130


def warn(message: str) -> None:
    click.echo(printable(message), err=True)


def print_json(result: Any) -> None:
    import msgspec

    click.echo(escaped(msgspec.json.encode(result).decode()).encode())


def escaped(json: str) -> str:
    """The same JSON value, with nothing in it that a terminal would act on."""
    return UNPRINTABLE.sub(lambda match: f"\\u{ord(match.group()):04x}", json)


def is_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))

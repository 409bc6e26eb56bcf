"""Holds the exit statuses, and prints warnings and JSON so that they cannot control a terminal."""

import sys
from typing import Any

import click

from decisis.text.display import UNPRINTABLE, printable

DONE, FOUND, BAD_INPUT, FAILED, INTERRUPTED = 0, 1, 2, 3, 130


def warn(message: str) -> None:
    """Print a message on stderr, with its control characters made harmless."""
    click.echo(printable(message), err=True)


def print_json(result: Any) -> None:
    """Print a value as one line of JSON, in UTF-8."""
    from decisis.reports.encoding import json_of

    click.echo(escaped(json_of(result).decode()).encode())


def escaped(json: str) -> str:
    """Return the same JSON, with each character that a terminal would act on written as an escape."""
    return UNPRINTABLE.sub(lambda match: f"\\u{ord(match.group()):04x}", json)


def is_terminal() -> bool:
    """Return whether both standard input and standard output are a terminal."""
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))

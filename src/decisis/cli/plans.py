"""Gets the text that `check` is asked about from its argument, from a file or from standard input."""

import os
import re
import sys
from pathlib import Path

from decisis.readers.decoding import decode, plain_spaces, read_bytes
from decisis.records.errors import InputError
from decisis.records.limits import MAX_DOCUMENT_BYTES

STDIN = "-"
_FILE = re.compile(r"\S+\.(?:md|markdown|mdx|txt)", re.I)


def is_piped() -> bool:
    """Return whether standard input is a pipe or a file, and not a person."""
    return sys.stdin is not None and not sys.stdin.isatty()


def text_of(argument: str) -> str:
    """Return the text that an argument is, or that it names. Raises InputError.

    "Update README.md" is a text. A mistyped "plna.md" is an error, since checking its name would look clean.
    """
    if argument == STDIN:
        if sys.stdin is None:
            raise InputError("Standard input is closed.")
        return plain_spaces(decode(sys.stdin.buffer.read(MAX_DOCUMENT_BYTES), "standard input"))
    exists = os.path.exists(argument) and not os.path.isdir(argument)  # noqa: PTH110, PTH112 (they never raise)
    if exists or _FILE.fullmatch(argument):
        raw = read_bytes(Path(argument), argument, MAX_DOCUMENT_BYTES, pipes=True)
        return plain_spaces(decode(raw, argument))
    return argument

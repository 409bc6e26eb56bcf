"""Opens a file or standard input as plain bytes, whether or not it is gzipped."""

import codecs
import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from decisis.readers.pipes import rejoined
from decisis.records.errors import cause
from decisis.system.readers.nodes import BrokenInput

STDIN = "-"
HEAD_BYTES = 65_536
"""How much of the start of a file is examined to tell its format."""


@contextmanager
def open_unzipped(path: Path, ref: str) -> Iterator[tuple[IO[bytes], bytes]]:
    """Open the file, and yield a stream of all its unzipped bytes together with the first of them.

    A UTF-8 byte order mark is dropped. Raises BrokenInput, also if reading fails inside the `with` block.
    """
    try:
        with ExitStack() as stack:
            rest: IO[bytes] | gzip.GzipFile
            rest = sys.stdin.buffer if str(path) == STDIN else stack.enter_context(path.open("rb"))
            head = rest.read(HEAD_BYTES)
            if head.startswith(b"\x1f\x8b"):
                rest = gzip.GzipFile(fileobj=rejoined(head, rest))
                head = rest.read(HEAD_BYTES)
            head = head.removeprefix(codecs.BOM_UTF8)
            yield rejoined(head, rest), head
    except (OSError, EOFError, zlib.error) as error:
        raise BrokenInput(
            ref, 0, cause(error) if isinstance(error, OSError) else "its gzip data is damaged"
        ) from error

"""A file or a pipe as plain bytes, however it was packed."""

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
from decisis.system.readers.nodes import Broken

STDIN = "-"
HEAD = 65_536


@contextmanager
def opened(path: Path, ref: str) -> Iterator[tuple[IO[bytes], bytes]]:
    """Open the file, unzipped, and give it with its first bytes. Raises Broken."""
    try:
        with ExitStack() as stack:
            rest: IO[bytes] | gzip.GzipFile
            rest = sys.stdin.buffer if str(path) == STDIN else stack.enter_context(path.open("rb"))
            head = rest.read(HEAD)
            if head.startswith(b"\x1f\x8b"):
                rest = gzip.GzipFile(fileobj=rejoined(head, rest))
                head = rest.read(HEAD)
            head = head.removeprefix(codecs.BOM_UTF8)
            yield rejoined(head, rest), head
    except (OSError, EOFError, zlib.error) as error:
        raise Broken(
            ref, 0, cause(error) if isinstance(error, OSError) else "its gzip data is damaged"
        ) from error

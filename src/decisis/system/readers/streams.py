"""A file or a pipe as plain bytes, however it was packed."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from decisis.readers.decoding import decode
from decisis.records.errors import cause
from decisis.records.limits import MAX_TRACE_MESSAGE_BYTES
from decisis.system.readers.nodes import Broken

STDIN = "-"
HEAD = 65_536


class _Rejoined(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes] | gzip.GzipFile) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "bytearray | memoryview") -> int:  # type: ignore[override]
        chunk = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(chunk)] = chunk
        return len(chunk)


@contextmanager
def opened(path: Path, ref: str) -> Iterator[tuple[IO[bytes], bytes]]:
    """The file, unzipped and in UTF-8, and its first bytes."""
    try:
        with ExitStack() as stack:
            rest: IO[bytes] | gzip.GzipFile
            rest = sys.stdin.buffer if str(path) == STDIN else stack.enter_context(path.open("rb"))
            head = rest.read(HEAD)
            if head.startswith(b"\x1f\x8b"):
                rest = gzip.GzipFile(fileobj=io.BufferedReader(_Rejoined(head, rest)))
                head = rest.read(HEAD)
            if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or head[1:8:2] == b"\0\0\0\0":
                rest = io.BytesIO(decode(head + rest.read(MAX_TRACE_MESSAGE_BYTES), ref).encode())
                head = rest.read(HEAD)
            head = head.removeprefix(codecs.BOM_UTF8)
            yield io.BufferedReader(_Rejoined(head, rest), 1 << 18), head
    except (OSError, EOFError, zlib.error) as error:
        raise Broken(
            ref, 0, cause(error) if isinstance(error, OSError) else "its gzip data is damaged"
        ) from error

"""Lets a reader look at the first bytes of a stream that cannot seek."""

import gzip
import io
from typing import IO


def rejoined(head: bytes, rest: IO[bytes] | gzip.GzipFile) -> IO[bytes]:
    """Return one stream of the bytes that were read already, followed by the rest."""
    return io.BufferedReader(_Rejoined(head, rest), 1 << 18)


class _Rejoined(io.RawIOBase):
    def __init__(self, head: bytes, rest: IO[bytes] | gzip.GzipFile) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "bytearray | memoryview") -> int:  # type: ignore[override]
        chunk = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(chunk)] = chunk
        return len(chunk)

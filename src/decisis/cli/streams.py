"""Guards standard output and standard error, which may be closed, or lead to a full disk."""

import errno
import io
import os
import sys
from typing import Any, TextIO

from decisis.records.errors import cause


class OutputFailed(Exception):
    """Standard output could not be written. Not an OSError, on which click and rich would exit with 1."""

    def __init__(self, error: OSError) -> None:
        super().__init__(f"The output could not be written: {cause(error)}.")
        self.reader_left = isinstance(error, BrokenPipeError)


def guard_streams() -> None:
    """Replace both streams. A failure of the output raises OutputFailed, and one of stderr stops nothing."""
    sys.stdout, sys.stderr = _guarded(sys.stdout, vital=True), _guarded(sys.stderr, vital=False)


def _guarded(stream: TextIO | None, *, vital: bool) -> TextIO:
    if stream is None:
        return io.TextIOWrapper(io.BufferedWriter(_Guard(None, vital)), "utf-8", "replace")
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    guard = _Guard(getattr(stream.buffer, "raw", stream.buffer), vital)
    by_line = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(io.BufferedWriter(guard), stream.encoding, "replace", line_buffering=by_line)


class _Guard(io.RawIOBase):
    """Passes bytes on until that fails. Then it drops them, or Python would fail again as it exits."""

    def __init__(self, raw: Any, vital: bool) -> None:
        self._raw, self._vital, self._failed = raw, vital, False

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._raw is not None and bool(self._raw.isatty())

    def fileno(self) -> int:
        return super().fileno() if self._raw is None else int(self._raw.fileno())

    def write(self, data: Any) -> int | None:
        if self._failed:
            return len(data)
        try:
            if self._raw is None:
                raise OSError(errno.EBADF, os.strerror(errno.EBADF))
            written: int | None = self._raw.write(data)
        except OSError as error:
            self._failed = True
            if self._vital:
                raise OutputFailed(error) from error
            return len(data)
        return written

"""Bytes on disk to text, however an editor saved them."""

import codecs
import re
import stat
from pathlib import Path

from decisis.records.errors import InputError, cause
from decisis.records.limits import MAX_DOCUMENT_BYTES
from decisis.text.secrets import mask

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,30}m")
_INVISIBLE = re.compile("[\ufeff\u200b\u2060\xad]")
_ODD_SPACE = re.compile("[\xa0\u2007\u2009\u202f\u2028\u2029\x85]")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


class Unreadable(InputError):
    """A file that may hold a record, but cannot be read."""

    def __init__(self, ref: str, reason: str) -> None:
        super().__init__(f"Cannot read {ref}: {reason}.")
        self.reason = reason


class NotARecord(InputError):
    """A file that was read, and holds no decision."""

    def __init__(self, ref: str, reason: str) -> None:
        super().__init__(f"{ref} is not a decision record: {reason}.")
        self.reason = reason


def read_text(path: Path, ref: str) -> str:
    """A document's text, with secrets masked. Raises Unreadable."""
    return mask(plain_spaces(decode(read_bytes(path, ref, MAX_DOCUMENT_BYTES), ref)))


def read_bytes(path: Path, ref: str, limit: int, *, pipes: bool = False) -> bytes:
    """Raises Unreadable. A pipe is opened only on request, since one met by chance would block for ever."""
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode) and not (pipes and stat.S_ISFIFO(mode)):
            raise Unreadable(ref, "it is a folder" if stat.S_ISDIR(mode) else "it is not a regular file")
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise Unreadable(ref, cause(error)) from error
    if len(raw) > limit:
        raise Unreadable(ref, f"it is larger than {limit // 2**20} MB")
    return raw


def decode(raw: bytes, ref: str) -> str:
    """The text with `\\n` line ends and no control characters. Raises Unreadable for a binary file."""
    text = _characters(raw, ref).replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = without_colours(text)
    text, controls = _CONTROL.subn(lambda match: "\0" if match.group() == "\0" else "", text)
    if "\0" in text or controls > 3 + len(text) // 50:
        raise Unreadable(ref, "it is a binary file")
    return text.removeprefix("\ufeff")


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text)


def plain_spaces(text: str) -> str:
    """Without the look-alike spaces that stop `## Status` from being a heading."""
    return text if text.isascii() else _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text))


def _characters(raw: bytes, ref: str) -> str:
    if encoding := _wide_encoding(raw):
        try:
            return raw.decode(encoding)
        except UnicodeDecodeError as error:
            raise Unreadable(ref, f"it is not valid {encoding.upper()} text") from error
    # Byte by byte, so that one pasted Windows quote does not garble the UTF-8 around it.
    text = raw.decode("utf-8", "surrogateescape")
    return _ESCAPED_BYTE.sub(lambda m: bytes([ord(m.group()) - 0xDC00]).decode("cp1252", "replace"), text)


def _wide_encoding(raw: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return encoding
    even, odd = raw[0:400:2], raw[1:400:2]
    if odd.count(0) > 0.7 * len(odd) and 0 not in even:
        return "utf-16-le"
    if even.count(0) > 0.7 * len(even) and 0 not in odd:
        return "utf-16-be"
    return None

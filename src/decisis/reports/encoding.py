"""Makes text and results fit to send, though a file's name may hold bytes that are not Unicode."""

import re
from typing import Any

import msgspec

from decisis.text.display import printable

_SURROGATES = re.compile("[\ud800-\udfff]")


def displayable(text: str) -> str:
    """Return the text without control characters, and without what UTF-8 cannot encode."""
    return _SURROGATES.sub("\ufffd", printable(text))


def one_line(text: str) -> str:
    """Return the text as `displayable` does, on one line, so that no part passes for other output."""
    return " ".join(displayable(text).splitlines())


def json_of(result: object) -> bytes:
    """Return a result as JSON, with what UTF-8 cannot encode replaced."""
    try:
        return msgspec.json.encode(result)
    except UnicodeEncodeError:  # Mending is too slow to do every time.
        return msgspec.json.encode(_mended(msgspec.to_builtins(result)))


def _mended(value: Any) -> Any:
    match value:
        case str():
            return value if value.isascii() else _SURROGATES.sub("\ufffd", value)
        case dict():
            return {_mended(key): _mended(each) for key, each in value.items()}
        case list() | tuple():
            return [_mended(each) for each in value]
    return value

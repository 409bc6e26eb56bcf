"""Makes and abbreviates the ids of entries, claims, questions and writes."""

import base64
import hashlib


def digest(*parts: str) -> str:
    """Return a hash of the parts in twelve characters, which is the same on every machine."""
    raw = hashlib.sha256("\0".join(parts).encode("utf-8", "replace")).digest()
    return base64.b32encode(raw[:10]).decode().lower()[:12]


def short_id(identifier: str) -> str:
    """Return the prefix of an id that is shown to people."""
    return identifier[:6]

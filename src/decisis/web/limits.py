"""Limits the size of a request's body and the rate of requests."""

import math
import time
import zlib

from starlette.requests import Request

from decisis.web.errors import Refused

BODY_BYTES = 4 << 20
TRACE_BYTES = 20 << 20
_MOST_CALLERS = 10_000


async def body_of(request: Request, limit: int = BODY_BYTES) -> bytes:
    """Return the request's body, decompressed. Raises Refused if it is too large or cannot be unpacked.

    The limit holds before and after decompression, and unpacking stops as soon as it is passed.
    """
    encoding = request.headers.get("content-encoding", "identity").strip().lower()
    if encoding not in ("identity", "gzip"):
        raise Refused(415, "The only compression that is understood is gzip.")
    too_large, body = Refused(413, f"The body is larger than {limit >> 20} MB."), bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    if encoding == "identity":
        return bytes(body)
    plain, rest = bytearray(), bytes(body)
    for _ in range(100):  # A gzip stream may be several, one after the other.
        unpacker = zlib.decompressobj(wbits=31)
        try:
            plain += unpacker.decompress(rest, limit + 1 - len(plain))
        except zlib.error:
            break
        if len(plain) > limit:
            raise too_large
        if not unpacker.eof:
            break
        if not (rest := unpacker.unused_data):
            return bytes(plain)
    raise Refused(400, "The body's gzip data is damaged or cut short.")


class RateLimit:
    """A limit on each caller's requests: a token bucket that holds a minute's worth and refills evenly."""

    def __init__(self, per_minute: int) -> None:
        self._size = per_minute
        self._buckets: dict[str, tuple[float, float]] = {}

    def spend(self, caller: str) -> None:
        """Count one request. Raises Refused, with the time to wait, if the caller has none left."""
        now, per_second = time.monotonic(), self._size / 60
        left, since = self._buckets.pop(caller, (self._size, now))
        left = min(self._size, left + (now - since) * per_second)
        self._buckets[caller] = (left - 1 if left >= 1 else left, now)
        if len(self._buckets) > _MOST_CALLERS:
            del self._buckets[next(iter(self._buckets))]
        if left < 1:
            wait = math.ceil((1 - left) / per_second)
            raise Refused(429, f"Too many requests; wait {wait} s.", {"Retry-After": str(wait)})

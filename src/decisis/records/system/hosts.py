"""Classifies host names and IP addresses as local, private, internal or public."""

import re
from functools import lru_cache
from ipaddress import ip_address
from typing import Literal

HostClass = Literal["local", "private-address", "internal", "public"]

_HOST = re.compile(r"[a-z0-9_](?:[a-z0-9_-]{0,62})(?:\.[a-z0-9_][a-z0-9_-]{0,62}){0,12}")
# `orders.shop` is more often a Service and its namespace than a domain, so only these endings are public.
_PUBLIC = re.compile(
    r".+\.(?:com|org|net|edu|gov|mil|int|info|biz|xyz|aws|goog|google|example|(?!ns|db|qa|ci|cd|ml)[a-z]{2})"
    r"|[^.]+\.[^.]+\.(?:.+\.)?(?:app|dev|cloud|run|tech|online|site)"
)
_CONTROL_PLANE = re.compile(
    r"kubernetes(?:\.default)?|kube-apiserver|169\.254\.169\.254|metadata\.google\.internal"
)


@lru_cache(maxsize=4096)
def host_class(host: str) -> HostClass | None:
    """Return the class of a lower-case host name or an IP address, or None if the text is neither."""
    try:
        address = ip_address(host)
    except ValueError:
        if not _HOST.fullmatch(host) or not re.search("[a-z]", host.rpartition(".")[2]):
            return None
        if host == "localhost" or host.endswith(".localhost"):
            return "local"
        return "public" if _PUBLIC.fullmatch(host) else "internal"
    if address.is_loopback or address.is_unspecified:
        return "local"
    return "public" if address.is_global or is_control_plane(host) else "private-address"


def is_control_plane(host: str) -> bool:
    """Return whether the host is the cluster's API or the cloud's metadata service, which has credentials."""
    return bool(_CONTROL_PLANE.fullmatch(host))

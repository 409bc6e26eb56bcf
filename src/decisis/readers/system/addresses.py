"""The hosts that a setting names. Nothing else of its value is kept, so no password in it can be."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from decisis.records.hosts import host_class
from decisis.records.secrets import is_secret_key, key_words, mask
from decisis.records.technology import technology_of

_LONGEST = 8192
_SURE = frozenset(
    [
        "host",
        "hosts",
        "hostname",
        "addr",
        "address",
        "addresses",
        "endpoint",
        "endpoints",
        "url",
        "urls",
        "uri",
        "dsn",
    ]
)
_LIKELY = frozenset(
    [
        "server",
        "servers",
        "service",
        "svc",
        "broker",
        "brokers",
        "upstream",
        "backend",
        "nodes",
        "seeds",
        "target",
        "source",
        "master",
        "peers",
    ]
)
# These hold addresses too, but nobody dials them.
_NOT_DIALLED = re.compile(
    r"\b(?:cors|origins?|allowed|allow|trusted|whitelist|allowlist|no proxy|advertised?|listen|listeners?"
    r"|bind|redirect|callback|image|audience|virtual host|vhost|site|root url|external url|public url)\b"
)
_TOKEN = re.compile(r"""[^\s;"'`]+""")
_SETTING = re.compile(r"(?:-D|-*)([\w.-]{1,200})=(.*)")
_URL = re.compile(r"(?:\A|,)(?:jdbc:)?([a-z][a-z0-9]{0,30})[a-z0-9+.-]{0,30}:///?", re.I)
_AUTHORITY = re.compile(r"(?:tcp:)?(?:\[([0-9a-f:]+)\]|([\w.-]+?))\.?(?::(\d{1,5}))?", re.I)
_AFTER_USER = re.compile(r"@(?:tcp\(|//)?([\w.-]+:\d{2,5})")
_NOT_NETWORK = frozenset({"file", "unix", "sqlite", "classpath", "s3", "s3a", "gs", "secret", "vault", "op"})


class Address(NamedTuple):
    """One that is not `sure` may be a mere word, and counts only if something has that name."""

    host: str
    sure: bool = True
    technology: str = ""


def in_setting(key: str, value: str) -> list[Address]:
    if is_secret_key(key) or _NOT_DIALLED.search(" ".join(key_words(key))) or len(value) > _LONGEST:
        return []
    tokens = _TOKEN.findall(value)
    found = (each for token in tokens for each in _in_token(key, token, alone=len(tokens) == 1))
    return [each for each in dict.fromkeys(found) if host_class(each.host) not in (None, "local")]


def in_arguments(arguments: Iterable[str]) -> list[tuple[str, Address]]:
    """Those given to a flag, with the flag. A bare address on a command line is too often a health check."""
    tokens = [token for each in arguments for token in _TOKEN.findall(each[:_LONGEST])]
    settings = [
        (flag, following) if "=" not in flag else tuple(flag.split("=", 1))
        for flag, following in pairwise([*tokens, ""])
        if flag.startswith(("--", "-D")) or (flag.startswith("-") and "=" in flag)
    ]
    return [(key[:80], address) for key, value in settings for address in in_setting(key, value)]


def of_url(url: str) -> str:
    """The host of a URL, a connection string or a bare authority, or nothing."""
    found = next(_in_urls(url) if "://" in url else iter(in_setting("host", url)), None)
    return found.host if found else ""


def _in_token(key: str, token: str, *, alone: bool) -> Iterator[Address]:
    if setting := _SETTING.fullmatch(token):
        if not _SETTING.fullmatch(setting[2]):
            yield from in_setting(setting[1], setting[2])
    elif "://" in token:
        yield from _in_urls(token)
    elif "@" in token:
        yield from (Address(host.rpartition(":")[0].lower()) for host in _AFTER_USER.findall(token))
    else:
        last = [word for word in key_words(key) if not word.isdigit()][-1:]
        sure, likely = bool(_SURE.intersection(last)), bool(_LIKELY.intersection(last))
        for piece in token.split(","):
            host, port = _host_and_port(piece.partition("/")[0] if sure or likely else piece)
            in_cluster = host.endswith((".svc", ".cluster.local"))
            if mask(piece) == piece and (len(port) > 1 or in_cluster or (alone and (sure or likely))):
                yield Address(host, sure or in_cluster or (likely and bool(port)))


def _in_urls(text: str) -> Iterator[Address]:
    _, *found = _URL.split(text.strip("[]{}(),"))
    for scheme, rest in zip(found[::2], found[1::2], strict=True):
        scheme, first = scheme.lower(), re.split("[/?#;]", rest, maxsplit=1)[0]
        # A password may hold a slash. Only on the web is an @ further on more likely part of the path.
        if "@" in rest and not (scheme.startswith("http") and "@" not in first and _host_and_port(first)[0]):
            before_query = (
                rest if "@" not in rest.partition("?")[0] and ":" in first else rest.partition("?")[0]
            )
            first = re.split("[/?#;]", before_query.rpartition("@")[2], maxsplit=1)[0]
        for piece in first.split(",") if scheme not in _NOT_NETWORK else ():
            if host := _host_and_port(piece)[0]:
                yield Address(host, technology=technology_of(scheme))


def _host_and_port(text: str) -> tuple[str, str]:
    found = _AUTHORITY.fullmatch(text) if len(text) < 270 else None
    return ((found[1] or found[2]).lower(), found[3] or "") if found else ("", "")

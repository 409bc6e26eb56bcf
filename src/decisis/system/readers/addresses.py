"""Finds the hosts that a setting names. Nothing else of its value is kept, so no password in it is stored."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from decisis.records.system.hosts import host_class
from decisis.records.system.technology import technology_of
from decisis.text.secrets import is_secret_key, key_words, mask

_MAX_VALUE_CHARS = 8192
_ADDRESS_KEY = re.compile(r"(?:host(?:s|name)?|addr(?:ess(?:es)?)?|endpoints?|ur[il]s?|dsn)\d*(?: \d+)?$")
_LIKELY_ADDRESS_KEY = re.compile(
    r"\b(?:servers?|service|svc|brokers?|upstream|dns|backend|nodes|seeds|target|source|master|peers)"
    r"(?: \d+)?$"
    r"|\b(?:host|addr|address|endpoint) (?!name|header|port)\w+$"
)
# These settings hold addresses that the service does not call. Most are its own.
_NOT_CALLED_KEY = re.compile(
    r"\b(?:cors|origins?|allowed|allow|trusted|whitelist|allowlist|no proxy|advertised?|listen|listeners?"
    r"|bind|redirect|audience|virtual host|vhost|letsencrypt|(?:root|external|public|callback) ur[il])\b"
    r"|^(?:(?:app|site|nextauth) url|hostname)$|\bimage(?: name| tag)?$"
)
_PLACEHOLDER = re.compile(r"true|false|none|null|nil|off|no|disabled|default|auto|changeme|todo|unset")
_TOKEN = re.compile(r"""[^\s;"'`]+""")
_SETTING = re.compile(r"(?:-D|-*|mysql:|pgsql:)([\w.-]{1,200})=(.*)")
_URL = re.compile(r"(?:\A|,)(?:jdbc:)?([a-z][a-z0-9]{0,30})[a-z0-9+.-]{0,30}:(?:(?<=dns:|xds:)/)?//", re.I)
_AUTHORITY = re.compile(r"(?:tcp:)?(?:\[([0-9a-f:]+)\]|([\w.-]+?))\.?(?:[:#](\d{1,5}))?", re.I)
_AFTER_USER = re.compile(r"@tcp\(([\w.-]+)|@(?://)?([\w.-]+):\d{2,5}")
# URLs such as `slack://TOKEN` have a secret in place of a host. So unless the scheme is one of these, or a
# store's, a host counts only if it has a port.
_NETWORK_SCHEME = re.compile(r"https?|wss?|grpcs?|tcp|udp|dns|xds|smtps?|ldaps?|s?ftp|bolt|couchbases?")


class Address(NamedTuple):
    """A host that a setting names."""

    host: str
    sure: bool = True
    """Whether it is certainly a host. If not, it counts only if some resource has that name."""
    technology: str = ""
    """The technology of the store there, if the URL's scheme shows it."""


def addresses_in_setting(key: str, value: str) -> list[Address]:
    """Return the hosts that a setting's value names, apart from the local machine.

    A key that suggests a secret gives none unless its value is an HTTP URL. Nor does a key for an address
    that is not called, such as `CORS_ORIGIN`.
    """
    secret = is_secret_key(key) and not value.startswith(("http://", "https://"))
    if secret or _NOT_CALLED_KEY.search(" ".join(key_words(key))) or len(value) > _MAX_VALUE_CHARS:
        return []
    tokens = _TOKEN.findall(value)
    found = (each for token in tokens for each in _addresses_in_token(key, token, alone=len(tokens) == 1))
    return [each for each in dict.fromkeys(found) if host_class(each.host) not in (None, "local")]


def addresses_in_arguments(arguments: Iterable[str]) -> list[tuple[str, Address]]:
    """Return each address that a command line gives to a flag, as (flag, address).

    An address with no flag is left out, since it is too often a health check.
    """
    tokens = [token for each in arguments for token in _TOKEN.findall(each[:_MAX_VALUE_CHARS])]
    settings = [
        (flag, following) if "=" not in flag else tuple(flag.split("=", 1))
        for flag, following in pairwise([*tokens, ""])
        if flag.startswith(("--", "-D"))
        or (flag.startswith("-") and ("=" in flag or technology_of(following.partition("://")[0])))
    ]
    return [(key[:80], address) for key, value in settings for address in addresses_in_setting(key, value)]


def host_of_url(url: str) -> str:
    """Return the host of a URL, a connection string or a bare `host:port`, or an empty string."""
    found = next(_addresses_in_urls(url) if "://" in url else iter(addresses_in_setting("host", url)), None)
    return found.host if found else ""


def _addresses_in_token(key: str, token: str, *, alone: bool) -> Iterator[Address]:
    """Yield the addresses in one word of a value. `alone` says that it is the only word."""
    if setting := _SETTING.fullmatch(token):
        if not _SETTING.fullmatch(setting[2]):
            yield from addresses_in_setting(setting[1], setting[2])
    elif "://" in token:
        yield from _addresses_in_urls(token)
    elif "@" in token:
        yield from (Address("".join(host).lower()) for host in _AFTER_USER.findall(token))
    else:
        words = " ".join(key_words(key))
        sure, likely = bool(_ADDRESS_KEY.search(words)), bool(_LIKELY_ADDRESS_KEY.search(words))
        for piece in token.split(","):
            host, port = _host_and_port(piece.partition("/")[0] if sure or likely else piece)
            in_cluster = host.endswith((".svc", ".cluster.local"))
            bare = alone and (sure or likely) and not _PLACEHOLDER.fullmatch(host)
            if mask(piece) == piece and (len(port) > 1 or in_cluster or bare):
                yield Address(host, sure or in_cluster or (likely and bool(port)))


def _addresses_in_urls(text: str) -> Iterator[Address]:
    _, *found = _URL.split(text.strip("[]{}(),"))
    for scheme, rest in zip(found[::2], found[1::2], strict=True):
        scheme, authority = scheme.lower(), re.split("[/?#;]", rest, maxsplit=1)[0]
        # A password may hold a slash, so the host follows the last @. Only in an HTTP URL is an @ after
        # the first slash more likely to be part of the path.
        if "@" in rest and not (
            scheme.startswith("http") and "@" not in authority and _host_and_port(authority)[0]
        ):
            last = re.split(r"\?\w+=", rest, maxsplit=1)[0] if "@" in rest.partition("?")[0] else rest
            authority = re.split("[/?#;]", last.rpartition("@")[2], maxsplit=1)[0]
        for host, port in map(_host_and_port, authority.split(",")):
            if host and (port or technology_of(scheme) or _NETWORK_SCHEME.fullmatch(scheme)):
                yield Address(host, technology=technology_of(scheme))


def _host_and_port(text: str) -> tuple[str, str]:
    found = _AUTHORITY.fullmatch(text) if len(text) < 270 else None
    return ((found[1] or found[2]).lower(), found[3] or "") if found else ("", "")

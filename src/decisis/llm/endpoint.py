"""Reads from the environment which model to call, where, and with which key."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from decisis.records.errors import InputError

DEFAULT_TIMEOUT = 60.0
MAX_TIMEOUT = 3600.0
_VENDORS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_VISIBLE_ASCII = re.compile(r"[!-~]+")


@dataclass(frozen=True)
class Endpoint:
    """A model, the server that runs it, the key for that server and the timeout in seconds."""

    provider: str
    model: str
    url: str
    key: str | None = field(default=None, repr=False)
    timeout: float = DEFAULT_TIMEOUT

    @property
    def is_vendor(self) -> bool:
        """Whether the URL is the provider's own, and so may be sent that provider's credentials."""
        return self.url == _VENDORS[self.provider]


def read_endpoint(environment: Mapping[str, str]) -> Endpoint | None:
    """Return the endpoint that the DECISIS_LLM variables describe, or None if DECISIS_LLM is not set.

    Raises InputError, which never repeats a value, since a key may have been pasted into the wrong variable.
    """
    choice = _setting(environment, "DECISIS_LLM")
    if not choice:
        return None
    provider, _, model = choice.partition(":")
    if provider not in _VENDORS or not model.strip() or not model.isprintable():
        raise InputError("DECISIS_LLM must be openai:MODEL or anthropic:MODEL.")
    url = _url(provider, _setting(environment, "DECISIS_LLM_URL"))
    timeout = _timeout(_setting(environment, "DECISIS_LLM_TIMEOUT"))
    return Endpoint(provider, model.strip(), url, _key(provider, url, environment), timeout)


def _setting(environment: Mapping[str, str], name: str) -> str:
    return environment.get(name, "").strip()


def _url(provider: str, given: str) -> str:
    if not given:
        return _VENDORS[provider]
    if not _is_plain_url(given):
        raise InputError(
            "DECISIS_LLM_URL must be an http or https URL with no user, password or query; "
            "a key goes in DECISIS_LLM_KEY."
        )
    url = given.rstrip("/")
    # Servers document their address with and without /v1, and only Anthropic's client adds it.
    if provider == "anthropic":
        return url.removesuffix("/v1")
    return url if urlsplit(url).path else f"{url}/v1"


def _is_plain_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        reachable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    has_extras = "@" in parts.netloc or any(mark in url for mark in "?#\\")
    return reachable and not has_extras and bool(_VISIBLE_ASCII.fullmatch(url))


def _key(provider: str, url: str, environment: Mapping[str, str]) -> str | None:
    """Return DECISIS_LLM_KEY, or else the vendor's own key if the request goes to that vendor."""
    name = "DECISIS_LLM_KEY"
    for_vendor = url == _VENDORS[provider] == _server_of_vendor_key(provider, environment)
    if not _setting(environment, name) and for_vendor:
        name = f"{provider.upper()}_API_KEY"
    key = _setting(environment, name)
    if key and not _VISIBLE_ASCII.fullmatch(key):
        raise InputError(f"{name} must be one word of ASCII characters.")
    return key or None


def _server_of_vendor_key(provider: str, environment: Mapping[str, str]) -> str:
    """Return the URL that the key in OPENAI_API_KEY or ANTHROPIC_API_KEY is meant for.

    Where the SDK's own base URL names a gateway, the key beside it is the gateway's, not the vendor's.
    """
    return _setting(environment, f"{provider.upper()}_BASE_URL").rstrip("/") or _VENDORS[provider]


def _timeout(given: str) -> float:
    if not given:
        return DEFAULT_TIMEOUT
    if not re.fullmatch(r"[0-9]*\.?[0-9]+", given) or not 0 < float(given) <= MAX_TIMEOUT:
        raise InputError(f"DECISIS_LLM_TIMEOUT must be seconds, above 0 and at most {MAX_TIMEOUT:.0f}.")
    return float(given)

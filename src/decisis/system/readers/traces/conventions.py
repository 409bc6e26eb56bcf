"""Interprets a span's attributes, under OpenTelemetry's old names and its new ones.

Only what is read here is kept. Query strings, statements, headers and prompts never are.
"""

import re
from functools import lru_cache
from typing import Any

from decisis.records.system.graph import CallOutcome, Operation
from decisis.records.system.hosts import host_class
from decisis.records.system.shares import Name
from decisis.records.system.technology import technology_of
from decisis.system.readers.addresses import host_of_url
from decisis.system.readers.traces.spans import Attributes
from decisis.text.secrets import mask

_PLAIN_SEGMENT = re.compile(
    r"v\d{1,2}(?:(?:alpha|beta)\d?)?|[._]?[a-z]{1,20}(?:[._-][a-z]{1,20}){0,4}|oauth2|s3|"
)
_VERB = re.compile(r"\s*([A-Za-z]{2,16})(?:\s|$)")
_AUTHORITY = re.compile(r"[a-z]+://[^/?#@]*(?=/|$)")
_EMBEDDED_DATABASES = frozenset({"sqlite", "h2", "h2database", "hsqldb", "derby", "duckdb"})
_DENIED_RPC = frozenset({"7", "16", "PERMISSION_DENIED", "UNAUTHENTICATED"})
_MAX_NAME_CHARS = 128
UNKNOWN_OPERATION = Operation("", "")


def operation_of(attributes: Attributes, failed: bool) -> Operation:
    """Return the database, messaging, RPC or HTTP operation that a span's attributes describe."""
    get = attributes.get
    if system := get("db.system.name") or get("db.system"):
        named = get("db.operation.name") or get("db.operation") or get("db.query.text") or get("db.statement")
        verb = _VERB.match(str(named or ""))
        return _operation(_technology(system), verb[1].upper() if verb else "", "error" if failed else "ok")
    if system := get("messaging.system"):
        action = get("messaging.operation.type") or get("messaging.operation") or ""
        topic = get("messaging.destination.template") or get("messaging.destination.name")
        name = f"{action} {_without_ids(str(topic or get('messaging.destination') or ''))}"
        return _operation(_technology(system), name.strip(), "error" if failed else "ok")
    if system := get("rpc.system.name") or get("rpc.system"):
        denied = str(get("rpc.status_code") or get("rpc.grpc.status_code")) in _DENIED_RPC
        name = "/".join(str(each) for each in (get("rpc.service"), get("rpc.method")) if each)
        return _operation(str(system), name, "denied" if denied else "error" if failed else "ok")
    if method := get("http.request.method") or get("http.method"):
        # A 4xx leaves a server span's status unset.
        code = str(get("http.response.status_code") or get("http.status_code"))
        outcome: CallOutcome = (
            "denied" if code in ("401", "403") else "error" if failed or code[0] in "45" else "ok"
        )
        if not (route := get("http.route") or get("url.template")):
            route = _route(
                str(get("url.path") or get("http.target") or get("url.full") or get("http.url") or "")
            )
        return _operation("http", f"{method} {route}".partition("?")[0].strip(), outcome)
    return Operation("", "", "error") if failed else UNKNOWN_OPERATION


def peer_of(attributes: Attributes, namespace: str) -> tuple[Name | None, str]:
    """Return the service or host that a client span called, and its technology if it is a store.

    The name is None if the span gives none that is of use, or its database runs inside the process.
    """
    get = attributes.get
    system = get("db.system.name") or get("db.system") or get("messaging.system")
    technology = _technology(system) if system else ""
    if technology in _EMBEDDED_DATABASES:
        return None, ""
    if named := get("service.peer.name") or get("peer.service"):
        return _name(named, namespace), technology
    host = get("server.address") or get("net.peer.name")
    if not host and (cluster := str(get("upstream_cluster") or "")).startswith("outbound|"):
        host = cluster.rpartition("|")[2]
    if not host and (url := str(get("url.full") or get("http.url") or get("db.connection_string") or "")):
        found = _AUTHORITY.match(url)
        host = found[0] if found else host_of_url(url[:2000])
    host = host or get("network.peer.address") or get("net.peer.ip") or get("net.sock.peer.addr")
    return _host(str(host or ""), namespace, technology), technology


@lru_cache(maxsize=4096)
def _host(address: str, namespace: str, technology: str) -> Name | None:
    """Return the name for an address, or else for the store's technology, or None.

    A private IP address is not used, since it will belong to another pod tomorrow.
    """
    host = address if host_class(address) else host_of_url(address)
    if host_class(host) in ("internal", "public") and mask(host) == host:
        return Name(host, "host", namespace)
    return Name(technology, "name", namespace) if technology else None


@lru_cache(maxsize=4096)
def _name(text: Any, namespace: str) -> Name:
    return Name(safe_label(text), "name", namespace)


@lru_cache(maxsize=256)
def _technology(name: Any) -> str:
    return technology_of(str(name).rpartition(".")[2].replace("_", "")) or safe_label(name).lower()


@lru_cache(maxsize=8192)
def _operation(protocol: str, name: str, outcome: CallOutcome) -> Operation:
    return Operation(safe_label(protocol), safe_label(name), outcome)


def safe_label(value: object) -> str:
    """Return the value as one short line, with secrets masked."""
    return " ".join(mask(str(value)[:2000]).split())[:_MAX_NAME_CHARS]


def _route(url: str) -> str:
    """Return the first six segments of the URL's path, with `{id}` for each that is not a plain word."""
    path = url.partition("?")[0].partition("#")[0]
    if "://" in path:
        path = "/" + path.partition("://")[2].rpartition("@")[2].partition("/")[2]
    return "/".join(map(_segment, path.split("/", 7)[:7]))


@lru_cache(maxsize=8192)
def _segment(text: str) -> str:
    """Return the segment if it is a plain word, or else `{id}`. Raw paths hold ids, and sometimes a token."""
    return text if _PLAIN_SEGMENT.fullmatch(text) else "{id}"


def _without_ids(topic: str) -> str:
    return re.sub(r"[^./:]*\d[^./:]*\d[^./:]*", "{id}", topic[:200])

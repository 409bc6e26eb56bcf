"""Decodes spans from OTLP (JSON and protobuf), Tempo and Jaeger exports, one message at a time."""

import base64
import binascii
import io
from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple

import msgspec
from msgspec import Raw, Struct

from decisis.records.limits import MAX_TRACE_MESSAGE_BYTES
from decisis.system.readers.nodes import BrokenInput

SERVER, CLIENT, PRODUCER, CONSUMER = 2, 3, 4, 5
_KIND_NAMES = {"server": SERVER, "client": CLIENT, "producer": PRODUCER, "consumer": CONSUMER}
_KINDS: dict[Any, int] = {
    spelling: number
    for name, number in _KIND_NAMES.items()
    for spelling in (number, str(number), name, name.upper(), f"SPAN_KIND_{name.upper()}")
}
_ERRORS = (2, "2", "STATUS_CODE_ERROR", "ERROR")
_TOO_LARGE = f"one message is larger than {MAX_TRACE_MESSAGE_BYTES >> 20} MB; export one request per line"

Attributes = dict[str, Any]


class Span(NamedTuple):
    """What is read of one span, whatever the format of its export."""

    key: str
    """The trace id and the span id, joined by a slash. It is empty if either is invalid."""
    parents: tuple[str, ...]
    """The keys of its parent and, for a consumer, of the spans that sent it messages."""
    kind: int
    """OTLP's number for its kind, such as `SERVER` or `CLIENT`."""
    failed: bool
    at: int
    """When it started, in seconds since 1970."""
    attributes: Attributes


class Batch(NamedTuple):
    """The spans of one process, with that process's attributes and their line in the file."""

    process: Attributes
    spans: Iterable[Span]
    line: int = 0


class _Json(Struct, rename="camel", gc=False):
    pass


class _Value(_Json):
    string_value: str | None = None
    int_value: int | float | str | None = None


class _Attribute(_Json):
    key: str = ""
    value: _Value | None = None


class _Status(_Json):
    code: int | str | None = 0


class _Link(_Json):
    trace_id: str = ""
    span_id: str = ""


class _Span(_Json):
    trace_id: str = ""
    span_id: str = ""
    parent_span_id: str | None = None
    kind: int | str | None = 0
    start_time_unix_nano: int | float | str | None = 0
    attributes: list[_Attribute] | None = None
    status: _Status | None = None
    links: list[_Link] | None = None


class _Scope(_Json):
    # Left raw, so that a large message is never in memory as objects.
    spans: list[Raw] | None = None


class _Process(_Json):
    attributes: list[_Attribute] | None = None


class _ResourceSpans(_Json):
    resource: _Process | None = None
    scope_spans: list[_Scope] | None = None
    instrumentation_library_spans: list[_Scope] | None = None


class _Request(_Json):
    resource_spans: list[_ResourceSpans] | None = None


class _Message(_Request):
    batches: list[_ResourceSpans] | None = None
    trace: "_Message | None" = None
    result: "_Message | None" = None
    data: list[Raw] | None = None


class _Tag(Struct):
    key: str
    value: Any = None


class _Reference(Struct, rename={"trace": "traceID", "span": "spanID", "kind": "refType"}):
    trace: str
    span: str
    kind: str = "CHILD_OF"


class _JaegerSpan(
    Struct, rename={"trace": "traceID", "span": "spanID", "process": "processID", "at": "startTime"}
):
    trace: str
    span: str
    process: str = ""
    at: int = 0
    references: list[_Reference] | None = None
    tags: list[_Tag] | None = None


class _JaegerProcess(_Json):
    service_name: str = ""
    tags: list[_Tag] | None = None


class _JaegerTrace(Struct):
    spans: list[_JaegerSpan]
    processes: dict[str, _JaegerProcess]


_MESSAGE, _SPAN = msgspec.json.Decoder(_Message), msgspec.json.Decoder(_Span)


def json_batches(stream: IO[bytes], ref: str) -> Iterator[Batch]:
    """Yield the batches of a JSON export, which is one message or has one on each line.

    Raises BrokenInput. Spans are decoded on demand, so iterating over a batch's spans can raise it too.
    """
    number, by_line = 0, False
    while line := stream.readline(MAX_TRACE_MESSAGE_BYTES + 1):
        number += 1
        if line.isspace():
            continue
        by_line = by_line or line[-200:].rstrip().endswith(b"}")
        if not by_line:
            line += stream.read(max(0, MAX_TRACE_MESSAGE_BYTES + 1 - len(line)))
        if len(line) > MAX_TRACE_MESSAGE_BYTES:
            raise BrokenInput(ref, number, _TOO_LARGE)
        place = number if by_line else 0
        try:
            message = _MESSAGE.decode(line)
            message = message.trace or message.result or message
            traces = [] if message.data is None else message.data
            if not (message.resource_spans or message.batches or traces) and b'"processes"' in line:
                traces = [Raw(line)]
            for trace in traces:
                yield from _jaeger_batches(msgspec.json.decode(trace, type=_JaegerTrace), place)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise BrokenInput(ref, place, f"it is not a trace export ({error})") from error
        yield from _otlp_batches(message.resource_spans or message.batches or [], ref, place)


def request_batches(body: bytes, ref: str, *, protobuf: bool) -> Iterator[Batch]:
    """Return the batches of exactly one OTLP request, in JSON or protobuf as stated. Raises BrokenInput.

    Unknown fields are ignored.
    """
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    try:
        if not protobuf:
            return _otlp_batches(msgspec.json.decode(body, type=_Request).resource_spans or [], ref, 0)
        request = ExportTraceServiceRequest.FromString(body)
    except (DecodeError, msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BrokenInput(
            ref, 0, f"it is cut short, or is not an OTLP request for traces ({error})"
        ) from error
    request.DiscardUnknownFields()
    return protobuf_batches(io.BytesIO(request.SerializeToString()), ref)


def _otlp_batches(found: list[_ResourceSpans], ref: str, line: int) -> Iterator[Batch]:
    for each in found:
        process = _attributes(each.resource.attributes) if each.resource else {}
        yield Batch(
            process,
            _otlp_spans(each.scope_spans or each.instrumentation_library_spans or [], ref, line),
            line,
        )


def _otlp_spans(scopes: list[_Scope], ref: str, line: int) -> Iterator[Span]:
    try:
        for scope in scopes:
            for span in map(_SPAN.decode, scope.spans or ()):
                kind, attributes = _KINDS.get(span.kind, 0), _attributes(span.attributes)
                parents = [_span_key(span.trace_id, span.parent_span_id)] if span.parent_span_id else []
                if span.links and _is_consumer(kind, attributes):
                    parents += [_span_key(link.trace_id, link.span_id) for link in span.links]
                failed = span.status is not None and span.status.code in _ERRORS
                at = int(span.start_time_unix_nano or 0) // 10**9
                yield Span(
                    _span_key(span.trace_id, span.span_id), tuple(parents), kind, failed, at, attributes
                )
    except (msgspec.DecodeError, ValueError) as error:
        raise BrokenInput(ref, line, f"a span is malformed ({error})") from error


def _attributes(found: list[_Attribute] | None) -> Attributes:
    return {each.key: value.string_value or value.int_value for each in found or () if (value := each.value)}


def _jaeger_batches(trace: _JaegerTrace, line: int) -> Iterator[Batch]:
    by_process: dict[str, list[Span]] = {}
    for span in trace.spans:
        tags = {tag.key: tag.value for tag in span.tags or () if isinstance(tag.value, str | int)}
        kind, references = _KINDS.get(tags.get("span.kind"), 0), span.references or []
        wanted = [each for each in references if each.kind == "CHILD_OF" or _is_consumer(kind, tags)]
        parents = tuple(_span_key(each.trace, each.span) for each in wanted)
        failed = tags.get("error") in (True, "true")
        found = Span(_span_key(span.trace, span.span), parents, kind, failed, span.at // 10**6, tags)
        by_process.setdefault(span.process, []).append(found)
    for key, spans in by_process.items():
        process = trace.processes.get(key, _JaegerProcess())
        tags = {tag.key: tag.value for tag in process.tags or () if isinstance(tag.value, str)}
        yield Batch(tags | {"service.name": process.service_name}, iter(spans), line)


def protobuf_batches(stream: IO[bytes], ref: str) -> Iterator[Batch]:
    """Yield the batches of an OTLP protobuf export. Raises BrokenInput.

    It is one request, or several that each follow their length, as the collector's file exporter writes them.
    """
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.trace.v1.trace_pb2 import ResourceSpans

    def plain(found: Any) -> Attributes:
        return {each.key: each.value.string_value or each.value.int_value for each in found}

    def spans(message: ResourceSpans) -> Iterator[Span]:
        for span in (span for scope in message.scope_spans for span in scope.spans):
            trace, attributes = span.trace_id.hex(), plain(span.attributes)
            parents = [_span_key(trace, span.parent_span_id.hex())] if span.parent_span_id else []
            if _is_consumer(span.kind, attributes):
                parents += [_span_key(link.trace_id.hex(), link.span_id.hex()) for link in span.links]
            failed, at = span.status.code == 2, span.start_time_unix_nano // 10**9
            yield Span(
                _span_key(trace, span.span_id.hex()), tuple(parents), span.kind, failed, at, attributes
            )

    try:
        for message in map(ResourceSpans.FromString, _resource_spans(stream, ref)):
            yield Batch(plain(message.resource.attributes), spans(message))
    except DecodeError as error:
        raise BrokenInput(ref, 0, "it is not OTLP protobuf for traces") from error


def _resource_spans(stream: IO[bytes], ref: str) -> Iterator[bytes]:
    """Yield the bytes of each `ResourceSpans` message, skipping the four-byte length before a request.

    A request is nothing but that one repeated field, so it never has to be in memory whole.
    """
    while tag := stream.read(1):
        if tag != b"\n":
            if tag > b"\x09" or len(stream.read(3)) < 3:
                raise BrokenInput(ref, 0, "it is not OTLP protobuf for traces")
            continue
        size = 0
        for shift in range(0, 35, 7):
            byte = stream.read(1) or b"\xff"
            size |= (byte[0] & 0x7F) << shift
            if byte[0] < 0x80:
                break
        if size > MAX_TRACE_MESSAGE_BYTES or len(body := stream.read(size)) < size:
            raise BrokenInput(ref, 0, "it is cut short, or is not OTLP protobuf for traces")
        yield body


def _is_consumer(kind: int, attributes: Attributes) -> bool:
    """Return whether the span receives messages. Only then do its links point at the spans that sent them."""
    action = attributes.get("messaging.operation.type") or attributes.get("messaging.operation")
    return kind == CONSUMER or action in ("receive", "process")


def _span_key(trace: str, span: str) -> str:
    """Return `trace/span` in hexadecimal from ids in hexadecimal or base64, or an empty string if invalid."""
    if span.endswith("="):
        try:
            trace, span = base64.b64decode(trace).hex(), base64.b64decode(span).hex()
        except (binascii.Error, ValueError):
            return ""
    try:
        valid = int(trace, 16) and int(span, 16) and len(trace) <= 32 and len(span) <= 16
    except ValueError:
        return ""
    return f"{trace:0>32}/{span:0>16}".lower() if valid else ""

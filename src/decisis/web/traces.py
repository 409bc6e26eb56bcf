"""The receiver for OTLP over HTTP. Its replies are in the request's encoding, as that protocol has them."""

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from starlette.requests import Request
from starlette.responses import Response

from decisis.text.sentences import shorten
from decisis.web.errors import Refused, json_response
from decisis.web.limits import TRACE_BYTES, body_of
from decisis.web.site import site_of

PATH = "/v1/traces"
_PROTOBUF, _JSON = "application/x-protobuf", "application/json"
_INVALID = "Spans without a valid trace id and span id cannot be used."


async def receive(request: Request) -> Response:
    site = site_of(request)
    (await site.bearer(request)).require("writer")
    if (kind := _kind(request)) not in (_PROTOBUF, _JSON):
        raise Refused(415, f"Send {_PROTOBUF} or {_JSON}.")
    body, source = await body_of(request, TRACE_BYTES), request.query_params.get("source", "traces")
    observed = await site.pool.run(
        lambda ledger: ledger.internal.observe_spans(body, source=source, protobuf=kind == _PROTOBUF),
        lane="writing",
    )
    if kind == _JSON:
        partial = {"rejectedSpans": str(observed.invalid_spans), "errorMessage": _INVALID}
        return json_response({"partialSuccess": partial} if observed.invalid_spans else {})
    reply = ExportTraceServiceResponse()
    if observed.invalid_spans:
        reply.partial_success.rejected_spans = observed.invalid_spans
        reply.partial_success.error_message = _INVALID
    return Response(reply.SerializeToString(), media_type=_PROTOBUF)


def status_response(request: Request, refused: Refused) -> Response:
    """A `google.rpc.Status`, of which only the message is required."""
    message = shorten(str(refused), 500).encode(errors="replace")
    if _kind(request) != _PROTOBUF:
        return json_response({"message": message.decode()}, refused.status, refused.headers)
    # Field 2, with a length of two bytes. That is too little to need another package.
    encoded = bytes([0x12, len(message) & 0x7F | 0x80, len(message) >> 7]) + message
    return Response(encoded, refused.status, refused.headers, _PROTOBUF)


def _kind(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()

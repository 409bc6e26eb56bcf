"""Receives traces by OTLP over HTTP. A reply is in the request's encoding, as that protocol requires."""

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from starlette.requests import Request
from starlette.responses import Response

from decisis.calls.system import ObserveSpans
from decisis.text.display import shorten
from decisis.web.errors import Refused, json_response
from decisis.web.limits import TRACE_BYTES, body_of
from decisis.web.site import site_of

PATH = "/v1/traces"
_PROTOBUF, _JSON = "application/x-protobuf", "application/json"
_INVALID = "Spans without a valid trace id and span id cannot be used."


async def receive(request: Request) -> Response:
    """Observe the request's spans, and reply with the number of those that were invalid, if any."""
    site = site_of(request)
    token = await site.bearer(request)
    ObserveSpans.authorize(token)  # Before the body is read.
    if (media_type := _media_type(request)) not in (_PROTOBUF, _JSON):
        raise Refused(415, f"Send {_PROTOBUF} or {_JSON}.")
    body, source = await body_of(request, TRACE_BYTES), request.query_params.get("source", "traces")
    call = ObserveSpans(request=body, source=source, protobuf=media_type == _PROTOBUF)
    observed = await site.pool.call(call, token)
    if media_type == _JSON:
        partial = {"rejectedSpans": str(observed.invalid_spans), "errorMessage": _INVALID}
        return json_response({"partialSuccess": partial} if observed.invalid_spans else {})
    reply = ExportTraceServiceResponse()
    if observed.invalid_spans:
        reply.partial_success.rejected_spans = observed.invalid_spans
        reply.partial_success.error_message = _INVALID
    return Response(reply.SerializeToString(), media_type=_PROTOBUF)


def status_response(request: Request, refused: Refused) -> Response:
    """Return a refusal as a `google.rpc.Status`, of which only the message is required."""
    message = shorten(str(refused), 500).encode(errors="replace")
    if _media_type(request) != _PROTOBUF:
        return json_response({"message": message.decode()}, refused.status, refused.headers)
    # The message is field 2, with its length in two bytes. That is too little to need another package.
    encoded = bytes([0x12, len(message) & 0x7F | 0x80, len(message) >> 7]) + message
    return Response(encoded, refused.status, refused.headers, _PROTOBUF)


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()

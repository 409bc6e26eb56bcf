"""Turns every error into an HTTP status and one shape of JSON."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from decisis.records.errors import Changed, DecisisError, Forbidden, InputError, NotFound
from decisis.reports.encoding import json_of
from decisis.text.display import printable

_STATUSES = {NotFound: 404, Forbidden: 403, Changed: 409, InputError: 400, DecisisError: 503}
_CODES = {400: "bad_input", 409: "changed", 413: "too_large", 503: "unavailable"}
log = logging.getLogger("decisis.web")


class Refused(DecisisError):
    """An error that carries the status and the headers of its HTTP response."""

    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.headers = status, dict(headers or {})


class Error(msgspec.Struct):
    """What went wrong: a `code` for programs, and a `message` for people."""

    code: str
    message: str


class Failed(msgspec.Struct):
    """The body of an error response."""

    error: Error


def refusal_for(error: Exception) -> Refused:
    """Return the HTTP status and message for an error. An unexpected error's own text is withheld."""
    match error:
        case Refused():
            return error
        case HTTPException():
            return Refused(error.status_code, f"{error.detail.capitalize()}.", error.headers)
        case ClientDisconnect():
            return Refused(400, "The request was cut short.")
        case DecisisError():
            status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
            if status == 503:
                log.error("%s", printable(str(error)))
            return Refused(status, str(error), {"Retry-After": "5"} if status == 503 else None)
    return Refused(500, "decisis failed unexpectedly; the server's log has the cause.")


def error_response(refused: Refused) -> Response:
    """Return a refusal as the API's JSON."""
    code = _CODES.get(refused.status) or HTTPStatus(refused.status).name.lower()
    return json_response(Failed(Error(code, str(refused))), refused.status, refused.headers)


def json_response(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """Return a response whose body is the value, encoded by msgspec."""
    return Response(json_of(value), status, headers, "application/json")

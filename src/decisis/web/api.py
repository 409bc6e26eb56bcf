"""The JSON API: one table of routes, from which its OpenAPI description is made too."""

import re
from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from decisis.calls import api
from decisis.calls import common as shared
from decisis.records.errors import InputError
from decisis.records.events import Author
from decisis.web.errors import Failed, Refused, json_response
from decisis.web.limits import body_of
from decisis.web.site import site_of


class Operation(NamedTuple):
    method: str
    path: str
    call: type[shared.Call]

    async def respond(self, request: Request) -> Response:
        site = site_of(request)
        token = await site.bearer(request)
        token.require(self.call.role)
        given = await _fields(request) if self.method == "POST" else _query(request)
        call = shared.parse(self.call, given | request.path_params, strict=self.method == "POST")
        return json_response(await site.pool.run(call.run, Author("api", who=token.name), lane=call.lane))


OPERATIONS = [
    Operation("GET", "/api/entries", api.ListEntries),
    Operation("POST", "/api/entries", shared.Record),
    Operation("GET", "/api/entries/{id}", api.Show),
    Operation("POST", "/api/entries/{id}/accept", api.Accept),
    Operation("POST", "/api/entries/{id}/retire", api.Retire),
    Operation("POST", "/api/entries/{id}/edit", api.Edit),
    Operation("POST", "/api/entries/{id}/supersede", api.Supersede),
    Operation("POST", "/api/entries/{id}/purge", api.Purge),
    Operation("POST", "/api/ingest", api.Ingest),
    Operation("GET", "/api/search", shared.Search),
    Operation("POST", "/api/check", shared.Check),
    Operation("POST", "/api/preflight", shared.RunPreflight),
    Operation("POST", "/api/compare", api.Compare),
    Operation("POST", "/api/audit", api.RunAudit),
    Operation("GET", "/api/export", api.Export),
    Operation("GET", "/api/questions", api.ListQuestions),
    Operation("POST", "/api/questions", shared.Flag),
    Operation("POST", "/api/questions/{question}/answer", shared.Answer),
    Operation("GET", "/api/writes", api.ListWrites),
    Operation("POST", "/api/writes/{id}/undo", api.Undo),
    Operation("GET", "/api/graph", api.ShowGraph),
    Operation("POST", "/api/observe", api.Observe),
    Operation("POST", "/api/forget", api.Forget),
    Operation("GET", "/api/guards", api.ListGuards),
    Operation("POST", "/api/guards", api.SetGuard),
    Operation("DELETE", "/api/guards/{id}", api.RemoveGuard),
    Operation("GET", "/api/signals", api.ListSignals),
    Operation("GET", "/api/findings", api.ListFindings),
    Operation("GET", "/api/findings/{id}", api.Explain),
    Operation("POST", "/api/findings/{id}/acknowledge", api.Acknowledge),
]
_ERRORS = {
    400: "The input cannot be used. Nothing was written.",
    401: "The token is missing, unknown or revoked.",
    403: "The token's role, or the request's origin, does not allow it.",
    404: "No id starts so.",
    409: "The question has changed since the version given.",
    413: "The body is too large.",
    415: "The body is not JSON.",
    429: "Too many requests. Retry-After says how long to wait.",
    503: "The ledger cannot be read or written.",
}


def _query(request: Request) -> dict[str, Any]:
    given = dict(request.query_params)
    if len(given) < len(request.query_params.multi_items()):
        raise InputError("A parameter is given twice.")
    if "null" in (given.get("kind", "").lower(), given.get("as_of", "").lower()):
        raise InputError("To give no value for a parameter, leave it out.")
    return given


async def _fields(request: Request) -> dict[str, Any]:
    if not (body := await body_of(request)):
        return {}
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise Refused(415, "Send the body as application/json.")
    try:
        return msgspec.json.decode(body, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"The body must be one JSON object, in valid Unicode: {error}.") from error


def openapi() -> dict[str, Any]:
    results = [Failed, *(each.call.result for each in OPERATIONS)]
    (failed, *schemas), named = msgspec.json.schema_components(
        results, ref_template="#/components/schemas/{name}"
    )
    responses = {str(status): {"description": text, **_content(failed)} for status, text in _ERRORS.items()}
    paths: dict[str, dict[str, Any]] = {}
    for each, result in zip(OPERATIONS, schemas, strict=True):
        _, arguments = msgspec.json.schema_components([each.call], ref_template="#/components/schemas/{name}")
        own = arguments.pop(each.call.__name__)
        named |= arguments
        paths.setdefault(each.path, {})[each.method.lower()] = {
            "operationId": each.call.__name__,
            "summary": own.pop("description"),
            "description": f"Needs the role {each.call.role}.",
            **_inputs(each, own),
            "responses": {"200": {"description": "Done.", **_content(result)}}
            | {status: {"$ref": f"#/components/responses/{status}"} for status in responses},
        }
    scheme = {"token": {"type": "http", "scheme": "bearer"}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "decisis", "version": version("decisis")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": named, "responses": responses, "securitySchemes": scheme},
    }


def _inputs(operation: Operation, schema: dict[str, Any]) -> dict[str, Any]:
    fields, in_path = schema["properties"], re.findall(r"\{(\w+)\}", operation.path)
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": fields.pop(name)} for name in in_path
    ]
    required = [name for name in schema["required"] if name in fields]
    if operation.method == "POST":
        body = {"required": bool(required), **_content(schema | {"required": required})}
        return {"parameters": parameters, "requestBody": body}
    for name, field in fields.items():
        # A query has no null: the parameter is left out.
        plain = [each for each in field.get("anyOf", [field]) if each.get("type") != "null"]
        either = plain[0] if len(plain) == 1 else {"anyOf": plain}
        parameters.append({"name": name, "in": "query", "required": name in required, "schema": either})
    return {"parameters": parameters}


def _content(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}

"""Serves the JSON API from one table of routes, and makes its OpenAPI description from the same table."""

import re
from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from decisis.calls import checks, entries, questions, system, writes
from decisis.calls.base import Call, parse
from decisis.records.errors import InputError
from decisis.records.events import Author
from decisis.web.errors import Failed, Refused, json_response
from decisis.web.limits import body_of
from decisis.web.site import site_of


class ApiRoute(NamedTuple):
    """A method and a path at which the API offers a call."""

    method: str
    path: str
    """Each `{name}` in it is an argument of the call. The others come from the body or the query."""
    call: type[Call]
    operation_id: str
    """The name in the OpenAPI description. Generated clients use it, so it outlasts the class's name."""

    async def respond(self, request: Request) -> Response:
        """Run the call for the holder of the request's token, and return its result as JSON."""
        site, has_body = site_of(request), self.method == "POST"
        token = await site.bearer(request)
        self.call.authorize(token)  # Before the body is read.
        given = await _body_arguments(request) if has_body else _query_arguments(request)
        call = parse(self.call, given | request.path_params, strict=has_body)
        return json_response(await site.pool.call(call, token, Author("api", who=token.name)))


API_ROUTES = [
    ApiRoute("GET", "/api/entries", entries.ListEntries, "ListEntries"),
    ApiRoute("POST", "/api/entries", entries.RecordStatement, "Record"),
    ApiRoute("GET", "/api/entries/{id}", entries.ShowEntry, "Show"),
    ApiRoute("POST", "/api/entries/{id}/accept", entries.AcceptEntry, "Accept"),
    ApiRoute("POST", "/api/entries/{id}/retire", entries.RetireEntry, "Retire"),
    ApiRoute("POST", "/api/entries/{id}/edit", entries.EditEntry, "Edit"),
    ApiRoute("POST", "/api/entries/{id}/supersede", entries.SupersedeEntry, "Supersede"),
    ApiRoute("POST", "/api/entries/{id}/purge", entries.PurgeEntry, "Purge"),
    ApiRoute("POST", "/api/ingest", entries.IngestStatements, "Ingest"),
    ApiRoute("GET", "/api/search", entries.SearchEntries, "Search"),
    ApiRoute("POST", "/api/check", checks.CheckPlan, "Check"),
    ApiRoute("POST", "/api/preflight", checks.RunPreflight, "RunPreflight"),
    ApiRoute("POST", "/api/compare", checks.CompareStatements, "Compare"),
    ApiRoute("POST", "/api/audit", checks.RunAudit, "RunAudit"),
    ApiRoute("GET", "/api/export", entries.ExportEntries, "Export"),
    ApiRoute("GET", "/api/questions", questions.ListQuestions, "ListQuestions"),
    ApiRoute("POST", "/api/questions", questions.FlagConflict, "Flag"),
    ApiRoute("POST", "/api/questions/{question}/answer", questions.AnswerQuestion, "Answer"),
    ApiRoute("GET", "/api/writes", writes.ListWrites, "ListWrites"),
    ApiRoute("POST", "/api/writes/{id}/undo", writes.UndoWrite, "Undo"),
    ApiRoute("GET", "/api/graph", system.ShowGraph, "ShowGraph"),
    ApiRoute("POST", "/api/observe", system.ObserveSource, "Observe"),
    ApiRoute("POST", "/api/forget", system.ForgetSource, "Forget"),
    ApiRoute("GET", "/api/guards", system.ListGuards, "ListGuards"),
    ApiRoute("POST", "/api/guards", system.AddGuard, "SetGuard"),
    ApiRoute("DELETE", "/api/guards/{id}", system.RemoveGuard, "RemoveGuard"),
    ApiRoute("GET", "/api/signals", system.ListSignals, "ListSignals"),
    ApiRoute("GET", "/api/findings", system.ListFindings, "ListFindings"),
    ApiRoute("GET", "/api/findings/{id}", system.ExplainFinding, "Explain"),
    ApiRoute("POST", "/api/findings/{id}/acknowledge", system.AcknowledgeFinding, "Acknowledge"),
]
_ERRORS = {
    400: "The input cannot be used. Nothing was written.",
    401: "The token is missing, unknown or revoked.",
    403: "The token's role, or the request's origin, does not allow it.",
    404: "No id starts so.",
    409: "The question or entry has changed since the version given.",
    413: "The body is too large.",
    415: "The body is not JSON.",
    429: "Too many requests. Retry-After says how long to wait.",
    503: "The ledger cannot be read or written.",
}


def _query_arguments(request: Request) -> dict[str, Any]:
    given = dict(request.query_params)
    if len(given) < len(request.query_params.multi_items()):
        raise InputError("A parameter is given twice.")
    if "null" in (given.get("kind", "").lower(), given.get("as_of", "").lower()):
        raise InputError("To give no value for a parameter, leave it out.")
    return given


async def _body_arguments(request: Request) -> dict[str, Any]:
    if not (body := await body_of(request)):
        return {}
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise Refused(415, "Send the body as application/json.")
    try:
        return msgspec.json.decode(body, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"The body must be one JSON object, in valid Unicode: {error}.") from error


def openapi() -> dict[str, Any]:
    """Return the API's description, as an OpenAPI 3.1 document."""
    results = [Failed, *(each.call.result for each in API_ROUTES)]
    (failed, *schemas), components = msgspec.json.schema_components(
        results, ref_template="#/components/schemas/{name}"
    )
    responses = {
        str(status): {"description": text, **_json_content(failed)} for status, text in _ERRORS.items()
    }
    paths: dict[str, dict[str, Any]] = {}
    for each, result in zip(API_ROUTES, schemas, strict=True):
        _, arguments = msgspec.json.schema_components([each.call], ref_template="#/components/schemas/{name}")
        call_schema = arguments.pop(each.call.__name__) | {"title": each.operation_id}
        components |= arguments
        paths.setdefault(each.path, {})[each.method.lower()] = {
            "operationId": each.operation_id,
            "summary": call_schema.pop("description"),
            "description": f"Needs the role {each.call.role}.",
            **_inputs(each, call_schema),
            "responses": {"200": {"description": "Done.", **_json_content(result)}}
            | {status: {"$ref": f"#/components/responses/{status}"} for status in responses},
        }
    scheme = {"token": {"type": "http", "scheme": "bearer"}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "decisis", "version": version("decisis")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": components, "responses": responses, "securitySchemes": scheme},
    }


def _inputs(route: ApiRoute, schema: dict[str, Any]) -> dict[str, Any]:
    """Return the parameters and the request body of a route, given the schema of its call's arguments."""
    fields, in_path = schema["properties"], re.findall(r"\{(\w+)\}", route.path)
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": fields.pop(name)} for name in in_path
    ]
    required = [name for name in schema["required"] if name in fields]
    if route.method == "POST":
        body = {"required": bool(required), **_json_content(schema | {"required": required})}
        return {"parameters": parameters, "requestBody": body}
    for name, field in fields.items():
        # A query has no null: the parameter is left out.
        plain = [each for each in field.get("anyOf", [field]) if each.get("type") != "null"]
        either = plain[0] if len(plain) == 1 else {"anyOf": plain}
        parameters.append({"name": name, "in": "query", "required": name in required, "schema": either})
    return {"parameters": parameters}


def _json_content(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}

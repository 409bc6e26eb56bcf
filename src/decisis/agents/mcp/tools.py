"""The tools, and their results in a size that an agent's context can bear."""

from functools import cache
from typing import Any

import msgspec
from mcp import types

from decisis.calls import common
from decisis.text.sentences import counted, shorten

TOOLS: dict[str, type[common.Call]] = {
    "preflight": common.RunPreflight,
    "check": common.Check,
    "record": common.Record,
    "search": common.Search,
    "answer": common.Answer,
    "flag": common.Flag,
    "questions": common.ListQuestions,
    "findings": common.ListFindings,
}
WRITING = ("record", "answer", "flag")
_CONFIRM = {"anthropic/requiresUserInteraction": True}
_NEXT = {"type": "array", "items": {"type": "string"}, "description": "What is left to do."}
_EXTRAS = (
    "recorded_at",
    "paths",
    "chosen",
    "forks",
    "amendments",
    "purged",
    "confidence",
    "occurrences",
    "agent",
    "who",
)
_ADR_CHARS, _STATEMENT_CHARS, _LISTED = 500, 2000, 12

_JUDGE = (
    "The local judge can miss a conflict. If one of `possible` or `nearby` really contradicts {}, "
    "{} `flag` with both ids, and the user will be asked."
)
_UNRULED = (
    "The user was to be asked directly, and no ruling came back, so nothing was ruled. "
    "Mention both sides once. The question waits in `decisis review`."
)
_RELAY = (
    "These questions are the user's to rule on. "
    "Show both sides and the options, then pass their choice to `answer`."
)


@cache
def listing(elicits: bool) -> list[types.Tool]:
    """A client that cannot put our questions to the user is asked to confirm `answer` itself."""
    return [
        types.Tool(
            name=name,
            description=call.__doc__,
            input_schema=_schema(call),
            output_schema=_with_next(_schema(call.result)),
            annotations=types.ToolAnnotations(
                read_only_hint=name not in WRITING,
                destructive_hint=name == "answer" and not elicits,
                open_world_hint=False,
            ),
            _meta=_CONFIRM if name == "answer" and not elicits else None,
        )
        for name, call in TOOLS.items()
    ]


def _schema(kind: type) -> dict[str, Any]:
    """Clients want an object at the top, where msgspec puts a reference."""
    definitions = msgspec.json.schema(kind)["$defs"]
    top = {
        key: value
        for key, value in definitions.pop(kind.__name__).items()
        if key not in ("title", "description")
    }
    return top | ({"$defs": definitions} if definitions else {})


def _with_next(schema: dict[str, Any]) -> dict[str, Any]:
    return schema | {"properties": schema["properties"] | {"next": _NEXT}}


def success(name: str, result: object, *, put_off: bool = False) -> types.CallToolResult:
    """`put_off` means that the client was asked for a ruling. One with no user declines by itself."""
    fields = msgspec.json.decode(msgspec.json.encode(result))
    advice = _advice(name, fields, put_off)
    for key, command in (("questions", "questions"), ("findings", "findings"), ("open_points", "list")):
        if len(found := fields.get(key, ())) > _LISTED:
            fields[key] = found[:_LISTED]
            advice.append(f"{counted(len(found) - _LISTED, 'more is', 'more are')} in `decisis {command}`.")
    fields = _trimmed(fields) | ({"next": advice} if advice else {})
    text = msgspec.json.encode(fields).decode()
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=fields)


def failure(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)


def _advice(name: str, fields: dict[str, Any], put_off: bool) -> list[str]:
    advice, report = [], fields.get("report") or {}
    if unchecked := fields.get("unchecked"):
        advice.append(f"Not fully checked, so a conflict may have been missed: {unchecked}.")
    if fields.get("questions"):
        advice.append(_UNRULED if put_off else _RELAY)
    elif name == "check" and report.get("conflicts"):
        advice.append("The plan goes against a decision. The user should hear that before work goes on.")
    if report.get("possible") or report.get("nearby"):
        saved = name in WRITING
        advice.append(
            _JUDGE.format("this one", "call")
            if saved
            else _JUDGE.format("the plan", "tell the user. If they keep the plan, `record` it and call")
        )
    return advice


def _trimmed(value: Any) -> Any:
    """An ADR's whole text is in its file, which `sources` names."""
    if isinstance(value, list):
        return [_trimmed(each) for each in value]
    if not isinstance(value, dict):
        return value
    if "superseded_by" in value:
        width = _ADR_CHARS if value["kind"] == "adr" else _STATEMENT_CHARS
        cut = {
            key: shorten(value[key], width)
            for key in ("text", "description")
            if len(value.get(key, "")) > width
        }
        return {key: each for key, each in value.items() if each or key not in _EXTRAS} | cut
    return {key: _trimmed(each) for key, each in value.items()}

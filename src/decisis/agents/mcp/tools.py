"""Lists the MCP tools, and cuts their results to a size that fits an agent's context."""

from functools import cache
from typing import Any

import msgspec
from mcp import types

from decisis.agents.mcp.views import FindingsView, QuestionsView
from decisis.calls.base import Call, WriterCall
from decisis.calls.checks import CheckPlan, RunPreflight
from decisis.calls.entries import RecordStatement, SearchEntries
from decisis.calls.questions import AnswerQuestion, FlagConflict
from decisis.reports.encoding import displayable, json_of
from decisis.text.display import counted, shorten
from decisis.text.ids import short_id

TOOLS: dict[str, type[Call]] = {
    "preflight": RunPreflight,
    "check": CheckPlan,
    "record": RecordStatement,
    "search": SearchEntries,
    "answer": AnswerQuestion,
    "flag": FlagConflict,
    "questions": QuestionsView,
    "findings": FindingsView,
}
"""The call behind each tool, by the tool's name. The call's docstring is the tool's description."""
_CONFIRM = {"anthropic/requiresUserInteraction": True}
_NEXT = {"type": "array", "items": {"type": "string"}, "description": "What is left to do."}
_DROPPED_IF_EMPTY = (
    "recorded_at",
    "paths",
    "chosen",
    "forks",
    "amendments",
    "partly_superseded_by",
    "amended_by",
    "purged",
    "confidence",
    "occurrences",
    "agent",
    "who",
    "uncertain",
)
_ADR_CHARS, _STATEMENT_CHARS, _MOST_LISTED = 500, 2000, 12

_ADVICE_TO_FLAG = (
    "The local judge can miss a conflict. If one of `possible` or `nearby` really contradicts {}, "
    "{} `flag` with both ids, and the user will be asked."
)
_ADVICE_WITHOUT_RULING = (
    "The user was to be asked directly, and no ruling came back, so nothing was ruled. "
    "Mention both sides once. The question waits in `decisis review`."
)
_ADVICE_TO_ASK = (
    "These questions are the user's to rule on. "
    "Show both sides, with every pair in `more` and `conflicts`, and the options, "
    "then pass their choice to `answer`."
)


def writes(name: str) -> bool:
    """Return whether the tool changes the ledger."""
    return issubclass(TOOLS[name], WriterCall)


@cache
def listing(elicits: bool) -> list[types.Tool]:
    """Return the tools with their schemas.

    `elicits` says whether the client can put our questions to the user. One that cannot is asked to have the
    user confirm each use of `answer`.
    """
    return [
        types.Tool(
            name=name,
            description=call.__doc__,
            input_schema=_schema(call),
            output_schema=_with_next(_schema(call.result)),
            annotations=types.ToolAnnotations(
                read_only_hint=not writes(name),
                destructive_hint=name == "answer" and not elicits,
                open_world_hint=False,
            ),
            _meta=_CONFIRM if name == "answer" and not elicits else None,
        )
        for name, call in TOOLS.items()
    ]


def _schema(kind: type) -> dict[str, Any]:
    """Return a type's JSON schema with an object at the top, as clients want. msgspec puts a reference."""
    definitions = msgspec.json.schema(kind)["$defs"]
    top = {
        key: value
        for key, value in definitions.pop(kind.__name__).items()
        if key not in ("title", "description")
    }
    return top | ({"$defs": definitions} if definitions else {})


def _with_next(schema: dict[str, Any]) -> dict[str, Any]:
    """Add the field `next`, which holds advice for the agent, to a result's schema."""
    return schema | {"properties": schema["properties"] | {"next": _NEXT}}


def success(name: str, result: object, *, was_asked: bool = False) -> types.CallToolResult:
    """Return a tool's result, cut to size, with advice on what to do next.

    `was_asked` means that the client was asked for a ruling. One with no user declines by itself.
    """
    fields = msgspec.json.decode(json_of(result))
    advice = [*_advice(name, fields, was_asked), *_cut_lists(fields)]
    fields = _trimmed(fields) | ({"next": advice} if advice else {})
    text = msgspec.json.encode(fields).decode()
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=fields)


def _cut_lists(fields: dict[str, Any]) -> list[str]:
    """Cut the result's long lists short, and return a sentence on each cut.

    The claims of a question about two entries stay whole, since its ruling settles them all.
    """
    said = []
    for key, command in (("questions", "questions"), ("findings", "findings"), ("open_points", "list")):
        if left := _cut(fields, key):
            said.append(f"{counted(left, 'more is', 'more are')} in `decisis {command}`.")
    for question in fields.get("questions", ()):
        if left := _cut(question, "conflicts"):
            said.append(
                f"Question {short_id(question['id'])} has {counted(left, 'more conflict')} than it shows. "
                "The user should see them before keeping all: by the answer `review`, or in `decisis review`."
            )
    if left := _cut(fields.get("coverage") or {}, "gaps"):
        said.append(f"`gaps` has {left:,} more, which `decisis audit` names.")
    if left := _cut(fields, "skipped"):
        said.append(f"`skipped` has {left:,} more.")
    report = fields.get("report") or {}
    if left := sum(
        _cut(each, "more") for each in (*report.get("conflicts", ()), *report.get("possible", ()))
    ):
        said.append(f"The report leaves out {counted(left, 'pair')} of claims, which `decisis check` shows.")
    return said


def _cut(holder: dict[str, Any], key: str) -> int:
    """Cut the list under a key short, if there is one, and return how many items went."""
    left = max(0, len(holder.get(key, ())) - _MOST_LISTED)
    if left:
        holder[key] = holder[key][:_MOST_LISTED]
    return left


def failure(message: str) -> types.CallToolResult:
    """Return an error as a tool's result, so that the agent reads the message."""
    return types.CallToolResult(content=[types.TextContent(text=displayable(message))], is_error=True)


def _advice(name: str, fields: dict[str, Any], was_asked: bool) -> list[str]:
    """Return the sentences that tell the agent what is left to do after this result."""
    advice, report = [], fields.get("report") or {}
    if unchecked := fields.get("unchecked"):
        advice.append(f"Not fully checked, so a conflict may have been missed: {unchecked}.")
    advice += [f"Tell the user: {warning}" for warning in fields.get("warnings", ())]
    if any(entry.get("uncertain") for entry in fields.get("entries", ())):
        advice.append("An `uncertain` entry ended on an unknown day, so it may not have held on that one.")
    if fields.get("questions"):
        advice.append(_ADVICE_WITHOUT_RULING if was_asked else _ADVICE_TO_ASK)
    elif name == "check" and report.get("conflicts"):
        advice.append("The plan goes against a decision. The user should hear that before work goes on.")
    if report.get("possible") or report.get("nearby"):
        advice.append(
            _ADVICE_TO_FLAG.format("this one", "call")
            if writes(name)
            else _ADVICE_TO_FLAG.format(
                "the plan", "tell the user. If they keep the plan, `record` it and call"
            )
        )
    return advice


def _trimmed(value: Any) -> Any:
    """Return a result's JSON with each entry's long texts shortened, and its empty optional fields dropped.

    An ADR's whole text is in its file, which `sources` names.
    """
    if isinstance(value, list):
        return [_trimmed(each) for each in value]
    if not isinstance(value, dict):
        return value
    if "superseded_by" in value:  # Only an entry has this field.
        width = _ADR_CHARS if value["kind"] == "adr" else _STATEMENT_CHARS
        cut = {
            key: shorten(value[key], width)
            for key in ("text", "description")
            if len(value.get(key, "")) > width
        }
        return {key: each for key, each in value.items() if each or key not in _DROPPED_IF_EMPTY} | cut
    return {key: _trimmed(each) for key, each in value.items()}

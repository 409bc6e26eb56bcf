"""Writes findings and conflicts as SARIF 2.1.0, for code scanning."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from urllib.parse import quote

from decisis.records.entries import Entry, Source
from decisis.records.results import BranchChecked
from decisis.records.system.graph import Evidence
from decisis.records.system.signals import Failure, Finding
from decisis.reports.coverage import unlisted
from decisis.reports.pull_request import annotations_of, loss, place_of
from decisis.text.display import shorten
from decisis.text.ids import digest, short_id

_LEVELS = {"low": "note", "medium": "warning", "high": "error", "critical": "error"}

Json = dict[str, object]


def sarif(findings: Sequence[Finding], failures: Sequence[Failure], entries: Mapping[str, Entry]) -> Json:
    """Return a SARIF log of the open findings, and of the acknowledged ones as suppressed results.

    `entries` are the decisions that the findings cite, by id. Any failure marks the run as unsuccessful.
    """
    findings = [each for each in findings if each.status in ("open", "acknowledged")]
    cited = {each.id: [entries[key] for key in each.entries if key in entries] for each in findings}
    rules = {
        _rule_id(each): _text(
            shorten(cited[each.id][0].label, 200) if cited[each.id] else each.category.replace("_", " ")
        )
        for each in findings
    }
    results = [_result(each, cited[each.id]) for each in findings]
    return _sarif_log(rules, results, [each.reason for each in failures])


def branch_sarif(result: BranchChecked) -> Json:
    """Return a SARIF log of a branch: errors for sure conflicts and lost guards, notes for possible ones."""
    rules = {"conflict": _text("Two decisions conflict"), "possible": _text("Two decisions may conflict")}
    results: list[Json] = [
        {
            "ruleId": "conflict" if each.is_sure else "possible",
            "level": "error" if each.is_sure else "note",
            "message": _text(f"{each.title}\n{each.text}"),
            "locations": [_location(each.place)] if each.place else [],
            "partialFingerprints": {"claims/v1": digest(each.conflict.prior_claim, each.conflict.new_claim)},
        }
        for each in annotations_of(result)
    ]
    if result.lost_guards:
        rules["lost-guard"] = _text("A guard would stop working")
    results += [
        {
            "ruleId": "lost-guard",
            "level": "error",
            "message": _text(loss(lost)),
            "locations": [_location(place)] if (place := place_of(lost)) else [],
            "partialFingerprints": {"guard/v1": lost.guard},
        }
        for lost in result.lost_guards
    ]
    coverage = result.coverage
    gaps = [f"{gap.ref}: {gap.reason}" for gap in coverage.gaps] if coverage else []
    notes = list(filter(None, (unlisted(coverage), coverage.summary))) if coverage else []
    return _sarif_log(rules, results, list(dict.fromkeys(filter(None, (result.unchecked, *gaps)))), notes)


def _sarif_log(
    rules: Mapping[str, Json], results: list[Json], failures: Sequence[str], notes: Sequence[str] = ()
) -> Json:
    driver = {
        "name": "decisis",
        "version": version("decisis"),
        "rules": [{"id": key, "shortDescription": text} for key, text in rules.items()],
    }
    notifications = [{"level": "error", "message": _text(each)} for each in failures]
    notifications += [{"level": "note", "message": _text(each)} for each in notes]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": not failures, "toolExecutionNotifications": notifications}],
        "results": results,
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rule_id(finding: Finding) -> str:
    if finding.guard:
        return f"guard/{finding.guard}"
    return f"decision/{finding.entries[0]}" if finding.entries else f"investigation/{finding.category}"


def _result(finding: Finding, cited: list[Entry]) -> Json:
    against = "".join(f" Decision {short_id(each.id or '')}: {shorten(each.label, 300)}" for each in cited)
    sources = [each.sources[0] for each in cited if each.kind != "statement"]
    related: list[Evidence | Source] = [*finding.places[1:], *sources]
    result: Json = {
        "ruleId": _rule_id(finding),
        "level": _LEVELS[finding.severity],
        "message": _text(f"{finding.summary}.{against}"),
        "locations": [_location(each) for each in finding.places[:1]],
        "relatedLocations": [{"id": i} | _location(each) for i, each in enumerate(related)],
        "partialFingerprints": {"cause/v1": finding.cause},
    }
    if finding.status == "acknowledged":
        result["suppressions"] = [{"kind": "external", "justification": finding.note}]
    return result


def _location(place: Evidence | Source) -> Json:
    region = {"region": {"startLine": place.line}} if place.line else {}
    uri = quote(place.ref, errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}


def _text(text: str) -> Json:
    """Return a SARIF message, with brackets escaped so that they do not make a link."""
    return {"text": text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")}

"""Prints the graph, guards, signals and findings for a person to read."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence

from rich.text import Text

from decisis.cli import screen
from decisis.cli.screen import dim, plain, say
from decisis.records.entries import Entry
from decisis.records.system.graph import CALLS, EXTERNAL, Guard, Relation, Resource
from decisis.records.system.signals import (
    DECISION_APPLIES,
    Finding,
    Findings,
    Signal,
    SystemGraph,
    Watched,
    short_hash,
)
from decisis.text.display import counted, shorten
from decisis.text.ids import short_id

_STYLES = {"low": "dim", "medium": "yellow", "high": "red", "critical": "bold red"}
_PLURALS = {"policy": "policies", "identity": "identities"}
Entries = Mapping[str, Entry]


def graph(system: SystemGraph, entries: Entries) -> None:
    """Print each part of the system with its relations and the decisions that govern it."""
    if not system.resources:
        say("Nothing has been observed yet. Begin with `decisis observe PATH --source NAME`.")
        return
    kinds = Counter("outside host" if each.kind == EXTERNAL else each.kind for each in system.resources)
    sizes = ", ".join(counted(number, kind, _PLURALS.get(kind)) for kind, number in kinds.most_common())
    say(f"{sizes}; from {', '.join(system.sources)}.")
    parts = system.parts
    leaving: dict[str, list[Relation]] = {}
    for relation in (each for each in system.relations if each.to in parts):
        leaving.setdefault(relation.from_, []).append(relation)
    for part in sorted(parts.values(), key=lambda each: (each.kind == EXTERNAL, not each.public, each.id)):
        say()
        say(plain(part.label, "bold"), dim(f"  {_traits(part)}".rstrip()))
        by_verb: dict[str, list[str]] = {"public through": list(part.exposure)}
        for relation in leaving.get(part.id, ()):
            verb = (
                "is set to call" if (relation.kind, relation.basis) == (CALLS, "declared") else relation.kind
            )
            blocked = " (blocked by policy)" if relation.id in system.blocked else ""
            by_verb.setdefault(verb.replace("_", " "), []).append(parts[relation.to].label + blocked)
        rows: list[tuple[Text, str | Text]] = [
            (dim(verb), ", ".join(names)) for verb, names in by_verb.items() if names
        ]
        rows += [(dim("decision"), _decision(entries[key])) for key in system.governing.get(part.id, ())]
        if rows:
            screen.grid(rows)


def _traits(part: Resource) -> str:
    """Return what is notable about a part: that it is outside, is a store, or is isolated by policies."""
    store = part.attributes.get("technology", "store") if part.store else ""
    outside = "outside" if "role" in part.attributes else "named, but not in any source"
    isolated = f"policies restrict {', '.join(part.isolation)}" if part.isolation else ""
    return ", ".join(filter(None, (outside if part.kind == EXTERNAL else "", store, isolated)))


def _decision(entry: Entry) -> Text:
    identifier, line = screen.entry_row(entry)
    return Text.assemble(identifier, "  ", line)


def guards(found: Sequence[Guard], entries: Entries) -> None:
    """Print each guard with the decision that it enforces."""
    for guard in found:
        say(
            plain(short_id(guard.id), "cyan"),
            f"  {guard}",
            dim(f"  {guard.severity}{', shadow' if guard.shadow else ''}"),
        )
        screen.grid([(dim("decision"), _decision(entries[guard.entry]))])
    if not found:
        say("No guard is in force.")


def signals(found: Sequence[Signal], *, outcomes: bool = False) -> None:
    """Print one line for each signal. With `outcomes`, add what became of it."""
    for each in found:
        risk = plain(each.risk.ljust(6), _STYLES[each.risk])
        remark = each.disposition.replace("_", " ") + (f": {each.note}" if each.note else "")
        if not outcomes:
            remark = "shadow" if each.origin == "shadow" else ""
        say(
            plain(short_hash(each.id), "cyan"),
            "  ",
            risk,
            "  ",
            shorten(each.summary, 200),
            dim(f"  ({remark})" if remark else ""),
        )


def findings(found: Sequence[Finding], entries: Entries) -> None:
    """Print each finding with its decisions and evidence, and with advice while it is open."""
    for each in found:
        say()
        label = (
            f"{each.severity.capitalize()}: " if each.status == "open" else f"{each.status.capitalize()}: "
        )
        say(plain(label, f"bold {_STYLES[each.severity]}" if each.status == "open" else "bold"), each.summary)
        rows: list[tuple[Text, str | Text]] = [
            (dim("decision"), _decision(entries[key])) for key in each.entries if key in entries
        ]
        rows += [
            (dim("evidence"), Text.assemble(plain(str(place)), dim(f"  {place.says}")))
            for place in each.places[:3]
        ]
        rows += [(dim("note"), each.note)] if each.note else []
        if each.status == "open":
            rows += [(dim("advice"), remedy.text) for remedy in each.remedies]
            rows += (
                [(dim("to guard"), f"decisis guard {shlex.join(each.offered_guard)}")]
                if each.offered_guard
                else []
            )
        screen.grid([*rows, (dim("finding"), plain(short_hash(each.id), "cyan"))])


def report(result: Watched | Findings, entries: Entries) -> None:
    """Print the findings and their count. A watch also shows its other signals and what was resolved."""
    shown = []
    if isinstance(result, Watched):
        explained = {fact for each in result.findings for fact in each.facts}
        notable = [
            each for each in result.signals if each.origin != "rule" and DECISION_APPLIES not in each.reasons
        ]
        shown = [
            each for each in notable if each.fact not in explained and each.disposition != "below_threshold"
        ]
        signals(shown)
        for each in result.resolved:
            say(plain("Resolved: ", "bold green"), each.summary, dim(f"  ({each.note})"))
    findings(result.findings, entries)
    count = sum(each.status == "open" for each in result.findings)
    adjective = "new" if isinstance(result, Watched) else "open"
    summary = counted(count, f"{adjective} finding") if count else f"No {adjective} findings"
    if result.failures:
        summary += " in what could be checked"
    if result.waiting:
        summary += f"; {counted(result.waiting, 'investigation')} still to come with `decisis watch`"
    if result.findings or shown:
        say()
    say(f"{summary}.")

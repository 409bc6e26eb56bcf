"""The graph, guards, signals and findings, as text."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence

from rich.text import Text

from decisis.cli import screen
from decisis.cli.screen import dim, plain, say
from decisis.records.entries import Entry
from decisis.records.system.graph import CALLS, EXTERNAL, Guard, Relation, Resource
from decisis.records.system.signals import (
    LOOK_AGAIN,
    Finding,
    Findings,
    Signal,
    SystemGraph,
    Watched,
    short_id,
)
from decisis.text.sentences import counted, short, shorten

_STYLES = {"low": "dim", "medium": "yellow", "high": "red", "critical": "bold red"}
_PLURALS = {"policy": "policies", "identity": "identities"}
Entries = Mapping[str, Entry]


def graph(system: SystemGraph, entries: Entries) -> None:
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
            blocked = " (blocked by policy)" * (relation.id in system.blocked)
            by_verb.setdefault(verb.replace("_", " "), []).append(parts[relation.to].label + blocked)
        rows: list[tuple[Text, str | Text]] = [
            (dim(verb), ", ".join(names)) for verb, names in by_verb.items() if names
        ]
        rows += [(dim("decision"), _decision(entries[key])) for key in system.governing.get(part.id, ())]
        if rows:
            screen.grid(rows)


def _traits(part: Resource) -> str:
    store = part.attributes.get("technology", "store") if part.store else ""
    outside = "outside" if "role" in part.attributes else "named, but not in any source"
    isolated = f"policies restrict {', '.join(part.isolation)}" if part.isolation else ""
    return ", ".join(filter(None, (outside * (part.kind == EXTERNAL), store, isolated)))


def _decision(entry: Entry) -> Text:
    identifier, line = screen.entry_row(entry)
    return Text.assemble(identifier, "  ", line)


def guards(found: Sequence[Guard], entries: Entries) -> None:
    for guard in found:
        say(
            plain(short(guard.id), "cyan"),
            f"  {guard}",
            dim(f"  {guard.severity}{', shadow' * guard.shadow}"),
        )
        screen.grid([(dim("decision"), _decision(entries[guard.entry]))])
    if not found:
        say("No guard is in force.")


def signals(found: Sequence[Signal], *, outcomes: bool = False) -> None:
    for each in found:
        risk = plain(each.risk.ljust(6), _STYLES[each.risk])
        what = each.disposition.replace("_", " ") + (f": {each.note}" if each.note else "")
        tail = what if outcomes else "shadow" * (each.origin == "shadow")
        say(
            plain(short_id(each.id), "cyan"),
            "  ",
            risk,
            "  ",
            shorten(each.summary, 200),
            dim(f"  ({tail})" * bool(tail)),
        )


def findings(found: Sequence[Finding], entries: Entries) -> None:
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
        screen.grid([*rows, (dim("finding"), plain(short_id(each.id), "cyan"))])


def report(result: Watched | Findings, entries: Entries) -> None:
    shown = []
    if isinstance(result, Watched):
        explained = {fact for each in result.findings for fact in each.facts}
        worth = [each for each in result.signals if each.origin != "rule" and LOOK_AGAIN not in each.reasons]
        shown = [
            each for each in worth if each.fact not in explained and each.disposition != "below_threshold"
        ]
        signals(shown)
        for each in result.resolved:
            say(plain("Resolved: ", "bold green"), each.summary, dim(f"  ({each.note})"))
    findings(result.findings, entries)
    count = sum(each.status == "open" for each in result.findings)
    adjective = "new" if isinstance(result, Watched) else "open"
    summary = counted(count, f"{adjective} finding") if count else f"No {adjective} findings"
    summary += " in what could be checked" * bool(result.failures)
    waiting = f"; {counted(result.waiting, 'investigation')} still to come with `decisis watch`" * bool(
        result.waiting
    )
    if result.findings or shown:
        say()
    say(f"{summary}{waiting}.")

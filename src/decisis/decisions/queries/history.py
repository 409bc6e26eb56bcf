"""Lists, searches and shows entries, as they are or as they were, and what has happened to them."""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import astuple

from decisis.core import Core
from decisis.decisions.queries.as_of import AsOf
from decisis.records.entries import Entry, Hit
from decisis.records.errors import InputError
from decisis.records.events import (
    Accept,
    Acknowledge,
    Add,
    Ask,
    Edit,
    Event,
    Follow,
    Merge,
    Propose,
    Purge,
    Recorded,
    Retire,
    Ruling,
    SetDetails,
    SetGuard,
    Supersede,
    Track,
    Undo,
    Unguard,
)
from decisis.records.results import Shown, Step
from decisis.records.states import EntryState
from decisis.store.index.index import Index
from decisis.text.display import shorten
from decisis.text.ids import short_id
from decisis.text.names import linked_names, name_key


def entries(core: Core, everything: bool, day: date | None) -> list[Entry]:
    """Return the standing entries, or `everything`. With a `day`, return them as they were then."""
    if day is None:
        return [state.entry for state in core.index.entries(standing=not everything)]
    then, found = AsOf(core, day), []
    for state in core.index.entries():
        if then.holds(state):
            found.append(then.entry(state))
        elif everything and (start := state.since or state.began) and start <= day:
            found.append(state.entry)
    return found


def search(core: Core, query: str, top_k: int, min_confidence: float, day: date | None) -> list[Hit]:
    """Return the entries closest to the query, among those that stand or that held on the `day`."""
    if top_k < 1 or not 0 <= min_confidence <= 1:
        raise InputError("top-k must be 1 or more, and min-confidence between 0 and 1.")
    then = AsOf(core, day) if day else None
    if then:
        matches = then.search(query, lambda _: True, top_k, min_confidence)
    else:
        matches = core.searcher.search(query, lambda s: s.stands, top_k, min_confidence, remember=False)
    if failure := core.vectors.failure:
        core.progress.notice(f"Searched by words only: {failure}.")
    return [
        Hit(**(then.entry(s) if then else s.entry).as_fields(), score=round(score, 3)) for s, score in matches
    ]


def show(core: Core, state: EntryState) -> Shown:
    """Return an entry with its commitments, its history, its links and its lineage."""
    from decisis.commitments.kinds import commitments_of

    index = core.index
    entry, events = state.entry, index.log.about([state.id], active_only=False)
    return Shown(
        entry,
        _steps(index, [(each, _summary(each.event)) for each in events]),
        links=[each.entry for each in index.named(*linked_names(entry.text))],
        linked_from=[each.entry for each in index.linking_to(name_key(entry.name))] if entry.name else [],
        lineage=_lineage(index, state.id),
        commitments=commitments_of(state, core.catalogue),
        withdrawn=[claim.text for claim in state.claims if claim.role == "overturned"],
    )


def _lineage(index: Index, key: str) -> list[Entry]:
    """Return the entries that are joined to this one by supersession or amendment, itself included."""
    tied = {state.id: state.entry for state in index.preview([key], (), None).entries.values()}
    steps = [
        {old, new}
        for old, entry in tied.items()
        for new in (*entry.superseded_by, *entry.partly_superseded_by, *entry.amended_by)
    ]
    family = {key}
    while more := {each for step in steps if step & family for each in step} - family:
        family |= more
    return [state.entry for state in index.get(family).values()] if len(family) > 1 else []


def latest(index: Index, count: int) -> list[Step]:
    """Return one step for each of the latest writes, the newest first."""
    summaries = []
    for events in filter(None, map(index.log.events_of, index.log.latest(count))):
        more = f" (and {len(events) - 1:,} more)" if len(events) > 1 else ""
        summaries.append((events[0], shorten(_summary(events[0].event), 100) + more))
    return _steps(index, summaries)


def _steps(index: Index, summaries: Sequence[tuple[Recorded, str]]) -> list[Step]:
    effects = index.log.effects(each.write for each, _ in summaries)
    return [
        Step(
            each.write,
            each.at,
            each.command,
            summary,
            effects[each.write],
            *astuple(each.by) if each.by else (),
        )
        for each, summary in summaries
    ]


def _summary(event: Event) -> str:
    match event:
        case Add():
            verb = "proposed" if isinstance(event, Propose) else "added"
            return f"{verb} “{event.text}”" + (f" from {event.source}" if event.source else "")
        case Merge():
            return f"merged that into “{event.text}”"
        case Track():
            return (
                f"merged into {short_id(event.copy_of)}, which says the same"
                if event.copy_of
                else f"read from {event.ref}"
            )
        case Edit():
            return f"edited {short_id(event.entry)} to “{event.text}”"
        case Follow():
            return f"followed {event.ref}"
        case SetDetails():
            fields = ", ".join(event.changed).replace("decided_on", "date")
            return f"set the {fields} of {short_id(event.entry)}"
        case Accept():
            return f"accepted {short_id(event.entry)}"
        case Retire():
            return f"retired {short_id(event.entry)}"
        case Purge():
            return f"purged {short_id(event.entry)}"
        case Supersede():
            return f"superseded {short_id(event.entry)} by {short_id(event.by)}"
        case Ask():
            return f"raised {event.kind} question {short_id(event.question)}" + (
                f": {event.reason}" if event.reason else ""
            )
        case Ruling():
            return f"answered question {short_id(event.question)} with {event.key}" + (
                f": {event.text}" if event.text else ""
            )
        case SetGuard():
            mode = "shadow guard" if event.shadow else "guard"
            return f"set {mode} {short_id(event.guard)}: {event.kind} {' '.join(event.arguments)}"
        case Unguard():
            return f"removed guard {short_id(event.guard)}"
        case Acknowledge():
            return f"acknowledged a finding: {event.reason}"
        case Undo():
            return f"undid write {short_id(event.write)}"

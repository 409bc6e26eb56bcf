"""Computes entries and questions from events and tracked files alone, with no model, clock or file order.

Entries affect each other only through the events and links that name them together, so replaying one
connected set of entries gives what replaying everything would. The index relies on that.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from decisis.records.documents import Document, is_rule_key
from decisis.records.events import (
    Accept,
    Add,
    Ask,
    Detail,
    Edit,
    Merge,
    Propose,
    Purge,
    Recorded,
    Retire,
    Ruling,
    SetDetails,
    Supersede,
    Track,
    subjects,
)
from decisis.records.states import EntryState, QuestionState
from decisis.replay.drafts import Draft
from decisis.replay.heirs import SPLIT_FROM, heirs_in, passed_on
from decisis.replay.rulings import QuestionSet
from decisis.text.rewording import same_meaning

UNRECORDED = 2**53
"""The `seq` of what a file says and no write has recorded yet. It comes after all that is recorded."""


class EntryLink(NamedTuple):
    """A link that the files state between two entries. Its relation is an `Edge`'s, or SPLIT_FROM."""

    relation: str
    source: str
    target: str

    @property
    def is_replayed(self) -> bool:
        """Whether the state of either entry depends on the other's."""
        return self.relation not in ("mentions", "copies")

    @property
    def settles(self) -> bool:
        """Whether it explains why the two entries differ, so that they need no judging."""
        return self.relation not in ("mentions", SPLIT_FROM)


@dataclass(frozen=True)
class Files:
    """The documents in the tracked files, by entry id, and the links between them."""

    documents: Mapping[str, Document] = field(default_factory=dict)
    links: frozenset[EntryLink] = frozenset()


@dataclass(frozen=True)
class Snapshot:
    """The result of a replay: entries and questions by id, and the links between the entries."""

    entries: dict[str, EntryState] = field(default_factory=dict)
    questions: dict[str, QuestionState] = field(default_factory=dict)
    links: frozenset[EntryLink] = frozenset()


def replay(events: Iterable[Recorded], files: Files) -> Snapshot:
    """Return the entries and questions that the events and files give.

    `events` are those of the active writes, in any order.
    """
    ordered = sorted(events, key=lambda each: each.order)
    if heirs := heirs_in(files.links):
        ordered = list(passed_on(ordered, heirs, files.documents))
    drafts = _create_drafts(ordered, files.documents)
    changes = _still_applying(ordered, drafts)
    for each in changes:
        _apply_change(each, drafts)
    stated = sorted((link.source, link.target) for link in files.links if link.relation == "supersedes")
    question_set = QuestionSet(ordered, drafts, set(stated))
    direct = [(each.event.by, each.event.entry) for each in changes if isinstance(each.event, Supersede)]
    question_set.apply(replacements=[*stated, *_without_cycles(direct, question_set.replacements())])
    for relation, new, old in sorted(files.links):
        if relation in ("partly_supersedes", "amends") and new in drafts and old in drafts:
            drafts[old].change_by(drafts[new], is_amendment=relation == "amends")
    _apply_details(ordered, drafts)
    questions = question_set.finish()
    return Snapshot({key: draft.finish() for key, draft in drafts.items()}, questions, files.links)


def _without_cycles(direct: list[tuple[str, str]], others: set[tuple[str, str]]) -> list[tuple[str, str]]:
    """Return the (new, old) pairs in `direct` that are part of no cycle.

    Branches can supersede in opposite directions. Obeying both would leave no decision standing.
    """
    successors: dict[str, set[str]] = defaultdict(set)
    for new, old in (*direct, *others):
        successors[old].add(new)

    def leads_to(start: str, goal: str) -> bool:
        reached, fresh = {start}, {start}
        while fresh := {new for old in fresh for new in successors[old]} - reached:
            reached |= fresh
        return goal in reached

    return [(new, old) for new, old in direct if not leads_to(new, old)]


def _create_drafts(ordered: list[Recorded], documents: Mapping[str, Document]) -> dict[str, Draft]:
    drafts: dict[str, Draft] = {}
    # Once a proposal is accepted, this clone must see what the others do, and they never saw the proposal.
    accepted = {each.event.entry for each in ordered if type(each.event) is Add}
    for each in ordered:
        event = each.event
        if isinstance(event, Add | Track) and not (isinstance(event, Propose) and event.entry in accepted):
            if event.entry not in drafts:
                by = each.by if isinstance(event, Add) else None
                drafts[event.entry] = Draft(event.entry, (each.seq, each.position), each.at, by=by)
                if event.entry in documents:
                    drafts[event.entry].read(documents[event.entry])
            if isinstance(event, Add):
                drafts[event.entry].add(event)
            else:
                _track(drafts[event.entry], event, (each.seq, each.position))
    for draft in drafts.values():
        if draft.document and not draft.says_as_in(draft.last_track):
            draft.order = _unrecorded(draft.document)
    for key in documents.keys() - drafts.keys():
        drafts[key] = Draft(key, _unrecorded(documents[key]), None)
        drafts[key].read(documents[key])
    # A merged copy stays an entry only if another branch had something to say of it.
    spoken_of = {
        entry for each in ordered if not isinstance(each.event, Track) for entry in subjects(each.event)
    }
    return {key: draft for key, draft in drafts.items() if key in spoken_of or not draft.is_merged}


def _unrecorded(document: Document) -> tuple[int, int]:
    """Return the order of a document that no write has recorded yet: records by number, then rules."""
    return (UNRECORDED + 1, document.line) if document.kind == "rule" else (UNRECORDED, document.number or 0)


def _track(draft: Draft, event: Track, order: tuple[int, int]) -> None:
    """Apply a `track`. A rule whose meaning has changed counts as entered anew."""
    last = draft.last_track
    is_reworded = last and is_rule_key(last.key) and last.key != event.key
    if last and is_reworded and not (same_meaning(last.text, event.text) or draft.was_only_reframed(last)):
        draft.order = order
    draft.track(event)


def _still_applying(ordered: list[Recorded], drafts: dict[str, Draft]) -> list[Recorded]:
    """Return the events, without those that ended an entry which has since become another decision."""
    tracks: dict[str, Track] = {}
    kept = []
    for each in ordered:
        event = each.event
        if isinstance(event, Track):
            tracks[event.entry] = event
        ended = drafts.get(event.entry) if isinstance(event, Retire | Supersede) else None
        if ended is None or ended.says_as_in(tracks.get(ended.id)):
            kept.append(each)
    return kept


def _apply_details(ordered: list[Recorded], drafts: dict[str, Draft]) -> None:
    """Apply the corrections of dates, groups, drivers and paths. Later rulings and adds still count."""
    sets: dict[str, Detail] = {"naming": "group", "driver": "driver"}
    asked = {each.event.question: each.event.kind for each in ordered if isinstance(each.event, Ask)}
    ruled_at = {
        (entry, sets[asked[each.event.question]]): each.order
        for each in ordered
        if isinstance(each.event, Ruling) and asked.get(each.event.question) in sets
        for entry in each.event.entries
    }
    corrected = set()
    for each in ordered:
        event = each.event
        if not isinstance(event, SetDetails | Add) or event.entry not in drafts or drafts[event.entry].purged:
            continue
        if isinstance(event, SetDetails):
            fields = [
                name for name in event.changed if ruled_at.get((event.entry, name), each.order) <= each.order
            ]
            drafts[event.entry].set_details(event, fields)
            corrected.add(event.entry)
        elif event.entry in corrected:
            drafts[event.entry].fill_blanks(event)


def _apply_change(each: Recorded, drafts: dict[str, Draft]) -> None:
    event = each.event
    if not isinstance(event, Edit | Merge | Accept | Retire | Purge):
        return
    draft = drafts.get(event.entry)
    if draft is None or draft.purged:
        return
    match event:
        case Edit() if draft.document is None:
            draft.edit(event.text, event.base)
        case Merge() if draft.document is None:
            draft.merge(event, each.at.date())
        case Accept() if draft.kind == "statement" or _file_allows_accepting(draft):
            draft.status, draft.ended_on = "live", None
        case Retire() if draft.stands:
            draft.status, draft.ended_on = "retired", each.at.date()
        case Retire() if draft.status == "proposed":
            draft.status = "rejected"
        case Purge() if draft.document is None:  # A file that brings the entry back is not erased.
            draft.purge()


def _file_allows_accepting(draft: Draft) -> bool:
    """Return whether the entry's file is live or proposed. An `accept` cannot overrule any other."""
    return draft.document is not None and draft.document.status in ("live", "proposed")

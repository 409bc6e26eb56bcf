"""Records and checks what has changed in the followed files since the journal last spoke of them.

A new, moved or edited file takes part in the ledger at once, without any event. The events made here fix its
id and its place in the order of entry, and say that it has been checked.
"""

from collections.abc import Collection
from dataclasses import replace

import msgspec

from decisis.core import Core
from decisis.decisions.writes.plan import Plan
from decisis.records.events import UNJUDGED, Follow, Track, subjects
from decisis.repository.folders import implied_by_moves
from decisis.repository.shared_tree import renamed
from decisis.store.index.places import Places, is_up_to_date, track_of
from decisis.store.index.twins import twins


def plan_changes(core: Core, leaving: Collection[str] = ()) -> Plan:
    """Plan the write that records and checks the changed files, but for those in `leaving`."""
    followed, tree, plan = core.index.log.followed(), core.working_tree, Plan()
    if not followed.tracks and not followed.folders:
        return plan
    last, documents = Places(followed.tracks).last, core.index.tracked_files.by_entry()
    for entry, document in sorted(documents.items(), key=lambda each: each[1].order):
        track, before = track_of(entry, document, document.version), last.get(entry)
        if document.ref in leaving or (before and is_up_to_date(before, track)):
            continue
        plan.events.append(track)
        # Format 1 did not say what had been checked, and took every tracked file for checked.
        was_checked = before and (
            before.judged == track.judged or (not before.judged and before.key == track.key)
        )
        if not was_checked:
            plan.outcomes[entry] = "same" if before else "new"
            plan.incoming.append(entry)
    moved = [renamed(each, lambda ref: tree.own(ref) or "") for each in documents.values() if each.moved_from]
    plan.events += [
        Follow(ref=tree.keyed(each)) for each in sorted(implied_by_moves(moved, tree.folders(followed)))
    ]
    return plan


def merge_copies(core: Core) -> None:
    """Merge the entries that have come to say exactly the same, but for those that anyone has ruled on."""
    if _merges(core):
        with core.store.writing():
            if events := _merges(core):
                core.store.commit(core.draft("follow", events))


def _merges(core: Core) -> list[Track]:
    if not core.index.has_repeats():
        return []
    documents = core.index.tracked_files.documents()
    ids = {document.place: entry for entry, document in core.index.tracked_files.by_entry().items()}
    events = []
    for alike in twins(documents, core.working_tree.edges(documents), typos=False):
        if len(group := [each for each in alike if each.place in ids]) < 2:
            continue
        states = core.index.get(ids[each.place] for each in group)
        history = core.index.log.about(ids[each.place] for each in group)
        ruled = {
            entry for each in history if not isinstance(each.event, Track) for entry in subjects(each.event)
        }
        kept = next((each for each in group if ids[each.place] in ruled), group[0])
        stands = states[ids[kept.place]].stands
        events += [
            Track(entry=ids[each.place], ref=each.ref, key=each.key, judged=UNJUDGED, copy_of=ids[kept.place])
            for each in group
            if each is not kept and ids[each.place] not in ruled and states[ids[each.place]].stands == stands
        ]
    return events


def count_unjudged(core: Core) -> int:
    """Return how many standing records and rules are new or edited, and have not been checked yet."""
    return sum(state.stands for state in core.index.get(plan_changes(core).incoming).values())


def left_unjudged(core: Core, plan: Plan) -> Plan:
    """Return the plan with its incoming documents marked as still to be checked."""
    incoming = set(plan.incoming)
    if not any(isinstance(event, Track) and event.entry in incoming for event in plan.events):
        return plan
    last = Places(core.index.log.followed().tracks).last
    events = []
    for event in plan.events:
        if isinstance(event, Track) and event.entry in incoming:
            event = msgspec.structs.replace(event, judged=UNJUDGED)
            if event.entry in last and is_up_to_date(last[event.entry], event):
                continue
        events.append(event)
    return replace(plan, events=events)

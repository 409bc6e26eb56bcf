"""Checks only what a working tree adds to a base commit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from decisis.core import Core
from decisis.decisions.sentry import word_questions
from decisis.decisions.sentry.conflicts import Against, find_conflicts
from decisis.decisions.sentry.pairs import is_judged
from decisis.judge.judgement import Judgement
from decisis.records.documents import Claim, Document
from decisis.records.entries import Conflict
from decisis.records.errors import InputError
from decisis.records.events import Recorded, Track, Write, recorded, subjects
from decisis.records.results import BranchChecked, Report
from decisis.records.states import EntryState
from decisis.replay.active_writes import effects, header
from decisis.replay.snapshot import Snapshot, replay
from decisis.repository.branch import Branch
from decisis.store.index.places import Places

_FILES_ONLY = "Only this repository's files are compared, and not the ledger's other entries."


def check_base(core: Core, base: str, paths: Sequence[Path], untracked: bool) -> BranchChecked:
    """Replay the ledger as the base has it and as the merge would leave it, and check what is new."""
    branch, folder = Branch(core.working_tree, base, untracked=untracked), core.store.folder.resolve()
    within = [_inside(path, branch.root) for path in paths]
    branch.note_other_ledgers(folder)
    in_git = core.store.has_branches and folder.is_relative_to(branch.root)
    old_writes, new_writes = branch.journals(folder) if in_git else ({}, {})
    old_events, new_events = (_active(each.values()) for each in (old_writes, new_writes))
    if not in_git:
        old_events = new_events = _about_files(core)
        core.progress.notice(_FILES_ONLY)
    tracked = Places(_tracks([*old_events, *new_events])).refs
    changes = branch.changes(tracked, within)
    if old_writes == new_writes and not any(
        found or branch.is_in_base(path) for path, found in changes.items()
    ):
        return BranchChecked(None, next(iter(branch.gaps), None))
    old_files = branch.base_documents(tracked, within)
    before, after = _replayed(core, old_events, old_files), _replayed(core, new_events, old_files | changes)
    if not in_git:  # The ledger's statements are there only because rulings name them.
        after = replace(after, entries={key: state for key, state in after.entries.items() if state.ref})
    report, changed, unchecked = _judge(core, before, after)
    by_ref = {each.ref: path for path, found in (old_files | changes).items() for each in found}
    by_entry = {
        key: path
        for path, write in new_writes.items()
        if path not in old_writes
        for event in write.events
        for key in subjects(event)
    }
    places = {each.id: by_ref.get(each.ref or "") or by_entry.get(each.id, "") for each in changed}
    return BranchChecked(report, unchecked or next(iter(branch.gaps), None), changed=places)


def _judge(
    core: Core, before: Snapshot, after: Snapshot
) -> tuple[Report | None, list[EntryState], str | None]:
    """Return the report, the entries that changed, and why the check is incomplete if it is.

    Newness goes by claims, so that a file which is renamed, or edited elsewhere, brings up no old conflict.
    """
    known = {
        (claim.hash, stands)
        for s in before.entries.values()
        if is_judged(s)
        for claim in s.binding
        for stands in (False, s.stands)
    }

    def is_new(claim: Claim, state: EntryState) -> bool:
        return (claim.hash, state.stands) not in known

    states = [state for state in after.entries.values() if is_judged(state)]
    fresh = {state.id for state in states if any(is_new(claim, state) for claim in state.binding)}
    states = [replace(state, order=(int(state.id in fresh), at)) for at, state in enumerate(states)]
    incoming = [state for state in states if state.id in fresh]
    raised = _raised(before, after)
    asked = {frozenset((each.prior.id, each.new.id)) for each in raised}

    def counts(pair: Judgement) -> bool:
        has_new_claim = is_new(pair.prior_claim, pair.prior) or is_new(pair.new_claim, pair.new)
        return has_new_claim and frozenset((pair.prior.id, pair.new.id)) not in asked

    against = Against(
        ledger=False,
        entries=states if incoming else (),
        questions=after.questions.values(),
        links=after.links,
    )
    found = find_conflicts(core, incoming, against, counts)
    report = Report(
        conflicts=[*raised, *(each.conflict() for each in found.conflicts)],
        possible=[each.conflict() for each in found.possible],
    )
    reopened = [
        after.entries[each.new.id or ""] for each in raised if not fresh & {each.prior.id, each.new.id}
    ]
    return report if report.conflicts or report.possible else None, [*incoming, *reopened], found.unchecked


def _raised(before: Snapshot, after: Snapshot) -> list[Conflict]:
    """Return the conflicts that the branch leaves open: it raised them, or ruled against the base."""
    found = []
    for key, question in after.questions.items():
        was_open = key in before.questions and before.questions[key].waits
        present = after.entries.keys() >= set(question.ask.entries)
        if question.waits and question.ask.kind == "supersession" and present and not was_open:
            conflict = word_questions.conflict_of(question, after.entries)
            found.append(
                replace(conflict, reason=". ".join(filter(None, (conflict.reason, question.reopened))))
            )
    return found


def _active(writes: Iterable[Write]) -> list[Recorded]:
    """Return the events of the writes that have an effect, in order."""
    unique = {write.id: write for write in writes}
    effect = effects(map(header, unique.values()))
    events = (each for write in unique.values() if effect[write.id] == "active" for each in recorded(write))
    return sorted(events, key=lambda each: each.order)


def _about_files(core: Core) -> list[Recorded]:
    """Return the events that concern this repository's files, from a ledger that git does not hold."""
    log = core.index.log
    files = {track.entry for track in log.followed().tracks if core.working_tree.own(track.ref)}
    return log.about(files | {entry for each in log.about(files) for entry in subjects(each.event)})


def _tracks(events: Iterable[Recorded]) -> list[Track]:
    return [each.event for each in events if isinstance(each.event, Track)]


def _replayed(core: Core, events: list[Recorded], files: Mapping[str, list[Document]]) -> Snapshot:
    """Return the ledger that the events and files make, in the journal's order and then the files'."""
    documents = [document for found in files.values() for document in found]
    documents.sort(key=lambda document: (document.kind == "rule", document.number or 0, document.ref))
    read = Places(_tracks(events)).files(documents, core.working_tree.edges(documents))
    snapshot, position = replay(events, read), {key: at for at, key in enumerate(read.documents)}
    states = sorted(snapshot.entries.values(), key=lambda s: (s.order[0], position.get(s.id, s.order[1])))
    return replace(snapshot, entries={state.id: state for state in states})


def _inside(path: Path, root: Path) -> str:
    if not path.exists() or not path.resolve().is_relative_to(root):
        raise InputError(f"{path} is not in the git repository.")
    return path.resolve().relative_to(root).as_posix()

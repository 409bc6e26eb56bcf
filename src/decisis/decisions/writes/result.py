"""Builds what a caller is told after a write."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from decisis.core import Core
from decisis.decisions.export.status_patch import status_patch
from decisis.decisions.sentry import drivers, word_questions
from decisis.records.entries import Outcome, WrittenEntry
from decisis.records.events import Ask, Write
from decisis.records.results import Written
from decisis.records.states import EntryState
from decisis.text.display import shorten
from decisis.text.ids import short_id


def written(
    core: Core, write: Write | None, outcomes: Mapping[str, Outcome], asked: Iterable[str] = ()
) -> Written:
    """Return the result of a write, with the open questions that it raised or that `asked` names."""
    states = core.index.get(outcomes)
    entries = [states[entry].entry for entry in outcomes if entry in states]
    raised = [event.question for event in write.events if isinstance(event, Ask)] if write else []
    known = core.index.questions([*raised, *asked]).values()
    worded = word_questions.worded(core.index, [state for state in known if state.phase == "open"])
    groups = {entry.group for entry in entries}
    return Written(
        id=write.id if write else None,
        entries=[
            WrittenEntry(
                **entry.as_fields(), outcome=outcomes[entry.id or ""], description=drivers.description(entry)
            )
            for entry in entries
        ],
        questions=worded if core.settings.guided_mode else [],
        notes=[] if core.settings.guided_mode else [word_questions.note(question) for question in worded],
        group=groups.pop() if len(groups) == 1 else None,
        dropped=[entry.id for entry in entries if entry.id and entry.status == "dropped"],
    )


def with_file_notes(core: Core, result: Written) -> Written:
    """Add a note for each file that the write has made out of date, and a patch for its status.

    decisis never edits a team's file itself.
    """
    notes, patches = [], []
    for state in core.index.get(entry.id for entry in result.entries if entry.id).values():
        if message := outdated(state, core.index.get(state.entry.superseded_by)):
            notes.append(f"{state.ref}:{state.status_line or state.entry.sources[0].line}: {message}")
            patches.append(_patch(core, state))
    return replace(result, notes=[*result.notes, *notes], patch="".join(filter(None, patches)) or None)


def outdated(state: EntryState, successors: Mapping[str, EntryState]) -> str | None:
    """Return what is wrong with the entry's file, if it states a status that the entry no longer has."""
    status = state.entry.status
    accepted = state.file_status == "proposed" and state.stands
    if not accepted and (
        state.file_status not in ("live", "proposed") or state.stands or status == "proposed"
    ):
        return None
    names = [_name(successors[entry]) for entry in state.entry.superseded_by if entry in successors]
    fate = f"superseded by {' and '.join(names)}" if names else "accepted" if accepted else status
    if state.entry.kind == "rule":
        return f"this rule was {fate}, but agents still read it"
    return f"its status line is out of date: it was {fate}"


def _name(state: EntryState) -> str:
    return (
        PurePosixPath(state.ref).name
        if state.ref
        else f"{short_id(state.id)} “{shorten(state.entry.text, 60)}”"
    )


def _patch(core: Core, state: EntryState) -> str | None:
    successor = next(iter(core.index.get(state.entry.superseded_by).values()), None)
    ref = state.ref and core.working_tree.own(state.ref)
    if state.entry.kind != "adr" or not ref or successor is None:
        return None
    if successor.entry.kind == "adr":
        return status_patch(
            core.working_tree.root / ref,
            ref,
            successor.entry.label,
            core.working_tree.own(successor.ref or ""),
        )
    label = f"decision {short_id(successor.id)}: {shorten(successor.entry.text, 100)}"
    return status_patch(core.working_tree.root / ref, ref, label, None)

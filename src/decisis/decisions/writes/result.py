"""Builds what a caller is told after a write."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from decisis.core import Core
from decisis.decisions.export.status_patch import status_patch
from decisis.decisions.sentry import drivers, word_questions
from decisis.readers.secret_warnings import field_warnings, line_warning
from decisis.records.entries import Outcome, WrittenEntry
from decisis.records.events import Add, Ask, Propose, Track, Write
from decisis.records.results import Written
from decisis.records.states import EntryState
from decisis.repository.material import Material
from decisis.text.display import shorten
from decisis.text.ids import short_id
from decisis.text.secrets import MASK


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
        warnings=[*_masked_in_files(core, write), *_joined_by_masking(write, outcomes)] if write else [],
    )


def warnings_on(core: Core, material: Material) -> list[str]:
    """Return what the readers warned of, and a message for each status that is not known."""
    return [*material.warnings, *core.working_tree.words.missing(material.documents)]


def _masked_in_files(core: Core, write: Write) -> list[str]:
    """Return a warning for each secret in the files that the ledger read by itself, and in a transcript."""
    warnings = [
        line_warning(event.source or "", event.line)
        for event in write.events
        if isinstance(event, Propose) and write.command == "corrections" and MASK in event.text
    ]
    if write.command == "follow":
        tracked = {event.entry for event in write.events if isinstance(event, Track)}
        documents = core.index.tracked_files.by_entry()
        warnings += [
            warning
            for entry in sorted(tracked & documents.keys())
            for warning in documents[entry].warnings
            if MASK in warning
        ]
    return list(dict.fromkeys(warnings))


def _joined_by_masking(write: Write, outcomes: Mapping[str, Outcome]) -> list[str]:
    """Return a warning for each entry that a statement joined although their secrets may have differed."""
    added = Counter(event.entry for event in write.events if isinstance(event, Add) and MASK in event.text)
    return [
        f"{short_id(entry)} now stands for several statements that read alike once their secrets are masked."
        " If they are different decisions, word them differently."
        for entry, times in added.items()
        if write.command != "accept" and (times > 1 or outcomes.get(entry) == "same")
    ]


def with_secret_warnings(result: Written, **fields: str | Iterable[str] | None) -> Written:
    """Add a warning for each field, as the writer gave it, in which a secret was masked."""
    return replace(result, warnings=list(dict.fromkeys([*field_warnings(**fields), *result.warnings])))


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
    path, line = core.working_tree.root / ref, state.entry.sources[0].line
    if successor.entry.kind == "adr":
        return status_patch(
            path, ref, successor.entry.label, core.working_tree.own(successor.ref or ""), line
        )
    label = f"decision {short_id(successor.id)}: {shorten(successor.entry.text, 100)}"
    return status_patch(path, ref, label, None, line)

"""Finds what is untidy in a team's files: broken links, outdated statuses, stale rules, untracked ADRs."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from decisis.core import Core
from decisis.decisions.writes.result import outdated
from decisis.records.documents import Document, Problem, ProblemKind
from decisis.records.states import EntryState
from decisis.replay.snapshot import EntryLink


def file_problems(
    core: Core,
    states: Sequence[EntryState],
    known: dict[str, EntryState],
    documents: Sequence[Document],
    links: Iterable[EntryLink],
) -> list[Problem]:
    """Return the problems in the files of some entries. `known` holds the entries that they cite."""
    refs = {source.ref for state in states if state.ref for source in state.entry.sources}
    problems = [problem for problem in core.working_tree.links(documents)[1] if problem.ref in refs]
    cited: dict[str, list[EntryState]] = {}
    for link in sorted(links):
        if link.target in known and link.relation == "mentions":
            cited.setdefault(link.source, []).append(known[link.target])
    for state in states:
        if not state.ref:
            continue
        line = state.status_line or state.entry.sources[0].line
        if message := outdated(state, known):
            kind: ProblemKind = "stale_rule" if state.entry.kind == "rule" else "outdated_status"
            problems.append(Problem(kind, state.ref, line, message))
        elif state.entry.kind == "rule" and (message := _points_at_retired(cited.get(state.id, []), known)):
            problems.append(Problem("stale_rule", state.ref, line, message))
    return problems


def _points_at_retired(cited: list[EntryState], known: dict[str, EntryState]) -> str | None:
    """Return a complaint if a rule cites a record that has ended, and not its successor too."""
    ids = {state.id for state in cited}
    for state in cited:
        status, successors = state.entry.status, state.entry.superseded_by
        if status in ("superseded", "retired", "rejected", "dropped") and not ids.intersection(successors):
            names = " and ".join(
                known[each].ref or known[each].entry.text for each in successors if each in known
            )
            return f"this rule points agents at {state.ref}, which is {status}" + (
                f" by {names}" if names else ""
            )
    return None


def untracked_adrs(core: Core, documents: Sequence[Document], audited: set[str]) -> list[Problem]:
    """Return a problem for each ADR beside the tracked ones that is neither ingested nor `audited`."""
    tracked = core.index.tracked_files.stamps().keys() | audited
    own = (core.working_tree.own(document.ref) for document in documents if document.kind == "adr")
    folders = {str(PurePosixPath(ref).parent) for ref in own if ref}
    return [
        Problem("untracked", ref, None, "this ADR is not in the ledger; add it with `decisis ingest`")
        for folder in sorted(folders)
        for ref in core.working_tree.adrs_in(folder, leaving=tracked)
    ]

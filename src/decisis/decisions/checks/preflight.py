"""Tells a person or an agent what bears on work that is about to start."""

from collections.abc import Sequence
from dataclasses import replace

from decisis.core import Core
from decisis.decisions.queries import briefing
from decisis.decisions.queries.briefing import Briefing, Occasion
from decisis.decisions.sentry import word_questions
from decisis.decisions.sentry.coverage import coverage_of, why_incomplete
from decisis.decisions.sentry.report import reconcile
from decisis.decisions.writes.outside import look_outside
from decisis.records.entries import Conflict, Entry
from decisis.records.results import Preflight
from decisis.store.hook_view import HookView
from decisis.text.globs import governs


def preflight(core: Core, topic: str, refs: Sequence[str]) -> Preflight:
    """Return the entries that bear on a topic or govern the files, with their open conflicts.

    Every waiting question and open point comes back too, whatever the topic, so that none is forgotten.
    """
    outside, refs = look_outside(core), _by_both_names(core, refs)
    found = reconcile(core, [], topic, outside.snapshot, besides=outside.entries)
    with_paths = {state.id: state for state in (*core.index.with_paths(), *outside.entries)} if refs else {}
    tied = [state.entry for state in with_paths.values() if state.stands and governs(state.entry.paths, refs)]
    nearby = found.report.nearby if found.report else []
    entries = list({entry.id: entry for entry in (*tied, *nearby)}.values())
    ids = {entry.id for entry in entries}
    asked = word_questions.worded(core.index, core.index.open_questions())
    asked.sort(key=lambda question: not ids.intersection(question.entries))
    report = found.report and replace(found.report, conflicts=_open_conflicts(core, entries))
    pending = [state.entry for state in core.index.open_points()]
    coverage = coverage_of(None, outside.standing_kinds(core), found.pairs, outside.unread)
    return Preflight(entries, report, asked, why_incomplete(found.pairs, outside.unread), pending, coverage)


def _open_conflicts(core: Core, entries: list[Entry]) -> list[Conflict]:
    about = core.index.questions_about(entry.id for entry in entries if entry.id)
    waiting = [each for each in about if each.waits and each.ask.kind == "supersession"]
    states = core.index.get(entry for each in waiting for entry in each.ask.entries)
    return [word_questions.conflict_of(each, states) for each in waiting]


def _by_both_names(core: Core, refs: Sequence[str]) -> tuple[str, ...]:
    """Return the refs with and without the repository's name.

    In a shared ledger, a rule's globs name its repository and a statement's name none.
    """
    return tuple(dict.fromkeys([*refs, *map(core.working_tree.keyed, refs)]))


def brief(core: Core, occasion: Occasion) -> Briefing:
    """Return an agent's briefing, using the search model where it is available."""
    occasion = occasion._replace(refs=_by_both_names(core, occasion.refs))
    return briefing.brief(
        occasion,
        HookView(core.index.database, core.index.fulltext, core.store.open_findings),
        core.searcher.meaning,
    )

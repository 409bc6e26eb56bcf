"""Captures decisions that were said rather than recorded: in a meeting, or to a coding agent."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import accumulate
from pathlib import Path

from decisis.core import Core
from decisis.decisions.sentry.report import reconcile
from decisis.decisions.writes.plan import Plan, fresh_id, statement_id
from decisis.llm import tasks
from decisis.llm.client import LlmError
from decisis.readers.statements import make_statement
from decisis.records.documents import Skipped, Statement
from decisis.records.errors import InputError
from decisis.records.events import Propose, recorded
from decisis.repository.material import Material
from decisis.store.index.index import Index
from decisis.text.sentences import normalise


def extend_minutes(core: Core, material: Material) -> str | None:
    """Add the resolutions that an LLM can quote and the reader missed. Return why it failed, if so."""
    if not core.llm:
        return None
    for ref, minutes in material.minutes.items():
        try:
            quotes = tasks.extract(core.llm.ask, minutes.text, "minutes")
        except LlmError as error:
            return str(error)
        found = [
            replace(make_statement(q, source=ref, decided_on=minutes.held_on), line=n) for q, n in quotes
        ]
        if more := _besides(minutes.statements, found):
            material.statements += more
            material.skipped = [each for each in material.skipped if each != Skipped(ref, minutes.why_empty)]
    return None


def corrections(core: Core, path: Path) -> tuple[list[Statement], str | None]:
    """Return the lasting rules in a transcript, and why it may hold more, if so."""
    from decisis.readers.chats.transcripts import read_transcript

    if not path.exists():
        raise InputError(f"{path} does not exist.")
    ref = core.working_tree.ref(path)
    # A transcript lives in someone's home folder, and the way there is nobody else's business.
    ref = path.name if ref.startswith("..") else ref
    turns, statements, unread = read_transcript(path, ref)
    missed = f"{ref} was read only in part ({'. '.join(unread)})" if unread else None
    if not core.llm:
        return statements, missed
    try:
        quotes = tasks.extract(core.llm.ask, "\n\n".join(turn.text for turn in turns), "conversation")
    except LlmError as error:
        return statements, f"{missed}, and {error}" if missed else str(error)
    # The line of the joined text on which each turn starts.
    starts = list(accumulate((turn.text.count("\n") + 2 for turn in turns), initial=1))
    found = []
    for quote, line in quotes:
        turn = turns[bisect_right(starts, line) - 1]
        found.append(replace(make_statement(quote, source=ref, decided_on=turn.day), line=turn.line))
    return statements + _besides(statements, found), missed


def _besides(known: Sequence[Statement], found: Sequence[Statement]) -> list[Statement]:
    """Return the found statements that repeat no known one.

    They are compared by words, since a quote keeps the markup that the readers take off.
    """
    wordings = [_words(statement) for statement in known]
    return [new for new in found if not any(old in _words(new) or _words(new) in old for old in wordings)]


def _words(statement: Statement) -> str:
    return " ".join(re.findall(r"[^\W_]+", normalise(statement.text)))


def _is_known(index: Index, said: Statement) -> bool:
    """Return whether the ledger already has a statement.

    Going back to a decision that has ended is new, unless it was said before the end.
    """
    known = [*index.worded(said.text), *index.get([statement_id(said.text)]).values()]
    return any(
        state.entry.status not in ("superseded", "retired")
        or state.entry.purged
        or any(source.ref == said.source for source in state.entry.sources)
        or (said.decided_on or date.max) < (state.until or date.min)
        for state in known
    )


def plan_proposals(core: Core, statements: Sequence[Statement]) -> Plan:
    """Plan a proposal for each statement that is new to the ledger.

    A decision that is merely repeated in a chat does not gain the chat as a source.
    """
    index = core.index
    events = [
        Propose(
            entry=fresh_id(core, each.text),
            text=each.text,
            decided_on=each.decided_on,
            source=each.source,
            line=each.line,
        )
        for each in statements
        if not _is_known(index, each)
    ]
    ahead = index.preview(
        (event.entry for event in events), recorded(core.store.draft("preview", events)), None
    )
    states = list(ahead.entries.values())
    judgements = reconcile(core, states, None, ahead).pairs.judgements if states else []
    repeats = [each for each in judgements if each.repeats]
    echoes = {state.id for each in repeats for state in (each.prior, each.new) if len(state.claims) == 1}
    fresh = [event for event in events if event.entry not in echoes]
    return Plan(list(fresh), {event.entry: "new" for event in fresh}, [event.entry for event in fresh])

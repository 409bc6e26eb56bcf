"""Asks which records are meant by "This supersedes all earlier records on …". Nothing is retired unasked."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import msgspec

from decisis.core import Core
from decisis.decisions.sentry.raise_questions import supersession
from decisis.judge.judgement import Judgement
from decisis.records.documents import Claim
from decisis.records.events import Ask
from decisis.records.results import Comparison
from decisis.records.states import EntryState, QuestionState, by_decision_date
from decisis.store.index.continuing import repository_of
from decisis.text.display import shorten
from decisis.text.ids import digest
from decisis.text.words import terms

_MOST_CANDIDATES = 12
_CLOSE_IN_MEANING = 0.45


def blanket_questions(
    core: Core, incoming: Iterable[EntryState], changed: Mapping[str, EntryState], *, by_meaning: bool
) -> list[Ask]:
    """Return, for each such record, a batch question and behind it a question for each candidate.

    `changed` holds the entries as the write under way leaves them. Without `by_meaning`, no model is used.
    """
    asks: list[Ask] = []
    for new in (state for state in incoming if state.supersedes_all and state.stands):
        asked = core.index.questions_about([new.id])
        if _was_asked(new, asked):
            continue
        records = {state.id: state for state in core.index.of_kind("adr")} | dict(changed)
        settled = {entry for each in asked if each.phase != "lapsed" for entry in each.ask.entries}
        earlier = [old for old in records.values() if old.id not in settled and _is_earlier(old, new)]
        if candidates := _on_subject(core, new.supersedes_all or "", earlier, by_meaning):
            asks += _asks(new, candidates, {each.id for each in asked})
    return asks


def unmatched(core: Core, entries: Iterable[str]) -> list[str]:
    """Return a warning for each such record among the entries for which no candidate was found."""
    return [
        f"{new.ref}: “{shorten(new.entry.label, 80)}” says that it supersedes all earlier records on"
        f" {shorten(new.supersedes_all, 80)}, but none was found to ask about. If there are any, name them"
        " in the record."
        for new in core.index.get(entries).values()
        if new.supersedes_all and new.stands and not _was_asked(new, core.index.questions_about([new.id]))
    ]


def besides(asks: Sequence[Ask], conflicts: Iterable[Judgement]) -> list[Judgement]:
    """Return the conflicts between entries that none of the questions is about."""
    pairs = {frozenset(ask.entries) for ask in asks}
    return [each for each in conflicts if frozenset((each.prior.id, each.new.id)) not in pairs]


def _was_asked(new: EntryState, asked: Iterable[QuestionState]) -> bool:
    return any(each.ask.is_blanket and each.ask.incoming == new.id for each in asked)


def _is_earlier(old: EntryState, new: EntryState) -> bool:
    is_alike = old.entry.kind == "adr" and repository_of(old.ref or "") == repository_of(new.ref or "")
    return is_alike and old.id != new.id and old.stands and by_decision_date(old, new)[0] is old


def _on_subject(core: Core, subject: str, records: list[EntryState], by_meaning: bool) -> list[EntryState]:
    """Return the records that are about a subject, by their words or by their meaning, the closest first."""
    wanted = set(terms(subject))

    def share(claims: Iterable[Claim]) -> float:
        return len(wanted.intersection(terms(" ".join(each.text for each in claims)))) / (len(wanted) or 1)

    scores = [max(share(each.binding), 0.5 * share(each.claims)) for each in records]
    texts = [f"{each.entry.title}. {each.entry.text[:300]}" for each in records]
    if by_meaning and records and (vectors := core.vectors.of([subject, *texts])) is not None:
        closeness = (vectors[1:] @ vectors[0]).tolist()
        scores = [
            max(score, near * 0.5 / _CLOSE_IN_MEANING) for score, near in zip(scores, closeness, strict=True)
        ]
    ranked = sorted(zip(scores, records, strict=True), key=lambda each: -each[0])
    return [record for score, record in ranked[:_MOST_CANDIDATES] if score >= 0.5]


def _asks(new: EntryState, candidates: Sequence[EntryState], taken: Collection[str]) -> list[Ask]:
    said = Comparison(
        verdict="conflict", score=1.0, reason="the new record says that it supersedes all on its subject"
    )
    judgements = (Judgement(old, new, _point(old), _point(new), said, "conflicts") for old in candidates)
    members = [
        msgspec.structs.replace(supersession(each, {new.id}, taken, flagged=True), is_blanket=True)
        for each in judgements
    ]
    batch = Ask(
        question=digest("all", new.id),
        kind="batch",
        entries=(*(old.id for old in candidates), new.id),
        members=tuple(each.question for each in members),
        incoming=new.id,
        is_blanket=True,
    )
    return [*members, batch]


def _point(record: EntryState) -> Claim:
    """Return the claim that stands for a whole record: its first decision, or else its title."""
    decided = (claim for claim in record.claims if claim.role == "decision" and "supersede" not in claim.text)
    return next(decided, record.claims[0])

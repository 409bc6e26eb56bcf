"""Decides which questions to raise. Whatever code can settle raises none."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import count

from decisis.decisions.sentry import drivers
from decisis.decisions.sentry.groups import Choice
from decisis.decisions.sentry.open_points import LikelyAnswer
from decisis.judge.judgement import Judgement
from decisis.records.events import Ask, ClaimPair
from decisis.records.states import EntryState, QuestionState
from decisis.store.index.index import Index
from decisis.text.ids import digest

MOST_AT_ONCE = 3


def supersession(
    judgement: Judgement,
    incoming: Collection[str] = (),
    taken: Collection[str] = (),
    *,
    flagged: bool = False,
) -> Ask:
    """Return the question about all the conflicts of two entries. `incoming` are the ids that the write adds.

    Its id covers the entries as well as the first two claims, so a claim that comes back after it was
    replaced is a new question. It is none of the ids in `taken`, since an earlier question would hide it.
    """
    entries = (judgement.prior.id, judgement.new.id)
    first, *more = map(_pair, (judgement, *judgement.more))
    backdated = entries[0] in incoming and entries[1] not in incoming
    parts = ("supersession", *sorted(first.claims), *sorted(entries))
    ids = (digest(*parts, *["again"] * again) for again in count())
    return Ask(
        question=next(each for each in ids if each not in taken),
        kind="supersession",
        entries=entries,
        claims=first.claims,
        incoming=entries[0] if backdated else entries[1],
        score=first.score,
        reason=first.reason,
        flagged=flagged,
        texts=first.texts,
        more=tuple(more),
    )


def _pair(judgement: Judgement) -> ClaimPair:
    prior, new = judgement.prior_claim, judgement.new_claim
    return ClaimPair(
        claims=(prior.hash, new.hash),
        texts=(prior.text, new.text),
        score=judgement.score,
        reason=judgement.comparison.reason,
    )


def conflicts(
    found: Sequence[Judgement], known: Iterable[QuestionState], incoming: Collection[str] = ()
) -> list[Ask]:
    """Return a question for each two entries in conflict, with all but three behind one batch question.

    `known` are all the questions about the entries, whether or not they still wait. Two entries that already
    wait for a ruling are left alone, and are checked again when it is given.
    """
    asked = {each.id: each for each in known if each.ask.kind == "supersession"}
    waiting = {frozenset(each.ask.entries) for each in asked.values() if each.waits}
    asks = [
        supersession(each, incoming, asked)
        for each in found
        if each.prior.stands and each.new.stands and frozenset((each.prior.id, each.new.id)) not in waiting
    ]
    if rest := asks[MOST_AT_ONCE:]:
        members = tuple(ask.question for ask in rest)
        entries = tuple(dict.fromkeys(entry for ask in rest for entry in ask.entries))
        asks.append(
            Ask(question=digest("batch", *sorted(members)), kind="batch", entries=entries, members=members)
        )
    return asks


def context(answers: Sequence[LikelyAnswer]) -> list[Ask]:
    """Return a question for each open point that seems to be answered."""
    return [
        Ask(
            question=digest("context", waiting.id, answer.id), kind="context", entries=(waiting.id, answer.id)
        )
        for waiting, answer, _ in answers
    ]


def naming(choice: Choice, ungrouped: Sequence[EntryState]) -> list[Ask]:
    """Return the question of which group the entries belong to, if more than one fits."""
    if not (choice.ambiguous and ungrouped):
        return []
    entries, groups = tuple(state.id for state in ungrouped), tuple(choice.candidates)
    return [
        Ask(
            question=digest("naming", *entries),
            kind="naming",
            entries=entries,
            groups=groups,
            proposed=choice.proposed,
        )
    ]


def driver(index: Index, incoming: Sequence[EntryState]) -> list[Ask]:
    """Return at most one question, about the statements that lack the driver which their group cites.

    Entries from files are left out, since the answer `none` drops the entries.
    """
    lacking: dict[str, list[str]] = defaultdict(list)
    for state in incoming:
        if state.entry.kind == "statement" and state.entry.group and not drivers.driver_of(state.entry):
            lacking[state.entry.group].append(state.id)
    for group, entries in sorted(lacking.items(), key=lambda item: -len(item[1])):
        priors = [state.entry for state in index.in_group(group) if state.id not in entries]
        if cited := drivers.established(priors):
            question = digest("driver", *entries)
            return [
                Ask(question=question, kind="driver", entries=tuple(entries), groups=(group,), driver=cited)
            ]
    return []

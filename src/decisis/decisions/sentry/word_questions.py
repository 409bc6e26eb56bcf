"""Puts questions into words, with their options. The journal holds only ids and hashes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from decisis.judge import rules
from decisis.models.calibration import JUDGE
from decisis.records.documents import Claim
from decisis.records.entries import ClaimConflict, Conflict, Option, Question
from decisis.records.events import Ask, ClaimPair
from decisis.records.states import EntryState, QuestionState
from decisis.store.index.index import Index
from decisis.text.display import counted, shorten
from decisis.text.ids import digest, short_id
from decisis.text.names import name_key

_ORDER = ("naming", "supersession", "batch", "context", "driver")


def worded(index: Index, states: Sequence[QuestionState]) -> list[Question]:
    """Return the questions as a person reads them, in the order in which they are asked."""
    entries = index.get({entry for state in states for entry in state.ask.entries})
    ordered = sorted(states, key=lambda state: _ORDER.index(state.ask.kind))
    return [_versioned(_word(index, state, entries), state, entries) for state in ordered]


def _versioned(question: Question, state: QuestionState, entries: dict[str, EntryState]) -> Question:
    """Return the question with a hash of all that it shows, by which a stale answer is refused."""
    texts = (entries[entry].entry.text for entry in question.entries if entry in entries)
    keys = (option.key for option in question.options)
    pairs = _claim_texts(question.conflict)[1:] if question.conflict else []  # The first is in the text.
    pairs += [pair for conflict in question.conflicts for pair in _claim_texts(conflict)]
    claims = (claim for pair in pairs for claim in pair)
    version = digest(question.text, state.reopened or "", *state.rulings, *keys, *texts, *claims)
    return replace(question, reopened=state.reopened, version=version)


def note(question: Question) -> str:
    """Return what advisory mode says in place of asking."""
    return f"{question.text} (question {short_id(question.id)} waits in `decisis questions`)"


def conflict_of(state: QuestionState, entries: dict[str, EntryState]) -> Conflict:
    """Return the conflict that a supersession question is about. `entries` must hold both sides."""
    prior, new = (entries[entry] for entry in state.ask.entries)
    first, *more = (_claim_conflict(prior, new, pair) for pair in state.ask.pairs)
    return Conflict(prior.entry, new.entry, **vars(first), more=more)


def _claim_conflict(prior: EntryState, new: EntryState, pair: ClaimPair) -> ClaimConflict:
    old, young = _claim(prior, pair.claims[0]), _claim(new, pair.claims[1])
    sources = prior.source_of(old), new.source_of(young)
    return ClaimConflict(old.text, young.text, pair.score, pair.reason, *sources)


def _claim_texts(conflict: Conflict) -> list[tuple[str, str]]:
    """Return the (prior, new) texts of every pair of claims that the conflict shows."""
    more = ((each.prior_claim, each.new_claim) for each in conflict.more)
    return [(conflict.prior_claim, conflict.new_claim), *more]


def waiting_members(index: Index, batch: QuestionState) -> list[QuestionState]:
    """Return the questions behind a batch question that still wait."""
    return [member for member in index.questions(batch.ask.members).values() if member.waits]


def _claim(state: EntryState, wanted: str) -> Claim:
    return next((claim for claim in state.claims if claim.hash == wanted), Claim(state.entry.label))


def _word(index: Index, state: QuestionState, entries: dict[str, EntryState]) -> Question:
    ask, ids = state.ask, list(state.ask.entries)
    match ask.kind:
        case "supersession":
            return _supersession(state, entries)
        case "batch":
            return _batch(state, waiting_members(index, state), entries)
        case "context":
            waiting, answer = (shorten(entries[entry].entry.text, 300) for entry in ids)
            text = f"Does “{answer}” settle the open point in “{waiting}”?"
            options = {"yes": "Yes: the waiting entry goes live", "no": "No: it keeps waiting"}
        case "driver":
            these = "this one" if len(ids) == 1 else f"these {len(ids)}"
            text = (
                f"Decisions in “{''.join(ask.groups)}” cite {ask.driver}. Is that the driver of {these} too?"
            )
            options = {
                "same": f"Yes: {ask.driver}",
                "other": "Another driver, which I will name",
                "none": f"No business driver: drop {these}",
            }
        case "naming":
            counts = index.groups()
            text = "Several groups match this topic. Which one do these decisions belong to?"
            options = {
                group: f"{group} ({counted(counts.get(group, 0), 'decision')})" for group in ask.groups
            }
            options |= {ask.proposed: f"{ask.proposed} (new)"} if ask.proposed else {}
            options["other"] = "Another name, which I will give"
    choices = [Option(key, label) for key, label in options.items()]
    return Question(state.id, ask.kind, text, ids, choices, recommended=choices[0].key)


def _batch(state: QuestionState, members: list[QuestionState], entries: dict[str, EntryState]) -> Question:
    conflicts = [conflict_of(member, entries) for member in members]
    if state.ask.is_blanket:
        return _blanket(state, entries[state.ask.entries[-1]], conflicts)
    overriding = sum(map(_overrides_a_commitment, members, conflicts))
    text = f"{counted(len(members), 'more conflict')} turned up"
    if overriding:
        which = (
            "it" if len(members) == 1 else "each" if overriding == len(members) else f"{overriding} of them"
        )
        text += f", and {which} may override a commitment. Review, or keep all as parallel decisions?"
    else:
        text += ". Keep all as parallel decisions, unless one overrides a commitment?"
    options = [
        Option("keep_all", "Keep all: they are parallel decisions"),
        Option("review", "Review them one by one"),
    ]
    recommended = "review" if overriding else "keep_all"
    return Question(
        state.id, "batch", text, list(state.ask.entries), options, recommended, conflicts=conflicts
    )


def _blanket(state: QuestionState, new: EntryState, conflicts: list[Conflict]) -> Question:
    listed = "; ".join(f"“{shorten(each.prior.label, 80)}” ({each.prior.origin()})" for each in conflicts)
    text = (
        f"“{shorten(new.entry.label, 120)}” says that it supersedes all earlier records on"
        f" {shorten(new.supersedes_all or 'its subject', 120)}, and names none. Does it mean these? {listed}."
        " The list may miss some: name those in the record."
    )
    options = [
        Option("review", "Review them one by one"),
        Option("supersede_all", "Supersede all of these"),
        Option("keep_all", "Keep all: it means none of these"),
    ]
    return Question(state.id, "batch", text, list(state.ask.entries), options, "review", conflicts=conflicts)


def _overrides_a_commitment(state: QuestionState, conflict: Conflict) -> bool:
    """Return whether a record or a rule is challenged, or the two plainly cannot both hold.

    If the prior was entered last, it is the new one that was there before and is challenged.
    """
    challenged = [conflict.prior] + [conflict.new] * (state.ask.incoming == conflict.prior.id)
    is_exact = any(rules.surely_conflict(prior, new) for prior, new in _claim_texts(conflict))
    return is_exact or any(entry.kind != "statement" for entry in challenged)


def _supersession(state: QuestionState, entries: dict[str, EntryState]) -> Question:
    conflict = conflict_of(state, entries)
    prior, new = (entries[entry] for entry in state.ask.entries)
    backdated = state.ask.incoming == prior.id
    options = [
        Option("supersede", "Supersede: the new one replaces the prior"),
        Option("keep_both", "Keep both: they do not conflict"),
        Option(
            "drop",
            "Drop the prior, which was entered last" if backdated else "Drop the new one: the prior stands",
        ),
    ]
    shown = {pair.claims[0] for pair in state.ask.pairs}
    others = [claim for claim in prior.claims if claim.role == "decision" and claim.hash not in shown]
    if others:
        these = "this claim" if len(shown) == 1 else f"these {len(shown)} claims"
        options.append(Option("amend", f"Amend: replace {these} of the prior, and keep its others"))
    if state.ask.is_blanket:
        recommended = "supersede"
    elif new.entry.kind == "rule" and prior.entry.kind != "rule":
        recommended = "drop"  # A rule for agents should follow the team's decision, not overturn it.
    elif not backdated and prior.affirmed_on and prior.affirmed_on > (new.entry.decided_on or date.max):
        recommended = "drop"  # The team has since gone back to the prior.
    elif _only_share_a_name(state.ask, prior, new):
        recommended = "keep_both"
    else:
        recommended = "amend" if others and _is_a_detail(prior, conflict) else "supersede"
    text = f"Does “{shorten(conflict.new_claim, 300)}” replace “{shorten(conflict.prior_claim, 300)}”?"
    if conflict.more:
        text += f" They also conflict in {counted(len(conflict.more), 'more pair')} of claims."
    return Question(state.id, "supersession", text, list(state.ask.entries), options, recommended, conflict)


def _only_share_a_name(ask: Ask, prior: EntryState, new: EntryState) -> bool:
    """Return whether the question was raised by a failed merge, though the judge saw no conflict."""
    names = {name_key(state.entry.name or "") for state in (prior, new)}
    return len(names) == 1 and names != {""} and not ask.flagged and ask.score <= JUDGE.compatible


def _is_a_detail(prior: EntryState, conflict: Conflict) -> bool:
    """Return whether superseding would retire claims that nobody challenged.

    An ADR's title and opening claim are its point, and so no detail.
    """
    decisions = [claim.text for claim in prior.claims if claim.role == "decision"]
    point = (*decisions[:1], prior.entry.title) if prior.entry.kind == "adr" else ()
    return not any(claim in point for claim, _ in _claim_texts(conflict))

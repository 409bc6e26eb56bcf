"""Puts questions into words, with their options. The journal holds only ids and hashes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from decisis.models.calibration import JUDGE
from decisis.records.documents import Claim
from decisis.records.entries import Conflict, Option, Question
from decisis.records.events import Ask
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
    version = digest(question.text, state.reopened or "", *state.rulings, *keys, *texts)
    return replace(question, reopened=state.reopened, version=version)


def note(question: Question) -> str:
    """Return what advisory mode says in place of asking."""
    return f"{question.text} (question {short_id(question.id)} waits in `decisis questions`)"


def conflict_of(state: QuestionState, entries: dict[str, EntryState]) -> Conflict:
    """Return the conflict that a supersession question is about. `entries` must hold both sides."""
    ask = state.ask
    prior, new = (entries[entry] for entry in ask.entries)
    old, young = _claim(prior, ask.claims[0]), _claim(new, ask.claims[1])
    sources = prior.source_of(old), new.source_of(young)
    return Conflict(prior.entry, new.entry, old.text, young.text, ask.score, ask.reason, *sources)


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
            more = counted(len(waiting_members(index, state)), "more conflict")
            text = f"{more} turned up. Keep all as parallel decisions, unless one overrides a commitment?"
            options = {
                "keep_all": "Keep all: they are parallel decisions",
                "review": "Review them one by one",
            }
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
    others = [c for c in prior.claims if c.role == "decision" and c.hash != state.ask.claims[0]]
    if others:
        options.append(Option("amend", "Amend: replace this claim of the prior, and keep its others"))
    if new.entry.kind == "rule" and prior.entry.kind != "rule":
        recommended = "drop"  # A rule for agents should follow the team's decision, not overturn it.
    elif not backdated and prior.affirmed_on and prior.affirmed_on > (new.entry.decided_on or date.max):
        recommended = "drop"  # The team has since gone back to the prior.
    elif _only_share_a_name(state.ask, prior, new):
        recommended = "keep_both"
    else:
        recommended = "amend" if others and _is_a_detail(prior, conflict) else "supersede"
    text = f"Does “{shorten(conflict.new_claim, 300)}” replace “{shorten(conflict.prior_claim, 300)}”?"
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
    return not (prior.entry.kind == "adr" and conflict.prior_claim in (*decisions[:1], prior.entry.title))

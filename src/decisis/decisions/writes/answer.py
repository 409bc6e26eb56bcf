"""Records a person's word: an answer to a question, a flag, or an undo."""

from collections.abc import Mapping
from dataclasses import replace

from decisis.core import Core, resolve
from decisis.decisions.sentry import raise_questions, word_questions
from decisis.decisions.sentry.groups import same_name
from decisis.decisions.writes.plan import Plan, preview
from decisis.decisions.writes.record import rechecked
from decisis.decisions.writes.result import with_file_notes, written
from decisis.records.entries import Question
from decisis.records.errors import Changed, InputError
from decisis.records.events import Event, Purge, Ruling, Undo, subjects
from decisis.records.results import Written
from decisis.records.states import EntryState, QuestionState, by_decision_date
from decisis.text.ids import short_id
from decisis.text.sentences import normalise


def answer(
    core: Core, prefix: str, key: str, text: str | None, overrides: Mapping[str, str], seen: str | None
) -> Written:
    """Record a ruling. `seen` is the version of the question that the person was shown, if it is known."""
    core.question(prefix)  # An unknown id must not create a ledger.
    with core.store.writing():
        question = core.question(prefix)
        if seen is not None:
            _refuse_changed(core, question, seen)
        ruling = _ruling(core, question, key, text, overrides)
        members = word_questions.waiting_members(core.index, question)
        events: list[Event] = [ruling]
        if ruling.key == "keep_all":
            events += [_bare_ruling(member, "keep_both") for member in members]
        if question.ask.kind == "naming":  # Only now is it known whose driver to ask about.
            ahead = preview(core, Plan(events, dict.fromkeys(question.ask.entries, "same")))
            named = [ahead.entries[each] for each in question.ask.entries if each in ahead.entries]
            events += [
                ask
                for ask in raise_questions.driver(core.index, named)
                if ask.question not in ahead.questions
            ]
        replaced = _replaced_by(core, question.ask.entries)
        write = core.draft("answer", events, question.rulings)
        core.store.commit(write)
    result = written(core, write, dict.fromkeys(question.ask.entries, "same"), asked=question.ask.members)
    revived = [
        f"{short_id(state.id)} stands again: the entry that replaced it was dropped."
        for state in core.index.get(replaced).values()
        if state.stands
    ]
    result = with_file_notes(core, replace(result, notes=[*result.notes, *revived]))
    # An amendment settles one claim, and the two may differ on another.
    return rechecked(core, result, [question.ask.entries[1]] if ruling.key == "amend" else [])


def waiting(core: Core, prefix: str) -> Question:
    """Return a question in words. Raises InputError if it was answered or has lapsed."""
    question = core.question(prefix)
    name = short_id(question.id)
    if question.phase == "answered":
        raise InputError(
            f"Question {name} was answered {question.key}",
            remedy=f"to change that, `decisis undo {name}` first.",
        )
    if question.phase == "lapsed":
        raise InputError(f"Question {name} no longer stands: one of its entries has changed or been settled.")
    return word_questions.worded(core.index, [question])[0]


def _refuse_changed(core: Core, question: QuestionState, seen: str) -> None:
    if not question.waits:
        fate = f"was answered {question.key}" if question.key else "lapsed"
    elif word_questions.worded(core.index, [question])[0].version != seen:
        fate = "changed"
    else:
        return
    raise Changed(f"Question {short_id(question.id)} {fate} in the meantime, so this answer was not saved.")


def _replaced_by(core: Core, entries: tuple[str, ...]) -> list[str]:
    """Return the ids of the entries that rulings have replaced with any of these."""
    rulings = (each for each in core.index.questions_about(entries) if each.key == "supersede")
    return [each.ask.entries[0] for each in rulings if each.ask.entries[1] in entries]


def _ruling(
    core: Core, question: QuestionState, key: str, text: str | None, overrides: Mapping[str, str]
) -> Ruling:
    """Return the event for an answer. Raises InputError if it does not fit the question."""
    name = short_id(question.id)
    keys = [option.key for option in waiting(core, question.id).options]
    chosen = next((each for each in keys if _spelled(each) == _spelled(key)), None)
    if chosen is None:
        raise InputError(
            f"{key!r} is not an answer to question {name}", remedy=f"choose one of: {', '.join(keys)}."
        )
    if chosen == "other" and not text:
        what = "name" if question.ask.kind == "naming" else "driver"
        raise InputError(f"The answer `other` needs the {what}: give it with --text.")
    if overrides and question.ask.kind != "naming":
        raise InputError("Only a naming question takes a group for each entry.")
    groups = core.index.groups()
    by_entry = {core.entry(entry).id: same_name(group, groups) or group for entry, group in overrides.items()}
    if strangers := by_entry.keys() - set(question.ask.entries):
        raise InputError(f"Entry {short_id(min(strangers))} is not part of question {name}.")
    if question.ask.kind == "naming" and text:
        if chosen != "other":
            raise InputError("To give a name of your own with --text, answer `other`.")
        text = same_name(text, groups) or text
    return _bare_ruling(question, chosen, text, by_entry)


def _bare_ruling(
    question: QuestionState, key: str, text: str | None = None, overrides: dict[str, str] | None = None
) -> Ruling:
    return Ruling(
        question=question.id,
        key=key,
        entries=question.ask.entries,
        claims=question.ask.claims,
        text=text,
        overrides=overrides or {},
        saw=question.rulings,
        files_said=question.files_said,
    )


def _spelled(key: str) -> str:
    return normalise(key).replace("-", " ").replace("_", " ")


def flag(core: Core, prior_prefix: str, new_prefix: str) -> Written:
    """Raise the usual question for a pair that the judge let pass."""
    pair = by_decision_date(*_two_standing(core, prior_prefix, new_prefix))
    [judgement] = core.judge.judge_pairs([pair])
    flagger = core.store.author.who or core.store.author.agent
    reason = "flagged as a conflict" + (f" by {flagger}" if flagger else "")
    judgement = replace(judgement, comparison=replace(judgement.comparison, reason=reason))
    with core.store.writing():
        _, new = _two_standing(core, prior_prefix, new_prefix)
        ids = {state.id for state in pair}
        known = [
            each
            for each in core.index.questions_about(ids)
            if each.ask.kind == "supersession" and set(each.ask.entries) == ids
        ]
        if settled := next((each for each in known if each.key == "keep_both"), None):
            raise InputError(
                "These two were ruled parallel",
                remedy=f"to ask again, `decisis undo {short_id(settled.id)}`.",
            )
        asked = next((each for each in known if each.waits), None)
        ask = asked.ask if asked else raise_questions.supersession(judgement, {new.id}, flagged=True)
        write = None if asked else core.draft("flag", [ask])
        if write:
            core.store.commit(write)
    result = written(core, write, dict.fromkeys(ask.entries, "conflict"), asked=[ask.question])
    if asked and asked.phase == "batched":
        return replace(result, questions=word_questions.worded(core.index, [asked]))
    return result


def _two_standing(core: Core, one: str, other: str) -> tuple[EntryState, EntryState]:
    pair = core.entry(one), core.entry(other)
    if pair[0].id == pair[1].id:
        raise InputError("An entry cannot conflict with itself.")
    for state in pair:
        if not state.stands or not state.binding:
            raise InputError(
                f"Entry {short_id(state.id)} is {state.entry.status}, so it conflicts with nothing."
            )
    return pair


def undo(core: Core, prefix: str) -> Written:
    """Undo a write, or a question's last answer. Undoing an undo brings the write back."""
    _targets(core, prefix)
    with core.store.writing():
        targets = _targets(core, prefix)
        events = _all_events(core, targets)
        if any(isinstance(event, Purge) for event in events):
            raise InputError("A purge cannot be undone: the text is gone.")
        entries = list(dict.fromkeys(entry for event in events for entry in subjects(event)))
        before = {question.id for question in core.index.questions_about(entries) if question.phase == "open"}
        stood = {state.id for state in core.index.get(entries).values() if state.stands}
        write = core.draft("undo", [Undo(write=target) for target in targets], targets)
        core.store.commit(write)
    reopened = {question.id for question in core.index.questions_about(entries)} - before
    result = written(core, write, dict.fromkeys(entries, "same"), asked=reopened)
    back = [state for state in core.index.get(set(entries) - stood).values() if state.stands]
    return rechecked(core, result, [state.id for state in back if not state.entry.contested])


def _targets(core: Core, prefix: str) -> list[str]:
    """Return the writes to undo for the id of a write or a question. Raises InputError."""
    log = core.index.log
    found = resolve(prefix, "write or question", log.starting_with, core.index.questions_starting_with)
    if question := core.index.questions([found]).get(found):
        if not question.rulings:
            raise InputError(f"Question {short_id(found)} has no answer to undo.")
        return list(question.rulings)
    if (effect := log.effects([found])[found]) != "active":
        raise InputError(f"Write {short_id(found)} has no effect to undo: it is {effect}.")
    return [found]


def _all_events(core: Core, writes: list[str]) -> list[Event]:
    """Return the events of the writes, and of any writes that those undo."""
    events = [each.event for write in writes for each in core.index.log.events_of(write)]
    undone = [event.write for event in events if isinstance(event, Undo)]
    return events + _all_events(core, undone) if undone else events

"""A person's word: answers, flags and undo."""

from collections.abc import Mapping
from dataclasses import replace

from decisis.records.entries import Question
from decisis.records.errors import Changed, InputError
from decisis.records.events import Event, Purge, Ruling, Undo, subjects
from decisis.records.results import Written
from decisis.records.states import EntryState, QuestionState, by_decision_date
from decisis.sentry import asking, naming, questions
from decisis.sentry.desk import Desk, resolve
from decisis.sentry.intake import rechecked
from decisis.sentry.outcome import with_file_notes, written
from decisis.sentry.planning import Plan, preview
from decisis.text.sentences import normalise, short


def answer(
    desk: Desk, prefix: str, key: str, text: str | None, overrides: Mapping[str, str], seen: str | None
) -> Written:
    desk.question(prefix)  # An unknown id must not create a ledger.
    with desk.store.writing():
        question = desk.question(prefix)
        if seen is not None:
            _refuse_changed(desk, question, seen)
        ruling = _ruling(desk, question, key, text, overrides)
        members = questions.waiting_members(desk.index, question)
        events: list[Event] = [ruling]
        if ruling.key == "keep_all":
            events += [_bare_ruling(member, "keep_both") for member in members]
        if question.ask.kind == "naming":  # Only now is it known whose driver to ask about.
            ahead = preview(desk, Plan(events, dict.fromkeys(question.ask.entries, "same")))
            named = [ahead.entries[each] for each in question.ask.entries if each in ahead.entries]
            events += [ask for ask in asking.driver(desk.index, named) if ask.question not in ahead.questions]
        replaced = _replaced_by(desk, question.ask.entries)
        write = desk.draft("answer", events, question.rulings)
        desk.store.commit(write)
    result = written(desk, write, dict.fromkeys(question.ask.entries, "same"), asked=question.ask.members)
    revived = [
        f"{short(state.id)} stands again: the entry that replaced it was dropped."
        for state in desk.index.get(replaced).values()
        if state.stands
    ]
    result = with_file_notes(desk, replace(result, notes=[*result.notes, *revived]))
    # An amendment settles one claim, and the two may differ on another.
    return rechecked(desk, result, [question.ask.entries[1]] if ruling.key == "amend" else [])


def waiting(desk: Desk, prefix: str) -> Question:
    question = desk.question(prefix)
    name = short(question.id)
    if question.phase == "answered":
        raise InputError(
            f"Question {name} was answered {question.key}; to change that, `decisis undo {name}` first."
        )
    if question.phase == "lapsed":
        raise InputError(f"Question {name} no longer stands: one of its entries has changed or been settled.")
    return questions.worded(desk.index, [question])[0]


def _refuse_changed(desk: Desk, question: QuestionState, seen: str) -> None:
    if not question.waits:
        fate = f"was answered {question.key}" if question.key else "lapsed"
    elif questions.worded(desk.index, [question])[0].version != seen:
        fate = "changed"
    else:
        return
    raise Changed(f"Question {short(question.id)} {fate} in the meantime, so this answer was not saved.")


def _replaced_by(desk: Desk, entries: tuple[str, ...]) -> list[str]:
    rulings = (each for each in desk.index.questions_about(entries) if each.key == "supersede")
    return [each.ask.entries[0] for each in rulings if each.ask.entries[1] in entries]


def _ruling(
    desk: Desk, question: QuestionState, key: str, text: str | None, overrides: Mapping[str, str]
) -> Ruling:
    name = short(question.id)
    keys = [option.key for option in waiting(desk, question.id).options]
    chosen = next((each for each in keys if _spelled(each) == _spelled(key)), None)
    if chosen is None:
        raise InputError(f"{key!r} is not an answer to question {name}; choose one of: {', '.join(keys)}.")
    if chosen == "other" and not text:
        what = "name" if question.ask.kind == "naming" else "driver"
        raise InputError(f"The answer `other` needs the {what}: give it with --text.")
    if overrides and question.ask.kind != "naming":
        raise InputError("Only a naming question takes a group for each entry.")
    groups = desk.index.groups()
    by_entry = {
        desk.entry(entry).id: naming.same_name(group, groups) or group for entry, group in overrides.items()
    }
    if strangers := by_entry.keys() - set(question.ask.entries):
        raise InputError(f"Entry {short(min(strangers))} is not part of question {name}.")
    if question.ask.kind == "naming" and text:
        if chosen != "other":
            raise InputError("To give a name of your own with --text, answer `other`.")
        text = naming.same_name(text, groups) or text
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


def flag(desk: Desk, prior_prefix: str, new_prefix: str) -> Written:
    """Raise the usual question for a pair that the judge let pass."""
    pair = by_decision_date(*_two_standing(desk, prior_prefix, new_prefix))
    [weighing] = desk.judge.weigh([pair])
    flagger = desk.store.author.who or desk.store.author.agent
    reason = "flagged as a conflict" + (f" by {flagger}" if flagger else "")
    weighing = replace(weighing, comparison=replace(weighing.comparison, reason=reason))
    with desk.store.writing():
        _, new = _two_standing(desk, prior_prefix, new_prefix)
        ids = {state.id for state in pair}
        known = [
            each
            for each in desk.index.questions_about(ids)
            if each.ask.kind == "supersession" and set(each.ask.entries) == ids
        ]
        if settled := next((each for each in known if each.key == "keep_both"), None):
            raise InputError(
                f"These two were ruled parallel; to ask again, `decisis undo {short(settled.id)}`."
            )
        asked = next((each for each in known if each.waits), None)
        ask = asked.ask if asked else asking.supersession(weighing, {new.id})
        write = None if asked else desk.draft("flag", [ask])
        if write:
            desk.store.commit(write)
    result = written(desk, write, dict.fromkeys(ask.entries, "conflict"), asked=[ask.question])
    if asked and asked.phase == "batched":
        return replace(result, questions=questions.worded(desk.index, [asked]))
    return result


def _two_standing(desk: Desk, one: str, other: str) -> tuple[EntryState, EntryState]:
    pair = desk.entry(one), desk.entry(other)
    if pair[0].id == pair[1].id:
        raise InputError("An entry cannot conflict with itself.")
    for state in pair:
        if not state.stands or not state.binding:
            raise InputError(
                f"Entry {short(state.id)} is {state.entry.status}, so it conflicts with nothing."
            )
    return pair


def undo(desk: Desk, prefix: str) -> Written:
    """Undo a write, or a question's last answer. Undoing an undo brings the write back."""
    _targets(desk, prefix)
    with desk.store.writing():
        targets = _targets(desk, prefix)
        events = _all_events(desk, targets)
        if any(isinstance(event, Purge) for event in events):
            raise InputError("A purge cannot be undone: the text is gone.")
        entries = list(dict.fromkeys(entry for event in events for entry in subjects(event)))
        before = {question.id for question in desk.index.questions_about(entries) if question.phase == "open"}
        stood = {state.id for state in desk.index.get(entries).values() if state.stands}
        write = desk.draft("undo", [Undo(write=target) for target in targets], targets)
        desk.store.commit(write)
    reopened = {question.id for question in desk.index.questions_about(entries)} - before
    result = written(desk, write, dict.fromkeys(entries, "same"), asked=reopened)
    back = [state for state in desk.index.get(set(entries) - stood).values() if state.stands]
    return rechecked(desk, result, [state.id for state in back if not state.entry.contested])


def _targets(desk: Desk, prefix: str) -> list[str]:
    log = desk.index.log
    found = resolve(prefix, "write or question", log.starting_with, desk.index.questions_starting_with)
    if question := desk.index.questions([found]).get(found):
        if not question.rulings:
            raise InputError(f"Question {short(found)} has no answer to undo.")
        return list(question.rulings)
    if (effect := log.effects([found])[found]) != "active":
        raise InputError(f"Write {short(found)} has no effect to undo: it is {effect}.")
    return [found]


def _all_events(desk: Desk, writes: list[str]) -> list[Event]:
    events = [each.event for write in writes for each in desk.index.log.events_of(write)]
    undone = [event.write for event in events if isinstance(event, Undo)]
    return events + _all_events(desk, undone) if undone else events

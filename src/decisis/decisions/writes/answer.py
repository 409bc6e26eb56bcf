"""Records a person's word: an answer to a question, a flag, or an undo."""

from collections.abc import Mapping
from dataclasses import replace

from decisis.core import Core, resolve
from decisis.decisions.sentry import flagged_claims, raise_questions, word_questions
from decisis.decisions.sentry.groups import same_name
from decisis.decisions.writes.plan import Plan, preview
from decisis.decisions.writes.record import rechecked
from decisis.decisions.writes.result import with_file_notes, written
from decisis.judge.judgement import Judgement
from decisis.records.entries import Question
from decisis.records.errors import Changed, InputError
from decisis.records.events import Event, Purge, Ruling, Undo, subjects
from decisis.records.results import Written
from decisis.records.states import EntryState, QuestionState, by_decision_date
from decisis.text.ids import short_id
from decisis.text.sentences import normalise

_FOR_EACH_MEMBER = {"keep_all": "keep_both", "supersede_all": "supersede"}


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
        if ruling.key in _FOR_EACH_MEMBER:
            events += [_bare_ruling(member, _FOR_EACH_MEMBER[ruling.key]) for member in members]
        if question.ask.kind == "naming":  # Only now is it known whose driver to ask about.
            ahead = preview(core, Plan(events, dict.fromkeys(question.ask.entries, "same")))
            named = [ahead.entries[each] for each in question.ask.entries if each in ahead.entries]
            events += [
                ask
                for ask in raise_questions.driver(core.index, named)
                if ask.question not in ahead.questions
            ]
        replaced = _replaced_by(core, question.ask.entries)
        waited = [each for each in core.index.questions_about(question.ask.entries) if each.waits]
        write = core.draft("answer", events, question.rulings)
        core.store.commit(write)
    result = written(core, write, dict.fromkeys(question.ask.entries, "same"), asked=question.ask.members)
    revived = [
        f"{short_id(state.id)} stands again: the entry that replaced it was dropped."
        for state in core.index.get(replaced).values()
        if state.stands
    ]
    result = with_file_notes(core, replace(result, notes=[*result.notes, *revived]))
    checked = rechecked(core, result, _may_conflict_further(core, waited))
    known = {each.id for each in waited} - {each.id for each in result.questions}
    return replace(checked, questions=[each for each in checked.questions if each.id not in known])


def _may_conflict_further(core: Core, waited: list[QuestionState]) -> list[str]:
    """Return the incoming entry of each conflict that is now over, if both sides stand and have more to say.

    A ruling settles the claims that were shown, and no question about others was raised while it was awaited.
    """
    now = core.index.questions(each.id for each in waited)
    over = [each.ask for each in waited if each.ask.kind == "supersession" and not now[each.id].waits]
    states = core.index.get(entry for ask in over for entry in ask.entries)
    incoming = []
    for ask in over:
        prior, new = (states[entry] for entry in ask.entries)
        shown = {pair.claims for pair in ask.pairs}
        has_more = any((old.hash, young.hash) not in shown for old in prior.binding for young in new.binding)
        if prior.stands and new.stands and has_more:
            incoming.append(ask.incoming or new.id)
    return list(dict.fromkeys(incoming))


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
        texts=question.ask.texts,
        more=question.ask.more,
    )


def _spelled(key: str) -> str:
    return normalise(key).replace("-", " ").replace("_", " ")


def flag(core: Core, prior_prefix: str, new_prefix: str) -> Written:
    """Raise the usual question for two entries that the judge let pass, on claims that have no ruling."""
    pair = by_decision_date(*_two_standing(core, prior_prefix, new_prefix))
    seen = _asked_about(core, pair)
    judgement = _flagged(core, pair, seen)  # Judging is slow, so it is done before taking the lock.
    with core.store.writing():
        prior, new = _two_standing(core, prior_prefix, new_prefix)
        known = _asked_about(core, pair)
        if known != seen or by_decision_date(prior, new) != pair:
            judgement = _flagged(core, by_decision_date(prior, new), known)
        asked = next((each for each in known if each.waits), None)
        if asked:
            ask = asked.ask
        else:
            ask = raise_questions.supersession(judgement, {new.id}, {each.id for each in known}, flagged=True)
        write = None if asked else core.draft("flag", [ask])
        if write:
            core.store.commit(write)
    result = written(core, write, dict.fromkeys(ask.entries, "conflict"), asked=[ask.question])
    if asked and asked.phase == "batched":
        return replace(result, questions=word_questions.worded(core.index, [asked]))
    return result


def _asked_about(core: Core, pair: tuple[EntryState, EntryState]) -> list[QuestionState]:
    """Return every supersession question that was raised about the two entries."""
    ids = {state.id for state in pair}
    about = core.index.questions_about(ids)
    return [each for each in about if each.ask.kind == "supersession" and set(each.ask.entries) == ids]


def _flagged(core: Core, pair: tuple[EntryState, EntryState], known: list[QuestionState]) -> Judgement:
    """Return the judgement that a flag stands for. Raises InputError if all the claims have a ruling."""
    judgement = flagged_claims.choose(core.judge, *pair, known)
    if judgement is None:
        last = [each for each in known if each.key][-1]
        raise InputError(
            "These two were ruled parallel" if last.key == "keep_both" else "These two have a ruling",
            remedy=f"to ask again, `decisis undo {short_id(last.id)}`.",
        )
    flagger = core.store.author.who or core.store.author.agent
    reason = "flagged as a conflict" + (f" by {flagger}" if flagger else "")
    return replace(judgement, comparison=replace(judgement.comparison, reason=reason))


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

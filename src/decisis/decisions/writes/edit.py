"""Changes an entry directly: accept, retire, edit and supersede."""

from dataclasses import replace

from decisis.core import Core
from decisis.decisions.writes.details import REORDERED, Details, reordered
from decisis.decisions.writes.plan import Plan
from decisis.decisions.writes.record import commit_plan
from decisis.decisions.writes.result import with_file_notes
from decisis.records.errors import Changed, InputError
from decisis.records.events import Accept, Add, Edit, Event, Retire, Supersede, Track
from decisis.records.results import Written
from decisis.records.states import EntryState
from decisis.text.ids import digest, short_id
from decisis.text.sentences import normalise


def accept(core: Core, prefix: str) -> Written:
    """Make an entry live. It then binds, so it is checked for conflicts."""

    def plan() -> Plan:
        state = core.entry(prefix)
        status = state.entry.status
        if status == "collision_pending":
            raise InputError(
                f"Entry {short_id(state.id)} is in a conflict", remedy="settle that with `decisis review`."
            )
        if state.entry.purged or status not in ("proposed", "context_pending", "retired", "rejected"):
            raise _refusal(state, "accepted")
        if state.ref and state.file_status not in ("live", "proposed"):
            raise InputError(
                f"Entry {short_id(state.id)} is {status} because of {state.ref}", remedy="change that file."
            )
        events: list[Event] = [_published(state)] if state.private else []
        return Plan([*events, Accept(entry=state.id)], {state.id: "same"}, incoming=[state.id])

    return with_file_notes(core, commit_plan(core, "accept", plan))


def _published(proposal: EntryState) -> Add:
    """Return the event that moves a private proposal into the shared journal."""
    entry = proposal.entry
    source = entry.sources[0]
    return Add(
        entry=proposal.id, text=entry.text, decided_on=entry.decided_on, source=source.ref, line=source.line
    )


def retire(core: Core, prefix: str) -> Written:
    """End a standing or proposed entry that nothing replaces."""

    def plan() -> Plan:
        state = core.entry(prefix)
        if not state.stands and state.entry.status != "proposed":
            raise _refusal(state, "retired")
        return Plan([Retire(entry=state.id)], {state.id: "same"})

    return with_file_notes(core, commit_plan(core, "retire", plan, check=False))


def edit(core: Core, prefix: str, text: str | None, details: Details, seen: str | None) -> Written:
    """Correct a statement's text or an entry's details, and check it again.

    `seen` is the version of the entry that the person was shown, if it is known. Rulings on a claim that
    changes lapse.
    """

    # This runs again under the writers' lock if any write has come between, so no stale edit passes.
    def plan() -> Plan:
        state = core.entry(prefix)
        if seen is not None and seen != state.entry.version:
            raise Changed(
                f"Entry {short_id(state.id)} changed in the meantime, so this edit was not saved",
                remedy="look at it again, and give its new version.",
            )
        if state.entry.purged:
            raise _refusal(state, "edited")
        events: list[Event] = []
        if text is not None and text != state.entry.text:
            if state.ref:
                raise InputError(
                    f"Entry {short_id(state.id)} is read from {state.ref}", remedy="edit that file instead."
                )
            events.append(Edit(entry=state.id, text=text, base=digest(state.entry.text)))
        may_conflict = bool(events)
        if correction := details.correction(core, state):
            events += [correction, *reordered(core, state, correction)]
            may_conflict |= "decided_on" in correction.changed or "paths" in correction.changed
        reworded = text is not None and normalise(text) != normalise(state.entry.text)
        return Plan(events, {state.id: "new" if reworded else "same"}, [state.id] if may_conflict else [])

    answered = [
        each for each in core.index.questions_about([core.entry(prefix).id]) if each.phase == "answered"
    ]
    result = commit_plan(core, "edit", plan)
    now = core.index.questions(each.id for each in answered)
    notes = [
        f"The ruling {each.key} on question {short_id(each.id)} has lapsed, because its claim changed."
        for each in answered
        if now[each.id].phase == "lapsed" and each.key != REORDERED
    ]
    return replace(result, notes=[*result.notes, *notes, *_overtaken(core, result, text)])


def _overtaken(core: Core, result: Written, text: str | None) -> list[str]:
    """Return a note if the edited statement was written out as a record that the ledger has yet to read."""
    edited = [
        each.id for each in result.entries if each.id and each.kind == "statement" and text and result.id
    ]
    tracks = [each.event for each in core.index.log.about(edited) if isinstance(each.event, Track)]
    return [f"Once the ledger reads {each.ref}, that file's text replaces this one." for each in tracks[-1:]]


def supersede(core: Core, old_prefix: str, new_prefix: str) -> Written:
    """Record that the new entry replaces the old one."""

    def plan() -> Plan:
        old, new = core.entry(old_prefix), core.entry(new_prefix)
        if old.id == new.id:
            raise InputError("An entry cannot supersede itself.")
        if not new.stands:
            raise InputError(f"Entry {short_id(new.id)} is {new.entry.status}, so it cannot replace another.")
        if (
            new.id in old.entry.superseded_by
            or old.entry.status == "dropped"
            or old.entry.purged
            or old.private
        ):
            raise _refusal(old, "superseded")
        return Plan([Supersede(entry=old.id, by=new.id)], {old.id: "same", new.id: "same"})

    return with_file_notes(core, commit_plan(core, "supersede", plan, check=False))


def _refusal(state: EntryState, verb: str) -> InputError:
    status = "purged" if state.entry.purged else state.entry.status
    why = f"is already {status}" if status in (verb, "live") else f"is {status}, so it cannot be {verb}"
    return InputError(f"Entry {short_id(state.id)} {why}.")

"""Changes an entry directly: accept, retire, edit and supersede."""

from dataclasses import replace

from decisis.core import Core
from decisis.decisions.writes.plan import Plan
from decisis.decisions.writes.record import commit_plan
from decisis.decisions.writes.result import with_file_notes
from decisis.records.errors import InputError
from decisis.records.events import Accept, Add, Edit, Event, Retire, Supersede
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


def edit(core: Core, prefix: str, text: str) -> Written:
    """Replace a statement's text, and check it again. Rulings on a claim that changes lapse."""

    def plan() -> Plan:
        state = core.entry(prefix)
        if state.ref:
            raise InputError(
                f"Entry {short_id(state.id)} is read from {state.ref}", remedy="edit that file instead."
            )
        if state.entry.purged:
            raise _refusal(state, "edited")
        if text == state.entry.text:
            return Plan(outcomes={state.id: "same"})
        changed = normalise(text) != normalise(state.entry.text)
        event = Edit(entry=state.id, text=text, base=digest(state.entry.text))
        return Plan([event], {state.id: "new" if changed else "same"}, [state.id])

    answered = [
        each for each in core.index.questions_about([core.entry(prefix).id]) if each.phase == "answered"
    ]
    result = commit_plan(core, "edit", plan)
    now = core.index.questions(each.id for each in answered)
    notes = [
        f"The ruling {each.key} on question {short_id(each.id)} has lapsed, because its claim changed."
        for each in answered
        if now[each.id].phase == "lapsed"
    ]
    return replace(result, notes=[*result.notes, *notes])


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

"""Questions put to the person in the chat, one at a time. Each ruling is saved at once."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from mcp import types

from decisis.records.entries import Entry, Question, Source, WrittenEntry
from decisis.records.errors import InputError
from decisis.records.results import Written
from decisis.text.sentences import printable, short, shorten

if TYPE_CHECKING:
    from decisis.ledger.ledger import Ledger

_MOST = 6
_LATER = "later"


@dataclass
class Sitting:
    """`result` holds the questions that are still open. `proposed` is the key that the agent passed on."""

    result: Written
    proposed: str | None = None
    asked: set[str] = field(default_factory=set)
    is_over: bool = False

    @property
    def question(self) -> Question | None:
        left = (each for each in self.result.questions if each.id not in self.asked)
        return None if self.is_over or len(self.asked) >= _MOST else next(left, None)

    def form(self, question: Question) -> types.ElicitRequestFormParams:
        """It has no default, so that a stray Enter rules on nothing."""
        options = {
            each.key: each.label + " (recommended)" * (each.key == question.recommended)
            for each in question.options
        } | {_LATER: "Later: leave the question open"}
        names = list(map(printable, options.values()))
        fields: dict[str, Any] = {
            "key": {"type": "string", "title": "Your ruling", "enum": list(options), "enumNames": names}
        }
        if "other" in options:
            fields["text"] = {"type": "string", "title": "If you chose another, its name"}
        passed_on = (
            f"\n\nThe agent says that you chose: {self.proposed}" if self.proposed and not self.asked else ""
        )
        return types.ElicitRequestFormParams(
            message=printable(_message(question) + passed_on),
            requested_schema={"type": "object", "properties": fields, "required": ["key"]},
        )

    def hear(self, ledger: "Ledger", question: Question, reply: types.ElicitResult) -> None:
        """A question that is declined stays open. One that is dismissed ends the sitting."""
        self.asked.add(question.id)
        self.is_over = reply.action == "cancel"
        content = reply.content or {}
        if reply.action != "accept" or (key := str(content.get("key", _LATER))) == _LATER:
            return
        text = str(content.get("text") or "") if key == "other" else ""
        try:
            ruled = ledger.answer(question.id, key, text=text or None, version=question.version)
            note = f"The user answered question {short(question.id)} with {key}."
        except InputError as error:
            ruled, note = Written(None), str(error)
        old = self.result
        wanted = {each.id for each in (*old.questions, *ruled.questions)}
        entries = old.entries or ruled.entries
        now = ledger.internal.cited(entry.id or "" for entry in entries)
        self.result = replace(
            old,
            id=old.id or ruled.id,
            entries=[_renewed(entry, now.get(entry.id or "", entry)) for entry in entries],
            questions=[each for each in ledger.questions() if each.id in wanted],
            notes=[*old.notes, note, *ruled.notes],
            group=ruled.group if question.kind == "naming" else old.group,
            dropped=[*old.dropped, *(each for each in ruled.dropped if each not in old.dropped)],
            unchecked=old.unchecked or ruled.unchecked,
            patch=(old.patch or "") + (ruled.patch or "") or None,
        )


def _renewed(entry: WrittenEntry, now: Entry) -> WrittenEntry:
    return replace(entry, **now.as_fields())


def _message(question: Question) -> str:
    if (conflict := question.conflict) is None:
        return question.text
    prior = _side(conflict.prior_claim, conflict.prior, conflict.prior_source)
    new = _side(conflict.new_claim, conflict.new, conflict.new_source)
    again = f"\n\nAsked again. {question.reopened}" if question.reopened else ""
    return f"Two decisions conflict: {conflict.reason}\n\nPrior: {prior}\nNew: {new}{again}"


def _side(claim: str, entry: Entry, source: Source | None) -> str:
    return f"{shorten(claim, 400)} ({entry.origin(source, with_id=True)})"

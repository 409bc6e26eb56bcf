"""Puts questions to the person in the chat, one at a time, and saves each ruling at once."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from mcp import types

from decisis.calls.entries import LookUpEntries
from decisis.calls.questions import AnswerQuestion, ListQuestions
from decisis.records.access import ServerToken
from decisis.records.entries import Conflict, Entry, Question, Source, WrittenEntry
from decisis.records.errors import InputError
from decisis.records.results import Written
from decisis.reports.claims import claim_pairs
from decisis.reports.encoding import displayable
from decisis.text.display import with_reason
from decisis.text.ids import short_id

if TYPE_CHECKING:
    from decisis.ledger.ledger import Ledger

_MOST_QUESTIONS = 6
_LATER = "later"


@dataclass
class QuestionRound:
    """The questions that one use of a tool puts to the person, and how far the asking has got."""

    caller: ServerToken
    result: Written
    """What the tool will return. Its questions are those that are still open."""
    proposed: str | None = None
    """The label of the option that the agent says the person chose."""
    asked: set[str] = field(default_factory=set)
    is_over: bool = False

    @property
    def question(self) -> Question | None:
        """The next question to ask, or None if none is left, enough were asked or the person broke off."""
        left = (each for each in self.result.questions if each.id not in self.asked)
        return None if self.is_over or len(self.asked) >= _MOST_QUESTIONS else next(left, None)

    def form(self, question: Question) -> types.ElicitRequestFormParams:
        """Return the form that asks a question. It has no default, so that a stray Enter rules on nothing."""
        options = {
            each.key: f"{each.label} (recommended)" if each.key == question.recommended else each.label
            for each in question.options
        } | {_LATER: "Later: leave the question open"}
        names = list(map(displayable, options.values()))
        fields: dict[str, Any] = {
            "key": {"type": "string", "title": "Your ruling", "enum": list(options), "enumNames": names}
        }
        if "other" in options:
            fields["text"] = {"type": "string", "title": "If you chose another, its name"}
        passed_on = (
            f"\n\nThe agent says that you chose: {self.proposed}" if self.proposed and not self.asked else ""
        )
        return types.ElicitRequestFormParams(
            message=displayable(_message(question) + passed_on),
            requested_schema={"type": "object", "properties": fields, "required": ["key"]},
        )

    def save_reply(self, ledger: "Ledger", question: Question, reply: types.ElicitResult) -> None:
        """Save the person's ruling, if the reply holds one, and bring `result` up to date.

        A question that is declined stays open. One that is dismissed also ends the round.
        """
        self.asked.add(question.id)
        self.is_over = reply.action == "cancel"
        content = reply.content or {}
        if reply.action != "accept" or (key := str(content.get("key", _LATER))) == _LATER:
            return
        text = str(content.get("text") or "") if key == "other" else ""
        answer = AnswerQuestion(question=question.id, key=key, text=text or None, version=question.version)
        try:
            ruled = answer.run_as(self.caller, ledger)
            note = f"The user answered question {short_id(question.id)} with {key}."
        except InputError as error:
            ruled, note = Written(None), str(error)
        old = self.result
        wanted = {each.id for each in (*old.questions, *ruled.questions)}
        entries = old.entries or ruled.entries
        current = LookUpEntries(ids=[entry.id or "" for entry in entries]).run_as(self.caller, ledger)
        waiting = ListQuestions.unpaged().run_as(self.caller, ledger).questions
        self.result = replace(
            old,
            id=old.id or ruled.id,
            entries=[_updated(entry, current.get(entry.id or "", entry)) for entry in entries],
            questions=[each for each in waiting if each.id in wanted],
            notes=[*old.notes, note, *ruled.notes],
            group=ruled.group if question.kind == "naming" else old.group,
            dropped=[*old.dropped, *(each for each in ruled.dropped if each not in old.dropped)],
            unchecked=old.unchecked or ruled.unchecked,
            warnings=list(dict.fromkeys([*old.warnings, *ruled.warnings])),
            patch=(old.patch or "") + (ruled.patch or "") or None,
        )


def _updated(entry: WrittenEntry, current: Entry) -> WrittenEntry:
    return replace(entry, **current.as_fields())


def _message(question: Question) -> str:
    """Return the question with every claim in full, since a ruling settles what was shown."""
    parts = [_both_sides(question.conflict)] if question.conflict else [question.text]
    parts += map(_both_sides, question.conflicts)
    if question.reopened:
        parts.append(f"Asked again. {question.reopened}")
    return "\n\n".join(parts)


def _both_sides(conflict: Conflict) -> str:
    parts: list[str] = []
    for pair in claim_pairs(conflict):
        opening = "And between the same two" if parts else "Two decisions conflict"
        prior = _claim_with_origin(pair.prior_claim, pair.prior, pair.prior_source)
        new = _claim_with_origin(pair.new_claim, pair.new, pair.new_source)
        parts.append(f"{with_reason(opening, pair.reason)}\n\nPrior: {prior}\nNew: {new}")
    return "\n\n".join(parts)


def _claim_with_origin(claim: str, entry: Entry, source: Source | None) -> str:
    return f"{' '.join(claim.split())} ({entry.origin(source, with_id=True)})"

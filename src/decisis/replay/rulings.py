"""What questions and their rulings do to entries."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product

import msgspec

from decisis.records.events import Ask, Recorded, Ruling
from decisis.records.states import QuestionState
from decisis.replay.drafts import Draft
from decisis.text.words import terms

# What files can say of a pair, and the answers that each statement contradicts.
_CONTRADICTED = {
    "the new one supersedes the prior": {"keep_both", "drop", "amend"},
    "the prior supersedes the new one": {"keep_both", "supersede", "amend"},
    "the new one was rejected": {"supersede", "amend"},
}


@dataclass
class _Case:
    ask: Ask
    order: tuple[int, int]
    drafts: list[Draft]
    intact: bool
    rulings: list[str] = field(default_factory=list)
    ruling: Ruling | None = None
    reopened: str | None = None
    files_said: str = ""
    against_files: bool = False

    @property
    def key(self) -> str | None:
        return self.ruling.key if self.ruling and self.intact else None


def _holds(drafts: list[Draft], claims: tuple[str, ...]) -> bool:
    """Purging a successor must not bring back what it replaced."""
    return len(drafts) == 2 and all(d.purged or d.claim(c) for d, c in zip(drafts, claims, strict=False))


def _follow_claims(case: _Case, ruling: Ruling) -> None:
    """When `supersede` lapses, the prior comes back. Nobody said that it should, so the question does too."""
    claims = ruling.claims or case.ask.claims
    case.intact = _holds(case.drafts, claims)
    decided = [[claim for claim in draft.claims() if claim.role == "decision"] for draft in case.drafts]
    if not case.intact and ruling.key == "supersede" and len(decided) == 2 and all(decided):
        sides = ([c for c in own if c.hash == kept] or own for own, kept in zip(decided, claims, strict=True))
        closest = max(
            product(*sides), key=lambda pair: len(set(terms(pair[0].text)) & set(terms(pair[1].text)))
        )
        claims, case.intact = tuple(claim.hash for claim in closest), True
        case.reopened = "It was answered supersede, but one of the claims has changed since."
    case.ask = msgspec.structs.replace(case.ask, claims=claims)


class QuestionSet:
    """The questions among a set of entries."""

    def __init__(self, ordered: list[Recorded], drafts: dict[str, Draft], stated: set[tuple[str, str]]):
        """`stated` holds the (new, old) supersessions that the files themselves state."""
        self._drafts, self._stated = drafts, stated
        self._cases: dict[str, _Case] = {}
        rulings: dict[str, list[tuple[str, Ruling]]] = defaultdict(list)
        for each in ordered:
            if isinstance(each.event, Ask) and each.event.question not in self._cases:
                self._cases[each.event.question] = self._open(each.event, (each.seq, each.position))
            elif isinstance(each.event, Ruling):
                rulings[each.event.question].append((each.write, each.event))
        for question, case in self._cases.items():
            self._decide(case, rulings[question])

    def replacements(self) -> set[tuple[str, str]]:
        """The (new, old) pairs that the files state or a ruling made."""
        ruled = (case.ask.entries for case in self._cases.values() if case.key == "supersede")
        return self._stated | {(new, old) for old, new in ruled}

    def execute(self, replacements: list[tuple[str, str]]) -> None:
        """Resolve collisions and context, then discard, in whatever order the answers came.

        Discards are marked first only so that a discarded entry replaces nothing: otherwise a decision
        would be retired with none in its place.
        """
        ruled = [(case, case.ruling) for case in self._cases.values() if case.key and case.ruling]
        for case, ruling in ruled:
            for draft in self._discards(case, ruling):
                if not draft.purged:
                    draft.status = "dropped"
        for new, old in replacements:
            if new in self._drafts and old in self._drafts:
                self._drafts[old].replace_by(self._drafts[new])
        for case, ruling in ruled:
            self._resolve(case, ruling)

    def close(self) -> dict[str, QuestionState]:
        """Mark the entries that wait, and give each question its phase."""
        waiting = {question for question, case in self._cases.items() if self._waits(case)}
        batched: set[str] = set()
        for question, case in self._cases.items():
            if case.ask.kind == "batch" and question in waiting:
                members = waiting.intersection(case.ask.members) - batched
                batched |= members
                if not members:
                    waiting.remove(question)
        for question in waiting:
            if (case := self._cases[question]).ask.kind == "supersession":
                for draft in case.drafts:
                    draft.contested = True
                    draft.pending |= draft.id == case.ask.incoming
        return {
            question: QuestionState(
                ask=case.ask,
                phase=("batched" if question in batched else "open")
                if question in waiting
                else ("answered" if case.key else "lapsed"),
                order=case.order,
                key=case.key,
                rulings=tuple(case.rulings),
                reopened=case.reopened,
                files_said=case.files_said,
            )
            for question, case in self._cases.items()
        }

    def _open(self, ask: Ask, order: tuple[int, int]) -> _Case:
        drafts = [self._drafts[entry] for entry in ask.entries if entry in self._drafts]
        intact = _holds(drafts, ask.claims) if ask.kind in ("supersession", "context") else bool(drafts)
        return _Case(ask, order, drafts, intact)

    def _decide(self, case: _Case, rulings: list[tuple[str, Ruling]]) -> None:
        replaced = {write for _, ruling in rulings for write in ruling.saw}
        latest = [(write, ruling) for write, ruling in rulings if write not in replaced]
        case.rulings = [write for write, _ in latest]
        if latest and case.ask.kind == "supersession":
            _follow_claims(case, latest[-1][1])
        if case.ask.kind == "supersession" and case.intact:
            case.files_said = self._files_say(*case.drafts)
        if not latest or case.reopened:
            return
        ruling = latest[-1][1]
        answers = {(each.key, each.text, *sorted(each.overrides.items())) for _, each in latest}
        if len(answers) > 1:
            keys = " and ".join(each.key for _, each in latest)
            case.reopened = f"It was answered {keys}, by rulings that did not see each other."
        elif ruling.files_said != case.files_said and ruling.key in _CONTRADICTED.get(case.files_said, ()):
            case.reopened = f"It was answered {ruling.key}, but the files now say that {case.files_said}."
            case.against_files = True
        else:
            case.ruling = ruling

    def _files_say(self, prior: Draft, new: Draft) -> str:
        if new.document and new.document.status == "rejected":
            return "the new one was rejected"
        if (new.id, prior.id) in self._stated and new.took_effect:
            return "the new one supersedes the prior"
        if (prior.id, new.id) in self._stated:
            return "the prior supersedes the new one"
        return ""

    def _discards(self, case: _Case, ruling: Ruling) -> list[Draft]:
        if (case.ask.kind, ruling.key) == ("supersession", "drop"):
            return [draft for draft in case.drafts if draft.id == case.ask.incoming]
        return case.drafts if (case.ask.kind, ruling.key) == ("driver", "none") else []

    def _resolve(self, case: _Case, ruling: Ruling) -> None:
        ask, drafts = case.ask, case.drafts
        match ask.kind, ruling.key:
            case "supersession", "supersede":
                drafts[0].replace_by(drafts[1])
            case "supersession", "amend":
                old, new = drafts[0].claim(ask.claims[0]), drafts[1].claim(ask.claims[1])
                if old and new:
                    drafts[0].amended.append((old, new, drafts[1]))
            case "context", "yes" if drafts[0].status == "context_pending" and drafts[1].took_effect:
                drafts[0].status = "live"
            case "driver", "same" | "other":
                for draft in drafts:
                    if not draft.purged:
                        draft.driver = ruling.text if ruling.key == "other" else ask.driver
            case "naming", key:
                for draft in drafts:
                    if not draft.purged:
                        draft.group = ruling.overrides.get(draft.id, ruling.text or key)

    def _waits(self, case: _Case) -> bool:
        if case.key or not case.intact:
            return False
        standing = [draft.stands for draft in case.drafts]
        match case.ask.kind:
            case "supersession":
                struck = any(
                    old.hash == claim and by.took_effect
                    for draft, claim in zip(case.drafts, case.ask.claims, strict=True)
                    for old, _, by in draft.amended
                )
                return case.against_files or (all(standing) and not struck)
            case "context":
                return all(standing) and case.drafts[0].status == "context_pending"
            case _:
                return any(standing)

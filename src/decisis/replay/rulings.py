"""Applies rulings to entries, and works out which questions still wait."""

from collections import defaultdict
from dataclasses import dataclass, field

import msgspec

from decisis.records.events import Ask, ClaimPair, Recorded, Ruling
from decisis.records.states import QuestionState
from decisis.replay.drafts import AmendedClaim, Draft
from decisis.replay.shown_claims import ShownClaims, distinct

# What files can say of a pair, and the answers that each statement contradicts.
_CONTRADICTED = {
    "the new one supersedes the prior": {"keep_both", "drop", "amend"},
    "the prior supersedes the new one": {"keep_both", "supersede", "amend"},
    "the new one was rejected": {"supersede", "amend"},
}


@dataclass
class _Question:
    """A question that replay is still changing."""

    ask: Ask
    order: tuple[int, int]
    drafts: list[Draft]
    has_subjects: bool
    """Whether the entries and claims that it asks about still exist."""
    pairs: list[ClaimPair] = field(default_factory=list)
    """For a supersession, the pairs of claims that it is about, as they are worded now."""
    rulings: list[str] = field(default_factory=list)
    ruling: Ruling | None = None
    reopened: str | None = None
    files_said: str = ""
    against_files: bool = False
    """Whether it was reopened because the files contradict its answer."""

    @property
    def key(self) -> str | None:
        """The answer that is in force, or None."""
        return self.ruling.key if self.ruling and self.has_subjects else None


def _about(ask: Ask, pairs: list[ClaimPair]) -> Ask:
    """Return the question as one about these pairs. With none, it keeps only its first two hashes."""
    if not pairs:
        return msgspec.structs.replace(ask, texts=(), more=())
    first, *more = pairs
    return msgspec.structs.replace(
        ask, claims=first.claims, texts=first.texts, score=first.score, reason=first.reason, more=tuple(more)
    )


class QuestionSet:
    """The questions about a set of entries, each with the ruling that is in force."""

    def __init__(self, ordered: list[Recorded], drafts: dict[str, Draft], stated: set[tuple[str, str]]):
        """`stated` holds the (new, old) supersessions that the files themselves state."""
        self._drafts, self._stated = drafts, stated
        self._shown = ShownClaims(ordered, drafts)
        self._questions: dict[str, _Question] = {}
        asks: dict[str, list[Ask]] = defaultdict(list)
        rulings: dict[str, list[tuple[str, Ruling]]] = defaultdict(list)
        for each in ordered:
            if isinstance(each.event, Ask):
                asks[each.event.question].append(each.event)
                if each.event.question not in self._questions:
                    self._questions[each.event.question] = self._open(each.event, (each.seq, each.position))
            elif isinstance(each.event, Ruling):
                rulings[each.event.question].append((each.write, each.event))
        for question_id, question in self._questions.items():
            self._decide(question, asks[question_id], rulings[question_id])

    def replacements(self) -> set[tuple[str, str]]:
        """Return the (new, old) pairs of entry ids that the files state or a ruling made."""
        ruled = (question.ask.entries for question in self._questions.values() if question.key == "supersede")
        return self._stated | {(new, old) for old, new in ruled}

    def apply(self, replacements: list[tuple[str, str]]) -> None:
        """Apply the rulings and the (new, old) `replacements` to the entries, in whatever order they came.

        Dropped entries are marked first, so that they replace nothing. Otherwise a decision would be retired
        with none in its place.
        """
        ruled = [
            (question, question.ruling)
            for question in self._questions.values()
            if question.key and question.ruling
        ]
        for question, ruling in ruled:
            for draft in self._discards(question, ruling):
                if not draft.purged:
                    draft.status = "dropped"
        for new, old in replacements:
            if new in self._drafts and old in self._drafts:
                self._drafts[old].replace_by(self._drafts[new])
        for question, ruling in ruled:
            self._resolve(question, ruling)

    def finish(self) -> dict[str, QuestionState]:
        """Mark the entries whose conflict waits for a ruling, and return each question's state, by id."""
        self._leave_out_settled_pairs()
        waiting = {question_id for question_id, question in self._questions.items() if self._waits(question)}
        batched: set[str] = set()
        for question_id, question in self._questions.items():
            if question.ask.kind == "batch" and question_id in waiting:
                members = waiting.intersection(question.ask.members) - batched
                batched |= members
                if not members:
                    waiting.remove(question_id)
        for question_id in waiting:
            if (question := self._questions[question_id]).ask.kind == "supersession":
                for draft in question.drafts:
                    draft.contested = True
                    draft.pending |= draft.id == question.ask.incoming and not question.ask.is_blanket
        return {
            question_id: QuestionState(
                ask=_about(question.ask, question.pairs),
                phase=("batched" if question_id in batched else "open")
                if question_id in waiting
                else ("answered" if question.key else "lapsed"),
                order=question.order,
                key=question.key,
                rulings=tuple(question.rulings),
                reopened=question.reopened,
                files_said=question.files_said,
            )
            for question_id, question in self._questions.items()
        }

    def _open(self, ask: Ask, order: tuple[int, int]) -> _Question:
        drafts = [self._drafts[entry] for entry in ask.entries if entry in self._drafts]
        has_subjects = len(drafts) == 2 if ask.kind in ("supersession", "context") else bool(drafts)
        return _Question(ask, order, drafts, has_subjects)

    def _decide(self, question: _Question, asks: list[Ask], rulings: list[tuple[str, Ruling]]) -> None:
        """Find the ruling in force, or reopen the question if rulings disagree or the files contradict it.

        There are several `asks` if several branches raised the question.
        """
        replaced = {write for _, ruling in rulings for write in ruling.saw}
        latest = [(write, ruling) for write, ruling in rulings if write not in replaced]
        question.rulings = [write for write, _ in latest]
        if question.ask.kind == "supersession" and question.has_subjects:
            self._follow_claims(question, asks, [ruling for _, ruling in latest])
            question.has_subjects = bool(question.pairs)
            question.files_said = self._files_say(*question.drafts) if question.pairs else ""
        if not latest or question.reopened:
            return
        _, ruling = latest[-1]
        files_say = question.files_said
        answers = {(each.key, each.text, *sorted(each.overrides.items())) for _, each in latest}
        if len(answers) > 1:
            keys = " and ".join(each.key for _, each in latest)
            question.reopened = f"It was answered {keys}, by rulings that did not see each other."
        elif ruling.files_said != files_say and ruling.key in _CONTRADICTED.get(files_say, ()):
            question.reopened = f"It was answered {ruling.key}, but the files now say that {files_say}."
            question.against_files = True
        else:
            question.ruling = ruling

    def _follow_claims(self, question: _Question, asks: list[Ask], rulings: list[Ruling]) -> None:
        """Point the question at what remains of the pairs that were ruled on, or else asked about."""
        entries, shown = question.ask.entries, self._shown
        if question.ask.is_blanket and all(each.key == "supersede" for each in rulings):
            # It is about two whole records, and is asked only while the new one says that it replaces all.
            is_asked = rulings or question.drafts[1].supersedes_all
            question.pairs = [shown.standing_for(question.ask)] if is_asked else []
            return
        on_each_branch = [shown.asked(entries, ask) for ask in asks]
        asked = distinct(pair for pairs in on_each_branch for pair in pairs)
        if not rulings:
            question.pairs = asked
            return
        ruled = [pair for ruling in rulings for pair in shown.ruled(question.ask, ruling, asked)]
        question.pairs, key = shown.remaining(entries, ruled), rulings[-1].key
        if not question.pairs:
            # The prior stands again though nobody said that it should.
            if key == "supersede" and (rewritten := shown.rewritten(entries, ruled)):
                question.pairs = rewritten
                question.reopened = "It was answered supersede, but one of the claims has changed since."
            return
        seen = {pair.claims for pair in question.pairs}
        everywhere = set.intersection(*({pair.claims for pair in pairs} for pairs in on_each_branch))
        unseen = [pair for pair in asked if pair.claims not in seen | everywhere]
        if unseen and key in ("keep_both", "amend"):
            question.pairs += unseen
            question.reopened = f"It was answered {key}, but another branch found more claims in conflict."
        elif any(ruling.entries != entries and ruling.key != "keep_both" for ruling in rulings):
            question.reopened = f"It was answered {key} on a branch where the other entry was the prior."

    def _leave_out_settled_pairs(self) -> None:
        """Take from each unanswered question the pairs that the answers to other questions have settled."""
        questions = [each for each in self._questions.values() if each.pairs]

        def sides(question: _Question, pair: ClaimPair) -> frozenset[tuple[str, str]]:
            return frozenset(zip(question.ask.entries, pair.claims, strict=True))

        kept = {sides(each, pair) for each in questions if each.key == "keep_both" for pair in each.pairs}
        amended = {
            (draft.id, old.hash)
            for draft in self._drafts.values()
            for old, _, by in draft.amended
            if by.took_effect
        }
        for each in questions:
            if not each.key and not each.against_files:
                each.pairs = [
                    pair
                    for pair in each.pairs
                    if amended.isdisjoint(sides(each, pair)) and sides(each, pair) not in kept
                ]
                each.has_subjects = bool(each.pairs)

    def _files_say(self, prior: Draft, new: Draft) -> str:
        """Return what the files say of the pair, as a key of _CONTRADICTED, or ""."""
        if new.document and new.document.status == "rejected":
            return "the new one was rejected"
        if (new.id, prior.id) in self._stated and new.took_effect:
            return "the new one supersedes the prior"
        if (prior.id, new.id) in self._stated:
            return "the prior supersedes the new one"
        return ""

    def _discards(self, question: _Question, ruling: Ruling) -> list[Draft]:
        """Return the entries that the ruling drops."""
        if (question.ask.kind, ruling.key) == ("supersession", "drop"):
            return [draft for draft in question.drafts if draft.id == question.ask.incoming]
        return question.drafts if (question.ask.kind, ruling.key) == ("driver", "none") else []

    def _resolve(self, question: _Question, ruling: Ruling) -> None:
        """Make the change that the answer calls for, other than dropping an entry."""
        ask, drafts = question.ask, question.drafts
        match ask.kind, ruling.key:
            case "supersession", "supersede":
                drafts[0].replace_by(drafts[1])
            case "supersession", "amend":
                for pair in question.pairs:
                    old, new = drafts[0].claim(pair.claims[0]), drafts[1].claim(pair.claims[1])
                    if old and new:
                        drafts[0].amended.append(AmendedClaim(old, new, drafts[1]))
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

    def _waits(self, question: _Question) -> bool:
        """Return whether the question has no answer and still matters."""
        if question.key or not question.has_subjects:
            return False
        standing = [draft.stands for draft in question.drafts]
        match question.ask.kind:
            case "supersession":
                return question.against_files or all(standing)
            case "context":
                return all(standing) and question.drafts[0].status == "context_pending"
            case _:
                return any(standing)

"""Follows the claims that a question showed through later edits of their entries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from msgspec.structs import replace

from decisis.records.documents import Claim
from decisis.records.events import Add, Ask, ClaimPair, Edit, Merge, Recorded, Ruling, Track
from decisis.replay.drafts import Draft
from decisis.text.rewording import before_typo, same_meaning
from decisis.text.sentences import sentences
from decisis.text.words import terms

_CHANGED = "they conflicted before the change"


def distinct(pairs: Iterable[ClaimPair]) -> list[ClaimPair]:
    """Return the pairs in their order, each once."""
    found: dict[tuple[str, str], ClaimPair] = {}
    for pair in pairs:
        found.setdefault(pair.claims, pair)
    return list(found.values())


class ShownClaims:
    """Finds what has become of pairs of claims. `entries` are always the prior's id and the new one's."""

    def __init__(self, ordered: Sequence[Recorded], drafts: Mapping[str, Draft]) -> None:
        self._drafts = drafts
        self._claims: dict[str, dict[str, Claim]] = {}
        self._history: dict[str, list[Add | Edit | Merge | Track]] = defaultdict(list)
        for each in ordered:
            if isinstance(each.event, Add | Edit | Merge | Track):
                self._history[each.event.entry].append(each.event)

    def asked(self, entries: tuple[str, ...], ask: Ask) -> list[ClaimPair]:
        """Return what remains of the pairs that an `ask` showed."""
        return self.remaining(entries, ask.pairs if ask.entries == entries else map(_turned, ask.pairs))

    def ruled(self, ask: Ask, ruling: Ruling, asked: Sequence[ClaimPair]) -> list[ClaimPair]:
        """Return the pairs that a ruling saw. The first takes its score and reason from the question."""
        prior, new = ruling.claims if len(ruling.claims) == 2 else ask.claims
        pairs = [ClaimPair(claims=(prior, new), texts=ruling.texts), *ruling.more]
        first, *more = pairs if ruling.entries == ask.entries else map(_turned, pairs)
        now = [pair.claims for pair in self.remaining(ask.entries, [first])]
        verdict = next((pair for pair in asked if pair.claims in now), ask.pairs[0])
        return [replace(first, score=verdict.score, reason=verdict.reason), *more]

    def standing_for(self, ask: Ask) -> ClaimPair:
        """Return the claims that stand for the two whole records of a question, however these were edited."""
        pair = ask.pairs[0]
        prior, new = (
            claim or next(iter((*self._decided(entry), *self._claims_of(entry).values())), None)
            for entry, claim in zip(ask.entries, self._now(ask.entries, pair), strict=True)
        )
        return _reworded(pair, prior, new) if prior and new else replace(pair, texts=())

    def remaining(self, entries: tuple[str, ...], pairs: Iterable[ClaimPair]) -> list[ClaimPair]:
        """Return the pairs of which both claims still say the same, with their present hashes and texts."""
        if any(self._drafts[entry].purged for entry in entries):
            return [replace(pair, texts=()) for pair in pairs if self._outlasts_purge(entries, pair)]
        found = ((pair, self._now(entries, pair)) for pair in pairs)
        return distinct(_reworded(pair, prior, new) for pair, (prior, new) in found if prior and new)

    def rewritten(self, entries: tuple[str, ...], pairs: Iterable[ClaimPair]) -> list[ClaimPair]:
        """Return the claims that have taken the place of these pairs, where they may still conflict.

        A prior rule that was rewritten is a new rule, and two claims that now say the same have no conflict.
        """
        found = []
        for pair in pairs:
            prior, new = self._now(entries, pair)
            if prior is None and self._drafts[entries[0]].kind == "rule":
                continue
            priors = [prior] if prior else self._decided(entries[0])
            news = [new] if new else self._decided(entries[1])
            if news and not (prior or new) and (wording := self._wording(entries[1], pair, 1)):
                # Otherwise the closest two could be a sentence that the entries always shared.
                news = [_closest(wording, news)]
            closest = max(product(priors, news), key=_closeness, default=None)
            if closest and not same_meaning(closest[0].text, closest[1].text):
                found.append(replace(_reworded(pair, *closest), reason=_CHANGED))
        return distinct(found)

    def _outlasts_purge(self, entries: tuple[str, ...], pair: ClaimPair) -> bool:
        """Return whether a pair still counts after one of its entries was purged.

        It does unless a claim is known to have changed, since purging a successor must not bring back what it
        replaced. With the pair's texts erased, a record's new wording may only fix a typo, so it counts.
        """
        drafts = (self._drafts[entry] for entry in entries)
        return all(
            claim or draft.purged or (draft.kind == "adr" and not self._wording(draft.id, pair, side))
            for side, (draft, claim) in enumerate(zip(drafts, self._now(entries, pair), strict=True))
        )

    def _now(self, entries: tuple[str, ...], pair: ClaimPair) -> Iterator[Claim | None]:
        """Yield for each side the claim that says what the pair's did, or None."""
        for side, entry in enumerate(entries):
            claims = self._claims_of(entry)
            claim = claims.get(pair.claims[side])
            if claim is None and not pair.texts:  # Format 1 read a claim without its heading.
                claim = next(
                    (each for each in claims.values() if each.unframed_hash == pair.claims[side]), None
                )
            if claim is None and (wording := self._wording(entry, pair, side)):
                binding = (each for each in claims.values() if each.binds)
                claim = next((each for each in binding if same_meaning(wording, each.text)), None)
            yield claim

    def _wording(self, entry: str, pair: ClaimPair, side: int) -> str | None:
        """Return how one claim of the pair was worded, by the pair itself or by the entry's history."""
        texts = (*pair.texts[side : side + 1], *self._past_sentences(entry))
        # The hash tells a text that was erased from the real one.
        wording = next((text for text in texts if Claim(text).hash == pair.claims[side]), None)
        if wording or pair.texts or self._drafts[entry].document is None:
            return wording
        present = (claim.text for claim in self._claims_of(entry).values() if claim.binds)
        return next(filter(None, (before_typo(text, pair.claims[side]) for text in present)), None)

    def _past_sentences(self, entry: str) -> Iterator[str]:
        for event in self._history[entry]:
            text = event.addition if isinstance(event, Merge) else event.text
            yield from sentences(text) or [text]

    def _claims_of(self, entry: str) -> dict[str, Claim]:
        """Return the entry's claims by hash. Of two with one hash, a decision is preferred."""
        if entry not in self._claims:
            claims = self._claims[entry] = {}
            for claim in sorted(self._drafts[entry].claims(), key=lambda claim: claim.role != "decision"):
                claims.setdefault(claim.hash, claim)
        return self._claims[entry]

    def _decided(self, entry: str) -> list[Claim]:
        return [claim for claim in self._claims_of(entry).values() if claim.role == "decision"]


def _turned(pair: ClaimPair) -> ClaimPair:
    """Return the pair with its sides changed over. Branches may differ on which entry is the prior."""
    return replace(pair, claims=(pair.claims[1], pair.claims[0]), texts=pair.texts[::-1])


def _reworded(pair: ClaimPair, prior: Claim, new: Claim) -> ClaimPair:
    return replace(pair, claims=(prior.hash, new.hash), texts=(prior.text, new.text))


def _closest(text: str, claims: list[Claim]) -> Claim:
    return max(claims, key=lambda claim: _overlap(text, claim.text))


def _closeness(claims: tuple[Claim, Claim]) -> tuple[bool, int]:
    one, other = claims
    return same_meaning(one.text, other.text), _overlap(one.text, other.text)


def _overlap(one: str, other: str) -> int:
    return len(set(terms(one)) & set(terms(other)))

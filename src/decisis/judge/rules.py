"""Compares claims without a model: the same sentence, or the same but for a number, a name or a negation."""

import re
from itertools import zip_longest
from typing import NamedTuple

from decisis.records.results import Comparison
from decisis.text.language import is_english
from decisis.text.sentences import normalise
from decisis.text.tokens import Token, stems, tokenise
from decisis.text.words import CJK, STOP_WORDS, terms

_CJK = re.compile(f"[{CJK}]")
# Words that come and go with a negation, and mean nothing else.
_NEGATION_HELPERS = frozenset({"do", "does", "always", "longer", "any", "anymore", "ever", "ne", "再"})
_ARTICLES = frozenset({"the", "The", "a", "an", "An"})


class RuleVerdict(NamedTuple):
    """The rules' verdict on a pair. Unless it is `sure`, the model's prevails if it can read the pair."""

    comparison: Comparison
    sure: bool


def compare(prior: str, new: str) -> RuleVerdict | None:
    """Return `same` or `conflict` if a rule applies to the two claims, and None if none does."""
    if normalise(prior) == normalise(new):
        return RuleVerdict(Comparison("same", 0.0, "the same text"), sure=True)
    before, after = tokenise(prior), tokenise(new)
    if before and [token.key for token in before] == [token.key for token in after]:
        # Symbols are not tokens, and `*.py` is not `.py`.
        sure = any(a.text != b.text for a, b in zip(before, after, strict=True) if a.kind != "word") or (
            {*_symbols(prior)} | {*_symbols(new)} == {":"} and any(":" in token.key for token in before)
        )
        return RuleVerdict(Comparison("same", 0.0, "the same words and amounts"), sure=sure)
    return _negated(before, after) or _one_change(before, after, is_english(new))


def surely_conflict(prior: str, new: str) -> bool:
    """Return whether a sure rule calls the two claims a conflict."""
    rule = compare(prior, new) if prior != new else None
    return rule is not None and rule.sure and rule.comparison.verdict == "conflict"


def fixed_words(claim: str) -> tuple[Token, ...]:
    """Return the tokens that the claim shares with every claim that surely conflicts with it.

    That is all but its negations and its measured amounts, each with the short word before it, which in
    other languages is an article that changes with the unit.
    """
    tokens = [t for t in tokenise(claim) if t.kind != "negation" and t.key not in _NEGATION_HELPERS]
    return tuple(
        token
        for token, following in zip_longest(tokens, tokens[1:])
        if not token.unit and not (following and following.unit and len(token.key) <= 3)
    )


def fixed_terms(claim: str) -> list[str]:
    """Return the search terms that every claim holds which surely conflicts with this one."""
    return terms(" ".join(token.text for token in fixed_words(claim)))


def skeleton(claim: str) -> tuple[str, ...]:
    """Return a key that is equal for any two claims that surely conflict, so that they can be looked up."""
    return tuple(stems(fixed_words(claim)))


def say_the_same(one: str, other: str) -> bool:
    """Return whether two claims have the same words and amounts.

    Articles, inflection, and a phrase moved to the front make no difference.
    """
    if rule := compare(one, other):
        return rule.comparison.verdict == "same"
    forms = [
        [
            stems(tuple(token for token in tokenise(form) if token.text not in _ARTICLES))
            for form in _forms(side)
        ]
        for side in (one, other)
    ]
    return any(form and form in forms[1] for form in forms[0]) and _symbols(one) == _symbols(other)


def _forms(claim: str) -> tuple[str, str]:
    """Return the claim as it is, and with the phrase before its first comma moved to the end."""
    front, _, rest = claim.partition(", ")
    return claim, f"{rest} {front}"


def _symbols(claim: str) -> list[str]:
    return sorted(re.findall(r"[^\w\s.,!]", claim))


def trade_places(prior: str, new: str) -> bool:
    """Return whether the claims have the same words, two of which have changed places around a third."""
    before, after = stems(tokenise(prior)), stems(tokenise(new))
    moved = [i for i, (a, b) in enumerate(zip(before, after, strict=False)) if a != b]
    between = before[moved[0] + 1 : moved[-1]] if len(moved) == 2 else []
    return sorted(before) == sorted(after) and bool(between) and not {"and", "or"} & set(between)


def _negated(before: tuple[Token, ...], after: tuple[Token, ...]) -> RuleVerdict | None:
    """Return a conflict if the claims are the same but for one negation."""
    negations = [[token for token in side if token.kind == "negation"] for side in (before, after)]
    if abs(len(negations[0]) - len(negations[1])) != 1:
        return None
    rest = [
        tuple(token for token in side if token.kind != "negation" and token.key not in _NEGATION_HELPERS)
        for side in (before, after)
    ]
    if len(rest[0]) < 2 or stems(rest[0]) != stems(rest[1]):
        return None
    word = max(negations, key=len)[-1].text
    return RuleVerdict(Comparison("conflict", 0.99, f"the same sentence, but for “{word}”"), sure=True)


def _one_change(before: tuple[Token, ...], after: tuple[Token, ...], english: bool) -> RuleVerdict | None:
    """Return a conflict if the claims differ in one place only, and there in an amount or a name."""
    start = _shared_length(before, after)
    end = _shared_length(before[start:][::-1], after[start:][::-1])
    old, new = before[start : len(before) - end], after[start : len(after) - end]
    subject = _content_size(before[:start])
    if not english and all(len(side) > 1 and side[1].unit and len(side[0].key) <= 3 for side in (old, new)):
        # An article agrees with its unit: "los 30 minutos", "las 8 horas".
        old, new = (old[1:], new[1:]) if old[0].key[0] == new[0].key[0] else (old, new)
    if not old or not new or any(token.kind == "negation" for token in old + new):
        return None
    # In another language, the word after the number may be a unit that is not in the table.
    trailing = 0 if english else 1
    if all(side[0].kind == "amount" and _content_size(side[1:]) <= trailing for side in (old, new)):
        if _content_size(before) - _content_size(old) < 1 or old[0].key == new[0].key:
            return None
        measured = len(old) == len(new) == 1 and bool(old[0].unit) and old[0].unit == new[0].unit
        # A number near the start names the subject ("Shard 3 is ..."), so the two are about different things.
        if measured or subject >= 2 or end == 0:
            return RuleVerdict(_differ(old, new, 0.99 if measured else 0.9), sure=measured and subject >= 1)
        return None
    names = [tuple(token for token in side if token.kind == "name") for side in (old, new)]
    padding = [tuple(token for token in side if token.kind != "name") for side in (old, new)]
    swapped = all(names) and not {token.key for token in names[0]} & {token.key for token in names[1]}
    if (
        swapped
        and subject >= 2
        and all(_content_size(side) <= (2 if _is_cjk(side) else 0) for side in padding)
    ):
        return RuleVerdict(_differ(names[0], names[1], 0.8), sure=False)
    return None


def _differ(old: tuple[Token, ...], new: tuple[Token, ...], score: float) -> Comparison:
    left, right = (" ".join(token.text for token in side) for side in (old, new))
    return Comparison("conflict", score, f"{left} ≠ {right}")


def _shared_length(one: tuple[Token, ...], other: tuple[Token, ...]) -> int:
    """Return how many tokens the two have in common at their start."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((i for i, (a, b) in pairs if a.key != b.key), min(len(one), len(other)))


def _is_cjk(tokens: tuple[Token, ...]) -> bool:
    return all(_CJK.match(token.key) for token in tokens)


def _content_size(tokens: tuple[Token, ...]) -> float:
    """Return about how many content words there are. A Chinese word is two characters, as a rule."""
    size = 0.0
    for token in tokens:
        if _CJK.match(token.key):
            size += 0.5
        elif token.key not in STOP_WORDS:
            size += 1
    return size


def amounts_differ(prior: str, new: str) -> bool:
    """Return whether each claim gives an amount that the other does not, in the same unit."""
    before, after = (
        {(token.key, token.unit) for token in tokenise(side) if token.kind == "amount"}
        for side in (prior, new)
    )
    return bool({unit for _, unit in before - after} & {unit for _, unit in after - before})

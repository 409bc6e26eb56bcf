"""Which decisions bear on a prompt. A search always has a best result; most prompts deserve none.

A logistic model weighs each candidate. It has one set of weights for words alone and one with the search
model, fitted by `training/bearing.py`.
"""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from decisis.store.hook_view import EntrySummary, HookView
from decisis.text.scoring import probability
from decisis.text.sentences import sentences
from decisis.text.words import terms

WEIGHTS = Path(__file__).with_name("prompt_relevance.json")
MOST = 5
_CANDIDATES, _PROMPT_CHARS, _CLAIMS, _POSTINGS = 16, 2000, 24, 3000
# Chosen on the development prompts, for 4 or 5 needless answers in 100.
_ENOUGH = {"warm": 0.085, "cold": 0.15}
# Once one decision is worth the interruption, a second costs only a line.
_COMPANION = 0.015

Meaning = Callable[[Sequence[str], Iterable[int], int], dict[int, list[float]] | None]
Features = dict[str, float]


@cache
def _fitted() -> Any:
    return json.loads(WEIGHTS.read_text("utf-8"))


def relevant_entries(prompt: str, view: HookView, meaning: Meaning | None = None) -> list[EntrySummary]:
    """The few standing entries that bear on the prompt, the likeliest first."""
    found = candidates(prompt, view, meaning, _fitted()["everyday"])
    if not found:
        return []
    mode = "warm" if "cosine" in found[0][1] else "cold"
    ranked = sorted(
        ((probability(_fitted()[mode], each), gist) for gist, each in found), key=lambda each: -each[0]
    )
    if ranked[0][0] < _ENOUGH[mode]:
        return []
    return [gist for score, gist in ranked[:MOST] if score >= _COMPANION]


def candidates(
    prompt: str, view: HookView, meaning: Meaning | None, everyday: Mapping[str, float]
) -> list[tuple[EntrySummary, Features]]:
    """`everyday` is how little a word tells, from 0 to 1, for those that prompts use on any subject."""
    # A long prompt is a paste, with the request before it or after it.
    half = _PROMPT_CHARS // 2
    prompt = prompt if len(prompt) <= _PROMPT_CHARS else f"{prompt[:half]}\n\n{prompt[-half:]}"
    said, size = [term for term in terms(prompt) if not term.isdigit()], view.fulltext.size()
    if not said or not size:
        return []
    held = view.fulltext.frequencies(set(said))
    # The constants keep a word's weight alike in a ledger of one entry and in one of thousands.
    weight = {
        term: min(1.0, math.log((size + 20) / (held.get(term, 0) + 0.5)) / 3.7) * (1 - everyday.get(term, 0))
        for term in said
    }
    numbers = set(view.fulltext.matching(_telling(held, weight), 2 * _CANDIDATES) if held else ())
    parts = sentences(prompt)
    cosines = meaning([prompt, *parts[: 4 * (len(parts) > 1)]], numbers, _CANDIDATES) if meaning else None
    gists = view.standing(numbers | set(cosines or ()))
    whole = view.fulltext.terms_of(gists)
    features = {n: _by_words(said, weight, gist, whole.get(n, "").split()) for n, gist in gists.items()}
    if cosines is not None:
        for number, each in features.items():
            each |= _by_meaning(cosines.get(number) or [0.0])
    for name in ("anywhere", "cosine") if cosines is not None else ("anywhere",):
        best = max((each[name] for each in features.values()), default=0.0)
        for each in features.values():
            each[f"{name} behind"] = best - each[name]
    return [(gists[number], each) for number, each in features.items()]


def _telling(held: Mapping[str, int], weight: Mapping[str, float]) -> list[str]:
    """Ranking costs time for each entry that holds a term."""
    chosen, postings = list[str](), 0
    for term in sorted(held, key=lambda term: (-weight[term], term))[:32]:
        postings += held[term]
        if chosen and postings > _POSTINGS:
            break
        chosen.append(term)
    return chosen


def _by_words(said: list[str], weight: Mapping[str, float], gist: EntrySummary, whole: list[str]) -> Features:
    claims = [terms(claim) for claim in gist.claims[:_CLAIMS]]
    heading = set(terms(gist.title) if gist.title else claims[0] if claims else ())
    binding, counts = heading.union(*claims), Counter(whole)
    damping = 0.6 + 0.6 * len(whole) / 150

    def mass(held: Iterable[str]) -> float:
        return sum(weight[term] for term in weight.keys() & held)

    anywhere = sum(w * counts[term] / (counts[term] + damping) for term, w in weight.items())
    pairs = set(zip(said, said[1:], strict=False)).intersection(zip(whole, whole[1:], strict=False))  # noqa: RUF007
    total = 1 + sum(weight.values())
    return {
        "bias": 1.0,
        "heading": math.log1p(mass(heading)),
        "share of heading": mass(heading) / (1 + len(heading)),
        "best claim": math.log1p(max(map(mass, (heading, *claims)))),
        "share of prompt": mass(binding) / total,
        "anywhere": math.log1p(anywhere),
        "share anywhere": anywhere / total,
        "best word": max(w * counts[term] / (counts[term] + 3 * damping) for term, w in weight.items()),
        "phrases": math.log1p(sum(min(weight[one], weight[other]) for one, other in pairs)),
        "length": math.log1p(len(whole)) / 5,
    }


def _by_meaning(cosines: list[float]) -> Features:
    """The first passage is an ADR's title."""
    top = sorted(cosines, reverse=True)[:3]
    return {"cosine": top[0], "cosine of heading": cosines[0], "cosine of three": sum(top) / len(top)}

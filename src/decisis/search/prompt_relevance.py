"""Chooses the decisions that bear on a prompt to a coding agent.

A search always has a best result, but most prompts deserve none. So a logistic model scores each candidate.
It has one set of weights for words alone (`cold`) and one for use with the search model (`warm`), both
fitted by `training/prompt_relevance.py`.
"""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from decisis.store.hook_view import EntrySummary, HookView
from decisis.text.scoring import probability
from decisis.text.sentences import sentences
from decisis.text.words import terms

WEIGHTS = Path(__file__).with_name("prompt_relevance.json")
_MOST_SHOWN = 5
_CANDIDATES, _PROMPT_CHARS, _CLAIMS, _POSTINGS = 16, 2000, 24, 3000
# The probability that the best entry must reach for any to be shown. They belong to the fitted weights,
# and were chosen on the development prompts, for 4 or 5 needless answers in 100.
_ENOUGH_WARM, _ENOUGH_COLD = 0.085, 0.15
# What each further entry must reach. Once one is worth the interruption, another costs only a line.
_COMPANION = 0.015

Meaning = Callable[[Sequence[str], Iterable[int], int], dict[int, list[float]] | None]
"""The signature of `Searcher.meaning`, which a caller passes if the search model is loaded."""
Features = dict[str, float]


@cache
def _fitted() -> Any:
    return json.loads(WEIGHTS.read_text("utf-8"))


def relevant_entries(prompt: str, view: HookView, meaning: Meaning | None = None) -> list[EntrySummary]:
    """Return up to five standing entries that bear on the prompt, the likeliest first."""
    found = candidates(prompt, view, meaning, _fitted()["everyday"])
    if not found:
        return []
    has_cosines = all("cosine" in features for _, features in found)
    weights = _fitted()["warm" if has_cosines else "cold"]
    scored = [(probability(weights, features), summary) for summary, features in found]
    ranked = sorted(scored, key=lambda each: -each[0])
    best_score, _ = ranked[0]
    if best_score < (_ENOUGH_WARM if has_cosines else _ENOUGH_COLD):
        return []
    return [summary for score, summary in ranked[:_MOST_SHOWN] if score >= _COMPANION]


def candidates(
    prompt: str, view: HookView, meaning: Meaning | None, everyday: Mapping[str, float]
) -> list[tuple[EntrySummary, Features]]:
    """Return the standing entries that might bear on the prompt, each with its features.

    `everyday` discounts the words that prompts use on any subject, from 0 (counts in full) to 1 (ignored).
    """
    # A long prompt is a paste, with the request before it or after it.
    half = _PROMPT_CHARS // 2
    prompt = prompt if len(prompt) <= _PROMPT_CHARS else f"{prompt[:half]}\n\n{prompt[-half:]}"
    prompt_terms, size = [term for term in terms(prompt) if not term.isdigit()], view.fulltext.size()
    if not prompt_terms or not size:
        return []
    frequencies = view.fulltext.frequencies(set(prompt_terms))
    # The constants keep a word's weight alike in a ledger of one entry and in one of thousands.
    weight = {
        term: min(1.0, math.log((size + 20) / (frequencies.get(term, 0) + 0.5)) / 3.7)
        * (1 - everyday.get(term, 0))
        for term in prompt_terms
    }
    numbers = set(
        view.fulltext.matching(_most_informative(frequencies, weight), 2 * _CANDIDATES) if frequencies else ()
    )
    parts = sentences(prompt)
    queries = [prompt, *parts[:4]] if len(parts) > 1 else [prompt]
    cosines = meaning(queries, numbers, _CANDIDATES) if meaning else None
    summaries = view.standing(numbers | set(cosines or ()))
    terms_by_entry = view.fulltext.terms_of(summaries)
    features = {
        n: _by_words(prompt_terms, weight, summary, terms_by_entry.get(n, "").split())
        for n, summary in summaries.items()
    }
    if cosines is not None:
        for number, each in features.items():
            each |= _by_meaning(cosines.get(number) or [0.0])
    for name in ("anywhere", "cosine") if cosines is not None else ("anywhere",):
        best = max((each[name] for each in features.values()), default=0.0)
        for each in features.values():
            each[f"{name} behind"] = best - each[name]
    return [(summaries[number], each) for number, each in features.items()]


def _most_informative(frequencies: Mapping[str, int], weight: Mapping[str, float]) -> list[str]:
    """Return the weightiest terms, within a budget: ranking costs time for each entry that holds one."""
    chosen, postings = list[str](), 0
    for term in sorted(frequencies, key=lambda term: (-weight[term], term))[:32]:
        postings += frequencies[term]
        if chosen and postings > _POSTINGS:
            break
        chosen.append(term)
    return chosen


def _by_words(
    prompt_terms: list[str], weight: Mapping[str, float], summary: EntrySummary, entry_terms: list[str]
) -> Features:
    """Return the features that measure how many of the prompt's words an entry holds, and where."""
    claims = [terms(claim) for claim in summary.claims[:_CLAIMS]]
    heading = set(terms(summary.title) if summary.title else claims[0] if claims else ())
    binding, counts = heading.union(*claims), Counter(entry_terms)
    damping = 0.6 + 0.6 * len(entry_terms) / 150

    def weight_of(found: Iterable[str]) -> float:
        return sum(weight[term] for term in weight.keys() & found)

    anywhere = sum(w * counts[term] / (counts[term] + damping) for term, w in weight.items())
    pairs = set(pairwise(prompt_terms)).intersection(pairwise(entry_terms))
    total = 1 + sum(weight.values())
    return {
        "bias": 1.0,
        "heading": math.log1p(weight_of(heading)),
        "share of heading": weight_of(heading) / (1 + len(heading)),
        "best claim": math.log1p(max(map(weight_of, (heading, *claims)))),
        "share of prompt": weight_of(binding) / total,
        "anywhere": math.log1p(anywhere),
        "share anywhere": anywhere / total,
        "best word": max(w * counts[term] / (counts[term] + 3 * damping) for term, w in weight.items()),
        "phrases": math.log1p(sum(min(weight[one], weight[other]) for one, other in pairs)),
        "length": math.log1p(len(entry_terms)) / 5,
    }


def _by_meaning(cosines: list[float]) -> Features:
    """Return the features of the cosines of an entry's passages. An ADR's first passage is its title."""
    top = sorted(cosines, reverse=True)[:3]
    return {"cosine": top[0], "cosine of heading": cosines[0], "cosine of three": sum(top) / len(top)}

"""Words a reason for a verdict that a person can check at a glance, or none. It decides nothing."""

import re
from collections.abc import Sequence

from decisis.catalogue.catalogue import Catalogue
from decisis.commitments.stances import stances
from decisis.records.results import Verdict
from decisis.text.removals import removals
from decisis.text.tokens import Token, tokenise
from decisis.text.words import terms

_COMPATIBLE = {
    "same": "the same claim in other words",
    "related": "both can hold",
    "parallel": "another scope",
    "unrelated": "another subject",
}
_LONGEST_OPTION = 6
_TURNS_DOWN = re.compile(
    r"\b(?:but|and) (?:\w+ )?"
    r"(?:rejected (?:it|them|that)|(?:ruled|turned) \w+ (?:out|down)|decided against)\b"
)


def explain(verdict: Verdict, difference: str) -> str:
    """Return the reason for a verdict, given what `difference` says of the two claims."""
    if verdict == "unsure":
        return difference and f"may disagree: {difference}"
    return _COMPATIBLE.get(verdict, difference)


def difference(catalogue: Catalogue, prior: str, new: str, title: str = "", forks: Sequence[str] = ()) -> str:
    """Return how a new claim goes against a prior one, or an empty text if that takes more than a few words.

    `title` and `forks` are those of the prior's entry.
    """
    return (
        _of_tools(catalogue, prior, new, title, forks) or _of_amounts(prior, new) or _of_removal(prior, new)
    )


def taken_up(catalogue: Catalogue, forks: Sequence[str], text: str) -> list[str]:
    """Return those of the turned-down options that a sentence names, unless it only does away with them."""
    text = "; ".join(clause for clause in text.split("; ") if not _TURNS_DOWN.search(clause))
    taken, ended = stances(catalogue, text)
    denied = re.findall(r"(?i)\b(?:not|no|never|without) ((?:\w+ ?){1,3})", text)
    gone = {*terms(" ".join(denied))} | {term for removal in removals(text) for term in terms(removal.target)}
    words = set(terms(text)) - gone.union(*map(terms, ended))

    def is_named(fork: str) -> bool:
        own, tools = set(terms(fork)) - {"use"}, catalogue.tools_in(fork)
        is_only_tools = tools and len(own - {term for tool in tools for term in terms(tool)}) <= 1
        return {*tools} <= {*taken} and not own & gone if is_only_tools else bool(own) and own <= words

    return [fork for fork in forks if is_named(fork)]


def _of_swap(catalogue: Catalogue, prior: str, new: str, title: str) -> str:
    """Return which chosen tool the new claim brings in a rival for, or an empty text if there is none."""
    chosen, used = _chosen(catalogue, prior, title), stances(catalogue, new).taken
    swaps = [
        (job, f"{old} was chosen for {job}; this uses {tool}")
        for tool in used
        for old in chosen
        for job in catalogue.rivalry(tool, old)
        if tool not in chosen and old not in used
    ]
    spoken_of = catalogue.jobs_in(f"{title}. {prior} {new}") if swaps else frozenset()
    return max(swaps, key=lambda each: each[0] in spoken_of, default=("", ""))[1]


def _chosen(catalogue: Catalogue, prior: str, title: str) -> list[str]:
    taken, ended = stances(catalogue, prior)
    return [tool for tool in (*taken, *stances(catalogue, title).taken) if tool not in ended]


def _of_tools(catalogue: Catalogue, prior: str, new: str, title: str, forks: Sequence[str]) -> str:
    before, after, chosen = (
        stances(catalogue, prior),
        stances(catalogue, new),
        _chosen(catalogue, prior, title),
    )
    reasons = [
        *filter(None, [_of_swap(catalogue, prior, new, title)]),
        *(f"{tool} was ruled out; this uses it" for tool in after.taken if tool in before.ended),
        *(f"{tool} was chosen; this does away with it" for tool in after.ended if tool in chosen),
        *(
            f"“{fork}” was turned down; this takes it up"
            for fork in taken_up(catalogue, forks, new)
            if len(fork.split()) <= _LONGEST_OPTION
        ),
    ]
    return reasons[0] if reasons else ""


def _of_amounts(prior: str, new: str) -> str:
    """Return the two amounts, if each claim has just one of some kind that the other lacks."""
    before, after = ({t.key: t for t in tokenise(side) if t.kind == "amount"} for side in (prior, new))

    def only(unit: str, ours: dict[str, Token], theirs: dict[str, Token]) -> list[str]:
        return [token.text for key, token in ours.items() if token.unit == unit and key not in theirs]

    for unit in sorted({token.unit for token in before.values()}, reverse=True):
        old, young = only(unit, before, after), only(unit, after, before)
        if len(old) != 1 or len(young) != 1 or not {*old[0].split("-")}.isdisjoint(young[0].split("-")):
            continue
        # Two bare numbers may count different things.
        if unit or _neighbours(prior, old[0]) & _neighbours(new, young[0]):
            return f"{old[0]} ≠ {young[0]}"
    return ""


def _neighbours(claim: str, amount: str) -> set[str]:
    before, _, after = claim.partition(amount)
    return {*terms(before)[-1:], *terms(after)[:1]}


def _of_removal(prior: str, new: str) -> str:
    """Quote the new claim where it removes or replaces just what the prior names."""
    named = set(terms(prior))
    phrases = (each.words for each in removals(new) if (gone := set(terms(each.target))) and gone <= named)
    return next((f"the new one says “{words}”" for words in phrases), "")

"""Words a reason for a verdict that a person can check at a glance. It quotes claims and decides nothing."""

from decisis.records.results import Verdict
from decisis.text.removals import removals
from decisis.text.tokens import Token, tokenise
from decisis.text.words import STOP_WORDS, stem

_FILLER = frozenset({"use", "using", "used", "uses", "now", "decided", "chosen", "option", "new", "agreed"})


def explain(verdict: Verdict, prior: str, new: str) -> str:
    """Return a short reason for the verdict, made of the words in which the claims agree or differ."""
    before, after = _content_words(prior), _content_words(new)
    shared = [token for key, token in after.items() if key in before]
    only_before = [token for key, token in before.items() if key not in after]
    only_after = [token for key, token in after.items() if key not in before]
    subject = _listed(shared)
    match verdict:
        case "same":
            return "the same claim in other words"
        case "related":
            return f"both can hold; both are about {subject}" if subject else "both can hold"
        case "parallel":
            scopes = _listed(only_before, 2), _listed(only_after, 2)
            return f"another scope: {scopes[0]} / {scopes[1]}" if all(scopes) else "another scope"
        case "unrelated":
            return "another subject"
    difference = _difference(new, shared, only_before, only_after)
    return difference if verdict == "conflict" else f"may disagree: {difference}"


def _difference(new: str, shared: list[Token], only_before: list[Token], only_after: list[Token]) -> str:
    """Return the clearest difference: amounts, else a removal, names, a negation, or other words."""
    for old in only_before:
        for other in only_after:
            if old.kind == other.kind == "amount" and old.unit == other.unit:
                return f"{old.text} ≠ {other.text}"
    if ended := _removal_reason(new, shared):
        return ended
    names = [[token for token in side if token.kind == "name"] for side in (only_before, only_after)]
    if all(names):
        return f"{_listed(names[0], 2)} ≠ {_listed(names[1], 2)}"
    for side, which in ((only_before, "prior"), (only_after, "new one")):
        if negation := next((token for token in side if token.kind == "negation"), None):
            return f"only the {which} says “{negation.text.lower()}”" + _of(shared)
    if only_before and only_after and len(only_before) + len(only_after) <= 5:
        return f"{_listed(only_before)} ≠ {_listed(only_after)}"
    return (
        f"another answer on {_listed(shared)}" if shared else "the new one implies what the prior rules out"
    )


def _removal_reason(new: str, shared: list[Token]) -> str | None:
    """Quote the new claim where it removes or replaces something that both claims name, if it does."""
    keys = {stem(token.key) for token in shared}
    phrases = (removal.words for removal in removals(new) if keys & _content_words(removal.target).keys())
    return next((f"the new one says “{words}”" for words in phrases), None)


def _of(shared: list[Token]) -> str:
    return f" of {_listed(shared)}" if shared else ""


def _content_words(claim: str) -> dict[str, Token]:
    """Return the claim's negations and meaningful words, by stem."""
    return {
        stem(token.key): token
        for token in tokenise(claim)
        if token.kind == "negation" or not (token.key in STOP_WORDS or token.key in _FILLER)
    }


def _listed(tokens: list[Token], most: int = 3) -> str:
    """Join up to `most` tokens with commas, in their own order. Names are chosen before other words."""
    chosen = sorted(tokens, key=lambda token: token.kind != "name")[:most]
    return ", ".join(t.text.lower() if t.kind == "word" else t.text for t in tokens if t in chosen)


def explain_adr_pair(prior_title: str, new_title: str, prior: str, new: str) -> str:
    """Return a short reason why two ADRs may conflict.

    Their titles are used too, since they name the subject better than any one claim does.
    """
    before, after = _content_words(f"{prior_title}. {prior}"), _content_words(f"{new_title}. {new}")
    shared = [token for key, token in after.items() if key in before and token.kind != "negation"]
    titled = _content_words(prior_title).keys() | _content_words(new_title).keys()
    subject = [token for token in shared if stem(token.key) in titled] or shared
    if ended := _removal_reason(new, subject) or _removal_reason(new_title, subject):
        return ended
    names = [
        [token for key, token in _content_words(title).items() if token.kind == "name" and key not in other]
        for title, other in ((prior_title, after), (new_title, before))
    ]
    choices = f": {_listed(names[0], 2)} ≠ {_listed(names[1], 2)}" if all(names) else ""
    return (f"both decide on {_listed(subject)}" if subject else "both answer one question") + choices

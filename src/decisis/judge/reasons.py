"""A reason for a verdict that a person can check at a glance. It quotes the claims; it does not decide."""

from decisis.judge.removals import endings
from decisis.records.results import Verdict
from decisis.text.tokens import Token, tokenise
from decisis.text.words import STOP_WORDS, stem

_FILLER = frozenset({"use", "using", "used", "uses", "now", "decided", "chosen", "option", "new", "agreed"})


def explain(verdict: Verdict, prior: str, new: str) -> str:
    before, after = _content(prior), _content(new)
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
    for old in only_before:
        for other in only_after:
            if old.kind == other.kind == "amount" and old.unit == other.unit:
                return f"{old.text} ≠ {other.text}"
    if ended := _ended(new, shared):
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


def _ended(new: str, shared: list[Token]) -> str | None:
    """The new claim's own words, where they put an end to something that the prior names."""
    keys = {stem(token.key) for token in shared}
    said = (ending.words for ending in endings(new) if keys & _content(ending.target).keys())
    return next((f"the new one says “{words}”" for words in said), None)


def _of(shared: list[Token]) -> str:
    return f" of {_listed(shared)}" if shared else ""


def _content(claim: str) -> dict[str, Token]:
    return {
        stem(token.key): token
        for token in tokenise(claim)
        if token.kind == "negation" or not (token.key in STOP_WORDS or token.key in _FILLER)
    }


def _listed(tokens: list[Token], most: int = 3) -> str:
    chosen = sorted(tokens, key=lambda token: token.kind != "name")[:most]
    return ", ".join(t.text.lower() if t.kind == "word" else t.text for t in tokens if t in chosen)


def explain_gist(prior_title: str, new_title: str, prior: str, new: str) -> str:
    """For two ADRs, whose titles name the subject better than any one claim does."""
    before, after = _content(f"{prior_title}. {prior}"), _content(f"{new_title}. {new}")
    shared = [token for key, token in after.items() if key in before and token.kind != "negation"]
    titled = _content(prior_title).keys() | _content(new_title).keys()
    subject = [token for token in shared if stem(token.key) in titled] or shared
    if ended := _ended(new, subject) or _ended(new_title, subject):
        return ended
    names = [
        [token for key, token in _content(title).items() if token.kind == "name" and key not in other]
        for title, other in ((prior_title, after), (new_title, before))
    ]
    choices = f": {_listed(names[0], 2)} ≠ {_listed(names[1], 2)}" if all(names) else ""
    return (f"both decide on {_listed(subject)}" if subject else "both answer one question") + choices

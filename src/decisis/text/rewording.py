"""Tells, with no model, whether an edit left a text's meaning alone, and how alike two texts are."""

from difflib import SequenceMatcher
from itertools import takewhile

from decisis.text.tokens import Token, tokenise
from decisis.text.words import stem

_ARTICLES = frozenset({"a", "an", "the"})
# These differ by a letter or two, and say different things.
_NEVER_TYPOS = frozenset({"could", "should", "would", "there", "where", "these", "those", "later", "latest"})
_MOST_TYPOS = 3


def same_meaning(old: str, new: str) -> bool:
    """Return whether two texts differ only in typos, articles, case, punctuation or how an amount is spelled.

    It errs towards False: a changed amount, negation or word is always a change of meaning.
    """
    before, after = _significant(old), _significant(new)
    if len(before) != len(after):
        return "".join(each.key for each in before) == "".join(each.key for each in after)  # A lost space.
    changed = [(one, other) for one, other in zip(before, after, strict=True) if one.key != other.key]
    return len(changed) <= _MOST_TYPOS and all(_is_typo(one, other) for one, other in changed)


def likeness(one: str, other: str) -> float:
    """Return the share of their words that two texts have in common, in the same order, from 0 to 1."""
    if same_meaning(one, other):
        return 1.0
    ours, theirs = ([stem(token.key) for token in _significant(text)] for text in (one, other))
    return SequenceMatcher(None, ours, theirs, autojunk=False).ratio()


def _significant(text: str) -> list[Token]:
    """Return the text's tokens, without articles, hyphens and words that were typed twice."""
    tokens: list[Token] = []
    for token in tokenise(text):
        if token.kind == "word":
            token = token._replace(key=token.key.replace("-", ""))
        is_repeat = bool(tokens) and token.kind == "word" and tokens[-1].key == token.key
        # A capital A inside a sentence is a name, as in "option A".
        is_article = token.key in _ARTICLES and not (token.text == "A" and tokens)
        if not is_repeat and not is_article:
            tokens.append(token)
    return tokens


def _is_typo(one: Token, other: Token) -> bool:
    """Return whether one word is a slip for the other. The longer the word, the more may have slipped."""
    a, b = one.key, other.key
    if {one.kind, other.kind} & {"amount", "negation"} or not (a + b).isalpha() or {a, b} <= _NEVER_TYPOS:
        return False
    start = _shared_start(a, b)
    end = _shared_start(a[start:][::-1], b[start:][::-1])
    lost, gained = a[start : len(a) - end], b[start : len(b) - end]
    shortest = min(len(a), len(b))
    if len(lost) == 2 and lost == gained[::-1]:
        return shortest > 2
    # A prefix turns a word round (sync, async), and one letter tells two names apart (NestJS, NextJS).
    if not start or any(token.text[1:] != token.text[1:].lower() for token in (one, other)):
        return False
    if len(lost) + len(gained) == 1:
        return shortest >= 5 or (shortest >= 3 and lost + gained == a[start - 1])
    if len(lost) == len(gained) == 1:
        return shortest >= 6
    return not (lost and gained) and len(lost + gained) == 2 and shortest >= 8 and end > 0


def _shared_start(one: str, other: str) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))

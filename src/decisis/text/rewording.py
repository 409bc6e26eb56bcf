"""Tells, with no model, whether an edit left a text's meaning alone, and how alike two texts are."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from decisis.text.ids import digest
from decisis.text.sentences import normalise
from decisis.text.tokens import Token, tokenise
from decisis.text.typos import is_slip, one_slip_away
from decisis.text.words import STOP_WORDS, stem

_ARTICLES = frozenset({"a", "an", "the", "teh", "hte"})
# Joined to the next word, these make another: "in secure" is not "insecure".
_PREFIXES = frozenset({"in", "un", "im", "de", "dis", "not", "any", "some", "over", "under"})
# Symbols are not tokens, yet `*.py` is not `.py`, `!=` is not `=`, and `--force` is not `force`.
_SYMBOL = re.compile(r"""[^\w\s.,;:!()'"`‘’“”–—%$€£。，、-]|!(?=[\w=])|(?<![\w.-])[.-]+(?=[^\W\d])""")
_MOST_TYPOS = 3
_LONGEST_GUESS = 400
# One letter tells two short names apart (SNS and SSN, Nuxt and Next).
_SHORTEST_NAME = 5


def same_meaning(old: str, new: str) -> bool:
    """Return whether two texts differ only in typos, articles, case, punctuation or how an amount is spelled.

    It errs towards False: a changed amount, negation, symbol or word is a change of meaning.
    """
    before, after = _significant(old), _significant(new)
    if not before or _SYMBOL.findall(old) != _SYMBOL.findall(new):
        return old == new
    if "(" in old and "(" in new and _between_brackets(old) != _between_brackets(new):
        return False
    if len(before) != len(after):
        return _lost_a_space(before, after) or _lost_a_space(after, before)
    changed = [(one, other) for one, other in zip(before, after, strict=True) if _differ(one, other)]
    return len(changed) <= _MOST_TYPOS and all(_is_typo(one, other) for one, other in changed)


@lru_cache(maxsize=1024)
def before_typo(text: str, old_hash: str) -> str | None:
    """Return the wording with that hash, if it is one typo away from the text.

    Format 1 stored only a claim's hash, so this is the one way to tell that its meaning is unchanged.
    """
    if len(text) > _LONGEST_GUESS:
        return None
    return next((each for each in one_slip_away(normalise(text)) if digest(each) == old_hash), None)


def likeness(one: str, other: str) -> float:
    """Return the share of their words that two texts have in common, in the same order, from 0 to 1."""
    if same_meaning(one, other):
        return 1.0
    ours, theirs = ([stem(token.key) for token in _significant(text)] for text in (one, other))
    return SequenceMatcher(None, ours, theirs, autojunk=False).ratio()


def _significant(text: str) -> list[Token]:
    """Return the text's tokens, without articles, hyphens and small words that were typed twice."""
    tokens: list[Token] = []
    for token in tokenise(text):
        if token.kind == "word":
            token = token._replace(key=token.key.replace("-", ""))
        is_small = token.kind == "word" and token.key in STOP_WORDS
        is_repeat = is_small and bool(tokens) and tokens[-1].key == token.key
        # A capital A inside a sentence is a name, as in "option A".
        is_article = token.key in _ARTICLES and not (token.text == "A" and tokens)
        if token.kind == "negation" and tokens and tokens[-1].key in ("do", "does"):
            tokens.pop()  # "Do not" is "never".
        if not is_repeat and not is_article:
            tokens.append(token)
    return tokens


def _between_brackets(text: str) -> list[int]:
    """Return the number of tokens in each stretch that brackets set apart."""
    return [len(_significant(part)) for part in re.split("[()]", text)]


def _differ(one: Token, other: Token) -> bool:
    """Return whether two tokens differ. A hyphen counts in a name, as in `user-id` and `userId`."""
    is_name = "name" in (one.kind, other.kind)
    return one.key != other.key or (is_name and ("-" in one.text) != ("-" in other.text))


def _lost_a_space(apart: list[Token], joined: list[Token]) -> bool:
    """Return whether `joined` is `apart` with two of its words run together."""
    if len(apart) != len(joined) + 1:
        return False
    keys, wanted = [token.key for token in apart], [token.key for token in joined]
    at = next((at for at, key in enumerate(wanted) if key != keys[at]), None)
    if at is None or keys[at] in _PREFIXES or not wanted[at].isalpha():
        return False
    return [keys[at] + keys[at + 1], *keys[at + 2 :]] == wanted[at:]


def _is_typo(one: Token, other: Token) -> bool:
    kinds = {one.kind, other.kind}
    if kinds & {"amount", "negation"}:
        return False
    if "name" in kinds and min(len(one.key), len(other.key)) < _SHORTEST_NAME:
        return False
    return is_slip(one.key, other.key)

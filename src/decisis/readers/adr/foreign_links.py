"""Reads how one record relates to another, in languages other than English."""

import re

from decisis.readers.foreign_statuses import Term, foreign
from decisis.readers.status_words import WORD_END, status_in
from decisis.records.documents import LinkKind

# A word starts after a space or a mark, or anywhere in a script that has no spaces.
_START = r"(?:(?<![^\W_])|(?![\0-\u2fff])|(?=§))"
_TERMS: dict[LinkKind, Term] = {
    "superseded_by": "superseded",
    "supersedes": "supersedes",
    "amends": "amends",
    "amended_by": "amended",
}
_VERB = re.compile(
    f"{_START}(?:"
    + "|".join(f"(?P<{kind}>{foreign(term)})" for kind, term in _TERMS.items())
    + f"){WORD_END}"
)
_PARTIAL = re.compile(rf"{_START}(?:{foreign('partly')}|{foreign('part')}|section)(?![a-z])|§ ?[の的의]")
_DENIAL = re.compile(rf"{_START}(?:{foreign('not')})(?![a-zа-я])")
_CLAUSE_BREAK = re.compile(r"[,;(，；（、·–—]")
_LIST = re.compile(r"§(?:\W{0,3}(?:und|et|y|e|en|и|和|与|與|及|と|および|및)?[^\w§]{0,3}(?:l.)?§)*")
_TO_OBJECT = re.compile(r"[^\w§]*+(?:(?:a|al|o|l|la|le|il|das|die|den|de|het|решение)\b[^\w§]*+){0,2}§")


def foreign_relation(skeleton: str) -> LinkKind | None:
    """Return the relation that a sentence of a status or a relation field states, or None if it is unsure.

    The skeleton is in lower case, with `§` for each reference, and opens with a relation field's name.
    """
    verbs = [verb for verb in _VERB.finditer(skeleton) if not _is_denied(skeleton, verb)]
    if not verbs or "§" not in skeleton:
        return None
    verb = verbs[0]
    kind = next(kind for kind in _TERMS if verb[kind])
    if kind in ("amends", "amended_by"):
        return kind
    # One relation is given to all the references, so it must hold for each.
    if any(not other[kind] for other in verbs):
        return None
    if kind == "superseded_by":
        return "superseded_by" if _ends_whole(skeleton) else "partly_superseded_by"
    if _PARTIAL.search(skeleton):
        return "partly_supersedes"
    governs = "§" in verb.group() or _TO_OBJECT.match(skeleton, verb.end())
    return "supersedes" if governs and len(_LIST.findall(skeleton)) == 1 else None


def _is_denied(skeleton: str, verb: re.Match[str]) -> bool:
    """Return whether a denial or a hedge stands by a verb, as in "ne remplace pas §" or "改訂対象 なし"."""
    before = _CLAUSE_BREAK.split(skeleton[: verb.start()])[-1]
    after = _CLAUSE_BREAK.split(skeleton[verb.end() :])[0]
    return bool(_DENIAL.search(before) or _DENIAL.search(" ".join(after.replace("§", " ").split()[:1])))


def _ends_whole(skeleton: str) -> bool:
    """Return whether the sentence says that the record itself is superseded, and not a piece of it."""
    return status_in(skeleton.replace("§", "adr 1")) == "superseded"

"""Checks that a merged text says what two claims said, no less and no more. It uses no model.

First the merged text must have the same terms as the claims. Then each clause of the claims must be found
in it whole, which catches a number or a negation that was moved to the other claim.
Without a model a synonym cannot be told from an opposite, so only listed synonyms pass. Refusing a good
merge is cheap: it only puts a question to a person.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from decisis.text.display import shorten
from decisis.text.sentences import normalise, sentences
from decisis.text.tokens import Token, tokenise
from decisis.text.words import STOP_WORDS, stem

# Each line is one meaning. Some are stop words to a search, and yet change what a rule demands.
_MEANINGS = """
    must shall require need mandatory
    may can could might allow permit
    should
    all every each
    only solely exclusively
    some
    before
    after
    until
    from
    over above
    under below
    more
    most
    than
    up
    down
    out
    off
    make made
    or
    if when whenever
    keep kept retain store save
    delete remove erase
    choose chose chosen select pick
    write wrote written
    build built
    run ran
    pay paid
    start begin
    maximum max
    minimum min
"""
_SYNONYMS = {stem(word): line.split()[0] for line in _MEANINGS.strip().splitlines() for word in line.split()}
# Words that only carry the grammar, so that a rewording adds and drops them freely.
_FILLER = frozenset(
    map(
        stem,
        re.findall(
            r"\w+",
            """additionally furthermore moreover addition however well within via per back go goes went gone
            take took taken use get got send sent return happen occur done""",
        ),
    )
)
# After one of these, a filler word names a thing and counts: "written in go".
_USING = frozenset({"use", "uses", "using", "in", "with"})
_NEGATIVE = frozenset({"neither", "nor", "none", "without", "nothing", "nobody"})
_BOUNDARY = re.compile(
    r"[;，；、—]|,(?!\d)|\s[-–]\s|\b(?:and|but|while|whereas|though|although|und|et|aber|mais)\b"
    r"|\b(?=(?:nor|without|which)\b)|并且|而且|并|且",
    re.I,
)
# A phrase put in front, as in "In production, ...", limits every clause of its sentence.
_CONDITION = re.compile(r"(?:In|On|At|For|If|When|Unless|After|Before|During|Until)\s[^,;]+,\s")
_INSTEAD = re.compile(r"\b(?:rather than|instead of)\b", re.I)
_PREFERS = re.compile(r"(\bprefer\w* (?!to\b)[^,;]{1,80}? )to\b", re.I)
_NEGATED_OR = re.compile(r"(\b(?:not|no|never|cannot|\w+n['’]t)\b[^,;]{0,200}?\s)or\b", re.I)
# The tokeniser drops symbols, but `*.py` is not `.py`, and a link is more than its name.
_SYMBOL = re.compile(r"[/\\*@~^|+¥₹]|!=|--\w|\[\[")
_PIECE = re.compile(r"\[\[[^\[\]\n]+\]\]|[^\s`\"'“”(),;]+")
_NOUNS = {"amount": "the number", "name": "the name", "negation": "the negation", "word": "the word"}
_NOT = "not"
_LONGEST_SPAN = 4


@dataclass(frozen=True)
class _Clause:
    """One clause of a sentence.

    `terms` maps each key to its token, in order. `sentence` holds the keys of the whole sentence, and `opens`
    says whether the clause is its first.
    """

    text: str
    terms: dict[str, Token]
    sentence: frozenset[str]
    opens: bool

    @property
    def passive(self) -> bool:
        """Whether the clause looks passive, because it has the word "by"."""
        return bool(re.search(r"\bby\b", self.text, re.I))

    def keys(self, kind: str) -> list[str]:
        """Return the keys of the terms of one kind, in order."""
        return [key for key, token in self.terms.items() if token.kind == kind]


def merge_flaw(existing: str, new: str, merged: str) -> str | None:
    """Return what the merged text loses, invents or moves, as a clause for a message, or None."""
    if any(not (each.isprintable() or each.isspace() or each in existing + new) for each in set(merged)):
        return "the merged text holds characters that cannot be shown"
    if normalise(merged) in (normalise(f"{existing} {new}"), normalise(f"{new} {existing}")):
        return None
    claims, result = _clauses(existing) + _clauses(new), _clauses(merged)
    problem = (
        _changed_term(claims, result)
        or _changed_literal(f"{existing}\n{new}", merged)
        or _Alignment(claims, result).problem()
    )
    return f"the merged text {problem}" if problem else None


def _clauses(text: str) -> list[_Clause]:
    found = []
    for sentence in sentences(text):
        # "Not X or Y" denies both, and "X instead of Y" denies Y.
        spelled = _NEGATED_OR.sub(r"\1nor", _INSTEAD.sub(", not", _PREFERS.sub(r"\1over", sentence)))
        parts = [(part.strip(), terms) for part in _BOUNDARY.split(spelled) if (terms := _terms(part))]
        if len(parts) > 1 and _CONDITION.match(sentence):
            (_, condition), *limited = parts
            parts = [(part, terms | condition) for part, terms in limited]
        keys = frozenset(key for _, terms in parts for key in terms)
        found += [_Clause(part, terms, keys, opens=i == 0) for i, (part, terms) in enumerate(parts)]
    return found


def _terms(text: str) -> dict[str, Token]:
    """Return the tokens that carry meaning, each under a key that its synonyms share."""
    found: dict[str, Token] = {}
    tokens = tokenise(text)
    for position, token in enumerate(tokens):
        if token.kind == "negation" or token.key in _NEGATIVE:
            # A second negation in one clause gets a key of its own, or it would cancel the first unseen.
            found[f"{_NOT} again" if _NOT in found else _NOT] = token._replace(kind="negation")
        elif token.kind == "amount":
            found.setdefault(token.key, token)
        elif (root := stem(token.key)) in _SYNONYMS:
            found.setdefault(_SYNONYMS[root], token)
        elif token.kind == "name" or (token.text.isupper() and (position or len(token.text) > 1)):
            found.setdefault(root, token._replace(kind="name"))  # "US" and "plan A" look like stop words.
        elif token.key not in STOP_WORDS and (root not in _FILLER or tokens[position - 1].key in _USING):
            found.setdefault(root, token)
    return found


def _changed_term(claims: Sequence[_Clause], result: Sequence[_Clause]) -> str | None:
    """Return the first term that the merged text loses or invents, as a message, or None."""
    before, after = ({k: t for clause in side for k, t in clause.terms.items()} for side in (claims, result))
    for kind, noun in _NOUNS.items():
        for verb, one, other in (("loses", before, after), ("invents", after, before)):
            for key, token in one.items():
                if token.kind == kind and key not in other:
                    return f"{verb} {noun} “{shorten(token.text)}”"
    return None


def _changed_literal(claims: str, merged: str) -> str | None:
    """Return a path, flag or link that the merged text loses or invents, as a message, or None."""
    before, after = _literals(claims), _literals(merged)
    for verb, changed in (("loses", before - after), ("invents", after - before)):
        if changed:
            return f"{verb} “{shorten(min(changed))}”"
    return None


def _literals(text: str) -> set[str]:
    """Return the words that hold a symbol, such as paths, flags and links.

    A lone symbol is left out, since it is as likely to be a bullet.
    """
    return {each.rstrip(".:!?") for each in _PIECE.findall(text) if len(each) > 1 and _SYMBOL.search(each)}


class _Alignment:
    """Finds each clause of the claims in the merged text, and accounts for each clause of that text."""

    def __init__(self, claims: Sequence[_Clause], result: Sequence[_Clause]) -> None:
        self._claims, self._result = claims, result
        counts = Counter(key for clause in claims for key in clause.terms)
        self._shared = {key for key, count in counts.items() if count > 1}
        openers = {key for clause in claims if (key := _opener(clause))}
        self._subjects = _subjects(claims, openers)
        self._result_subjects = _subjects(result, openers)

    def problem(self) -> str | None:
        """Return the first claim that the merged text changes or invents, as a message, or None."""
        used: set[int] = set()
        for claim, subject in zip(self._claims, self._subjects, strict=True):
            places = [span for span in self._spans() if self._says(span, claim, subject)]
            if not places:
                return f"changes the claim “{shorten(claim.text)}”"
            used.update(*places)
        for position, clause in enumerate(self._result):
            if position not in used and not self._is_repetition(clause):
                return f"invents the claim “{shorten(clause.text)}”"
        return None

    def _spans(self) -> Iterator[range]:
        """Yield each short run of clauses in a merged sentence, since a rewording may split a claim."""
        for start in range(len(self._result)):
            for end in range(start + 1, min(start + _LONGEST_SPAN, len(self._result)) + 1):
                if end - start > 1 and self._result[end - 1].opens:
                    break
                yield range(start, end)

    def _says(self, span: range, claim: _Clause, subject: str | None) -> bool:
        """Return whether a run of merged clauses states the claim, about the same subject."""
        parts = [self._result[position] for position in span]
        if any(part.terms.keys().isdisjoint(claim.terms) for part in parts):
            return False
        terms = {key: token for part in parts for key, token in part.terms.items()}
        clause = _Clause(" ".join(part.text for part in parts), terms, parts[0].sentence, parts[0].opens)
        if subject and subject not in terms and subject != self._result_subjects[span.start]:
            return False
        if terms.keys() <= claim.terms.keys():
            return self._borrows_the_rest(span, clause, claim) and _keeps_roles(claim, clause)
        return len(span) == 1 and self._contains(clause, claim) and _keeps_roles(claim, clause)

    def _borrows_the_rest(self, span: range, clause: _Clause, claim: _Clause) -> bool:
        """Return whether the terms of the claim that a clause lacks stand in a neighbouring clause.

        What both claims say may be said once: "Logs are signed and kept", "Logs and traces are kept".
        """
        missing = claim.terms.keys() - clause.terms.keys()
        if not missing <= self._shared:
            return False
        following = self._predicate_after(span.stop)
        if missing and missing <= following and _begins(claim, clause) and not clause.keys("amount"):
            return _NOT in clause.terms or (_NOT in following) == (_NOT in claim.terms)
        earlier = {key for before in self._result[: span.start] for key in before.terms}
        return missing <= earlier and all(claim.terms[key].kind in ("word", "name") for key in missing)

    def _predicate_after(self, position: int) -> set[str]:
        """Return the terms of the next clause in the sentence that is more than one item of a list."""
        for clause in self._result[position:]:
            if clause.opens:
                break
            if len(clause.terms) > 1:
                return set(clause.terms)
        return set()

    def _contains(self, clause: _Clause, claim: _Clause) -> bool:
        """Return whether a clause that says more than the claim has the claim in it, in one piece."""
        keys, extra = clause.terms.keys(), clause.terms.keys() - claim.terms.keys()
        if not claim.terms.keys() <= keys:
            return False
        if keys <= claim.sentence:
            return True
        whole = [other.terms.keys() for other in self._claims if other.terms.keys() <= keys]
        if _NOT in extra or not extra <= set().union(*whole):
            return False
        if keys in whole:
            return True  # The other claim is this one in more detail.
        units = {claim.terms[key].unit for key in claim.keys("amount")}
        if any(clause.terms[key].unit in units for key in clause.keys("amount") if key in extra):
            return False
        own = [i for i, key in enumerate(keys) if key in claim.terms and key not in self._shared]
        return not own or extra.isdisjoint(list(keys)[own[0] : own[-1]])

    def _is_repetition(self, clause: _Clause) -> bool:
        """Return whether a clause only repeats a subject, as the first in "Refunds, which take 5 days"."""
        bare = clause.terms.keys() <= self._shared and not clause.keys("amount") and _NOT not in clause.terms
        return bare and any(_begins(claim, clause) for claim in self._claims)


def _begins(claim: _Clause, clause: _Clause) -> bool:
    """Return whether the claim starts with the clause's terms."""
    return list(claim.terms)[: len(clause.terms)] == list(clause.terms)


def _opener(clause: _Clause) -> str | None:
    """Return the first term of a sentence, which stands for its subject.

    A later clause has none, and neither has a sentence that starts with a pronoun.
    """
    if not clause.opens or re.match(r"(?:They|It|These|This)\b", clause.text):
        return None
    keys = (key for key, token in clause.terms.items() if token.kind in ("word", "name"))
    return next((key for key in keys if key not in STOP_WORDS), None)


def _subjects(clauses: Sequence[_Clause], openers: set[str]) -> list[str | None]:
    """Return the subject of each clause.

    A clause that names none keeps that of the clause before, but "which" means that clause's last word.
    """
    found: list[str | None] = []
    subject = last_word = None
    for clause in clauses:
        subject = next((key for key in clause.terms if key in openers), subject)
        found.append(last_word if clause.text.startswith("which") else subject)
        last_word = list(clause.terms)[-1]
    return found


def _keeps_roles(claim: _Clause, clause: _Clause) -> bool:
    """Return whether a clause keeps the claim's terms in their roles.

    A phrase may move, but two numbers may not trade places, nor may the two sides of a verb.
    """
    place = {key: position for position, key in enumerate(clause.terms)}

    def places(keys: Sequence[str]) -> list[int]:
        return [place[key] for key in keys if key in place]

    amounts, everything = places(claim.keys("amount")), places(list(claim.terms))
    names = places([key for key, token in claim.terms.items() if token.kind == "name" or key == "from"])
    turned = names != sorted(names) or _has_reversed_triple(everything)
    if claim.passive != clause.passive and len(everything) > 2:
        turned = everything == sorted(everything)  # The passive voice has to turn the sides round.
    return amounts == sorted(amounts) and not turned


def _has_reversed_triple(places: Sequence[int]) -> bool:
    """Return whether any three of the positions are in descending order."""
    return any(max(places[:i]) > places[i] > min(places[i + 1 :]) for i in range(1, len(places) - 1))

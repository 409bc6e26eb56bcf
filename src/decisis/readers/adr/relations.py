"""Reads the relations to other records that one sentence states.

A wrong `supersedes` retires a live decision unnoticed, while a missed one only leaves a question to ask.
So a sentence counts only in the shapes listed here, with this record as its subject. The shapes are matched
against a skeleton: the sentence in lower case, with `§` in place of each reference.
"""

import re
from typing import NamedTuple

from decisis.readers.status_words import PARTLY, SUPERSEDED, is_status_word
from decisis.records.documents import LinkKind

_RECORD = r"(?:adr|decision|record|document|proposal|decision record|one|rfc|oep|design)"
_VERBS: dict[LinkKind, str] = {
    "superseded_by": (
        rf"{SUPERSEDED}|(?:obsoleted?|deprecated|invalidated|reversed|reverted|retired|revoked)"
        r"(?= by| in part)"
        r"|(?:deprecated?|rejected|retired|abandoned|withdrawn|dropped|obsoleted?) in favou?r of"
    ),
    "amended_by": (
        r"(?:amended|updated|modified|refined|revised|clarified|narrowed)(?= by| in)|extended(?= in part)"
    ),
    "supersedes": (
        r"super+[sc]e+d(?:es?|ing)|replac(?:es?|ing)|overrid(?:es?|ing)|overrules|obsoletes|deprecates"
        r"|retires|invalidates|rever[st]e?s|revokes|undo(?:es)?"
    ),
    "amends": r"amend(?:s|ing)?|updates|modifies|refines|revises|clarifies|narrows",
}
VERB = re.compile(r"\b(?:" + "|".join(f"(?P<{name}>{verbs})" for name, verbs in _VERBS.items()) + r")\b")
_AUXILIARIES = (
    r"(?:(?:is|was|has|have|been|now|also|hereby|therefore|thus|then|later|since|fully|completely|entirely"
    r"|formally"
    r"|effectively|explicitly|directly|a|will|(?:extend|replace|amend|update|supersede)[sd]? and"
    rf"|{PARTLY})[ -])*"
)
_CLAUSE = r"(?:^|[,;:(|–—&]| - |\b(?:and|but|so)\b)[^\w§]{0,20}+"
_OWN_SUBJECT = re.compile(
    rf"{_CLAUSE}(?:this(?: {_RECORD})?|the (?:current|present) {_RECORD}|we) {_AUXILIARIES}$"
)
_NO_SUBJECT = re.compile(rf"{_CLAUSE}(?P<pronoun>it |which )?{_AUXILIARIES}$")
_PART_AS_SUBJECT = re.compile(
    rf"^\W*(?:th(?:is|ese) [^§]{{1,60}}|[^§]{{1,60}} (?:of|in) this {_RECORD} )(?:is|are|was|were"
    rf"|been) {_AUXILIARIES}$"
)
_OTHER_SUBJECT = re.compile(
    rf"^[^\w§]*(?P<references>§(?:(?:,| and|, and) §)*):? (?:[(–—-] ?)?(?:are |were )?{_AUXILIARIES}$"
)
_THIS_AS_OBJECT = re.compile(rf"(?: by)? (?:it|this(?: {_RECORD})?|the current {_RECORD})\W*$")
HEDGE = re.compile(
    r"\b(?:not|no|never|nor|neither|without|may|might|could|would|should|can|cannot|if|unless|whether|when"
    r"|once|until|perhaps|maybe|possibly|eventually|likely|example|e\.g|such as|consider\w*)\b|n['’]t\b"
)
_CONDITIONAL_ON_ACCEPTANCE = re.compile(r"^\W*(?:if|once|when) (?:accepted|approved|adopted),")
_PAST = re.compile(r"\b(?:was|were|had|previously|earlier|originally|used to)\b")
_LATER = re.compile(r"\?|\b(?:if|unless|once|until|when|in (?:the )?future|eventually|some ?day)\b")
_TO_OBJECT = re.compile(
    r"(?: \([^()§]{0,60}\))?(?: and (?:replace|supersede|extend|deprecate)[sd]?)?(?: (?:on "
    r"|in )?\d[\d/.-]{3,9})?"
    rf"(?:[\s,:(\[–—-]|\b(?:{PARTLY}|by|with|see|of|in|the|our|both|earlier|previous|older|original|newer"
    r"|made|from"
    r"|decisions?|adrs?|records?|recorded|described)\b)*§"
)
_TO_DISTANT_OBJECT = re.compile(r"[^§;]{0,80}§")
_NEXT_OBJECT = re.compile(
    r"\]?(?: ?\([^()§]{0,80}\)|: [^§,;]{1,60}?| \"[^\"§]{1,80}\")?(?:,? (?:and|&)(?: by)?|,)? ?\[?§"
)
PART_NOUNS = (
    r"(?:sub-?)?(?:part|section|portion|aspect|paragraph|point|step|clause|item|rule|component|option|bullet"
    r"|sentence|half|phase|principle|decision(?= #?(?:\d|[a-z]\b|point|clause|item)))s?"
)
_PARTIAL_BEFORE = re.compile(rf"\b(?:{PARTLY})\b")
_PART_OF = re.compile(rf"\b(?:{PART_NOUNS}|some)\b")
_PARTIAL_AFTER = re.compile(
    rf"['’]s\b|\W{{0,3}}(?:for|regarding|concerning|where|wherever|as (?:to|regards|far|it applies)"
    rf"|with (?:respect|regard)|on the|{PART_NOUNS}|d\d|in (?:the area|respect|so ?far)|so far as)\b"
    rf"|(?:(?!\(was)[^§]){{0,80}}?\b(?:{PARTLY}|only|except)\b"
)
_STANDS = re.compile(
    r"\b(?:stands?|remains?|stays?|survives?|unchanged|unaffected|untouched|intact|preserved|kept|holds?"
    r"|still|the rest|everything else|every other|all other|except)\b"
)
_REST_STANDS = re.compile(r"\b(?:the rest|the remainder|everything else|every other|all other)\b")
_ENDS_SOMETHING = re.compile(
    rf"\b(?:{PARTLY}|{SUPERSEDED}|replac\w+|revers\w+|withdr[ae]wn?|overtaken|retired|no longer)\b"
)
_DENIED = re.compile(r"\W*(?:none|nothing|n/?a)\b")
_PASSIVE_PART = re.compile(
    rf"^\W*§(?P<part>(?:['’]s| {PART_NOUNS}) [^§,;]{{1,80}}?)?:? (?:is|are|[–—-]) {_AUXILIARIES}"
    rf"(?P<verb>{SUPERSEDED}|reversed|withdrawn|amended)(?P<partly> in part)?"
    rf"(?: by this {_RECORD}| here|\W*$|:)"
)
_ALL_EARLIER = re.compile(
    r" (?:all|any|every) (?:of )?(?P<kind>(?:\w+ ){0,4}?)(?:adr|decision|record|rfc|proposal)s?"
    r"(?: (?:and|or) \w+)?"
    r"(?:,? (?:that \w+ |made )?(?:on|about|regarding|concerning|covering|for|around"
    r"|(?:relat\w+|pertaining) to|in this area|dealing with|cover|concern|address)"
    r"\b(?P<subject>[^.;,]{0,200})|\W*$)"
)
_NO_SUBJECT_OF_RECORDS = re.compile(
    r"^(?:(?:the|our|prior|previous|earlier|older|old|other|existing|former|past|preceding|related|such"
    r"|conflicting|architectur(?:e|al)|design|technical|decision) )*"
)
_EXCEPTED = re.compile(r"\W*except (?:for )?(?P<part>[^,]+),? which (?:is|are|was|were|ha(?:s|ve) been) $")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_IN_PART: dict[LinkKind, LinkKind] = {
    "supersedes": "partly_supersedes",
    "superseded_by": "partly_superseded_by",
    "amends": "partly_supersedes",
    "amended_by": "partly_superseded_by",
}
_OPPOSITE: dict[LinkKind, LinkKind] = {
    "supersedes": "superseded_by",
    "superseded_by": "supersedes",
    "amends": "amended_by",
    "amended_by": "amends",
}
_LONGEST_PART = 300


class Place(NamedTuple):
    """What a sentence's place in the record means for its subject."""

    metadata: bool = False
    """Whether it is in a status or a relation field, where a sentence needs no subject."""
    decides: bool = False
    """Whether "it" and "which" stand for what the record decides."""
    is_note: bool = False
    """Whether it is a remark on the record itself, so that any subject is a part of the record."""


class Stated(NamedTuple):
    """The relation to one reference."""

    relation: LinkKind
    part: str = ""
    """The words that say which part is superseded."""
    has_subject: bool = True
    """False for a bare "Superseded by …", which speaks of whatever it stands beside."""


def relations_in(skeleton: str, place: Place) -> dict[int, Stated]:
    """Return the relation to each reference that has one, by the reference's position."""
    found: dict[int, Stated] = {}
    skeleton = _CONDITIONAL_ON_ACCEPTANCE.sub("", skeleton)
    for verb in VERB.finditer(skeleton):
        found = _stated_by(verb, place, claimed=len(found)) | found
    if not found and (passive := _PASSIVE_PART.match(skeleton)) and (passive["part"] or passive["partly"]):
        ends = passive["verb"] != "amended" or passive["partly"]
        return {0: Stated("partly_supersedes" if ends else "amends", passive["part"] or "")}
    return found


def subject_of_all(skeleton: str, place: Place) -> str | None:
    """Return the subject of "This supersedes all earlier records on …", or None for any other sentence."""
    for verb in VERB.finditer(skeleton):
        before = skeleton[: verb.start()]
        found = _ALL_EARLIER.match(skeleton, verb.end()) if verb["supersedes"] else None
        if found and not HEDGE.search(before) and _subject(before, "supersedes", place, ours=True):
            return (found["subject"] or _NO_SUBJECT_OF_RECORDS.sub("", found["kind"])).strip()
    return None


def _stated_by(verb: re.Match[str], place: Place, *, claimed: int) -> dict[int, Stated]:
    """Return the relations that one verb states. Earlier verbs have `claimed` some of the references."""
    relation = next(relation for relation in _VERBS if verb[relation])
    before, after = verb.string[: verb.start()], verb.string[verb.end() :]
    is_future = relation.endswith("_by") and "will " in before[-20:]
    if is_future or _is_hedged(before) or _DENIED.match(after):
        return {}
    position = before.count("§")
    if (other := _OTHER_SUBJECT.match(before)) and _THIS_AS_OBJECT.match(after):
        is_partial = _PARTIAL_BEFORE.search(before, other.end(1))
        opposite = _OPPOSITE[relation]
        return dict.fromkeys(range(position), Stated(_IN_PART[opposite] if is_partial else opposite))
    objects = _TO_OBJECT.match(after) or _TO_DISTANT_OBJECT.match(after)
    subject = _subject(before, relation, place, ours=claimed == position)
    if not objects or not subject or HEDGE.search(re.sub(r"\([^()]*\)", "", objects.group())):
        return {}
    # In running text, one detail "overrides" another far more often than a whole record does.
    whole = subject != "part" and (place.metadata or not verb.group().startswith("overr"))
    if objects.re is _TO_DISTANT_OBJECT:
        is_explicit = subject == "whole" and verb.group().startswith("replac")
        if not _governs(relation, objects.group(), verb.group(), place.metadata or is_explicit):
            return {}
        whole = whole and relation == "superseded_by"
    end, count = _extent(after, objects.end())
    if _LATER.search(after[end:].partition(";")[0]) and not (place.metadata and relation.endswith("_by")):
        return {}
    in_part = bool(_PARTIAL_BEFORE.search(before[-40:] + objects.group()))
    if relation in ("amends", "amended_by"):  # Most amendments only add to a record.
        in_part = in_part or bool(
            _ENDS_SOMETHING.search(re.split("[;§]", after[end : end + _LONGEST_PART])[0])
        )
    else:
        in_part = in_part or not whole or bool(_PARTIAL_AFTER.match(after, end) or _REST_STANDS.search(after))
    named = (
        _clause_before(before) if subject == "part" else "" if relation.endswith("_by") else objects.group()
    )
    stated = Stated(_IN_PART[relation], _part(named, after[end:])) if in_part else Stated(relation)
    return dict.fromkeys(range(position, position + count), stated._replace(has_subject=subject != "implied"))


def _is_hedged(before: str) -> bool:
    """Return whether the words before a verb doubt or deny it. Those of a quoted part do not count."""
    return bool(HEDGE.search(_QUOTED.sub("", before).rpartition(";")[2]))


def _extent(after: str, end: int) -> tuple[int, int]:
    """Return where the list of references that ends no earlier than `end` does end, and their number."""
    while more := _NEXT_OBJECT.match(after, end):
        end = more.end()
    count = after.count("§", 0, end)
    # In "supersedes ADR 3, and ADR 4 still holds" the last reference starts a clause of its own.
    if count > 1 and re.match(r" (?:is|are|was|has|stays?|remains?|still|continues?)\b", after[end:]):
        count -= 1
    return end, count


def _clause_before(before: str) -> str:
    clause = re.split(r"[;§]|\b(?:but|accepted)\b", before[-2 * _LONGEST_PART :])[-1]
    return excepted["part"] if (excepted := _EXCEPTED.match(clause)) else clause


def _part(named: str, after: str) -> str:
    """Return the words on the superseded part: those `named` by the verb, then those after the reference.

    A clause on what still stands is left out, with all that follows it.
    """
    clauses = re.split(r"(?<=[,(—–])|(?= and )|(?= but )", re.split("[;§]", after[:_LONGEST_PART])[0])
    standing = next((at for at, each in enumerate(clauses) if _STANDS.search(_QUOTED.sub("", each))), None)
    # "Parts 1, 2 and 4 stand" is one clause.
    while standing and re.match(r"(?: and)? ?(?:\d|[a-z]\b)", clauses[standing]):
        standing -= 1
    return f"{named.removesuffix('§')};{''.join(clauses[:standing])}"


def _subject(before: str, relation: LinkKind, place: Place, *, ours: bool) -> str | None:
    """Return whether the verb's subject is this `whole` record, a `part` of it or `implied`, or None.

    `ours` means that no earlier reference in the sentence could be the subject.
    """
    if _OWN_SUBJECT.search(before):
        return "whole"
    if ours and (implied := _NO_SUBJECT.search(before)):
        if "§" in before and (implied["pronoun"] == "which " or implied.group().startswith("(")):
            return None
        opening = before[: implied.start()]
        opens = not re.search(r"[^\W\d]", opening) and not implied["pronoun"]
        labelled = implied.group()[:1] in (":", "|") and len(before) < 80
        if relation.endswith("_by") and _is_a_part(opening, place) and re.search(r"\b(?:is|are) $", before):
            return "part"
        # "We use Vite, which replaces ADR 4" is about this record; "Grunt, replaced by ADR 4" is not.
        active = place.decides and relation in ("supersedes", "amends") and not _PAST.search(before)
        if place.metadata or opens or labelled or active:
            return "implied"
    if not relation.endswith("_by"):
        return None
    return "part" if _PART_AS_SUBJECT.match(before) or (ours and _is_a_part(before, place)) else None


def _is_a_part(subject: str, place: Place) -> bool:
    """Return whether the words before "superseded by" name a part of this record."""
    clause = _clause_before(subject)
    if (
        "§" in subject.rpartition(";")[2]
        or not re.search(r"\w", clause)
        or is_status_word(clause.strip(" .,()"))
    ):
        return False
    return place.metadata or place.is_note or bool(re.search(r"\b(?:above|below)\b", clause))


def _governs(relation: LinkKind, between: str, verb: str, metadata: bool) -> bool:
    """Return whether a verb governs a reference that comes several words later."""
    if relation.endswith("_by"):
        return metadata and between.startswith((" by", " in", " with"))
    return bool(re.search(r" (?:of|in|from) §$", between)) and (
        metadata or verb.startswith(("super", "amend")) or bool(_PART_OF.search(between))
    )

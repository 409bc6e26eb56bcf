"""Reads what a record says about other records.

A wrong `supersedes` retires a live decision unnoticed, while a missed one only leaves a question to ask.
So a sentence counts only in the shapes listed here, with this record as its subject. The shapes are matched
against a skeleton: the sentence in lower case, with `§` in place of each reference.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from decisis.readers.adr.find_references import CITATION, Reference, find_references
from decisis.readers.adr.metadata import RELATION, STATUS
from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.file_names import FileName, parse_name
from decisis.readers.markup.blocks import Block, Field
from decisis.readers.markup.unread import Unread
from decisis.readers.status_words import PARTLY, SUPERSEDED, is_template_status
from decisis.records.documents import FileStatus, LinkKind, RecordLink

_RECORD = r"(?:adr|decision|record|document|proposal|decision record|one|rfc|oep|design)"
_VERBS: dict[LinkKind, str] = {
    "superseded_by": (
        rf"{SUPERSEDED}|(?:obsoleted?|deprecated|invalidated|reversed|reverted|retired|revoked)(?= by)"
        r"|(?:deprecated?|rejected|retired|abandoned|withdrawn|dropped|obsoleted?) in favou?r of"
    ),
    "amended_by": r"(?:amended|updated|modified|refined|revised|clarified)(?= by| in)",
    "supersedes": (
        r"super+[sc]e+d(?:es?|ing)|replac(?:es?|ing)|overrid(?:es?|ing)|overrules|obsoletes|deprecates"
        r"|retires|invalidates|rever[st]e?s|revokes|undo(?:es)?"
    ),
    "amends": r"amend(?:s|ing)?|updates|modifies|refines|revises|clarifies",
}
_VERB = re.compile(r"\b(?:" + "|".join(f"(?P<{name}>{verbs})" for name, verbs in _VERBS.items()) + r")\b")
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
_HEDGE = re.compile(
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
_PARTIAL_BEFORE = re.compile(rf"\b(?:{PARTLY})\b")
_PART_OF = re.compile(r"\b(?:parts?|sections?|portions?|aspects?|paragraphs?|points?|some)\b")
_PARTIAL_AFTER = re.compile(
    rf"['’]s\b|\W{{0,3}}(?:for|regarding|concerning|where|wherever|as (?:to|regards|far)|with (?:respect"
    r"|regard)"
    rf"|on the|section|step|point|in (?:the area|respect|so ?far))\b|[^§]{{0,80}}?\b(?:{PARTLY}|only"
    r"|except)\b"
)
_PARTIAL: dict[LinkKind, LinkKind] = {"supersedes": "amends", "superseded_by": "amended_by"}
_OPPOSITE: dict[LinkKind, LinkKind] = {
    "supersedes": "superseded_by",
    "superseded_by": "supersedes",
    "amends": "amended_by",
    "amended_by": "amends",
}
_POINTER = re.compile(r"\b(?:see|refer to|use)\b[^\w§]*§[^§]*$|^\W*\w+[^\w§]*§\W*$")
_BY_TITLE = re.compile(r"(?i)\W*(?:(super[sc]eded by)|super[sc]edes):? [\"“]?([^\"”]{4,200}?)[\"”]?\.?")
# The whole sentence is searched for each verb's subject and hedge, so one beyond these is reported instead.
_LONGEST_STATEMENT = 1500
_MOST_VERBS = 12
_TOO_LONG = "this sentence is too long to tell whether it supersedes or amends a record; split it"


@dataclass(frozen=True, slots=True)
class _Passage:
    """A block or a field's value, with what its place in the record means for the references in it."""

    block: Block
    opening: str = ""
    """The field's name or the list's lead-in, which is read as the start of the first sentence."""
    metadata: bool = False
    """Whether it is a status or a relation field, where a sentence needs no subject."""
    binding: bool = True
    """Whether its references can be more than mentions."""
    notice: bool = False
    """Whether it tells of the record's status, so that "see ADR 10" may name a successor."""
    decides: bool = False
    """Whether "it" and "which" stand for what the record decides."""
    unread_lead_in: int | None = None
    """The line of a lead-in that may state a relation, but is too long to read."""


def read_links(
    fields: Sequence[Field],
    placed: Sequence[PlacedBlock],
    title: Block | None,
    name: FileName,
    status: FileStatus,
) -> tuple[tuple[RecordLink, ...], list[Unread]]:
    """Return the record's links in line order, and the sentences that are too long to tell their relation.

    Each link is marked as superseding, amending or only mentioning.
    """
    passages = [*map(_field_passage, fields), *_body_passages(placed)]
    if title:
        passages.append(_Passage(title))
    links: list[RecordLink] = []
    pointers: list[RecordLink] = []
    unread: list[Unread] = []
    for passage in passages:
        for link, points in _links(passage, name, unread):
            links.append(link)
            if points and link.relation == "mentions":
                pointers.append(link)
    # "Replaced (see ADR 10)" names a successor without saying "by".
    if status in ("superseded", "retired", "rejected") and all(
        link.relation != "superseded_by" for link in links
    ):
        later = [p for p in pointers if status == "superseded" or (p.number or 0) > (name.number or 0)]
        links = [replace(link, relation="superseded_by") if link in later[:1] else link for link in links]
    return tuple(sorted(dict.fromkeys(links), key=lambda link: link.line)), unread


def _field_passage(field: Field) -> _Passage:
    if RELATION.fullmatch(field.name):
        return _Passage(field.value, f"{field.name} ", metadata=True)
    is_status = bool(STATUS.fullmatch(field.name))
    binding = not is_template_status(field.value.text)
    return _Passage(field.value, metadata=is_status, binding=binding, notice=is_status)


def _body_passages(placed: Sequence[PlacedBlock]) -> Iterator[_Passage]:
    lead, lead_words, unread_at = Block("paragraph", 0, ""), "", None
    for item in placed:
        block = item.block
        if block.kind == "code":
            continue
        listed = block.kind == "item" and block.level == lead.level + 1
        opening = lead_words if listed else ""
        # A nested bullet is about its parent, and an option is not what was decided.
        binding = item.part != "option" and (block.level < 2 or bool(opening) or block.kind != "item")
        notice = item.part == "header" and bool(re.search(SUPERSEDED, block.text))
        yield _Passage(
            block,
            opening,
            binding=binding,
            notice=notice,
            decides=item.part in ("decision", "header"),
            unread_lead_in=unread_at if listed else None,
        )
        if (
            block.kind != "item"
            or block.level <= lead.level
            or (block.text.endswith(":") and block.level == 1)
        ):
            lead = replace(block, level=block.level if block.kind == "item" else 0)
            lead_words, unread_at = _lead_in_words(lead), None
            if len(lead_words) > _LONGEST_STATEMENT:
                # Too long to be sure of, so the list retires nothing.
                lead_words, unread_at = "perhaps ", lead.line if _VERB.search(lead_words) else None


def _lead_in_words(lead: Block) -> str:
    """Return a lead-in's last sentence if it bears on the references listed under it, or else nothing."""
    opening = f"{lead.sentences()[-1].flat.lower()} " if lead.text.endswith(":") else ""
    return opening if _VERB.search(opening) or _HEDGE.search(opening) else ""


def _links(passage: _Passage, name: FileName, unread: list[Unread]) -> Iterator[tuple[RecordLink, bool]]:
    """Yield each link, and whether a notice of the record's status points the reader to it.

    A sentence that may state a relation, but is too long to read, is added to `unread`.
    """
    block = passage.block
    everything = find_references(block, bare=passage.metadata)
    if not everything:
        by_title = passage.metadata and _BY_TITLE.fullmatch(passage.opening + block.flat)
        if by_title and passage.binding:
            yield RecordLink("superseded_by" if by_title[1] else "supersedes", block.line, by_title[2]), False
        return
    for sentence in _statements(block, passage.metadata):
        references = find_references(sentence, bare=passage.metadata)
        skeleton, others = _skeleton(sentence, references, name)
        binding = passage.binding and bool(others) and not is_template_status(skeleton)
        opening = passage.opening if sentence.text and block.text.startswith(sentence.text) else ""
        verbs = sum(1 for _ in _VERB.finditer(opening + skeleton)) if binding else 0
        if binding and passage.unread_lead_in:
            unread.append(Unread(passage.unread_lead_in, _TOO_LONG))
        if binding and (len(skeleton) >= _LONGEST_STATEMENT or verbs > _MOST_VERBS):
            binding = False
            if verbs or passage.notice:
                unread.append(Unread(sentence.line, _TOO_LONG))
        relations = _relations(opening + skeleton, passage) if binding else {}
        points = binding and passage.notice and bool(_POINTER.search(skeleton))
        for index, reference in enumerate(others):
            yield (
                reference.link(relations.get(index, "mentions"), sentence),
                points and index == len(others) - 1,
            )


def _statements(block: Block, metadata: bool) -> Iterator[Block]:
    """Yield each sentence, split where a line starts a new statement without a full stop before it."""
    for sentence in block.sentences():
        starts = [m.end() for m in re.finditer(r"\n(?=[A-Z])", sentence.text)]
        starts = [s for s in starts if metadata or _VERB.match(sentence.text[s : s + 40].lower())]
        starts = [
            s
            for s in starts
            if not re.search(r"(?:\bby|\band|,|:|des)\s*$", sentence.text[max(0, s - 9) : s])
        ]
        for start, end in zip([0, *starts], [*starts, None], strict=True):
            yield sentence.cut(start, end)


def _skeleton(sentence: Block, references: list[Reference], name: FileName) -> tuple[str, list[Reference]]:
    """Return the sentence's skeleton, and its references to records other than this one."""
    parts, others, end = [], [], 0
    for reference in references:
        parts.append(sentence.text[end : reference.start].replace("§", " section "))
        end = reference.end
        if _is_own(reference, name):
            parts.append("this adr")
            continue
        # The verb may be inside the link: [Superseded by ADR 5](0005.md).
        label = reference.label.lower()
        worded = re.match(
            rf"(?:(?:{PARTLY}) )?(?:(?:{SUPERSEDED}|amended)(?: by|$)|super[sc]edes|amends)", label
        )
        parts.append(f"{worded.group()} §" if worded else "§")
        if re.search(r"(?:replaces|super[sc]edes) (?:it|this(?: \w+)?)\W*$", label):
            parts.append(" replaces it")
        others.append(reference)
    parts.append(sentence.text[end:].replace("§", " section "))
    return " ".join("".join(parts).lower().replace("\x1f", " | ").split()), others


def _is_own(reference: Reference, name: FileName) -> bool:
    """Return whether a reference is to the record that holds it."""
    if reference.target:
        return "/" not in reference.target and parse_name(reference.target).stem == name.stem
    cited = CITATION.match(reference.label)
    series = cited["series"].lower() if cited else "adr"
    return reference.number == name.number and series == (name.series or "adr")


def _relations(skeleton: str, passage: _Passage) -> dict[int, LinkKind]:
    """Return the relation to each reference that has one, by the reference's position."""
    found: dict[int, LinkKind] = {}
    metadata = passage.metadata
    skeleton = _CONDITIONAL_ON_ACCEPTANCE.sub("", skeleton)
    for verb in _VERB.finditer(skeleton):
        relation = next(relation for relation in _VERBS if verb[relation])
        before, after = skeleton[: verb.start()], skeleton[verb.end() :]
        if _HEDGE.search(before.rpartition(";")[2]) or (relation.endswith("_by") and "will " in before[-20:]):
            continue
        position = before.count("§")
        if (other := _OTHER_SUBJECT.match(before)) and _THIS_AS_OBJECT.match(after):
            found |= dict.fromkeys(
                range(position), _weakened_if_partial(_OPPOSITE[relation], before[other.end(1) :], "")
            )
            continue
        objects = _TO_OBJECT.match(after) or _TO_DISTANT_OBJECT.match(after)
        subject = _subject(before, relation, passage, ours=len(found) == position)
        if not objects or not subject or _HEDGE.search(re.sub(r"\([^()]*\)", "", objects.group())):
            continue
        # In running text, one detail "overrides" another far more often than a whole record does.
        whole = subject == "whole" and (metadata or not verb.group().startswith("overr"))
        if objects.re is _TO_DISTANT_OBJECT:
            if not _governs(relation, objects.group(), verb.group(), metadata):
                continue
            whole = whole and relation == "superseded_by"
        end = objects.end()
        while more := _NEXT_OBJECT.match(after, end):
            end = more.end()
        count = after.count("§", 0, end)
        # In "supersedes ADR 3, and ADR 4 still holds" the last reference starts a clause of its own.
        if count > 1 and re.match(r" (?:is|are|was|has|stays?|remains?|still|continues?)\b", after[end:]):
            count -= 1
        if not _LATER.search(after[end:].partition(";")[0]) or (metadata and relation.endswith("_by")):
            relation = _weakened_if_partial(
                relation, before[-40:] + objects.group(), after[end:], whole=whole
            )
            found = dict.fromkeys(range(position, position + count), relation) | found
    return found


def _subject(before: str, relation: LinkKind, passage: _Passage, *, ours: bool) -> str | None:
    """Return whether the verb's subject is this `whole` record or a `part` of it, or None for neither.

    `ours` means that no earlier reference in the sentence could be the subject.
    """
    if _OWN_SUBJECT.search(before):
        return "whole"
    if ours and (implied := _NO_SUBJECT.search(before)):
        if "§" in before and (implied["pronoun"] == "which " or implied.group().startswith("(")):
            return None
        opens = not re.search(r"[^\W\d]", before[: implied.start()]) and not implied["pronoun"]
        labelled = implied.group()[:1] in (":", "|") and len(before) < 80
        # "We use Vite, which replaces ADR 4" is about this record; "Grunt, replaced by ADR 4" is not.
        active = passage.decides and relation in ("supersedes", "amends") and not _PAST.search(before)
        if passage.metadata or opens or labelled or active:
            return "whole"
    return "part" if relation.endswith("_by") and _PART_AS_SUBJECT.match(before) else None


def _governs(relation: LinkKind, between: str, verb: str, metadata: bool) -> bool:
    """Return whether a verb governs a reference that comes several words later."""
    if relation.endswith("_by"):
        return metadata and between.startswith((" by", " in", " with"))
    return bool(re.search(r" (?:of|in|from) §$", between)) and (
        metadata or verb.startswith(("super", "amend")) or bool(_PART_OF.search(between))
    )


def _weakened_if_partial(relation: LinkKind, before: str, after: str, *, whole: bool = True) -> LinkKind:
    """Return the relation, weakened from superseding to amending if it concerns only part of a record."""
    partial = not whole or _PARTIAL_BEFORE.search(before) or _PARTIAL_AFTER.match(after)
    return _PARTIAL.get(relation, relation) if partial else relation

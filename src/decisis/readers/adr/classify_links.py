"""Reads what a record says about other records, in its fields and in its text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from decisis.readers.adr.find_references import CITATION, Reference, find_references
from decisis.readers.adr.foreign_links import foreign_relation
from decisis.readers.adr.metadata import RELATION, STATUS
from decisis.readers.adr.notes import is_note, noted_lines
from decisis.readers.adr.relations import HEDGE, VERB, Place, Stated, relations_in, subject_of_all
from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.file_names import FileName, parse_name
from decisis.readers.markup.blocks import Block, Field
from decisis.readers.markup.unread import Unread
from decisis.readers.status_words import PARTLY, SUPERSEDED, is_template_status, supersedes_a_part
from decisis.records.documents import FileStatus, RecordLink

_ALL = re.compile(r"\b(?:all|any|every)\b", re.I)
_NOTHING = re.compile(r"(?:none|nothing)\b", re.I)
_POINTS_AT_ITS_PLACE = re.compile(
    r"(?:[^;:]*:)?\W*(?:this|these|the (?:\w+ )?(?:above|below|following|previous))\b"
)
# At the start of a block, "it" is more often an option that is argued against than this record.
_ARGUES = re.compile(r"It (?:undoes|reverts|reverses|overrides)\b")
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
    beside: tuple[int, int] | None = None
    """If it stands beside a part of the decision, the first and the last line of that part."""
    is_note: bool = False
    unread_lead_in: int | None = None
    """The line of a lead-in that may state a relation, but is too long to read."""


def read_links(
    fields: Sequence[Field],
    placed: Sequence[PlacedBlock],
    title: Block | None,
    name: FileName,
    status: FileStatus,
    *,
    in_cell: bool = False,
) -> tuple[tuple[RecordLink, ...], list[Unread]]:
    """Return the record's links in line order, and the sentences that are too long to tell their relation.

    Each link is marked as superseding, amending or only mentioning. `in_cell` means that the status is a
    cell of a register's row, which no remark in another cell overrules.
    """
    passages = [*map(_field_passage, fields), *_body_passages(placed)]
    if title:
        passages.append(_Passage(title))
    links: list[RecordLink] = []
    pointers: list[RecordLink] = []
    unread: list[Unread] = []
    for passage in passages:
        for link, points in _links(passage, name, unread):
            links.append(_as_remark(link, status) if in_cell and not passage.metadata else link)
            if points and link.relation == "mentions":
                pointers.append(link)
    # "Replaced (see ADR 10)" names a successor without saying "by".
    if status in ("superseded", "retired", "rejected") and all(
        not link.relation.endswith("superseded_by") for link in links
    ):
        later = [p for p in pointers if status == "superseded" or (p.number or 0) > (name.number or 0)]
        links = [replace(link, relation="superseded_by") if link in later[:1] else link for link in links]
    return tuple(sorted(dict.fromkeys(links), key=lambda link: link.line)), unread


def _as_remark(link: RecordLink, status: FileStatus) -> RecordLink:
    """Return a link to a successor as the row's status has it: for the whole row, or for no claim."""
    if link.relation != "superseded_by" and not link.beside:
        return link
    stands = status in ("live", "proposed")
    return replace(link, relation="partly_superseded_by" if stands else "superseded_by", part="", beside=None)


def _field_passage(field: Field) -> _Passage:
    if RELATION.fullmatch(field.name):
        return _Passage(field.value, f"{field.name} ", metadata=True)
    is_status = bool(STATUS.fullmatch(field.name))
    binding = not is_template_status(field.value.text)
    return _Passage(field.value, metadata=is_status, binding=binding, notice=is_status)


def _body_passages(placed: Sequence[PlacedBlock]) -> Iterator[_Passage]:
    lead, lead_words, unread_at = Block("paragraph", 0, ""), "", None
    for index, item in enumerate(placed):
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
            decides=item.part in ("decision", "header") and not _ARGUES.match(block.text),
            beside=noted_lines(placed, index) if re.search(SUPERSEDED, block.text, re.I) else None,
            is_note=is_note(item),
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
                lead_words, unread_at = "perhaps ", lead.line if VERB.search(lead_words) else None


def _lead_in_words(lead: Block) -> str:
    """Return a lead-in's last sentence if it bears on the references listed under it, or else nothing."""
    opening = f"{lead.sentences()[-1].flat.lower()} " if lead.text.endswith(":") else ""
    return opening if VERB.search(opening) or HEDGE.search(opening) else ""


def _links(passage: _Passage, name: FileName, unread: list[Unread]) -> Iterator[tuple[RecordLink, bool]]:
    """Yield each link, and whether a notice of the record's status points the reader to it.

    A sentence that may state a relation, but is too long to read, is added to `unread`.
    """
    block = passage.block
    if passage.binding and _ALL.search(block.text):
        yield from ((link, False) for link in _blanket_links(passage))
    if not find_references(block, bare=passage.metadata, series=name.series):
        by_title = passage.metadata and _BY_TITLE.fullmatch(passage.opening + block.flat)
        if by_title and passage.binding and not _ALL.match(by_title[2]) and not _NOTHING.match(by_title[2]):
            yield RecordLink("superseded_by" if by_title[1] else "supersedes", block.line, by_title[2]), False
        return
    for sentence in _statements(block, passage.metadata):
        references = find_references(sentence, bare=passage.metadata, series=name.series)
        skeleton, others = _skeleton(sentence, references, name)
        binding = passage.binding and bool(others) and not is_template_status(skeleton)
        opening = passage.opening if sentence.text and block.text.startswith(sentence.text) else ""
        verbs = sum(1 for _ in VERB.finditer(opening + skeleton)) if binding else 0
        if binding and passage.unread_lead_in:
            unread.append(Unread(passage.unread_lead_in, _TOO_LONG))
        if binding and (len(skeleton) >= _LONGEST_STATEMENT or verbs > _MOST_VERBS):
            binding = False
            if verbs or passage.notice:
                unread.append(Unread(sentence.line, _TOO_LONG))
        relations = _relations(opening + skeleton, passage) if binding else {}
        if passage.notice and relations and supersedes_a_part(sentence.flat):
            relations = {at: _in_part(stated) for at, stated in relations.items()}
        points = binding and passage.notice and bool(_POINTER.search(skeleton))
        for index, reference in enumerate(others):
            link = reference.link("mentions", sentence)
            stated = relations.get(index)
            yield _related(link, stated, passage) if stated else link, points and index == len(others) - 1


def _relations(skeleton: str, passage: _Passage) -> dict[int, Stated]:
    """Return the relation to each reference that has one, by the reference's position."""
    if found := relations_in(skeleton, Place(passage.metadata, passage.decides, passage.is_note)):
        return found
    relation = foreign_relation(skeleton) if passage.metadata else None
    if relation is None and passage.beside and re.search(rf"\((?:{SUPERSEDED}) (?:by|in) §\W*$", skeleton):
        return {skeleton.count("§") - 1: Stated("superseded_by", has_subject=False)}
    return dict.fromkeys(range(skeleton.count("§")), Stated(relation)) if relation else {}


def _in_part(stated: Stated) -> Stated:
    return stated._replace(relation="partly_superseded_by") if stated.relation == "superseded_by" else stated


def _related(link: RecordLink, stated: Stated, passage: _Passage) -> RecordLink:
    """Return a link with its relation. A note beside a part of the decision speaks of that part alone."""
    is_local = (stated.relation == "superseded_by" and not stated.has_subject) or (
        stated.relation == "partly_superseded_by" and bool(_POINTS_AT_ITS_PLACE.match(stated.part))
    )
    if is_local and passage.beside:
        return replace(link, relation="partly_superseded_by", part=stated.part, beside=passage.beside)
    return replace(link, relation=stated.relation, part=stated.part)


def _blanket_links(passage: _Passage) -> Iterator[RecordLink]:
    """Yield a link for each sentence which says that the record supersedes all others on a subject."""
    for sentence in passage.block.sentences():
        text = f"{passage.opening}{sentence.flat}"[:_LONGEST_STATEMENT]
        subject = subject_of_all(text.lower(), Place(passage.metadata, passage.decides))
        if subject is not None:
            at = text.lower().rfind(subject)
            yield RecordLink("supersedes_all", sentence.line, text[at : at + len(subject)])


def _statements(block: Block, metadata: bool) -> Iterator[Block]:
    """Yield each sentence, split where a line starts a new statement without a full stop before it."""
    for sentence in block.sentences():
        starts = [m.end() for m in re.finditer(r"\n(?=[A-Z])", sentence.text)]
        starts = [s for s in starts if metadata or VERB.match(sentence.text[s : s + 40].lower())]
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
    text = "".join(parts).lower().replace("\x1f", " | ").replace("-in-part", " in part")
    return " ".join(text.split()), others


def _is_own(reference: Reference, name: FileName) -> bool:
    """Return whether a reference is to the record that holds it."""
    if reference.target:
        return "/" not in reference.target and parse_name(reference.target).stem == name.stem
    cited = CITATION.match(reference.label)
    series = cited["series"].lower() if cited else name.series or "adr"
    return reference.number == name.number and series == (name.series or "adr")

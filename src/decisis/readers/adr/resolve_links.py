"""Turns the links of a set of documents into edges between them."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from decisis.readers.adr.link_targets import LinkTarget, LinkTargets, is_path, series_of, target_path
from decisis.readers.adr.parts import claims_named
from decisis.readers.copies import edited_copies
from decisis.readers.file_names import markup_of, parse_name
from decisis.records.documents import Document, Edge, Problem, RecordLink

_STRONGEST_FIRST = ("supersedes", "partly_supersedes", "amends", "copies", "mentions")
Place = tuple[str, str]


def resolve(documents: Sequence[Document]) -> tuple[list[Edge], list[Problem]]:
    """Return the edges between the documents, and their broken links, repeated numbers and edited copies.

    An edge leads from the document that supersedes, amends, copies or mentions to the other. No file is read.
    """
    targets = LinkTargets(documents)
    edges: list[Edge] = []
    noted: list[Edge] = []
    problems: list[Problem] = []
    for document in documents:
        for link in (each for each in document.links if each.relation != "supersedes_all"):
            found = targets.candidates(document, link)
            if len(found) == 1 and found[0].document.place != document.place:
                (noted if link.beside else edges).append(_edge(document, link, found[0].document))
            if message := _broken_link_message(targets, document, link, found):
                problems.append(Problem("broken_link", document.ref, link.line, message))
    edges += _unless_named(noted, edges)
    for copy, original in edited_copies(documents):
        edges.append(Edge("copies", copy.ref, original.ref, copy.key, original.key))
        message = f"this is an edited copy of {original.ref}:{original.line}; make them agree, or keep one"
        problems.append(Problem("edited_copy", copy.ref, copy.line, message))
    return _reconciled(edges, targets), [*dict.fromkeys(problems), *_repeated_numbers(targets)]


def _edge(document: Document, link: RecordLink, other: Document) -> Edge:
    new, old = (other, document) if link.relation.endswith("_by") else (document, other)
    edge = Edge("mentions", new.ref, old.ref, new.key, old.key)
    match link.relation:
        case "supersedes" | "superseded_by":
            return replace(edge, relation="supersedes")
        case "partly_supersedes" | "partly_superseded_by":
            claims = claims_named(link.part, old.claims, old.segments, link.beside)
            return replace(edge, relation="partly_supersedes", claims=tuple(claim.hash for claim in claims))
        case "amends" | "amended_by":
            return replace(edge, relation="amends")
    return edge


def _unless_named(noted: Sequence[Edge], worded: Sequence[Edge]) -> list[Edge]:
    """Return the edges of notes, each without its claims if words single out some of those beside it."""
    named = {(replace(edge, claims=()), claim) for edge in worded for claim in edge.claims}
    bare = (replace(edge, claims=()) for edge in noted)
    return [
        pair if any((pair, claim) in named for claim in edge.claims) else edge
        for edge, pair in zip(noted, bare, strict=True)
    ]


def _reconciled(edges: list[Edge], targets: LinkTargets) -> list[Edge]:
    """Return one edge for each pair, with the strongest relation that is stated and all the claims named.

    Where two statements disagree, a record is retired only if its own status says so.
    """
    stated: dict[tuple[Place, Place], list[Edge]] = defaultdict(list)
    for edge in edges:
        stated[(edge.source, edge.source_key), (edge.target, edge.target_key)].append(edge)

    def has_ended(place: Place) -> bool:
        return targets.records[place].document.status not in ("live", "proposed")

    def settled(new: Place, old: Place) -> Edge:
        said = stated[new, old]
        edge = min(said, key=lambda each: _STRONGEST_FIRST.index(each.relation))
        claims = tuple(sorted({claim for each in said for claim in each.claims}))
        if edge.relation != "supersedes":
            return replace(edge, claims=claims)
        mutual = any(each.relation == "supersedes" for each in stated.get((old, new), ()))
        if mutual and (has_ended(new) or not has_ended(old)):
            return replace(edge, relation="mentions")
        is_partial = any(each.relation in ("partly_supersedes", "amends") for each in said)
        return (
            replace(edge, relation="partly_supersedes", claims=claims)
            if is_partial and not has_ended(old)
            else edge
        )

    return [settled(new, old) for new, old in sorted(stated)]


def _broken_link_message(
    targets: LinkTargets, document: Document, link: RecordLink, found: list[LinkTarget]
) -> str | None:
    """Return the message for a link that is broken or ambiguous, or None if there is nothing to report."""
    named = link.target if link.target and is_path(link.target) else link.label
    if len(found) > 1 and link.relation != "mentions":
        choices = " or ".join(record.document.ref for record in found[:5])
        return f"{named} could mean {choices}; link to the file."
    if _is_missing_file(targets, document, link):
        guess = f"; it was taken to mean {found[0].document.ref}" if len(found) == 1 else ""
        return f"The link to {named} leads to no known record{guess}."
    cited = link.number is not None and "://" not in (link.target or "") and series_of(link) in targets.series
    if not found and link.relation != "mentions" and (cited or is_path(link.target or "")):
        return f"The link to {named} leads to no known record."
    return None


def _is_missing_file(targets: LinkTargets, document: Document, link: RecordLink) -> bool:
    """Return whether a link names a record's file that a known folder of records lacks.

    A link to any other file may be sound, since other files were never read.
    """
    if not link.target or not link.label or not is_path(link.target) or not markup_of(link.target):
        return False
    name = parse_name(target_path(document.ref, link.target))
    is_record = (name.formal or name.day) and "template" not in name.slug.lower()
    return bool(is_record) and name.folder in targets.folders and not targets.at_path(document, link)


def _repeated_numbers(targets: LinkTargets) -> Iterator[Problem]:
    holders: dict[tuple[str, str, int], list[Document]] = defaultdict(list)
    for _, record in sorted(targets.records.items()):
        if record.document.number is not None:
            holders[record.name.folder, record.name.series, record.document.number].append(record.document)
    for (folder, _, number), records in holders.items():
        first, *others = sorted(records, key=lambda each: each.order)
        place = f"line {first.line}" if first.anchor else first.ref.removeprefix(posixpath.join(folder, ""))
        for each in others:
            line = each.line if each.anchor else None
            yield Problem("repeated_number", each.ref, line, f"Number {number} is also used by {place}.")

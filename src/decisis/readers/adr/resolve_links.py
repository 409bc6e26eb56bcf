"""Turns the links of a set of documents into edges between them."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from decisis.readers.adr.link_targets import LinkTarget, LinkTargets, is_path, series_of, target_path
from decisis.readers.file_names import markup_of, parse_name
from decisis.records.documents import Document, Edge, Problem, RecordLink


def resolve(documents: Sequence[Document]) -> tuple[list[Edge], list[Problem]]:
    """Return the edges between the documents, and the broken links and repeated numbers among them.

    An edge leads from the document that supersedes, amends or mentions to the other. No file is read.
    """
    targets = LinkTargets(documents)
    edges: list[Edge] = []
    problems: list[Problem] = []
    for document in documents:
        for link in document.links:
            found = targets.candidates(document, link)
            if len(found) == 1 and found[0].document.ref != document.ref:
                edges.append(_edge(document, link, found[0].document))
            if message := _broken_link_message(targets, document, link, found):
                problems.append(Problem("broken_link", document.ref, link.line, message))
    return _reconciled(edges, targets), [*dict.fromkeys(problems), *_repeated_numbers(targets)]


def _edge(document: Document, link: RecordLink, other: Document) -> Edge:
    match link.relation:
        case "superseded_by":
            return Edge("supersedes", other.ref, document.ref)
        case "amended_by":
            return Edge("amends", other.ref, document.ref)
        case "supersedes" | "amends" as relation:
            return Edge(relation, document.ref, other.ref, document.key)
    return Edge("mentions", document.ref, other.ref, document.key)


def _reconciled(edges: list[Edge], targets: LinkTargets) -> list[Edge]:
    """Return one edge for each pair, with the strongest relation that is stated.

    Where two statements disagree, a record is retired only if its own status says so.
    """
    stated = set(edges)

    def is_retired(ref: str) -> bool:
        return targets.records[ref].document.status not in ("live", "proposed")

    def settled(edge: Edge) -> Edge:
        if edge.relation != "supersedes":
            return edge
        mutual = Edge("supersedes", edge.target, edge.source) in stated
        if mutual and (is_retired(edge.source) or not is_retired(edge.target)):
            return replace(edge, relation="mentions")
        partial = replace(edge, relation="amends")
        return partial if partial in stated and not is_retired(edge.target) else edge

    best: dict[tuple[str, str, str], Edge] = {}
    for edge in sorted(
        map(settled, edges), key=lambda e: ("supersedes", "amends", "mentions").index(e.relation)
    ):
        best.setdefault((edge.source, edge.source_key, edge.target), edge)
    return [best[key] for key in sorted(best)]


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
    holders: dict[tuple[str, str, int], list[str]] = defaultdict(list)
    for ref, record in sorted(targets.records.items()):
        if record.document.number is not None:
            holders[record.name.folder, record.name.series, record.document.number].append(ref)
    for (folder, _, number), (first, *others) in holders.items():
        for ref in others:
            message = f"Number {number} is also used by {first.removeprefix(posixpath.join(folder, ''))}."
            yield Problem("repeated_number", ref, None, message)

"""Hides the supersessions that a real folder states, so that they can serve as labels."""

import re
from dataclasses import dataclass, replace

from decisis.readers.adr.resolve_links import resolve
from decisis.records.documents import Claim, Document
from decisis.records.states import EntryState
from training.cases import Folder, states_of

_TELLTALE = re.compile(
    r"super[sc]e[ds]|\bamend|addend|overrid(?:den|es)|overturn|obsolete|\brevers(?:es|ed|al)\b|^\W*status\b"
    r"|(?:replaced|deprecated|invalidated|retired|narrowed) by",
    re.I,
)
_CITATION = re.compile(r"\b(?:ADR|MADR|OEP|RFC|DR)s?\W{0,2}\d+\b|\b0\d{3}\b(?:-[\w.-]+)?", re.I)

Pair = tuple[int, int]


@dataclass(frozen=True)
class Hidden:
    """A folder's records as if none said what it replaces, and the (prior, new) that did, by position."""

    name: str
    documents: list[Document]
    records: list[EntryState]
    overturns: set[Pair]
    """The pairs in which the new record supersedes all or a part of the prior."""
    unclear: set[Pair]
    """The pairs that count neither way: amendments, and any record against one that had ended before it."""
    cites: set[Pair]
    """The pairs in which the new record names the prior in a sentence that was not hidden."""


def hidden(folder: Folder, *, with_citations: bool = False) -> Hidden:
    stated = {each.ref: each for each in folder.documents if each.status != "rejected"}
    documents = [_silent(each, with_citations) for each in stated.values()]
    records = states_of(documents)
    position = {ref: at for at, ref in enumerate(records)}
    edges: dict[str, set[Pair]] = {}
    for edge in resolve(list(stated.values()))[0]:
        edges.setdefault(edge.relation, set()).add((position[edge.target], position[edge.source]))
    whole = edges.get("supersedes", set())
    overturns = whole | edges.get("partly_supersedes", set())
    unclear = edges.get("amends", set()) | edges.get("copies", set())
    unclear |= {(old, later) for old, new in whole for later in range(new + 1, len(records))}
    # A record that has ended and does not say by which other one may have been replaced by any.
    ended = {position[ref] for ref, each in stated.items() if each.status in ("superseded", "retired")}
    unclear |= {(old, new) for old in ended - {old for old, _ in whole} for new in range(len(records))}
    cites = {
        (position[edge.target], position[edge.source])
        for edge in resolve([_mentioning(each) for each in stated.values()])[0]
    }
    return Hidden(
        folder.source.name, documents, list(records.values()), overturns, unclear - overturns, cites
    )


def _kept(document: Document) -> list[Claim]:
    """Return the claims that give nothing away, without those that were added or withdrawn later."""
    stating = {link.line for link in document.links if link.relation != "mentions"}
    return [
        replace(claim, role="decision") if claim.role == "overturned" else claim
        for claim in document.claims[1:]
        if not (claim.amended_on or _TELLTALE.search(claim.text))
        and not (claim.line in stating and _CITATION.search(claim.text))
    ]


def _silent(document: Document, with_citations: bool) -> Document:
    title = re.sub(r"(?i)\W*\b(?:super[sc]ed|amends)\w*.*", "", document.claims[0].text) or "Untitled"
    claims = [replace(document.claims[0], text=title), *_kept(document)]
    if not with_citations:
        claims = [replace(each, text=_CITATION.sub("a record", each.text)) for each in claims]
    return replace(document, status="live", links=(), claims=tuple(claims), title=claims[0].text)


def _mentioning(document: Document) -> Document:
    lines = {claim.line for claim in _kept(document)}
    links = tuple(link for link in document.links if link.relation == "mentions" and link.line in lines)
    return replace(document, links=links, status="live")

"""Reads real ADR folders and hides their stated supersessions, for the judge to find."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

from decisis.records.documents import Document
from decisis.records.progress import Progress
from decisis.repository.statuses import TeamWords
from decisis.repository.working_tree import WorkingTree

Pair = frozenset[str]
_TELLTALE = re.compile(
    r"super[sc]ed|\bamend|overrid(?:den|es)|obsolete|\bstatus\b|(?:replaced|deprecated|invalidated) by"
    r"|\b(?:ADR|OEP)s?\W{0,2}\d",
    re.I,
)


@dataclass(frozen=True)
class Folder:
    name: str
    documents: list[Document]
    hidden: set[Pair]
    amendments: set[Pair]


def read_folders(data: Path) -> list[Folder]:
    """Return the folders in `data/adr/links.jsonl`, whose lines give `folder`, `supersedes` and `amends`."""
    folders = []
    for line in (data / "adr/links.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        root = (data / "adr" / row["folder"]).resolve()
        documents = [
            _hide(each)
            for each in WorkingTree(root, Progress(), TeamWords("", dict)).gather([root]).documents
        ]
        hidden, amendments = ({frozenset(pair) for pair in row[key]} for key in ("supersedes", "amends"))
        folders.append(Folder(row["folder"], documents, hidden, amendments))
    return folders


def _hide(document: Document) -> Document:
    """Return the document without its status, and without any line that points at another record."""
    lines = {link.line for link in document.links}
    lines |= {claim.line for claim in document.claims if _TELLTALE.search(claim.text)}
    claims = tuple(claim for claim in document.claims if claim.role == "title" or claim.line not in lines)
    return replace(document, status="live", links=(), claims=claims)

"""Holds what the readers produce from files: documents, their claims and links, and statements."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Literal

from decisis.text.ids import digest
from decisis.text.sentences import normalise

FileStatus = Literal["live", "proposed", "rejected", "retired", "superseded"]
"""The status that a file gives itself, before any ruling is applied."""
Role = Literal["title", "decision", "overturned", "context", "consequence", "option"]
"""The part that a claim plays in its document. An `overturned` one was a decision, and the file withdraws it."""
LinkKind = Literal[
    "supersedes", "superseded_by", "partly_supersedes", "partly_superseded_by", "amends", "amended_by",
    "supersedes_all", "mentions",
]  # fmt: skip
"""What a record says of another. `supersedes_all` names none: its label is the subject that it replaces."""
ProblemKind = Literal[
    "outdated_status", "broken_link", "repeated_number", "stale_rule", "untracked", "purged_text"
]


@dataclass(frozen=True, slots=True)
class Claim:
    """One sentence or bullet of an entry, without markup."""

    text: str
    line: int | None = None
    role: Role = "decision"
    frame: str = ""
    """The words at the start of `text` that come from the heading, label or column above the claim."""

    @property
    def binds(self) -> bool:
        """Whether the claim commits the team: a title or a decision does, and background does not."""
        return self.role in ("title", "decision")

    @property
    def hash(self) -> str:
        """A hash of the text that ignores case, spacing, quotes and the final stop. Rulings refer to it."""
        return digest(normalise(self.text))


@dataclass(frozen=True, slots=True)
class RecordLink:
    """A reference to another record, as written. Neither its target nor its number is trusted alone."""

    relation: LinkKind
    line: int
    label: str = ""
    """The text of the link."""
    target: str | None = None
    """The file or address that the link points to."""
    number: int | None = None
    """The ADR number that the reference gives."""


@dataclass(frozen=True, slots=True)
class Document:
    """One ADR, or one rule of an agent file. Secrets are masked in every field."""

    kind: Literal["adr", "rule"]
    ref: str
    """The path by which the ledger knows the file."""
    line: int
    text: str
    claims: tuple[Claim, ...]
    title: str | None = None
    status: FileStatus = "live"
    status_line: int | None = None
    """The number of the line that gives the status."""
    unknown_status: str | None = None
    """The status as written, if its words are not known. The record then counts as live."""
    decided_on: date | None = None
    number: int | None = None
    """The ADR's number."""
    chosen: str | None = None
    """The option that was chosen, where the document says so."""
    forks: tuple[str, ...] = ()
    """The options that were turned down."""
    links: tuple[RecordLink, ...] = ()
    paths: tuple[str, ...] = ()
    """Globs for the files that the document applies to."""
    warnings: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    """The names by which Sphinx cross-references know the file."""
    unread: tuple[str, ...] = ()
    """Each part that may hold a decision and could not be read, such as "line 40: a table of 900 columns"."""
    moved_from: str | None = None
    """The ref of a tracked file that is gone, and that this one continues."""

    @property
    def order(self) -> tuple[bool, int, str, int]:
        """The key that sorts documents which arrive together. Rules follow from decisions, so come last."""
        return self.kind == "rule", self.number or 0, self.ref, self.line

    @property
    def version(self) -> str:
        """A hash of all that a check goes by: the status and the binding claims."""
        return digest(self.status, *(claim.hash for claim in self.claims if claim.binds))

    @property
    def key(self) -> str:
        """The hash that tells a rule from the others in its file. It is empty for an ADR."""
        return _rule_key(self.text) if self.kind == "rule" else ""


@lru_cache(maxsize=2**15)  # Placing the rules of a changed file asks for every rule's key, several times.
def _rule_key(text: str) -> str:
    return digest(normalise(text))


@dataclass(frozen=True, slots=True)
class Edge:
    """A resolved link: the document at `source` supersedes, amends or mentions the ADR at `target`."""

    relation: Literal["supersedes", "partly_supersedes", "amends", "mentions"]
    source: str
    target: str
    source_key: str = ""
    """The `key` of the document that holds the link."""


@dataclass(frozen=True, slots=True)
class Problem:
    """Something in a team's files that a person should tidy, such as an outdated status line."""

    kind: ProblemKind
    ref: str
    """The path of the file."""
    line: int | None
    message: str


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file or record that was not read or not checked, with the reason."""

    ref: str
    reason: str


@dataclass(frozen=True, slots=True)
class Statement:
    """A decision or fact in plain text, with its details, that is about to be recorded or checked."""

    text: str
    name: str | None = None
    group: str | None = None
    driver: str | None = None
    source: str | None = None
    line: int | None = None
    decided_on: date | None = None
    paths: tuple[str, ...] = ()
    open: bool = False
    """Whether it is an open point, which waits for more context."""
    warnings: tuple[str, ...] = ()
    """Doubts that arose while reading it, to be shown to the user."""

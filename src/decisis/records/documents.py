"""What readers make of files."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from decisis.text.sentences import digest, normalise

FileStatus = Literal["live", "proposed", "rejected", "retired", "superseded"]
Role = Literal["title", "decision", "context", "consequence", "option"]
LinkKind = Literal["supersedes", "superseded_by", "amends", "amended_by", "mentions"]
ProblemKind = Literal[
    "outdated_status", "broken_link", "repeated_number", "stale_rule", "untracked", "purged_text"
]


@dataclass(frozen=True, slots=True)
class Claim:
    """One sentence or bullet, without markup. Only `title` and `decision` claims bind the team."""

    text: str
    line: int | None = None
    role: Role = "decision"

    @property
    def binds(self) -> bool:
        return self.role in ("title", "decision")

    @property
    def hash(self) -> str:
        return digest(normalise(self.text))


@dataclass(frozen=True, slots=True)
class RecordLink:
    """A reference to another record, as written. Neither its target nor its number is trusted alone."""

    relation: LinkKind
    line: int
    label: str = ""
    target: str | None = None
    number: int | None = None


@dataclass(frozen=True, slots=True)
class Document:
    """One ADR, or one rule of an agent file. Secrets are masked in every field."""

    kind: Literal["adr", "rule"]
    ref: str
    line: int
    text: str
    claims: tuple[Claim, ...]
    title: str | None = None
    status: FileStatus = "live"
    status_line: int | None = None
    decided_on: date | None = None
    number: int | None = None
    chosen: str | None = None
    forks: tuple[str, ...] = ()
    links: tuple[RecordLink, ...] = ()
    paths: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # Names that Sphinx cross-references know the file by.

    @property
    def key(self) -> str:
        """What tells this document from the others in its file."""
        return digest(normalise(self.text)) if self.kind == "rule" else ""


@dataclass(frozen=True, slots=True)
class Edge:
    """A resolved link: the document at `source` supersedes, amends or mentions the ADR at `target`."""

    relation: Literal["supersedes", "amends", "mentions"]
    source: str
    target: str
    source_key: str = ""


@dataclass(frozen=True, slots=True)
class Problem:
    """Something in a team's files that a person should tidy."""

    kind: ProblemKind
    ref: str
    line: int | None
    message: str


@dataclass(frozen=True, slots=True)
class Skipped:
    ref: str
    reason: str


@dataclass(frozen=True, slots=True)
class Statement:
    """A text on its way into the ledger."""

    text: str
    name: str | None = None
    group: str | None = None
    driver: str | None = None
    source: str | None = None
    line: int | None = None
    decided_on: date | None = None
    paths: tuple[str, ...] = ()
    open: bool = False
    warnings: tuple[str, ...] = ()

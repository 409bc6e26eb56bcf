"""Holds what the readers produce from files: documents, their claims and links, and statements."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Literal

from decisis.records.entries import Source
from decisis.text.ids import digest
from decisis.text.sentences import normalise

FileStatus = Literal["live", "proposed", "rejected", "retired", "superseded"]
"""The status that a file gives itself, before any ruling is applied."""
Role = Literal["title", "decision", "overturned", "context", "consequence", "option"]
"""The part that a claim plays in its document. An `overturned` one was once a decision."""
LinkKind = Literal[
    "supersedes", "superseded_by", "partly_supersedes", "partly_superseded_by", "amends", "amended_by",
    "supersedes_all", "mentions",
]  # fmt: skip
"""What a record says of another. `supersedes_all` names none: its label is the subject that it replaces."""
ProblemKind = Literal[
    "outdated_status",
    "broken_link",
    "repeated_number",
    "stale_rule",
    "edited_copy",
    "untracked",
    "purged_text",
]


@dataclass(frozen=True, slots=True)
class Claim:
    """One sentence or bullet of an entry, without markup."""

    text: str
    line: int | None = None
    role: Role = "decision"
    unframed: str | None = None
    """The text without what its heading, label or column adds, by which format 1 knew the claim."""
    amended_on: date | None = None
    """The day of the amendment that added the claim to its record."""
    context: str = ""
    """For a step of a plan, the words before or above it that it needs to stand alone."""

    @property
    def binds(self) -> bool:
        """Whether the claim commits the team: a title or a decision does, and background does not."""
        return self.role in ("title", "decision")

    @property
    def hash(self) -> str:
        """A hash of the text that ignores case, spacing, quotes and the final stop. Rulings refer to it."""
        return digest(normalise(self.text))

    @property
    def unframed_hash(self) -> str:
        """The hash that the claim had in format 1."""
        return digest(normalise(self.unframed or self.text))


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
    part: str = ""
    """The words that say which part of the earlier record is superseded."""
    beside: tuple[int, int] | None = None
    """For a note beside a part of its own record, the first and the last line of that part."""


@dataclass(frozen=True, slots=True)
class Segment:
    """A section or an item of a decision, which a later text may name as "section 3" or "option C"."""

    first: int
    last: int
    """The lines that it starts and ends on."""
    noun: str = ""
    """What the record calls it, such as "option", if that is more than its number."""
    number: str = ""
    heading: str = ""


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
    series: str = ""
    """For a record in a log, the prefix of its number, such as `d` for "D-14". It is empty for "ADR"."""
    chosen: str | None = None
    """The option that was chosen, where the document says so."""
    forks: tuple[str, ...] = ()
    """The options that were turned down."""
    links: tuple[RecordLink, ...] = ()
    paths: tuple[str, ...] = ()
    """Globs for the files that the document applies to."""
    warnings: tuple[str, ...] = ()
    segments: tuple[Segment, ...] = ()
    labels: tuple[str, ...] = ()
    """The names by which Sphinx cross-references know the file."""
    unframed: str | None = None
    """A rule's text without what its heading, label or column adds, by which format 1 knew the rule."""
    imported_by: str | None = None
    """For a rule that is not in an agent file, the ref of the one that imports its file."""
    anchor: str = ""
    """For a record in a log, its number and a hash of its title, as in `12:3fa9`."""
    unread: tuple[str, ...] = ()
    """Each part that may hold a decision and could not be read, such as "line 40: a table of 900 columns"."""
    moved_from: str | None = None
    """The ref of a tracked file that is gone, and that this one continues."""
    copies: tuple[Source, ...] = ()
    """The other places that say exactly the same."""
    overturned: tuple[tuple[str, str], ...] = ()
    """The hash of each claim that a later record names as superseded, with that record's entry id."""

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
        """What tells the document from the others in its file. It is empty for an ADR that is a file."""
        return _rule_key(self.text) if self.kind == "rule" else self.anchor and f"#{self.anchor}"

    @property
    def place(self) -> tuple[str, str]:
        """The file's ref, and the document's key in it."""
        return self.ref, self.key

    @property
    def content(self) -> tuple[object, ...]:
        """All that the document says. Two with the same content are one entry."""
        if self.kind == "rule":
            return self.key, self.paths
        return self.number, self.status, self.decided_on, *((claim.text, claim.role) for claim in self.claims)

    @property
    def precedence(self) -> tuple[bool, int, int, str]:
        """The key that sorts an original before its copies: AGENTS.md, and else the shortest path."""
        return not self.ref.endswith("AGENTS.md"), self.ref.count("/"), len(self.ref), self.ref

    @property
    def unframed_key(self) -> str:
        """The key that a rule had in format 1."""
        return _rule_key(self.unframed) if self.unframed else self.key


def is_rule_key(key: str) -> bool:
    """Return whether a `Document.key` is that of a rule."""
    return key[:1] not in ("", "#")


@lru_cache(maxsize=2**15)  # Placing the rules of a changed file asks for every rule's key, several times.
def _rule_key(text: str) -> str:
    return digest(normalise(text))


@dataclass(frozen=True, slots=True)
class Edge:
    """A resolved link: the document at `source` bears on the one at `target`, or `copies` it with edits."""

    relation: Literal["supersedes", "partly_supersedes", "amends", "copies", "mentions"]
    source: str
    target: str
    source_key: str = ""
    target_key: str = ""
    """The `key` of each of the two documents."""
    claims: tuple[str, ...] = ()
    """The hashes of the target's claims that the source supersedes, where the files say which."""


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

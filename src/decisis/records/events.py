"""Holds the events and writes that the journal stores.

These classes define the journal's format, so read docs/journal.md before changing one.
"""

from datetime import date, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from decisis.records.entries import QuestionKind
from decisis.records.system.graph import GUARD_ARGUMENTS, GuardKind, Risk

FORMAT = 2
"""The version of the journal's format that this decisis writes, and the highest that it reads."""
UNJUDGED = "no"
"""The value of `Track.judged` for a document that still has to be checked."""


class _Event(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="event", tag=str.lower):
    """The base of all events. In JSON, the field `event` holds the class's name in lower case."""


class Add(_Event, frozen=True, kw_only=True):
    """The event that records a statement. Another `add` of the same entry gives it one more source."""

    entry: str
    text: str
    name: str | None = None
    group: str | None = None
    driver: str | None = None
    decided_on: date | None = None
    source: str | None = None
    line: int | None = None
    paths: tuple[str, ...] = ()
    open: bool = False
    """Whether the statement is an open point, which waits for more context."""


class Propose(Add, frozen=True, kw_only=True):
    """The event that records a statement captured from a conversation.

    It stays out of git until an `add` of the same entry accepts it.
    """


class Merge(_Event, frozen=True, kw_only=True):
    """The event that merges the statement `addition` into a named entry.

    `text` is the result, provided that the entry's text has the hash `base`. To any other text, as after two
    branches both merged, the addition is appended whole.
    """

    entry: str
    addition: str
    base: str
    text: str
    decided_on: date | None = None


class Track(_Event, frozen=True, kw_only=True):
    """The event that ties an entry to the file that it is read from. A later one records a move or an edit.

    A statement that is tracked has been written out as a record, and is read from that file while it exists.
    """

    entry: str
    ref: str
    key: str = ""
    """What tells a rule, or a record of a log, from the others in its file. It is empty for any other ADR."""
    group: str | None = None
    text: str = ""
    """The text of a rule or of a record in a log, by which it is recognised after it is reworded."""
    title: str = ""
    """For a record that is a whole file, a hash of its title. Without it, the file may be a misread log."""
    judged: str = ""
    """The document's `version` when it was last checked. A document that differs is checked again."""
    copy_of: str | None = None
    """The id of an entry that says the same, into which this one is merged."""


class Follow(_Event, frozen=True, kw_only=True):
    """The event that makes every record and agent file below a folder part of the ledger, later ones too.

    It names a single file if that has no entry of its own, since it only imports or copies others.
    """

    ref: str


class Edit(_Event, frozen=True, kw_only=True):
    """The event that replaces a statement's text."""

    entry: str
    text: str
    base: str = ""
    """The hash of the text that was edited. If two branches edit the same text, both results are kept."""


Detail = Literal["decided_on", "group", "driver", "paths"]


class SetDetails(_Event, frozen=True, kw_only=True, tag="details"):
    """The event that corrects an entry's date, group, driver or paths."""

    entry: str
    changed: tuple[Detail, ...]
    """The fields that are set. One that is named here, and has no value, is cleared."""
    decided_on: date | None = None
    group: str | None = None
    driver: str | None = None
    paths: tuple[str, ...] = ()


class Accept(_Event, frozen=True, kw_only=True):
    """The event that makes an entry live."""

    entry: str


class Retire(_Event, frozen=True, kw_only=True):
    """The event that ends an entry which nothing replaces."""

    entry: str


class Purge(_Event, frozen=True, kw_only=True):
    """The event that marks an entry's text as erased. It cannot be undone."""

    entry: str


class Supersede(_Event, frozen=True, kw_only=True):
    """The event that replaces the entry `entry` with the entry `by`."""

    entry: str
    by: str


class ClaimPair(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One more pair of conflicting claims between the two entries of a question."""

    claims: tuple[str, str]
    """The hashes of the prior's claim and of the new one's."""
    texts: tuple[str, ...] = ()
    """The two claims as they were worded."""
    score: float = 0.0
    reason: str = ""


class Ask(_Event, frozen=True, kw_only=True):
    """The event that raises a question."""

    question: str
    kind: QuestionKind
    entries: tuple[str, ...]
    """The ids of the entries that the question is about.

    For a supersession, the prior and then the new one. For context, the waiting entry and then its likely
    answer.
    """
    claims: tuple[str, ...] = ()
    """For a supersession, the hashes of the prior's claim and of the new one's."""
    incoming: str | None = None
    """For a supersession, the id of whichever entry was entered last. The answer `drop` removes it."""
    score: float = 0.0
    reason: str = ""
    members: tuple[str, ...] = ()
    """For a batch, the ids of the questions that wait behind it."""
    groups: tuple[str, ...] = ()
    """For naming, the existing groups to choose from. For a driver, the group that cites it."""
    proposed: str | None = None
    """For naming, a name for a new group."""
    driver: str | None = None
    flagged: bool = False
    """Whether a person or an agent raised the question, and not the judge."""
    texts: tuple[str, ...] = ()
    """The two `claims` as they were worded, by which each is recognised after a typo is fixed."""
    more: tuple[ClaimPair, ...] = ()
    """The other claims of the two entries that conflict."""
    is_blanket: bool = False
    """Whether it is asked because the `incoming` record says that it supersedes all others on a subject."""

    @property
    def pairs(self) -> list[ClaimPair]:
        """Every pair of claims that a supersession question shows, the surest first."""
        if self.kind != "supersession":
            return []
        prior, new = self.claims
        return [
            ClaimPair(claims=(prior, new), texts=self.texts, score=self.score, reason=self.reason),
            *self.more,
        ]

    def __post_init__(self) -> None:
        if self.kind in ("supersession", "context") and len(self.entries) != 2:
            raise ValueError(f"a {self.kind} question needs two entries")
        if self.kind == "supersession" and (len(self.claims) != 2 or self.incoming not in self.entries):
            raise ValueError("a supersession question needs two claims and its incoming entry")


class Ruling(_Event, frozen=True, kw_only=True):
    """The event that records a person's answer to a question."""

    question: str
    key: str
    """The key of the option that was chosen."""
    entries: tuple[str, ...]
    claims: tuple[str, ...] = ()
    """The hashes of the claims that were ruled on. The ruling lapses when either changes."""
    text: str | None = None
    """The driver or group that was given with the answer `other`."""
    overrides: dict[str, str] = {}
    """For naming, a different group for single entries, by their ids."""
    saw: tuple[str, ...] = ()
    """The ids of the writes whose rulings on the question this one replaces."""
    files_said: str = ""
    """What the files said of the pair at the time, so that a later change can reopen the question."""
    texts: tuple[str, ...] = ()
    """The two `claims` as they were worded."""
    more: tuple[ClaimPair, ...] = ()
    """The other pairs of claims that the person saw, and so ruled on."""


class Undo(_Event, frozen=True, kw_only=True):
    """The event that cancels an earlier write. Undoing it brings that write back."""

    write: str


class SetGuard(_Event, frozen=True, kw_only=True, tag="guard"):
    """The event that gives an entry a guard. Another with the same id changes its severity or mode."""

    entry: str
    guard: str
    kind: GuardKind
    arguments: tuple[str, ...]
    severity: Risk = "high"
    shadow: bool = False

    def __post_init__(self) -> None:
        if len(self.arguments) != GUARD_ARGUMENTS[self.kind]:
            raise ValueError(f"a {self.kind} guard has the wrong number of arguments")


class Unguard(_Event, frozen=True, kw_only=True):
    """The event that removes a guard from an entry."""

    entry: str
    guard: str


class Acknowledge(_Event, frozen=True, kw_only=True):
    """The event that records a person's acceptance of every finding with this `cause`."""

    cause: str
    reason: str
    entries: tuple[str, ...] = ()
    """The ids of the decisions that those findings break."""


Event = (
    (Add | Propose | Merge | Track | Edit | Accept | Retire | Purge | Supersede | Ask | Ruling | Undo)
    | Follow
    | SetDetails
    | SetGuard
    | Unguard
    | Acknowledge
)


class Author(Struct, frozen=True, omit_defaults=True):
    """The origin of a write: its channel, and the coding agent and server token that made it, if any."""

    channel: str
    agent: str | None = None
    who: str | None = None


class Write(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One journal file: the events of one command, which take effect together or not at all."""

    format: int
    id: str
    seq: Annotated[int, Meta(ge=1, lt=2**53)]
    """A number above that of every write which its author had seen."""
    at: Annotated[datetime, Meta(tz=True)]
    command: str
    after: tuple[str, ...]
    """The ids of the writes that this one depends on. It has no effect while one is missing."""
    events: tuple[Event, ...]
    by: Author | None = None


class Recorded(Struct, frozen=True):
    """An event with the details of its write, which give it the same place in every clone's history."""

    seq: int
    at: datetime
    write: str
    """The id of its write."""
    position: int
    """Its index among the events of that write."""
    command: str
    event: Event
    by: Author | None = None

    @property
    def order(self) -> tuple[int, datetime, str, int]:
        """The key by which events are sorted for replay."""
        return (self.seq, self.at, self.write, self.position)


def recorded(write: Write) -> list[Recorded]:
    """Return the write's events, each with its place in the order of replay."""
    return [
        Recorded(write.seq, write.at, write.id, position, write.command, event, write.by)
        for position, event in enumerate(write.events)
    ]


def subjects(event: Event) -> tuple[str, ...]:
    """Return the ids of the entries whose state may depend on the event."""
    match event:
        case Undo() | Follow():
            return ()
        case Ask() | Ruling() | Acknowledge():
            return event.entries
        case Supersede():
            return (event.entry, event.by)
        case _:
            return (event.entry,)

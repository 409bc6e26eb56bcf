"""What the journal stores. These shapes are the format: see docs/journal.md before changing one."""

from datetime import date, datetime
from typing import Annotated

from msgspec import Meta, Struct

from decisis.records.entries import QuestionKind
from decisis.records.system.graph import GUARD_ARGUMENTS, GuardKind, Risk

FORMAT = 1


class _Event(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="event", tag=str.lower):
    pass


class Add(_Event, frozen=True, kw_only=True):
    """A statement was made. Another `add` of the same entry gives it one more source."""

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


class Propose(Add, frozen=True, kw_only=True):
    """A statement was captured from a conversation. It stays out of git until an `add` of the same entry."""


class Merge(_Event, frozen=True, kw_only=True):
    """A named entry took in `addition`.

    `text` is the result, given the text whose hash is `base`. On any other text, as after two branches both
    merged, the addition is appended whole.
    """

    entry: str
    addition: str
    base: str
    text: str
    decided_on: date | None = None


class Track(_Event, frozen=True, kw_only=True):
    """An entry is read from a file. Another `track` of the same entry records a move."""

    entry: str
    ref: str
    key: str = ""
    group: str | None = None


class Edit(_Event, frozen=True, kw_only=True):
    """`base` is the hash of the text that was edited. Two branches' edits of one text are both kept."""

    entry: str
    text: str
    base: str = ""


class Accept(_Event, frozen=True, kw_only=True):
    entry: str


class Retire(_Event, frozen=True, kw_only=True):
    entry: str


class Purge(_Event, frozen=True, kw_only=True):
    entry: str


class Supersede(_Event, frozen=True, kw_only=True):
    entry: str
    by: str


class Ask(_Event, frozen=True, kw_only=True):
    """A question was raised.

    For a supersession, `entries` and `claims` are the prior's and the new one's, and `incoming` is
    whichever arrived last. For context, `entries` are the waiting entry and its likely answer.
    """

    question: str
    kind: QuestionKind
    entries: tuple[str, ...]
    claims: tuple[str, ...] = ()
    incoming: str | None = None
    score: float = 0.0
    reason: str = ""
    members: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    proposed: str | None = None
    driver: str | None = None
    flagged: bool = False
    """True if a person or an agent raised the question, and not the judge."""

    def __post_init__(self) -> None:
        if self.kind in ("supersession", "context") and len(self.entries) != 2:
            raise ValueError(f"a {self.kind} question needs two entries")
        if self.kind == "supersession" and (len(self.claims) != 2 or self.incoming not in self.entries):
            raise ValueError("a supersession question needs two claims and its incoming entry")


class Ruling(_Event, frozen=True, kw_only=True):
    """A person answered. `saw` names the writes whose rulings on the question this one replaces."""

    question: str
    key: str
    entries: tuple[str, ...]
    claims: tuple[str, ...] = ()
    text: str | None = None
    overrides: dict[str, str] = {}
    saw: tuple[str, ...] = ()
    files_said: str = ""


class Undo(_Event, frozen=True, kw_only=True):
    write: str


class SetGuard(_Event, frozen=True, kw_only=True, tag="guard"):
    """An entry gained a guard. Another `guard` with the same id changes its severity or its mode."""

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
    entry: str
    guard: str


class Acknowledge(_Event, frozen=True, kw_only=True):
    """A person accepted every finding with this cause. `entries` are the decisions that it breaks."""

    cause: str
    reason: str
    entries: tuple[str, ...] = ()


Event = (
    (Add | Propose | Merge | Track | Edit | Accept | Retire | Purge | Supersede | Ask | Ruling | Undo)
    | SetGuard
    | Unguard
    | Acknowledge
)


class Author(Struct, frozen=True, omit_defaults=True):
    """How a write came about. `agent` names the coding agent that made it, and `who` the token's holder."""

    channel: str
    agent: str | None = None
    who: str | None = None


class Write(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One journal file. `seq` is above that of every write which its author had seen."""

    format: int
    id: str
    seq: Annotated[int, Meta(ge=1, lt=2**53)]
    at: Annotated[datetime, Meta(tz=True)]
    command: str
    after: tuple[str, ...]
    events: tuple[Event, ...]
    by: Author | None = None


class Recorded(Struct, frozen=True):
    """An event with its place in the one order that every clone agrees on."""

    seq: int
    at: datetime
    write: str
    position: int
    command: str
    event: Event
    by: Author | None = None

    @property
    def order(self) -> tuple[int, datetime, str, int]:
        return (self.seq, self.at, self.write, self.position)


def recorded(write: Write) -> list[Recorded]:
    return [
        Recorded(write.seq, write.at, write.id, position, write.command, event, write.by)
        for position, event in enumerate(write.events)
    ]


def subjects(event: Event) -> tuple[str, ...]:
    """The entries whose state may depend on the event."""
    match event:
        case Undo():
            return ()
        case Ask() | Ruling() | Acknowledge():
            return event.entries
        case Supersede():
            return (event.entry, event.by)
        case _:
            return (event.entry,)

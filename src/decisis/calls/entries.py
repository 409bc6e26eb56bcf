"""Holds the calls that look up, record and change entries."""

from datetime import date as Day
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import asdict

from decisis.calls.base import Call, ReviewerCall, WriterCall
from decisis.calls.paging import Paged, PagedCall
from decisis.records.entries import Entry, EntryKind, Hit, Status
from decisis.records.limits import MIN_CONFIDENCE, TOP_K
from decisis.records.results import Shown, Written

if TYPE_CHECKING:
    from decisis.ledger.ledger import Ledger


class EntryPage(Paged):
    """One page of entries. `total` counts those on all pages."""

    entries: list[Entry]
    total: int


class ListEntries(PagedCall, kw_only=True):
    """The entries, the latest first. With a query, the closest first."""

    result = EntryPage
    query: str | None = None
    status: Literal["standing", "all"] | Status = "standing"
    kind: EntryKind | None = None
    group: str | None = None
    as_of: Day | None = None

    def run(self, ledger: "Ledger") -> EntryPage:
        """Return one page of the entries that pass the filters."""
        page = ledger.internal.page(**asdict(self))
        return EntryPage(page.entries, page.total, next_offset=self.next_offset(page.total))


class Hits(Struct):
    """The entries that a search found, the closest first."""

    entries: list[Hit]


class SearchEntries(Call, kw_only=True):
    """Search the team's decisions by words and by meaning."""

    result = Hits
    query: str
    top_k: Annotated[int, Meta(ge=1, le=100)] = TOP_K
    min_confidence: Annotated[float, Meta(ge=0, le=1)] = MIN_CONFIDENCE
    as_of: Annotated[Day | None, Meta(description="What held on that day.")] = None

    def run(self, ledger: "Ledger") -> Hits:
        """Return the standing entries closest to the query."""
        return Hits(ledger.search(**asdict(self)))


class ShowEntry(Call, kw_only=True):
    """An entry with its history and links."""

    result = Shown
    id: str

    def run(self, ledger: "Ledger") -> Shown:
        """Return the entry whose id starts with `id`."""
        return ledger.show(self.id)


class LookUpEntries(Call, kw_only=True):
    """Look up entries by their whole ids, as questions, findings and the graph give them."""

    result = dict[str, Entry]
    ids: list[str]

    def run(self, ledger: "Ledger") -> dict[str, Entry]:
        """Return the entries by their whole ids. An unknown id is left out."""
        return ledger.internal.cited(self.ids)


class ListProposals(Call, kw_only=True):
    """The entries that were captured from conversations, and wait to be accepted."""

    result = list[Entry]

    def run(self, ledger: "Ledger") -> list[Entry]:
        """Return every proposal that waits."""
        return ledger.proposals()


class ListGroups(Call, kw_only=True):
    """The groups that standing entries belong to."""

    result = list[str]

    def run(self, ledger: "Ledger") -> list[str]:
        """Return the groups' names, sorted."""
        return sorted(ledger.internal.groups())


class Exported(Struct):
    """The text of an export."""

    text: str


class ExportEntries(Call, kw_only=True):
    """The standing entries, as JSON lines or as Markdown."""

    result = Exported
    format: Literal["jsonl", "digest"] = "jsonl"

    def run(self, ledger: "Ledger") -> Exported:
        """Return the export as one text. No file is written."""
        return Exported(ledger.export(self.format))


class RecordStatement(WriterCall, kw_only=True):
    """Record a lasting decision that the user has made, and check it. A conflict is put to the user."""

    text: Annotated[str, Meta(description="One decision, in a sentence that stands alone.")]
    name: Annotated[str | None, Meta(description="A key under which compatible statements merge.")] = None
    topic: Annotated[str | None, Meta(description="A few words, from which the group is chosen.")] = None
    group: str | None = None
    driver: Annotated[str | None, Meta(description="The business reason, such as SOC2.")] = None
    source: Annotated[str | None, Meta(description="Where it was decided.")] = None
    date: Day | None = None
    path: Annotated[str | list[str], Meta(description="Globs of the files that it governs.")] = field(
        default_factory=list
    )
    open: Annotated[bool, Meta(description="It still needs context.")] = False

    def run(self, ledger: "Ledger") -> Written:
        """Add the statement, and return it with the questions that it raises."""
        fields = asdict(self)
        return ledger.add(paths=fields.pop("path"), **fields)


class Line(Struct, kw_only=True, forbid_unknown_fields=True):
    """One statement to record, with the fields of a JSON line."""

    text: str
    name: str | None = None
    group: str | None = None
    driver: str | None = None
    source: str | None = None
    date: str | None = None


class IngestStatements(WriterCall, kw_only=True):
    """Record several statements in one write, and check them."""

    statements: Annotated[list[Line], Meta(min_length=1, max_length=200)]
    topic: str | None = None

    def run(self, ledger: "Ledger") -> Written:
        """Add all of the statements, or none if one is bad."""
        return ledger.add_all([asdict(each) for each in self.statements], topic=self.topic)


class AcceptEntry(ReviewerCall, kw_only=True):
    """Make a proposed, waiting or retired entry live."""

    id: str

    def run(self, ledger: "Ledger") -> Written:
        """Accept the entry whose id starts with `id`."""
        return ledger.accept(self.id)


class RetireEntry(ReviewerCall, kw_only=True):
    """End a decision that nothing replaces, or reject a proposal."""

    id: str

    def run(self, ledger: "Ledger") -> Written:
        """Retire or reject the entry whose id starts with `id`."""
        return ledger.retire(self.id)


class EditEntry(ReviewerCall, kw_only=True):
    """Correct a statement's text, or an entry's date, group, driver or paths."""

    id: str
    text: str | None = None
    date: Day | None = None
    group: str | None = None
    driver: str | None = None
    path: Annotated[str | list[str] | None, Meta(description="Globs of the files that it governs.")] = None
    clear: Annotated[
        list[Literal["date", "group", "driver", "paths"]], Meta(description="The details to remove.")
    ] = field(default_factory=list)
    version: Annotated[str | None, Meta(description="Refuse if the entry's version differs.")] = None

    def run(self, ledger: "Ledger") -> Written:
        """Change what is given. Raises Changed if the entry is no longer at `version`."""
        fields = asdict(self)
        return ledger.edit(paths=fields.pop("path"), **fields)


class SupersedeEntry(ReviewerCall, kw_only=True):
    """Record that another entry replaces this one."""

    id: str
    by: str

    def run(self, ledger: "Ledger") -> Written:
        """Mark the entry `id` as replaced by the entry `by`."""
        return ledger.supersede(self.id, self.by)


class PurgeEntry(ReviewerCall, kw_only=True):
    """Erase an entry's texts. This cannot be undone."""

    id: str

    def run(self, ledger: "Ledger") -> Written:
        """Erase the text, and leave a tombstone."""
        return ledger.purge(self.id)

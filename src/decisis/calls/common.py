"""The calls that both servers offer: each is its arguments, and what it asks of a ledger."""

from datetime import date as Day
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import msgspec
from msgspec import Meta, Struct

from decisis.calls.pool import Lane
from decisis.records.access import Role
from decisis.records.entries import Hit, Question
from decisis.records.errors import InputError
from decisis.records.limits import MIN_CONFIDENCE, TOP_K
from decisis.records.results import Checked, Preflight, Written
from decisis.records.system.signals import Findings

if TYPE_CHECKING:
    from decisis.ledger.ledger import Ledger


class Call(Struct, kw_only=True, forbid_unknown_fields=True):
    result: ClassVar[type]
    role: ClassVar[Role] = "reader"
    lane: ClassVar[Lane] = "reading"

    def run(self, ledger: "Ledger") -> Any:
        raise NotImplementedError


class Writing(Call, kw_only=True):
    result: ClassVar[type] = Written
    role: ClassVar[Role] = "writer"
    lane: ClassVar[Lane] = "judging"


class Reviewing(Writing, kw_only=True):
    role, lane = "reviewer", "writing"


def parse(kind: type[Call], arguments: object, *, strict: bool = True) -> Call:
    try:
        return msgspec.convert(arguments, kind, strict=strict)
    except (msgspec.ValidationError, UnicodeError) as error:
        known = ", ".join(kind.__struct_fields__) or "none"
        raise InputError(f"{str(error).replace('`$.', '`')}. The arguments are: {known}.") from error


def _paths(given: str | list[str]) -> list[str]:
    return [given] if isinstance(given, str) else given


class Hits(Struct):
    entries: list[Hit]


class Questions(Struct):
    questions: list[Question]


class RunPreflight(Call, kw_only=True):
    """Before you design or change something: the team's decisions on a topic, and the open questions."""

    result = Preflight
    topic: Annotated[str, Meta(description="Two to six words, such as 'session expiry'.")]
    path: Annotated[str | list[str], Meta(description="Files about to change.")] = []

    def run(self, ledger: "Ledger") -> Preflight:
        return ledger.preflight(self.topic, paths=_paths(self.path))


class Check(Call, kw_only=True):
    """Check a plan or a statement against the team's decisions. Writes nothing."""

    result, lane = Checked, "judging"
    text: Annotated[str, Meta(description="What would be done, in plain sentences.")]
    topic: str | None = None

    def run(self, ledger: "Ledger") -> Checked:
        return ledger.check(self.text, topic=self.topic)


class Record(Writing, kw_only=True):
    """Record a lasting decision that the user has made, and check it. A conflict is put to the user."""

    text: Annotated[str, Meta(description="One decision, in a sentence that stands alone.")]
    name: Annotated[str | None, Meta(description="A key under which compatible statements merge.")] = None
    topic: Annotated[str | None, Meta(description="A few words, from which the group is chosen.")] = None
    group: str | None = None
    driver: Annotated[str | None, Meta(description="The business reason, such as SOC2.")] = None
    source: Annotated[str | None, Meta(description="Where it was decided.")] = None
    date: Day | None = None
    path: Annotated[str | list[str], Meta(description="Globs of the files that it governs.")] = []
    open: Annotated[bool, Meta(description="It still needs context.")] = False

    def run(self, ledger: "Ledger") -> Written:
        fields = msgspec.structs.asdict(self)
        return ledger.add(paths=_paths(fields.pop("path")), **fields)


class Search(Call, kw_only=True):
    """Search the team's decisions by words and by meaning."""

    result = Hits
    query: str
    top_k: Annotated[int, Meta(ge=1, le=100)] = TOP_K
    min_confidence: Annotated[float, Meta(ge=0, le=1)] = MIN_CONFIDENCE
    as_of: Annotated[Day | None, Meta(description="What held on that day.")] = None

    def run(self, ledger: "Ledger") -> Hits:
        return Hits(ledger.search(**msgspec.structs.asdict(self)))


class Answer(Reviewing, kw_only=True):
    """Pass on the user's own ruling on a question. Never choose for them."""

    question: Annotated[str, Meta(description="Its id.")]
    key: Annotated[str, Meta(description="The key of the option that the user chose.")]
    text: Annotated[str | None, Meta(description="The name or driver, for the key 'other'.")] = None
    overrides: Annotated[dict[str, str], Meta(description="In naming, a group by entry id.")] = {}
    version: Annotated[str | None, Meta(description="Refuse if the question's version differs.")] = None

    def run(self, ledger: "Ledger") -> Written:
        return ledger.answer(**msgspec.structs.asdict(self))


class Flag(Writing, kw_only=True):
    """Report that two recorded decisions contradict each other. The user is asked to rule."""

    prior: Annotated[str, Meta(description="The id of the earlier one.")]
    new: Annotated[str, Meta(description="The id of the later one.")]

    def run(self, ledger: "Ledger") -> Written:
        return ledger.flag(self.prior, self.new)


class ListQuestions(Call, kw_only=True):
    """The questions that wait for a person's ruling."""

    result = Questions

    def run(self, ledger: "Ledger") -> Questions:
        return Questions(ledger.questions())


class ListFindings(Call, kw_only=True):
    """Where the running system breaks a decision."""

    result = Findings
    all: Annotated[bool, Meta(description="Also those that are closed.")] = False

    def run(self, ledger: "Ledger") -> Findings:
        return ledger.findings(all=self.all)

"""The one object that callers hold. It only delegates."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from decisis import config
from decisis.core import Core
from decisis.ledger.system import StrPath, SystemMethods, listed
from decisis.llm.client import Llm
from decisis.location import Location, locate
from decisis.models.absent import Absent
from decisis.models.classifier import Classifier, Deberta
from decisis.models.embedder import Embedder, MiniLM
from decisis.readers.statements import clean_label, clean_text, make_statement, parse_day, statement_of
from decisis.records.entries import Entry, Hit, Question
from decisis.records.events import Author
from decisis.records.limits import MIN_CONFIDENCE, TOP_K
from decisis.records.progress import Progress
from decisis.records.results import (
    Audit,
    BranchChecked,
    Checked,
    Comparison,
    Migrated,
    Page,
    Preflight,
    Shown,
    Step,
    Written,
)
from decisis.records.usage import Usage
from decisis.repository.working_tree import Material
from decisis.text.sentences import shorten

if TYPE_CHECKING:
    from decisis.decisions.queries.briefing import Briefing, Occasion
    from decisis.ledger.tokens import Access

Day = date | str | None


class Ledger(SystemMethods):
    """A team's decisions. Use each Ledger from one thread; any number of them may share a folder.

    Ids may be shortened to a unique prefix. Methods raise InputError for input that cannot be used, and
    StoreError when the ledger cannot be read or written. A missing model raises nothing: the result's
    `unchecked` says what was not checked, and why.
    """

    @classmethod
    def open(
        cls,
        path: StrPath | Location | None = None,
        *,
        progress: Progress | None = None,
        clock: Callable[[], datetime] = partial(datetime.now, UTC),  # noqa: B008
        embedder: Embedder | None = None,
        classifier: Classifier | None = None,
    ) -> Self:
        """Open the ledger at `path`, or where the command would look. Only a write creates one."""
        location = path if isinstance(path, Location) else locate(path)
        progress = progress or Progress()
        files = config.model_files()
        models = embedder or MiniLM(files, progress), classifier or Deberta(files, progress)
        return cls(lambda: Core.at(location, files.cache, *models, clock, progress, Llm.from_environment()))

    @classmethod
    def without_models(cls, location: Location, progress: Progress | None = None) -> Self:
        """For a hook: it works by words and rules alone, and calls no LLM."""
        absent, now = Absent(), partial(datetime.now, UTC)
        return cls(
            lambda: Core.at(location, location.folder / "local", absent, absent, now, progress or Progress())
        )

    def close(self) -> None:
        if self._system:
            self._system.close()
        self._core.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def folder(self) -> Path:
        return self._core.store.folder

    @property
    def place(self) -> str:
        """The folder, or the database's address without its password."""
        return self._core.store.place

    @property
    def guided(self) -> bool:
        """False in advisory mode, where writes return notes in place of questions."""
        return self._core.settings.guided_mode

    @property
    def access(self) -> "Access":
        """The server's tokens."""
        from decisis.ledger.tokens import Access

        return Access(self._core.store)

    @property
    def usage(self) -> Usage | None:
        """What the last call asked of the LLM, if it asked anything."""
        llm = self._core.llm
        return llm.usage if llm and llm.usage.requests else None

    def sign(self, channel: str, *, agent: str | None = None, who: str | None = None) -> None:
        """Say how the next writes come about. Each records it, and `show` gives it.

        `who` is for a server's caller, whose paths are never looked up on this disk.
        """
        self._core.store.author = Author(channel, _name(agent), _name(who))
        self._core.working_tree.is_remote = bool(who)

    def add(
        self,
        text: str,
        *,
        name: str | None = None,
        topic: str | None = None,
        group: str | None = None,
        driver: str | None = None,
        source: str | None = None,
        date: Day = None,
        paths: Sequence[str] = (),
        open: bool = False,
    ) -> Written:
        """Record a statement and check it. With `open` it waits for context."""
        from decisis.decisions.writes.record import record

        statement = make_statement(
            text,
            name=name,
            group=group,
            driver=driver,
            source=source,
            decided_on=date,
            paths=listed(paths),
            open=open,
        )
        return record(self._current(), "add", Material([], [statement]), _label(topic, "topic"))

    def ingest(self, *paths: StrPath, topic: str | None = None, check: bool = True) -> Written:
        """Follow ADRs and agent rules, and import meeting notes and JSON lines, in one write."""
        from decisis.decisions.writes.record import record

        core = self._current()
        return record(core, "ingest", core.working_tree.gather(paths), _label(topic, "topic"), check=check)

    def add_all(self, rows: Sequence[Mapping[str, object]], *, topic: str | None = None) -> Written:
        """Record several statements in one write. Each has the fields of a JSON line."""
        from decisis.decisions.writes.record import record

        material = Material([], [statement_of(row) for row in rows])
        return record(self._current(), "ingest", material, _label(topic, "topic"))

    def corrections(self, transcript: StrPath) -> Written:
        """Propose what the user laid down as lasting in a conversation. Proposals stay out of git."""
        from decisis.decisions.writes.capture import corrections
        from decisis.decisions.writes.record import propose

        core = self._current()
        statements, missed = corrections(core, Path(transcript))
        return propose(core, statements, missed)

    def audit(self, *paths: StrPath) -> Audit:
        """Check files against each other, writing nothing. With no path, check the ledger and ask."""
        from decisis.decisions.checks.audit import audit_files, audit_ledger

        core = self._current()
        return audit_files(core, core.working_tree.gather(paths)) if paths else audit_ledger(core)

    def check(self, material: str | Sequence[str] | Written, *, topic: str | None = None) -> Checked:
        """Reconcile a statement, several, or the entries of an earlier write. Writes nothing."""
        from decisis.decisions.checks.statements import check_statements, check_write

        if isinstance(material, Written):
            return check_write(self._current(), material, _label(topic, "topic"))
        statements = [make_statement(text) for text in listed(material)]
        return check_statements(self._current(), statements, _label(topic, "topic"))

    def check_base(
        self, base: str, *, paths: Sequence[StrPath] = (), untracked: bool = True
    ) -> BranchChecked:
        """Judge what the working tree adds to a git commit. `paths` limit where records are looked for."""
        from decisis.decisions.checks.base import check_base

        return check_base(self._current(), base, list(map(Path, listed(paths))), untracked)

    def migrate_to(self, target: "Ledger") -> Migrated:
        """Copy the whole ledger into an empty one, and verify the copy. This one is left as it is."""
        from decisis.ledger.migration import migrate

        return migrate(self._current(), target._current())

    def preflight(self, topic: str, *, paths: Sequence[StrPath] = ()) -> Preflight:
        """What bears on a topic or on some files, and every question that waits."""
        from decisis.decisions.checks.statements import preflight

        core = self._current()
        refs = [core.working_tree.named(os.fspath(path)) for path in listed(paths)]
        return preflight(core, clean_text(topic, "topic"), refs)

    def search(
        self, query: str, *, top_k: int = TOP_K, min_confidence: float = MIN_CONFIDENCE, as_of: Day = None
    ) -> list[Hit]:
        """The standing entries closest to the query, or those that held on a day."""
        from decisis.decisions.queries.history import search

        return search(self._current(), clean_text(query, "query"), top_k, min_confidence, _day(as_of))

    def brief(self, occasion: "Occasion") -> "Briefing":
        """What a coding agent should know at this point of its work, in at most 4,000 characters."""
        from decisis.decisions.checks.statements import brief

        return brief(self._current(), occasion)

    def questions(self) -> list[Question]:
        from decisis.decisions.sentry.word_questions import worded

        index = self._current().index
        return worded(index, index.open_questions())

    def question(self, id: str) -> Question:
        """One that waits. Raises InputError if it was answered or has lapsed."""
        from decisis.decisions.writes.answer import waiting

        return waiting(self._current(), id)

    def show(self, id: str) -> Shown:
        from decisis.decisions.queries.history import show

        core = self._current()
        return show(core.index, core.entry(id))

    def proposals(self) -> list[Entry]:
        """What was captured from conversations, and waits to be accepted or retired."""
        return [state.entry for state in self._current().index.proposals()]

    def export(self, form: Literal["jsonl", "digest"] = "jsonl") -> str:
        """The standing entries, as JSON lines that `ingest` reads back or as Markdown by group."""
        from decisis.decisions.export.write import standing

        return standing(self._current(), form)

    def export_adr(self, id: str, folder: StrPath | None = None) -> Path:
        """Write an entry as a new ADR in the form of those in the folder, by default the tracked ones."""
        from decisis.decisions.export.write import write_adr

        return write_adr(self._current(), id, Path(folder) if folder else None)

    def log(self, count: int = 20) -> list[Step]:
        """The latest writes, newest first."""
        from decisis.decisions.queries.history import latest

        return latest(self._current().index, count)

    def answer(
        self,
        question: str,
        key: str,
        *,
        text: str | None = None,
        overrides: Mapping[str, str] | None = None,
        version: str | None = None,
    ) -> Written:
        """Rule on a question. For a naming question, `overrides` gives some entries a group of their own.

        With the `version` that the person saw, the answer is refused if the question has changed since.
        """
        from decisis.decisions.writes.answer import answer

        groups = {entry: clean_label(group, "group") for entry, group in (overrides or {}).items()}
        return answer(
            self._current(), question, key, text if text is None else clean_text(text), groups, version
        )

    def flag(self, prior: str, new: str) -> Written:
        """Raise the usual question for two entries that the judge let pass."""
        from decisis.decisions.writes.answer import flag

        return flag(self._current(), prior, new)

    def undo(self, id: str) -> Written:
        """Undo a write, or a question's last answer."""
        from decisis.decisions.writes.answer import undo

        return undo(self._current(), id)

    def accept(self, id: str) -> Written:
        """Make a proposed, waiting or retired entry live."""
        from decisis.decisions.writes.edit import accept

        return accept(self._current(), id)

    def retire(self, id: str) -> Written:
        from decisis.decisions.writes.edit import retire

        return retire(self._current(), id)

    def edit(self, id: str, text: str) -> Written:
        """Correct a statement. The old wording stays in its history."""
        from decisis.decisions.writes.edit import edit

        return edit(self._current(), id, clean_text(text))

    def supersede(self, old: str, new: str) -> Written:
        from decisis.decisions.writes.edit import supersede

        return supersede(self._current(), old, new)

    def purge(self, id: str) -> Written:
        """Erase a statement's text for good, leaving a tombstone."""
        from decisis.decisions.writes.purge import purge

        return purge(self._current(), id)

    def compare(self, prior: str, new: str) -> Comparison:
        return self.compare_pairs([(prior, new)])[0]

    def compare_pairs(self, pairs: Sequence[tuple[str, str]]) -> list[Comparison]:
        """The judge's verdict on each (prior, new). It needs no ledger."""
        from decisis.decisions.checks.statements import compare

        return compare(self._core, [(clean_text(prior), clean_text(new)) for prior, new in pairs])

    def entries(self, *, all: bool = False, as_of: Day = None) -> list[Entry]:
        """The live and pending entries, or `all` of them, or those that held on a day."""
        from decisis.decisions.queries.history import entries

        return entries(self._current().index, all, _day(as_of))

    def page(
        self,
        *,
        query: str | None = None,
        status: str = "standing",
        kind: str | None = None,
        group: str | None = None,
        as_of: Day = None,
        offset: int = 0,
        limit: int = 50,
    ) -> Page:
        """Some of the entries: the latest first, or the closest to a query. `status` may also be `all`."""
        from decisis.decisions.queries.browse import Filter, page

        wanted = Filter(status, kind, group, _day(as_of))
        return page(self._current(), query and clean_text(query, "query"), wanted, offset, limit)

    def groups(self) -> dict[str, int]:
        """The number of standing entries in each."""
        return self._current().index.groups()

    def cited(self, ids: Iterable[str]) -> dict[str, Entry]:
        """The entries that findings, guards or the graph refer to, by their whole ids."""
        return {key: state.entry for key, state in self._core.index.get(ids).items()}

    def verify(self) -> None:
        """Raises StoreError if a file of the ledger is damaged."""
        self._current().store.verify()


def _label(text: str | None, what: str) -> str | None:
    return None if text is None else clean_label(text, what)


def _name(text: str | None) -> str | None:
    return clean_text(shorten(text), "name") if text and text.isprintable() and text.strip() else None


def _day(day: Day) -> date | None:
    return parse_day(day) if isinstance(day, str) else day.date() if isinstance(day, datetime) else day

"""Holds the methods of Ledger that write to the journal."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from decisis.ledger.arguments import Day, StrPath, listed, optional_day, optional_topic
from decisis.ledger.internals import Internals
from decisis.readers.statements import clean_label, clean_text, make_statement, statement_of
from decisis.records.errors import InputError
from decisis.records.results import Written
from decisis.repository.material import Material
from decisis.store.receipts import telling_what_was_saved


class WriteMethods:
    """Records, rules on and changes entries. Each method makes one write, which `undo` can take back."""

    internal: Internals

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
        """Record a statement, and check it against the ledger.

        Statements with one `name` merge if they are compatible. `paths` are globs of the files that the
        statement governs. With `open`, it waits for context.

        Raises InputError for an empty or oversized text or a bad date, and StoreError.
        """
        from decisis.decisions.writes.record import record
        from decisis.decisions.writes.result import with_secret_warnings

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
        result = record(self.internal.fresh_core(), "add", Material([], [statement]), optional_topic(topic))
        return with_secret_warnings(result, topic=topic)

    def add_all(self, rows: Sequence[Mapping[str, object]], *, topic: str | None = None) -> Written:
        """Record several statements in one write. Each row has the fields of a JSON line.

        Raises InputError if any row is bad, and StoreError.
        """
        from decisis.decisions.writes.record import record
        from decisis.decisions.writes.result import with_secret_warnings

        material = Material([], [statement_of(row) for row in rows])
        result = record(self.internal.fresh_core(), "ingest", material, optional_topic(topic))
        return with_secret_warnings(result, topic=topic)

    def ingest(self, *paths: StrPath, topic: str | None = None, check: bool = True) -> Written:
        """Follow ADRs and agent rules, and import meeting notes and JSON lines, in one write.

        An unreadable file inside a folder is listed in `skipped`. Without `check`, the judge does not run.

        Raises InputError for a missing path, an unreadable named file or a bad JSON line, and StoreError.
        """
        from decisis.decisions.writes.record import record
        from decisis.decisions.writes.result import with_secret_warnings

        core = self.internal.fresh_core()
        result = record(core, "ingest", core.working_tree.gather(paths), optional_topic(topic), check=check)
        return with_secret_warnings(result, topic=topic)

    def corrections(self, transcript: StrPath) -> Written:
        """Propose the lasting rules that the user gave in a conversation. Proposals stay out of git.

        Raises InputError if the transcript cannot be read, and StoreError.
        """
        from decisis.decisions.writes.capture import corrections
        from decisis.decisions.writes.record import propose

        core = self.internal.fresh_core()
        statements, missed = corrections(core, Path(transcript))
        return propose(core, statements, missed)

    @telling_what_was_saved()
    def answer(
        self,
        question: str,
        key: str,
        *,
        text: str | None = None,
        overrides: Mapping[str, str] | None = None,
        version: str | None = None,
    ) -> Written:
        """Rule on a question with the key of one of its options.

        The key `other` needs `text`. For a naming question, `overrides` gives some entries a group of their
        own. `version` is that of the question as the person saw it.

        Raises InputError for an unknown id or key, or if the question is settled or has changed since
        `version`, and StoreError.
        """
        from decisis.decisions.writes.answer import answer
        from decisis.decisions.writes.result import with_secret_warnings

        groups = {entry: clean_label(group, "group") for entry, group in (overrides or {}).items()}
        cleaned = None if text is None else clean_text(text)
        result = answer(self.internal.fresh_core(), question, key, cleaned, groups, version)
        return with_secret_warnings(result, text=text, group=(overrides or {}).values())

    def flag(self, prior: str, new: str) -> Written:
        """Raise the usual question for two entries that the judge let pass.

        Raises InputError if either does not stand or the two were ruled parallel, and StoreError.
        """
        from decisis.decisions.writes.answer import flag

        return flag(self.internal.fresh_core(), prior, new)

    @telling_what_was_saved()
    def undo(self, id: str) -> Written:
        """Undo a write, or a question's last answer.

        Raises InputError for an unknown id, a purge, or a write that has no effect, and StoreError.
        """
        from decisis.decisions.export.write import with_files_left
        from decisis.decisions.writes.answer import undo

        core = self.internal.fresh_core()
        return with_files_left(core, undo(core, id))

    def accept(self, id: str) -> Written:
        """Make a proposed, waiting or retired entry live.

        Raises InputError for an unknown id or an entry that cannot be accepted, and StoreError.
        """
        from decisis.decisions.writes.edit import accept

        return accept(self.internal.fresh_core(), id)

    def retire(self, id: str) -> Written:
        """End an entry that nothing replaces.

        Raises InputError for an unknown id or an entry that has already ended, and StoreError.
        """
        from decisis.decisions.writes.edit import retire

        return retire(self.internal.fresh_core(), id)

    def edit(
        self,
        id: str,
        text: str | None = None,
        *,
        date: Day = None,
        group: str | None = None,
        driver: str | None = None,
        paths: Sequence[str] | None = None,
        clear: Sequence[str] = (),
        version: str | None = None,
    ) -> Written:
        """Correct a statement's text, or any entry's details. What is not given stays, and so does history.

        `paths` replace the entry's globs, but for those that its file gives. `clear` names the details to
        remove: `date`, `group`, `driver` or `paths`. `version` is that of the entry as the person saw it.

        Raises InputError for an unknown id, a bad value, a text or date that the entry's file gives, or if
        the entry has changed since `version`, and StoreError.
        """
        from decisis.decisions.writes.details import Details
        from decisis.decisions.writes.edit import edit
        from decisis.decisions.writes.result import with_secret_warnings

        details = Details(
            date=optional_day(date),
            group=None if group is None else clean_label(group, "group"),
            driver=None if driver is None else clean_label(driver, "driver"),
            paths=None if paths is None else [clean_label(path, "path") for path in listed(paths)],
            clear=listed(clear),
        )
        if text is None and details.is_empty:
            raise InputError("There is nothing to change", remedy="give a text, date, group, driver or path.")
        cleaned = None if text is None else clean_text(text)
        result = edit(self.internal.fresh_core(), id, cleaned, details, version)
        return with_secret_warnings(result, text=text, group=group, driver=driver, paths=paths)

    def supersede(self, old: str, new: str) -> Written:
        """Record that the entry `new` replaces the entry `old`.

        Raises InputError for an unknown id or a pair in which one cannot replace the other, and StoreError.
        """
        from decisis.decisions.writes.edit import supersede

        return supersede(self.internal.fresh_core(), old, new)

    @telling_what_was_saved()
    def purge(self, id: str) -> Written:
        """Erase an entry's texts for good, leaving a tombstone. This cannot be undone.

        Of an entry that a file still holds, it erases the wordings that the file no longer has.

        Raises InputError for an unknown id or if the file holds all that the ledger does, and StoreError.
        """
        from decisis.decisions.writes.purge import purge

        return purge(self.internal.fresh_core(), id)

    def export_adr(self, id: str, folder: StrPath | None = None) -> Path:
        """Write an entry as a new ADR in the form of those in `folder`, and return the file's path.

        The default is the folder of the tracked ADRs. A statement becomes that record and keeps its id,
        unless the folder is outside the project.

        Raises InputError for an unknown id, a private proposal, an entry that has a record, or if no folder
        is known, and StoreError.
        """
        from decisis.decisions.export.write import write_adr

        return write_adr(self.internal.fresh_core(), id, Path(folder) if folder else None)

"""Tells from git whether an entry's file held it in force on a day."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from decisis.readers.agent_files import is_agent_file
from decisis.records.documents import Document
from decisis.records.events import Track
from decisis.records.states import EntryState
from decisis.repository.past import PastFiles, Version
from decisis.repository.working_tree import WorkingTree
from decisis.text.rewording import same_meaning


class Standing(NamedTuple):
    """Whether an entry held on a day."""

    held: bool | None
    """None if that is not known."""
    document: Document | None = None
    """The entry as its file had it on the day, or as near to the day as git knows."""


class Committed:
    """What the commits of this repository say of some entries on one day."""

    def __init__(
        self,
        tree: WorkingTree,
        states: Iterable[EntryState],
        tracks: Mapping[str, Sequence[Track]],
        day: date,
    ) -> None:
        """`tracks` gives each entry's events, the oldest first. Raises InputError if git fails."""
        self._tree, self._tracks, self._day = tree, tracks, day
        paths = [(path, state.entry.kind) for state in states for path in self._paths(state)]
        imported = {path for path, kind in paths if kind == "rule" and not is_agent_file(path)}
        self._files = PastFiles(tree.root, {path for path, _ in paths}, imported)

    def standing(self, state: EntryState) -> Standing:
        """Return what the entry's file says of the day."""
        day, then = self._day, self._on_day(state)
        if any(self._files.documents(each) is None for each in then):
            return Standing(None)
        document = next(filter(None, self._documents(state, then)), None)
        if document is None or document.status == "proposed":
            return self._by_other_days(state, was_proposed=document is not None)
        held = document.status == "live" and (_decided(state, document) or day) <= day
        return Standing(None if held and self._ended_outside_git(state) else held, document)

    def had_begun(self, state: EntryState) -> bool:
        """Return whether the entry was in its file by the day, as more than a proposal."""
        return any(each and each.status != "proposed" for each in self._documents(state, self._on_day(state)))

    def is_older_than_clone(self, state: EntryState) -> bool:
        """Return whether the entry is in the first commit of a shallow clone, which came after the day."""
        first = [line[0] for line in self._lines(state) if line[0].is_cut and self._day < line[0].day]
        return any(self._documents(state, first))

    def _by_other_days(self, state: EntryState, was_proposed: bool) -> Standing:
        """Return the standing of an entry that its file did not have on the day, or only as a proposal."""
        if state.stands:
            return Standing(None)
        day = self._day
        versions = sorted((each for line in self._lines(state) for each in line), key=lambda each: each.day)
        earlier = (each for each in reversed(versions) if each.day <= day)
        if not was_proposed and any(self._documents(state, earlier)):
            return Standing(False)
        later = [each for each in versions if each.day > day]
        for version, document in zip(later, self._documents(state, later), strict=True):
            if document and document.status != "proposed":
                return self._before_commit(state, version, document, was_proposed)
            was_proposed = was_proposed or document is not None
        # A rule that was never committed may have held while the ledger had it.
        is_too_early = bool(versions) and not versions[0].is_cut and day < (state.began or date.min)
        return Standing(False if was_proposed or is_too_early else None)

    def _before_commit(
        self, state: EntryState, version: Version, document: Document, was_proposed: bool
    ) -> Standing:
        """Return the standing of an entry that was first committed, as a decision, after the day."""
        decided = _decided(state, document)
        if (decided and self._day < decided) or document.status == "rejected":
            return Standing(False)
        if document.status != "live":  # It was never accepted, or had ended before it was committed.
            return Standing(False if was_proposed else None, document)
        return Standing(True if decided else None if version.is_cut else False, document)

    def _ended_outside_git(self, state: EntryState) -> bool:
        """Return whether a change that is not committed has ended the entry, and may have by the day."""
        if not state.began or state.file_status == "live":
            return False
        last = self._lines(state)[0][-1:]
        if not any(each and each.status == "live" for each in self._documents(state, last)):
            return False
        # A shared ledger may have its files from commits that are not checked out here.
        is_shared = self._paths(state)[0] != state.ref
        return self._day >= (last[0].day if is_shared else self._files.head_day)

    def _paths(self, state: EntryState) -> list[str]:
        """Return the files of this repository that the entry has been read from, the latest first."""
        tracked = (track.ref for track in reversed(self._tracks.get(state.id, ())))
        refs = dict.fromkeys([state.ref, *tracked]) if state.ref else {}
        return list(filter(None, map(self._tree.own, refs)))

    def _lines(self, state: EntryState) -> list[list[Version]]:
        """Return the versions of each of the entry's files that git knows."""
        return list(filter(None, map(self._files.versions.get, self._paths(state))))

    def _on_day(self, state: EntryState) -> list[Version]:
        """Return the day's version of the entry's file. A rule may have been in any of its files."""
        so_far = ([each for each in line if each.day <= self._day] for line in self._lines(state))
        found = [versions[-1] for versions in so_far if versions]
        return found if state.entry.kind == "rule" else found[:1]

    def _documents(self, state: EntryState, versions: Iterable[Version]) -> Iterator[Document | None]:
        """Yield the entry as each version has it, or None where it is not there."""
        tracks = self._tracks.get(state.id, ())
        keys = {each.key for each in tracks}
        texts = {state.entry.text, *(each.text for each in tracks if each.text)}
        for version in versions:
            found = self._tree.words.applied(self._files.documents(version) or [])
            exact = (
                each
                for each in found
                if {each.key, each.unframed_key} & keys or not each.key or each.text in texts
            )
            alike = (each for each in found if any(same_meaning(text, each.text) for text in texts))
            yield next(exact, None) or next(alike, None)


def _decided(state: EntryState, document: Document) -> date | None:
    """Return the earlier of an entry's dates, since some teams set the date anew with the status."""
    return min(filter(None, (document.decided_on, state.entry.decided_on)), default=None)

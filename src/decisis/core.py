"""Opens and holds what all features share: the store, the working tree, the models and the settings."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from decisis import config
from decisis.config import Settings
from decisis.llm.client import Llm
from decisis.location import Location
from decisis.models.loader import Models
from decisis.records.errors import InputError, NotFound, StoreError, install_extra
from decisis.records.events import Add, Ask, Edit, Event, Ruling, Track, Write, subjects
from decisis.records.progress import Progress
from decisis.records.states import EntryState, QuestionState
from decisis.replay.heirs import heirs_in
from decisis.repository.statuses import TeamWords
from decisis.repository.working_tree import WorkingTree
from decisis.search.searcher import Searcher
from decisis.search.vectors import Vectors
from decisis.store.cache import Cache
from decisis.store.folder import FolderStore
from decisis.store.index.followed import followed_in
from decisis.store.index.index import Index
from decisis.store.index.places import tracks_to_pin
from decisis.store.store import Store
from decisis.text.display import shorten

if TYPE_CHECKING:
    from decisis.catalogue.catalogue import Catalogue
    from decisis.judge.judge import Judge


@dataclass
class Core:
    """The open parts of one ledger. The judge and the searcher are built when first needed."""

    store: Store
    working_tree: WorkingTree
    vectors: Vectors
    models: Models
    cache: Cache
    settings: Settings
    progress: Progress
    llm: Llm | None
    _searcher: Searcher | None = field(default=None, init=False)
    _judge: "Judge | None" = field(default=None, init=False)

    @classmethod
    def at(
        cls,
        location: Location,
        user_cache: Path,
        models: Models,
        clock: Callable[[], datetime],
        progress: Progress,
        llm: Llm | None = None,
    ) -> "Core":
        """Open the ledger at a location, in a folder or in PostgreSQL. Nothing is created."""
        settings = Settings.load(location.folder)
        working_tree, store = (
            _shared(location, clock, progress) if location.url else _local(location, clock, progress)
        )
        # Reads never create a ledger, so until there is one the cache is the user's.
        cache = Cache(lambda: (store.cache_folder or user_cache) / "cache.sqlite", progress)
        vectors = Vectors(models.search, cache, progress)
        return cls(store, working_tree, vectors, models, cache, settings, progress, llm)

    def refresh(self) -> None:
        """Begin a call that reads the ledger: catch up with what others have written to it."""
        self.store.catch_up()
        self.working_tree.keep_current(self.store)
        self.begin()

    def begin(self) -> None:
        """Begin any call: give a model that was missing another chance, and the LLM a new budget."""
        self.vectors.failure = None
        if self._judge:
            self._judge.retry()
        if self.llm:
            self.llm.begin()

    def close(self) -> None:
        """Close the store and the cache."""
        self.store.close()
        self.cache.close()

    @property
    def index(self) -> Index:
        """The store's index of entries and questions."""
        return self.store.index

    @property
    def judge(self) -> "Judge":
        """The judge, with the LLM behind it if one is configured."""
        if self._judge is None:
            from decisis.judge.cascade import Cascade
            from decisis.judge.judge import Judge
            from decisis.judge.llm_opinion import SecondOpinion
            from decisis.judge.scorer import Scorer

            opinion = SecondOpinion(self.llm, self.cache) if self.llm else None
            cascade = Cascade(Scorer(self.models.judge, self.cache), self.catalogue, opinion)
            self._judge = Judge(cascade, self.vectors)
        return self._judge

    @cached_property
    def catalogue(self) -> "Catalogue":
        """The shipped catalogue of tools, with the team's own."""
        from decisis.catalogue.catalogue import Catalogue
        from decisis.catalogue.listing import own_listing

        return Catalogue([own_listing(**each) for each in self.settings.tools])

    @property
    def searcher(self) -> Searcher:
        """The search over the index. It is replaced when the index was rebuilt."""
        if self._searcher is None or self._searcher.index is not self.index:
            self._searcher = Searcher(self.index, self.vectors)
        return self._searcher

    def entry(self, prefix: str) -> EntryState:
        """Return the one entry whose id starts with the prefix, or that such a copy was merged into.

        Raises InputError.
        """
        index = self.index
        found = resolve(prefix, "entry", lambda start: index.starting_with(start) or index.merged_from(start))
        return self.index.get([found])[found]

    def question(self, prefix: str) -> QuestionState:
        """Return the one question whose id starts with the prefix. Raises InputError."""
        found = resolve(prefix, "question", self.index.questions_starting_with)
        return self.index.questions([found])[found]

    def draft(self, command: str, events: Iterable[Event], also_after: Iterable[str] = ()) -> Write:
        """Return an unsaved write of the events, which names the earlier writes that it depends on.

        It names only those without which it would mean nothing. Naming every write seen would leave it
        waiting after any unrelated revert or cherry-pick.
        """
        events = self._with_tracks(list(events))
        made = {event.entry for event in events if isinstance(event, Add | Track)}
        asked = {event.question for event in events if isinstance(event, Ask)}
        answered = {event.question for event in events if isinstance(event, Ruling)} - asked
        history = self.index.log.about({entry for event in events for entry in subjects(event)} - made)
        shared = {each.event.entry for each in history if type(each.event) is Add}
        private = self.index.log.private(each.write for each in history)
        origins: dict[str, str] = {}
        for each in history:
            if each.write in private and shared.intersection(subjects(each.event)):
                continue  # Other clones will never have it.
            if isinstance(each.event, Add | Track):
                origins.setdefault(each.event.entry, each.write)
            elif isinstance(each.event, Ask) and each.event.question in answered:
                origins.setdefault(each.event.question, each.write)
            elif isinstance(each.event, Edit):
                origins[f"text of {each.event.entry}"] = each.write
        return self.store.draft(command, events, [*origins.values(), *also_after])

    def _with_tracks(self, events: list[Event]) -> list[Event]:
        """Return the events, preceded by a `track` for each new or moved document that they name."""
        tracked = {event.entry for event in events if isinstance(event, Track)}
        named = {entry for event in events for entry in subjects(event)} - tracked
        # What was said of a whole log holds only for the records that are tracked along with it.
        named |= set(chain(*heirs_in(self.index.tracked_files.about(named).links).values())) - tracked
        documents = self.index.tracked_files.about(named).documents
        tracks = followed_in(each.event for each in self.index.log.about(documents)).tracks
        return [*tracks_to_pin(tracks, documents), *events]


def _words_in(folder: Path) -> TeamWords:
    return TeamWords(f"{folder.name}/{config.FILE}", lambda: config.team_statuses(folder))


def _local(
    location: Location, clock: Callable[[], datetime], progress: Progress
) -> tuple[WorkingTree, Store]:
    working_tree = WorkingTree(location.folder.parent, progress, _words_in(location.folder))
    return working_tree, FolderStore(location.folder, working_tree, clock, progress)


def _shared(
    location: Location, clock: Callable[[], datetime], progress: Progress
) -> tuple[WorkingTree, Store]:
    from decisis.repository.shared_tree import SharedTree

    try:
        from decisis.store.postgres.store import PostgresStore
    except ImportError as error:
        raise StoreError(
            "For a PostgreSQL ledger, the postgres extra is not installed",
            remedy=f"{install_extra('postgres')}.",
        ) from error
    working_tree = SharedTree(location.folder.parent, progress, _words_in(location.folder))
    return working_tree, PostgresStore(location.url or "", location.folder, working_tree, clock, progress)


def resolve(prefix: str, what: str, *finders: Callable[[str], list[str]]) -> str:
    """Return the one id, among those that the finders give, that starts with the prefix.

    Raises NotFound if there is none, and InputError if there are several.
    """
    wanted = prefix.strip().lower()
    found = (
        [each for find in finders for each in find(wanted)] if wanted.isalnum() and wanted.isascii() else []
    )
    if not found:
        raise NotFound(f"No {what} has an id that starts with {shorten(prefix, 40)!r}.")
    if len(found) > 1:
        raise InputError(f"{prefix!r} could be {', '.join(found[:5])}", remedy="give more of the id.")
    return found[0]

"""The ledger as the watcher sees it: standing entries, their guards, and the resources that they name."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from decisis.records.events import SetGuard, Unguard
from decisis.records.states import EntryState
from decisis.records.system.graph import Decision, Fact, Guard, Resource, sha256
from decisis.records.system.mentions import keys_of, mentions, phrases
from decisis.store.index.index import Index
from decisis.store.state.acknowledgements import acknowledged_causes
from decisis.store.state.graph import Graph


def decision_id(entry: str) -> str:
    return f"decision:{entry}"


class Decisions:
    """A view of one moment."""

    def __init__(self, index: Index) -> None:
        self._index, self.generation = index, index.generation()

    def is_of(self, index: Index) -> bool:
        return index is self._index and index.generation() == self.generation

    @cached_property
    def _wordings(self) -> dict[str, str]:
        return self._index.wordings()

    @cached_property
    def ever_guarded(self) -> dict[str, Guard]:
        return {
            event.guard: Guard(
                id=event.guard,
                entry=event.entry,
                kind=event.kind,
                arguments=event.arguments,
                severity=event.severity,
                shadow=event.shadow,
            )
            for event in self._index.log.of_the_system()
            if isinstance(event, SetGuard)
        }

    @cached_property
    def unremoved(self) -> dict[str, Guard]:
        events = self._index.log.of_the_system()
        last = {event.guard: event for event in events if isinstance(event, SetGuard | Unguard)}
        return {key: guard for key, guard in self.ever_guarded.items() if isinstance(last[key], SetGuard)}

    @cached_property
    def guards(self) -> dict[str, Guard]:
        """Those in force."""
        return {key: guard for key, guard in self.unremoved.items() if guard.entry in self._wordings}

    @cached_property
    def acknowledged(self) -> dict[str, str]:
        """The reason, by cause."""
        return acknowledged_causes(self._index.database)

    @cached_property
    def digest(self) -> str:
        return sha256(self._wordings)

    def using(self, words: Iterable[str]) -> set[str]:
        return {entry for word in words for entry in self._by_phrase.get(word, ())}

    def facts(self) -> dict[str, Fact]:
        entries = [
            Decision(id=decision_id(key), entry=key, wording=text) for key, text in self._wordings.items()
        ]
        return {fact.id: fact for fact in entries} | dict(self.guards)

    def standing(self, entries: Iterable[str]) -> list[EntryState]:
        return [state for state in self._index.get(entries).values() if state.stands]

    def named_by(self, entries: Iterable[str], graph: Graph) -> dict[str, set[str]]:
        """The resources that each entry names, whether or not it still stands."""
        return {key: _named(state, graph) for key, state in self._index.get(entries).items()}

    def naming(self, resources: Iterable[Resource], graph: Graph) -> dict[str, list[str]]:
        """The entries that name each resource."""
        resources = list(resources)
        likely = self.using(key for each in resources for key in keys_of(each))
        named = self.named_by(likely, graph)
        return {each.id: sorted(entry for entry in named if each.id in named[entry]) for each in resources}

    @cached_property
    def _by_phrase(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for state in self._index.entries(standing=True):
            for key in {key for claim in state.binding for _, _, key in phrases(claim.text)}:
                found[key].append(state.id)
        return found


def _named(state: EntryState, graph: Graph) -> set[str]:
    """Only what binds counts: an ADR's context names much that it decides nothing about."""
    text = "\n".join(claim.text for claim in state.binding)
    return {resource for mention in mentions(text, graph.lookup) for resource in mention.resources}

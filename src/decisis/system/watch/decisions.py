"""Gives the watcher its view of the ledger: standing entries, their guards, and the resources they name."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from decisis.records.states import EntryState
from decisis.records.system.graph import Decision, Fact, Guard, Resource, sha256
from decisis.records.system.mentions import keys_of, mentions, phrases
from decisis.replay.guards import all_guards, unremoved_guards
from decisis.replay.heirs import at_heir, heirs_in
from decisis.store.index.index import Index
from decisis.store.state.acknowledgements import acknowledged_causes
from decisis.store.state.graph import Graph


def decision_id(entry: str) -> str:
    """Return the id of the fact that stands for an entry in the graph."""
    return f"decision:{entry}"


class Decisions:
    """A view of the ledger for one generation of its index. Each part is read when it is first used."""

    def __init__(self, index: Index) -> None:
        self._index, self.generation = index, index.generation()

    def is_current_for(self, index: Index) -> bool:
        """Return whether this view was made from that index, and the index has not changed since."""
        return index is self._index and index.generation() == self.generation

    @cached_property
    def _wordings(self) -> dict[str, str]:
        return self._index.wordings()

    @cached_property
    def all_guards(self) -> dict[str, Guard]:
        """Every guard that the journal sets, by id, removed ones included."""
        return self._at_heirs(all_guards(self._index.log.guard_events()))

    @cached_property
    def unremoved_guards(self) -> dict[str, Guard]:
        """The guards that have not been removed, by id, whether or not their entries stand."""
        return self._at_heirs(unremoved_guards(self._index.log.guard_events()))

    def _at_heirs(self, guards: dict[str, Guard]) -> dict[str, Guard]:
        """Return the guards, with those of a file that was once one entry each on the record that it fits."""
        heirs = heirs_in(self._index.tracked_files.about({each.entry for each in guards.values()}).links)
        states = (
            self._index.get([*heirs, *(heir for each in heirs.values() for heir in each)]) if heirs else {}
        )
        return {key: at_heir(each, heirs.get(each.entry, ()), states) for key, each in guards.items()}

    @cached_property
    def guards(self) -> dict[str, Guard]:
        """The guards in force, by id: those that are not removed and whose entries stand."""
        return {key: guard for key, guard in self.unremoved_guards.items() if guard.entry in self._wordings}

    @cached_property
    def acknowledged(self) -> dict[str, str]:
        """The reason that was given for each acknowledged cause of a finding."""
        return acknowledged_causes(self._index.database)

    @cached_property
    def digest(self) -> str:
        """A hash that changes when a standing entry is added, reworded or retired."""
        return sha256(self._wordings)

    def entries_using(self, words: Iterable[str]) -> set[str]:
        """Return the ids of the standing entries whose binding claims hold any of these phrase keys."""
        return {entry for word in words for entry in self._entries_by_phrase.get(word, ())}

    def facts(self) -> dict[str, Fact]:
        """Return the standing entries and the guards in force as facts of the graph, by id."""
        entries = [
            Decision(id=decision_id(key), entry=key, wording=text) for key, text in self._wordings.items()
        ]
        return {fact.id: fact for fact in entries} | dict(self.guards)

    def standing(self, entries: Iterable[str]) -> list[EntryState]:
        """Return the states of those of the entries that still stand."""
        return [state for state in self._index.get(entries).values() if state.stands]

    def resources_named_by(self, entries: Iterable[str], graph: Graph) -> dict[str, set[str]]:
        """Return the ids of the resources that each entry names, whether or not it still stands."""
        return {key: _resources_named(state, graph) for key, state in self._index.get(entries).items()}

    def entries_naming(self, resources: Iterable[Resource], graph: Graph) -> dict[str, list[str]]:
        """Return the ids of the standing entries that name each resource, by the resource's id."""
        resources = list(resources)
        likely = self.entries_using(key for each in resources for key in keys_of(each))
        named = self.resources_named_by(likely, graph)
        return {each.id: sorted(entry for entry in named if each.id in named[entry]) for each in resources}

    @cached_property
    def _entries_by_phrase(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for state in self._index.entries(standing=True):
            for key in {key for claim in state.binding for _, _, key in phrases(claim.text)}:
                found[key].append(state.id)
        return found


def _resources_named(state: EntryState, graph: Graph) -> set[str]:
    """Return the resources that an entry's binding claims name.

    The rest does not count: an ADR's context names much that it decides nothing about.
    """
    text = "\n".join(claim.text for claim in state.binding)
    return {resource for mention in mentions(text, graph.lookup) for resource in mention.resources}

"""Shows the graph before and after one window. Only what the window touches is ever read."""

from collections.abc import Iterable, Sequence

from decisis.records.system.graph import CALLS, Basis, Relation, Resource, ends
from decisis.records.system.signals import Case, Change
from decisis.store.state.graph import Graph


class Snapshots:
    """The graph `after` a window, and the window's `changes` by id, from which the earlier state follows."""

    def __init__(self, after: Graph, changes: Sequence[Change]) -> None:
        """Take the graph with the changes already applied."""
        self.after, self.changes = after, {change.id: change for change in changes}
        facts = [fact for change in changes for fact in (change.before, change.after) if fact]
        self._resources = after.resources({end for fact in facts for end in ends(fact)})
        self._callers: dict[str, set[Basis]] = {}
        for change in changes:
            if isinstance(old := change.before, Relation) and old.kind == CALLS:
                self._callers.setdefault(old.from_, set()).update(_bases(old))
        self._asked: set[str] = set()

    def current(self, resource: str) -> Resource | None:
        """Return the resource with this id as it is after the window, or None if it is absent."""
        if resource not in self._resources and resource not in self.changes:
            self._resources |= self.after.resources([resource])
        return self._resources.get(resource)

    def before(self, resource: str) -> Resource | None:
        """Return the resource with this id as it was before the window, or None if it was absent."""
        if (change := self.changes.get(resource)) is None:
            return self.current(resource)
        return change.before if isinstance(change.before, Resource) else None

    def earlier_call_bases(self, resource: str) -> set[Basis]:
        """Return the bases (`declared`, `observed`) of the calls that a resource made before the window."""
        found = self._callers.setdefault(resource, set())
        if resource not in self._asked:
            self._asked.add(resource)
            for each in self.after.leaving([resource]) if self.before(resource) else ():
                found.update(_bases(each) if each.kind == CALLS and each.id not in self.changes else ())
        return found

    def lost_relation_to(self, resource: str) -> list[str]:
        """Return the ids of the remaining resources that had a relation to one that is gone."""
        lost = (each.before for each in self.changes.values() if isinstance(each.before, Relation))
        return sorted(each.from_ for each in lost if each.to == resource and self.current(each.from_))

    def case(self, fact: Resource | Relation, *, removed: bool = False) -> Case:
        """Return a fact with the resources at its ends: as they were before the window, if it was removed."""
        found = map(self.before if removed else self.current, ends(fact))
        return Case(fact, tuple(filter(None, found)), removed)

    def case_of(self, change: Change) -> Case | None:
        """Return the case for a changed resource or relation, or None for a decision or a guard."""
        fact = change.after or change.before
        return (
            self.case(fact, removed=change.after is None) if isinstance(fact, Resource | Relation) else None
        )

    def cases(self) -> list[Case]:
        """Return a case for each fact that changed, and for each relation with an end that changed."""
        altered = [
            key for key, each in self.changes.items() if isinstance(each.before, Resource) and each.after
        ]
        around = [each for each in self.after.touching(altered) if each.id not in self.changes]
        return [*filter(None, map(self.case_of, self.changes.values())), *map(self.case, around)]


def _bases(call: Relation) -> Iterable[Basis]:
    return (call.basis, "declared") if call.declared else (call.basis,)

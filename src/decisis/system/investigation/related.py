"""Finds the standing decisions that concern some resources, cut down to the claims that do."""

from collections.abc import Collection, Sequence
from datetime import date

from decisis.records.states import EntryState
from decisis.records.system.analyses import ClaimView, DecisionView, NamedSpan
from decisis.records.system.graph import Resource
from decisis.records.system.mentions import mentions, phrases, topics_of
from decisis.store.state.graph import Graph
from decisis.system.watch.decisions import Decisions

_CLAIMS, _CLAIM_CHARS = 16, 600


def related_decisions(decisions: Decisions, anchors: Sequence[Resource], graph: Graph) -> list[DecisionView]:
    """Return the decisions that name the resources or speak of their class, such as databases.

    Those that name the most of them come first, and among equals the later one.
    """
    topics = {word for each in anchors for word in topics_of(each)}
    naming = {entry for entries in decisions.entries_naming(anchors, graph).values() for entry in entries}
    states = decisions.standing(naming | decisions.entries_using(topics))
    # Dates decide only if all have one. Otherwise an old ADR would pass for newer than yesterday's statement.
    dated = all(state.entry.decided_on for state in states)
    states.sort(key=lambda state: ((state.entry.decided_on if dated else None) or date.min, state.order))
    ids = {each.id for each in anchors}
    views = [
        DecisionView(state.id, rank, _claims(state, ids, topics, graph)) for rank, state in enumerate(states)
    ]

    def named(view: DecisionView) -> int:
        return len(
            ids.intersection(key for claim in view.claims for each in claim.names for key in each.resources)
        )

    return sorted(views, key=lambda view: (-named(view), -view.rank))


def _claims(
    state: EntryState, anchors: set[str], topics: Collection[str], graph: Graph
) -> tuple[ClaimView, ...]:
    """Return an entry's claims that concern the anchors.

    A claim comes with its neighbours, which often hold its subject or its exception.
    """
    texts = [claim.text[:_CLAIM_CHARS] for claim in state.binding]
    views = [
        ClaimView(
            text,
            tuple(NamedSpan(start, end, tuple(found)) for start, end, found in mentions(text, graph.lookup)),
        )
        for text in texts
    ]
    naming = [
        i for i, view in enumerate(views) if any(anchors.intersection(each.resources) for each in view.names)
    ]
    on_topic = [i for i, text in enumerate(texts) if any(key in topics for _, _, key in phrases(text))]
    near = [j for i in (*naming, *on_topic) for j in (i, i + 1, i - 1, i + 2) if 0 <= j < len(views)]
    return tuple(views[i] for i in sorted(list(dict.fromkeys(near))[:_CLAIMS]))

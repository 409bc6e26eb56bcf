"""The standing decisions that concern some resources, cut down to the claims that do."""

from collections.abc import Collection, Sequence
from datetime import date

from decisis.records.analyses import ClaimView, DecisionView, Naming
from decisis.records.graph import EXTERNAL, Resource
from decisis.records.mentions import mentions, phrases
from decisis.records.states import EntryState
from decisis.store.graph import Graph
from decisis.watch.decisions import Decisions

_CLAIMS, _CLAIM_CHARS = 16, 600
# "No database is public" names nothing, and concerns much.
_OF_STORES = ("database", "databases", "datastore", "datastores", "stores", "db", "dbs", "caches")
_OF_PUBLIC = ("public", "publicly", "publicfacing", "internet", "internetfacing", "exposed", "ingress")
_OF_OUTSIDE = (
    "external",
    "outside",
    "outbound",
    "egress",
    "internet",
    "thirdparty",
    "thirdparties",
    "vendor",
    "vendors",
)


def related(decisions: Decisions, anchors: Sequence[Resource], graph: Graph) -> list[DecisionView]:
    """Those that name most of the anchors come first."""
    topics = {
        word
        for each in anchors
        for holds, words in (
            (each.store, _OF_STORES),
            (each.public, _OF_PUBLIC),
            (each.kind == EXTERNAL, _OF_OUTSIDE),
        )
        for word in (words if holds else ())
    }
    naming = {entry for entries in decisions.naming(anchors, graph).values() for entry in entries}
    states = decisions.standing(naming | decisions.using(topics))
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
    """A claim comes with its neighbours, which often hold its subject or its exception."""
    texts = [claim.text[:_CLAIM_CHARS] for claim in state.binding]
    views = [
        ClaimView(
            text,
            tuple(Naming(start, end, tuple(found)) for start, end, found in mentions(text, graph.lookup)),
        )
        for text in texts
    ]
    naming = [
        i for i, view in enumerate(views) if any(anchors.intersection(each.resources) for each in view.names)
    ]
    on_topic = [i for i, text in enumerate(texts) if any(key in topics for _, _, key in phrases(text))]
    near = [j for i in (*naming, *on_topic) for j in (i, i + 1, i - 1, i + 2) if 0 <= j < len(views)]
    return tuple(views[i] for i in sorted(list(dict.fromkeys(near))[:_CLAIMS]))

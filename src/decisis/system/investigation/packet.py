"""Builds the packet that an analyzer sees first: signals, their facts and ends, and related decisions."""

from msgspec.structs import replace

from decisis.records.system.analyses import AnalysisToken, ChangeView, Packet, SignalView
from decisis.records.system.graph import Relation, ends, sha256
from decisis.records.system.signals import Change, InvestigationRequest
from decisis.store.state.graph import Graph, differs
from decisis.system.investigation.related import related_decisions
from decisis.system.investigation.visible_graph import Viewer
from decisis.system.watch.decisions import Decisions

_CHANGES, _RESOURCES, _RELATIONS, _FACETS, _DECISIONS = 500, 100, 250, 250, 64


def build(request: InvestigationRequest, graph: Graph, decisions: Decisions, viewer: Viewer) -> Packet:
    """Return the packet for a request, cut to size, with counts of what was left out.

    It holds no time and nothing of this process, so the same inputs give the same bytes anywhere.
    """
    signals = sorted(request.signals, key=lambda each: each.id)
    relations = [
        each for each in graph.get(each.fact for each in signals).values() if isinstance(each, Relation)
    ]
    # An end that left the graph is dropped from a signal's anchors, and may have come back since.
    first = {anchor for each in signals for anchor in each.anchors[:2]} | {
        end for each in relations for end in ends(each)
    }
    anchors = sorted(
        graph.resources(request.anchors | first).values(), key=lambda each: (each.id not in first, each.id)
    )
    shown = anchors[:_RESOURCES]
    ids = {each.id for each in shown}
    facets = [facet for each in shown for facet in viewer.facets(each)]
    changes = sorted({(each.id, each.verb) for each in request.changes if not _changes_only_operations(each)})
    concerning = related_decisions(decisions, shown, graph)
    excess = {
        "changes": len(changes) - _CHANGES,
        "resources": len(anchors) - _RESOURCES,
        "facets": len(facets) - _FACETS,
        "decisions": len(concerning) - _DECISIONS,
    }
    return Packet(
        graph_digest=graph.digest,
        first_seq=request.first_seq,
        last_seq=request.last_seq,
        topology_change=request.topology,
        signals=tuple(
            SignalView(s.id, s.risk, s.reasons, tuple(a for a in s.anchors if a in ids), s.fact)
            for s in signals
        ),
        changes=tuple(ChangeView(*each) for each in changes[:_CHANGES]),
        resources=tuple(map(viewer.resource, shown)),
        facts=(*map(viewer.relation, relations[:_RELATIONS]), *facets[:_FACETS]),
        decisions=tuple(concerning[:_DECISIONS]),
        omitted={name: over for name, over in excess.items() if over > 0},
    )


def token_of(packet: Packet) -> AnalysisToken:
    """Return the token that ties tool calls to this packet and its graph. Its id is the packet's hash."""
    return AnalysisToken(f"analysis:sha256:{sha256(packet)}", packet.graph_digest)


def _changes_only_operations(change: Change) -> bool:
    before, after = change.before, change.after
    if not isinstance(before, Relation) or not isinstance(after, Relation):
        return False
    return not differs(replace(before, operations=()), replace(after, operations=()))

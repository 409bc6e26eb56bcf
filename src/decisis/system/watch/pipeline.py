"""Reads the outbox one window at a time. A window's results and the cursor commit together."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from decisis.records.system.graph import Decision, Guard, Relation, Resource, at_least, ends, sha256
from decisis.records.system.signals import (
    DECISION_APPLIES,
    Change,
    Checkpoint,
    InvestigationRequest,
    Moment,
    Sighting,
    Signal,
    Topology,
    Window,
)
from decisis.store.state.queue import REQUEST_CHANGES, REQUEST_HISTORY, REQUEST_SIGNALS
from decisis.store.state.state import State
from decisis.system.watch.decisions import Decisions
from decisis.system.watch.describe_facts import describe, display_name, places_of
from decisis.system.watch.detector import detect
from decisis.system.watch.guards import Enforcer
from decisis.system.watch.invalidation import invalidate
from decisis.system.watch.snapshots import Snapshots


def follow_ledger(state: State, decisions: Decisions, now: datetime) -> None:
    """Bring the graph's decisions and guards into line with the ledger, and append the changes.

    A pull or a switch of branch adds only its net difference to the outbox.
    """
    changes = state.graph.replace(decisions.facts(), Decision, Guard)
    state.outbox.append(changes, state.graph.digest, now)


def process_next_window(state: State, decisions: Decisions, now: datetime) -> None:
    """Read and evaluate the next window, if there is one. Call it inside a transaction."""
    if window := read_window(state, now):
        evaluate(state, window, decisions, now)


def retry_failed_guards(state: State, decisions: Decisions, now: datetime) -> None:
    """Test guards again on the cases where they failed, and store any signals."""
    with state.database.transaction():
        enforcer = Enforcer(state, decisions, state.outbox.cursor, now)
        enforcer.retry()
        state.signals.add(enforcer.signals, now)


def read_window(state: State, now: datetime) -> Window | None:
    """Return the rows up to the next checkpoint, or None if the watcher has caught up.

    If rows are missing, or do not lead to the checkpoint's digest, nothing is guessed: the window is a
    rebase, the net difference between the watcher's copy and the graph.
    """
    cursor, head = state.outbox.cursor, state.outbox.head
    if cursor >= head:
        return None
    if checkpoint := state.outbox.next_checkpoint():
        rows = state.outbox.between(cursor, checkpoint.seq)
        changes = [row for row in rows if isinstance(row, Change)]
        if len(rows) == checkpoint.seq - cursor and state.seen.digest_after(changes) == checkpoint.digest:
            return Window(cursor, checkpoint, changes, [row for row in rows if isinstance(row, Sighting)])
    checkpoint = Checkpoint(head, state.graph.digest, now, first_sight=not state.seen.has_resources())
    return Window(cursor, checkpoint, state.seen.difference_to(state.graph), rebase=True)


def evaluate(state: State, window: Window, decisions: Decisions, now: datetime) -> None:
    """Apply a window to the watcher's graph, store what it gives, and advance the cursor.

    That is signals, findings, history and requests for investigations. Call it inside a transaction.
    """
    state.seen.apply(window.changes)
    snapshots = Snapshots(state.seen, window.changes)
    enforcer = Enforcer(state, decisions, window.checkpoint.seq, now)
    enforcer.enforce(snapshots)
    novel = detect(window, snapshots, decisions)
    state.signals.add([*enforcer.signals, *novel], now)
    state.history.add_sightings(window.sightings)
    state.history.add_moments(list(_moments(window, snapshots)))
    invalidate(state, window, decisions)
    for group in _groups([signal for signal in novel if at_least(signal.risk, "medium")]):
        state.queue.enqueue(_request(state, window, snapshots, group))
    state.outbox.advance(window.checkpoint.seq)


def _moments(window: Window, snapshots: Snapshots) -> Iterator[Moment]:
    """Yield a line of the timeline for each change. The first sight of a source gives none."""
    for change in () if window.checkpoint.first_sight else window.changes:
        if case := snapshots.case_of(change):
            fact, altered = case.fact, change.before and change.after
            summary = (
                f"{display_name(fact)} changed" if altered and isinstance(fact, Resource) else describe(case)
            )
            key = f"event:{sha256((fact.id, window.checkpoint.seq))[:16]}"
            yield Moment(key, window.checkpoint.at, ends(fact), summary, places_of(fact)[:2])


def _groups(signals: Sequence[Signal]) -> Iterator[list[Signal]]:
    """Group the signals that share an anchor, as far as a request has room."""
    groups: list[list[Signal]] = []
    open_at: dict[str, list[Signal]] = {}
    for signal in signals:
        near = (open_at[anchor] for anchor in signal.anchors if anchor in open_at)
        if (group := next((each for each in near if len(each) < REQUEST_SIGNALS), None)) is None:
            groups.append(group := [])
        group.append(signal)
        open_at |= dict.fromkeys(signal.anchors, group)
    return iter(groups)


def _request(
    state: State, window: Window, snapshots: Snapshots, signals: list[Signal]
) -> InvestigationRequest:
    anchors = {anchor for signal in signals for anchor in signal.anchors}
    wanted = dict.fromkeys([*(signal.fact for signal in signals), *sorted(anchors)])
    return InvestigationRequest(
        signals=tuple(signals),
        first_seq=window.cursor + 1,
        last_seq=window.checkpoint.seq,
        topology=_topology(window, signals),
        changes=tuple(filter(None, map(snapshots.changes.get, wanted)))[:REQUEST_CHANGES],
        moments=tuple(state.history.moments(anchors, REQUEST_HISTORY)),
        baselines=tuple(state.history.baselines(anchors, REQUEST_HISTORY)),
    )


def _topology(window: Window, signals: list[Signal]) -> Topology:
    """Return whether the window added or removed any resource or relation.

    It is `unknown` after a rebase, and `unchanged` if the signals come only from decisions.
    """
    if window.rebase:
        return "unknown"
    if all(DECISION_APPLIES in signal.reasons for signal in signals):
        return "unchanged"
    facts = ((change.after or change.before, change.verb) for change in window.changes)
    if any(isinstance(fact, Resource | Relation) and verb != "changed" for fact, verb in facts):
        return "changed"
    return "unchanged"

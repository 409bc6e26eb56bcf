"""Runs the queue's jobs, apart from detection, so that an analyzer that fails costs only a retry."""

import traceback
from collections.abc import Sequence
from datetime import timedelta

from msgspec.structs import replace

from decisis.records.errors import DecisisError, StoreError
from decisis.records.system.analyses import Analysis
from decisis.records.system.graph import at_least, fingerprint, sha256
from decisis.records.system.signals import InvestigationRequest, Signal, short_hash
from decisis.store.state.graph import Graph
from decisis.store.state.queue import Job
from decisis.store.state.state import State
from decisis.system.investigation import recording
from decisis.system.investigation.inquiry import Analyzer
from decisis.system.investigation.investigator import investigate
from decisis.system.investigation.related import related_decisions
from decisis.system.watch.decisions import Decisions
from decisis.system.watch.system import System

LEASE = timedelta(minutes=20)
ATTEMPTS = 5
FIRST_BACKOFF = timedelta(seconds=30)
BUDGET_WAIT = timedelta(minutes=1)


class Worker:
    """A runner of queued investigations, which applies sampling, the hourly budget and retries."""

    def __init__(
        self, system: System, state: State, analyzer: Analyzer, sample_rate: float, per_hour: int
    ) -> None:
        """Set the share of medium-risk signals to investigate, and the hourly budget, 0 for no limit."""
        self._system, self._state, self._analyzer = system, state, analyzer
        self._sample_rate, self._per_hour = sample_rate, per_hour
        self._now = system.core.store.now

    def step(self) -> bool:
        """Claim and run one job, and return whether one was due.

        A job that fails is postponed with its error. Raises StoreError.
        """
        state, now = self._state, self._now()
        if (job := state.queue.claim(now, now + LEASE)) is None:
            return False
        if job.attempts > ATTEMPTS:
            self._fail(job, "its worker stopped every time")
            return True
        try:
            with state.pinned() as pinned:
                self._run(job, pinned)
        except KeyboardInterrupt:
            state.queue.postpone(job, now, None)
            raise
        except StoreError:
            raise
        except DecisisError as error:
            self._fail(job, str(error))
        except Exception as error:  # noqa: BLE001 (the job's boundary: it is recorded, and shown as a failure)
            # Record the place and not the message, which may quote what the analyzer was reading.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            self._fail(
                job, f"the analyzer crashed with {type(error).__name__} in {frame.name}, line {frame.lineno}"
            )
        return True

    def _run(self, job: Job, pinned: State) -> None:
        """Investigate a job's signals, but for those to skip, and store the outcome in one transaction."""
        state, request = self._state, job.request
        keys = _duplicate_keys(request.signals, pinned.seen, self._system)
        skipped = self._skip_reasons(request, keys, pinned.seen)
        live = _without_missing_anchors(
            pinned.seen, [each for each in request.signals if each.id not in skipped]
        )
        if live and self._is_over_budget():
            if request.insists or job.error or any(at_least(each.risk, "high") for each in live):
                state.queue.postpone(job, self._now() + BUDGET_WAIT, None)
                return
            skipped, live = skipped | {each.id: "budget" for each in live}, []
        request = replace(request, signals=tuple(live))
        decisions = self._system.decisions
        try:
            analysis, finding = (
                investigate(request, self._analyzer, pinned, decisions, self._now()) if live else (None, None)
            )
        except Exception:
            self._count_unfinished()
            raise
        if analysis and self._decisions_changed(analysis, pinned, decisions):
            self._count_unfinished()
            state.queue.postpone(job, self._now(), None)
            return
        with state.database.transaction():
            if not state.queue.finish(job):
                return
            for key, reason in skipped.items():
                state.signals.set_disposition([key], "skipped", reason)
            answered = recording.record(state, analysis, finding, pinned, self._now()) if analysis else []
            if analysis and recording.is_harmless(analysis):
                state.analyses.mark_harmless([keys[each.id] for each in answered], self._now())
            elif not finding:
                recording.restore_invalidated(state, request.continues, answered)
            if rest := tuple(each for each in live if each not in answered):
                state.queue.enqueue(replace(request, signals=rest, insists=True))
            else:
                recording.resolve_invalidated(state, request.continues)

    def _decisions_changed(self, analysis: Analysis, pinned: State, read: Decisions) -> bool:
        """Return whether the decisions that an analysis read have changed since, or even been purged."""
        self._system.core.store.catch_up()
        if (now := self._system.decisions) is read:
            return False
        retrieved = analysis.retrieved_entries
        anchors = list(pinned.seen.resources(each.id for each in analysis.packet.resources).values())
        current, shown = related_decisions(now, anchors, pinned.seen), analysis.packet.decisions
        cut = current[: len(shown)] if "decisions" in analysis.packet.omitted else current
        return tuple(cut) != shown or len(now.standing(retrieved)) < len(retrieved)

    def _skip_reasons(
        self, request: InvestigationRequest, keys: dict[str, str], graph: Graph
    ) -> dict[str, str]:
        """Return why each signal that needs no investigation is skipped, by its id."""
        present = graph.get(key for each in request.signals for key in (each.fact, *each.anchors))
        harmless = self._state.analyses.harmless_in_last_hour(keys.values(), self._now())
        skipped = {}
        for each in request.signals:
            if not present.keys() & each.anchors or (each.change != "removed" and each.fact not in present):
                skipped[each.id] = "stale"
            elif request.insists:
                continue
            elif each.risk == "medium" and int(short_hash(each.id), 16) / 16**8 >= self._sample_rate:
                skipped[each.id] = "sampled"
            elif keys[each.id] in harmless:
                skipped[each.id] = "duplicate"
        return skipped

    def _count_unfinished(self) -> None:
        with self._state.database.transaction():
            self._state.analyses.add_unfinished(self._now())

    def _is_over_budget(self) -> bool:
        return 0 < self._per_hour <= self._state.analyses.count_in_last_hour(self._now())

    def _fail(self, job: Job, error: str) -> None:
        """Postpone a failed job, for longer each time, or give it up after its last attempt."""
        last = job.attempts >= ATTEMPTS
        until = None if last else self._now() + FIRST_BACKOFF * 4 ** (job.attempts - 1)
        note = (
            f"{error} (given up; `decisis watch --retry` tries again)"
            if last
            else f"{error} (it will be tried again)"
        )
        with self._state.database.transaction():
            if self._state.queue.postpone(job, until, note):
                self._state.signals.set_disposition(
                    [each.id for each in job.request.signals], "failed" if last else "queued", note
                )


def _without_missing_anchors(graph: Graph, signals: Sequence[Signal]) -> list[Signal]:
    present = graph.resources(anchor for each in signals for anchor in each.anchors)
    return [replace(each, anchors=tuple(a for a in each.anchors if a in present)) for each in signals]


def _duplicate_keys(signals: Sequence[Signal], graph: Graph, system: System) -> dict[str, str]:
    """Return for each signal a hash that stays the same only while its facts and the ledger do."""
    facts = {
        key: fingerprint(fact)
        for key, fact in graph.get(k for s in signals for k in (s.fact, *s.anchors)).items()
    }
    ledger = system.decisions.digest
    return {
        s.id: sha256((s.risk, s.reasons, s.fact, [facts.get(k) for k in (s.fact, *s.anchors)], ledger))
        for s in signals
    }

"""Drains the queue, apart from detection: an analyzer that fails costs a retry and nothing else."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from msgspec.structs import replace

from decisis.investigation.inquiry import Analyzer
from decisis.investigation.investigator import investigate
from decisis.records.analyses import Analysis
from decisis.records.errors import DecisisError, StoreError
from decisis.records.graph import at_least, canonical, fingerprint, sha256
from decisis.records.signals import Finding, Request, Signal, short_id
from decisis.records.text import shorten
from decisis.store.graph import Graph
from decisis.store.queue import Job
from decisis.store.state import State
from decisis.watch import grounds
from decisis.watch.decisions import decision_id
from decisis.watch.system import System

LEASE = timedelta(minutes=20)
ATTEMPTS = 5
FIRST_BACKOFF = timedelta(seconds=30)
BUDGET_WAIT = timedelta(minutes=1)


class Worker:
    def __init__(
        self, system: System, state: State, analyzer: Analyzer, sample_rate: float, per_hour: int
    ) -> None:
        """With `per_hour` at 0 there is no budget."""
        self._system, self._state, self._analyzer = system, state, analyzer
        self._sample_rate, self._per_hour = sample_rate, per_hour
        self._now = system.desk.store.now

    def step(self) -> bool:
        """Deal with one job. False if none is due."""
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
            self._fail(job, f"the analyzer crashed with {type(error).__name__}")
        return True

    def _run(self, job: Job, pinned: State) -> None:
        state, request = self._state, job.request
        keys = _keys(request.signals, pinned.seen, self._system)
        skipped = self._skips(request, keys, pinned.seen)
        live = _within(pinned.seen, [each for each in request.signals if each.id not in skipped])
        if live and self._is_over_budget():
            if request.insists or any(at_least(each.risk, "high") for each in live):
                state.queue.postpone(job, self._now() + BUDGET_WAIT, None)
                return
            skipped, live = skipped | {each.id: "budget" for each in live}, []
        request = replace(request, signals=tuple(live))
        result = (
            investigate(request, self._analyzer, pinned, self._system.decisions, self._now())
            if live
            else None
        )
        with state.database.transaction():
            if not state.queue.finish(job):
                return
            for key, reason in skipped.items():
                state.signals.dispose([key], "skipped", reason)
            rest = self._record(*result, keys, pinned) if result else []
            if rest:
                state.queue.enqueue(replace(request, signals=tuple(rest), insists=True))
                return
            for old in state.findings.get(request.continues):
                if old.status == "invalidated":
                    state.findings.close(old, "resolved", "a second look found no cause for it")

    def _skips(self, request: Request, keys: dict[str, str], graph: Graph) -> dict[str, str]:
        present = graph.get(key for each in request.signals for key in (each.fact, *each.anchors))
        cleared = self._state.analyses.cleared_in_last_hour(keys.values(), self._now())
        skipped = {}
        for each in request.signals:
            if not present.keys() & each.anchors or (each.change != "removed" and each.fact not in present):
                skipped[each.id] = "stale"
            elif request.insists:
                continue
            elif each.risk == "medium" and int(short_id(each.id), 16) / 16**8 >= self._sample_rate:
                skipped[each.id] = "sampled"
            elif keys[each.id] in cleared:
                skipped[each.id] = "duplicate"
        return skipped

    def _is_over_budget(self) -> bool:
        return 0 < self._per_hour <= self._state.analyses.in_last_hour(self._now())

    def _record(
        self, analysis: Analysis, finding: Finding | None, keys: dict[str, str], pinned: State
    ) -> list[Signal]:
        """Returns the signals that still need an answer: one assessment makes one finding."""
        state, signals = self._state, analysis.signals
        facts = {each.fact for each in signals if finding and each.id in finding.signals}
        done = [each for each in signals if not finding or each.fact in facts]
        quoted = [
            *analysis.packet.decisions,
            *(d for use in analysis.calls if use.result for d in use.result.decisions),
        ]
        subjects = [*(each.id for each in done), *(each.id for each in quoted)]
        if finding and (known := self._known(finding)):
            note = f"the same as finding {short_id(known.id)}"
        elif finding:
            note = f"finding {short_id(finding.id)}"
            subjects.append(finding.id)
        else:
            note, known = _unpromoted(analysis), None
        if len(self._system.decisions.standing(each.id for each in quoted)) < len(
            {each.id for each in quoted}
        ):
            return list(
                signals
            )  # A decision was withdrawn meanwhile, perhaps purged. Its words must not be kept.
        state.analyses.add(canonical(analysis), subjects, self._now())
        gap = _gap(analysis)
        state.signals.dispose([each.id for each in done], "unjudged" if gap else "investigated", gap or note)
        if finding and not known:
            self._open(finding, [each for each in done if each.id in finding.signals], pinned)
        elif analysis.assessment and analysis.assessment.decision == "no_finding":
            state.analyses.clear([keys[each.id] for each in done], self._now())
        return [each for each in signals if each not in done]

    def _known(self, finding: Finding) -> Finding | None:
        """An open finding with the same cause, or a guard's for the same fact and decision."""
        for each in self._state.findings.all(open_only=True):
            guarded = each.guard and each.facts == finding.facts and set(finding.entries) <= set(each.entries)
            if guarded or each.cause == finding.cause:
                return each
        return None

    def _open(self, finding: Finding, signals: Sequence[Signal], pinned: State) -> None:
        state = self._state
        ground = {*finding.resources, *finding.facts, *map(decision_id, finding.entries)}
        state.findings.open(finding, signals, ground)
        if _ground(pinned.seen, ground) != _ground(state.seen, ground):
            grounds.reopen(state, finding, state.outbox.cursor)

    def _fail(self, job: Job, error: str) -> None:
        last = job.attempts >= ATTEMPTS
        until = None if last else self._now() + FIRST_BACKOFF * 4 ** (job.attempts - 1)
        note = (
            f"{error} (given up; `decisis watch --retry` tries again)"
            if last
            else f"{error} (it will be tried again)"
        )
        with self._state.database.transaction():
            if self._state.queue.postpone(job, until, note):
                self._state.signals.dispose(
                    [each.id for each in job.request.signals], "failed" if last else "queued", note
                )


def _within(graph: Graph, signals: Sequence[Signal]) -> list[Signal]:
    present = graph.resources(anchor for each in signals for anchor in each.anchors)
    return [replace(each, anchors=tuple(a for a in each.anchors if a in present)) for each in signals]


def _keys(signals: Sequence[Signal], graph: Graph, system: System) -> dict[str, str]:
    """A signal is a duplicate only while its facts and the ledger are as they were."""
    facts = {
        key: fingerprint(fact)
        for key, fact in graph.get(k for s in signals for k in (s.fact, *s.anchors)).items()
    }
    ledger = system.decisions.digest
    return {
        s.id: sha256((s.risk, s.reasons, s.fact, [facts.get(k) for k in (s.fact, *s.anchors)], ledger))
        for s in signals
    }


def _ground(graph: Graph, ids: Iterable[str]) -> set[str]:
    return {fingerprint(fact) for fact in (*graph.get(ids).values(), *graph.touching(ids))}


def _unpromoted(analysis: Analysis) -> str:
    cleared = analysis.reason == "model_did_not_select_candidate"
    return "no finding" if cleared else f"no finding, because of {analysis.reason}"


def _gap(analysis: Analysis) -> str | None:
    """Why the lack of a finding says nothing here."""
    if analysis.reason == "candidate_context_truncated":
        return "the analyzer suspected a problem, but its view of the graph was cut short"
    found = analysis.assessment
    return shorten(found.summary, 200) if found and found.decision == "unsupported" else None

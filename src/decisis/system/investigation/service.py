"""Runs detection and investigation, one after the other or side by side."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec

from decisis.core import Core, resolve
from decisis.records.errors import InputError, Unreachable
from decisis.records.system.analyses import Analysis, Explanation
from decisis.records.system.shares import Options
from decisis.records.system.signals import Failure, InvestigationRequest, Watched
from decisis.store.state.state import State
from decisis.system.investigation.inquiry import Analyzer, Inquiry
from decisis.system.investigation.worker import Worker
from decisis.system.watch.system import System

_LLM_PER_HOUR = 60
_IDLE_SECONDS = 1.0
_PREVIEW = "preview"


def analyzer_for(core: Core) -> Analyzer:
    """Return the analyzer that the settings choose. Raises InputError if that is an LLM and none is set."""
    if core.settings.analyzer == "local":
        from decisis.judge.scorer import Scorer
        from decisis.system.investigation.local_analyzer import LocalAnalyzer

        return LocalAnalyzer(Scorer(core.models.conduct, core.cache))
    if core.llm is None:
        raise InputError("DECISIS_ANALYZER is llm, but DECISIS_LLM names no model.")
    from decisis.system.investigation.llm_analyzer import LlmAnalyzer

    return LlmAnalyzer(core.llm)


def worker_for(system: System, state: State, analyzer: Analyzer | None = None) -> Worker:
    """Return a worker with the sampling rate and the hourly budget that the settings give."""
    settings = system.core.settings
    per_hour = settings.investigations_per_hour
    if per_hour is None:
        per_hour = _LLM_PER_HOUR if settings.analyzer == "llm" else 0
    return Worker(system, state, analyzer or analyzer_for(system.core), settings.sample_rate, per_hour)


def evaluate(
    system: System, *, detect_only: bool, retry: bool = False, analyzer: Analyzer | None = None
) -> Watched:
    """Detect, investigate in this thread until no job is due, and return what is not yet reported.

    With `retry`, failed jobs are due again.
    """
    if (state := _begin(system, retry and not detect_only)) and not detect_only:
        worker = worker_for(system, state, analyzer)
        while worker.step():
            system.core.store.catch_up()
            system.detect()
    return system.take_unreported()


def _begin(system: System, retry_jobs: bool) -> State | None:
    """Run a watch's first detection, which tests failed guards again, and return the state."""
    if (state := system.detect(retry=True)) and retry_jobs:
        state.queue.retry_failed()
    return state


def investigate_one(system: System) -> bool:
    """Run one job from the queue, and return whether one was due."""
    system.core.store.catch_up()
    return (state := system.state) is not None and worker_for(system, state).step()


@contextmanager
def watching(
    system: System, open_core: Callable[[], Core] | None, retry: bool, quiet: bool
) -> Iterator[Callable[[], Watched]]:
    """Yield a function that detects, and returns what is not yet reported.

    Given `open_core`, a thread investigates meanwhile, with a core of its own. With `quiet`, the function
    returns only a failure to reach the store.
    """
    stop, errors, begun = threading.Event(), list[Exception](), False

    def work(core: Core) -> None:
        busy = False
        with closing(core), closing(System(core)) as own:
            while not stop.is_set() and not errors:
                try:
                    busy = investigate_one(own)
                except Unreachable:
                    busy = False  # `poll` reports it.
                except Exception as error:  # noqa: BLE001 (the thread's boundary: `poll` raises it)
                    errors.append(error)
                stop.wait(0 if busy else _IDLE_SECONDS)

    def poll() -> Watched:
        nonlocal begun
        if errors:
            raise errors[0]
        try:
            system.core.store.catch_up()
            if not begun:
                _begin(system, retry)
                begun = True
            system.detect()
            return Watched() if quiet else system.take_unreported()
        except Unreachable as error:
            return Watched(failures=[Failure("store", f"{str(error).rstrip('.')}; trying again")])

    thread = (
        threading.Thread(target=work, args=(open_core(),), name="decisis-worker", daemon=True)
        if open_core
        else None
    )
    if thread:
        thread.start()
    try:
        yield poll
    finally:
        stop.set()
        if thread:
            # A worker that is still waiting for its model is left behind, and its lease runs out.
            thread.join(2)


def preview(core: Core, paths: Sequence[Path], base: str, options: Options, detect_only: bool) -> Watched:
    """Return the signals and findings that the working tree adds to the commit `base`.

    It works in memory. The base is investigated too, so that what it already breaks is not blamed on the
    change.
    """
    from decisis.system.watch.commits import read_both

    before, after = read_both(core.working_tree, paths, base, options)
    for warning in (*before.warnings, *after.warnings):
        core.progress.notice(f"Warning: {warning}")
    # Nothing is left for later here, so nothing may be sampled away or wait for a budget.
    thorough = replace(core, settings=replace(core.settings, sample_rate=1.0, investigations_per_hour=0))
    with closing(System(thorough, State())) as system:
        system.store_reading(_PREVIEW, before)
        evaluate(system, detect_only=detect_only)
        system.store_reading(_PREVIEW, after)
        return msgspec.structs.replace(evaluate(system, detect_only=detect_only), waiting=0)


def explain(system: System, prefix: str) -> Explanation:
    """Return the signals, the finding and the analysis behind the id of a finding or a signal.

    Raises InputError unless exactly one id starts with the prefix.
    """
    state = system.detect() or State()
    finders = (state.findings.starting_with, state.signals.starting_with)
    key = resolve(prefix.rpartition(":")[2], "finding or signal", *finders)
    finding = system.finding(key) if key.startswith("finding") else None
    filed = state.analyses.latest(key)
    analysis = msgspec.json.decode(filed, type=Analysis) if filed else None
    wanted = finding.signals if finding else (key,)
    signals = state.signals.get(wanted) or list(state.findings.signals_of(finding) if finding else ())
    if finding is None and (made := [each.id for each in state.findings.all() if key in each.signals]):
        finding = system.finding(made[-1])
    return Explanation(signals, finding, analysis)


def serve_tools(system: System, prefix: str) -> None:
    """Serve the tools for a finding or a signal over MCP on stdio, until the client leaves."""
    from decisis.system.investigation import tool_server

    signals = explain(system, prefix).signals
    assert system.state is not None
    with system.state.pinned() as pinned:
        seq = pinned.outbox.cursor
        request = InvestigationRequest(
            signals=tuple(signals), first_seq=seq, last_seq=seq, topology="unknown"
        )
        tool_server.serve(Inquiry(pinned, system.decisions, request, 0))

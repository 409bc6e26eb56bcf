"""Detection and investigation, run one after the other or side by side."""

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
from decisis.records.system.signals import Failure, Request, Watched
from decisis.store.state.state import State
from decisis.system.investigation.inquiry import Analyzer, Inquiry
from decisis.system.investigation.worker import Worker
from decisis.system.watch.system import System

_LLM_PER_HOUR = 60
_IDLE_SECONDS = 1.0
_PREVIEW = "preview"


def analyzer_for(core: Core) -> Analyzer:
    if core.settings.analyzer == "local":
        from decisis.judge.cascade import Cascade
        from decisis.system.investigation.local_analyzer import LocalAnalyzer

        return LocalAnalyzer(Cascade(core.models.conduct, core.cache))
    if core.llm is None:
        raise InputError("DECISIS_ANALYZER is llm, but DECISIS_LLM names no model.")
    from decisis.system.investigation.llm_analyzer import LlmAnalyzer

    return LlmAnalyzer(core.llm)


def worker_for(system: System, state: State, analyzer: Analyzer | None = None) -> Worker:
    settings = system.core.settings
    per_hour = settings.investigations_per_hour
    if per_hour is None:
        per_hour = _LLM_PER_HOUR if settings.analyzer == "llm" else 0
    return Worker(system, state, analyzer or analyzer_for(system.core), settings.sample_rate, per_hour)


def evaluate(
    system: System, *, detect_only: bool, retry: bool = False, analyzer: Analyzer | None = None
) -> Watched:
    """Detect, then investigate inline until nothing is due."""
    if (state := _begin(system, retry and not detect_only)) and not detect_only:
        worker = worker_for(system, state, analyzer)
        while worker.step():
            system.core.store.catch_up()
            system.detect()
    return system.news()


def _begin(system: System, revive: bool) -> State | None:
    if (state := system.detect(retry=True)) and revive:
        state.queue.revive()
    return state


def investigate_one(system: System) -> bool:
    """False if no job is due."""
    system.core.store.catch_up()
    return (state := system.state) is not None and worker_for(system, state).step()


@contextmanager
def watching(
    system: System, another: Callable[[], Core] | None, retry: bool, quiet: bool
) -> Iterator[Callable[[], Watched]]:
    """Yields a function that detects and returns the news. A thread investigates at `another` core."""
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
            return Watched() if quiet else system.news()
        except Unreachable as error:
            return Watched(failures=[Failure("store", f"{str(error).rstrip('.')}; trying again")])

    thread = (
        threading.Thread(target=work, args=(another(),), name="decisis-worker", daemon=True)
        if another
        else None
    )
    if thread:
        thread.start()
    try:
        yield poll
    finally:
        stop.set()
        if thread:
            thread.join(2)  # One that is still waiting for its model leaves a lease, which runs out.


def preview(core: Core, paths: Sequence[Path], base: str, options: Options, detect_only: bool) -> Watched:
    """The base is investigated too, so that what it already breaks is not laid on the change."""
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
    from decisis.system.investigation import tool_server

    signals = explain(system, prefix).signals
    assert system.state is not None
    with system.state.pinned() as pinned:
        seq = pinned.outbox.cursor
        request = Request(signals=tuple(signals), first_seq=seq, last_seq=seq, topology="unknown")
        tool_server.serve(Inquiry(pinned, system.decisions, request, 0))

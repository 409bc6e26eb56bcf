"""The half of a Ledger that is about the running system."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from decisis.core import Core
from decisis.records.errors import InputError
from decisis.records.results import (
    Lag,
)
from decisis.records.system.graph import Guard, GuardKind, Risk

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from decisis.records.system.analyses import Explanation
    from decisis.records.system.shares import Options
    from decisis.records.system.signals import (
        Acknowledged,
        Findings,
        Guarded,
        Observed,
        Signal,
        SystemGraph,
        Watched,
    )
    from decisis.system.watch.system import System

T = TypeVar("T")
StrPath = str | os.PathLike[str]


class SystemMethods:
    def __init__(self, make_core: Callable[[], Core]) -> None:
        self._make_core, self._core = make_core, make_core()
        self._system: System | None = None

    def observe(
        self,
        *paths: StrPath,
        source: str,
        namespace: str | None = None,
        profiles: Sequence[str] = (),
        env_files: Sequence[StrPath] = (),
    ) -> "Observed":
        """Read manifests, Compose files, traces or graph lines as one source's share: all, or none."""
        return self._watched().observe(_paths(paths), source, _options(namespace, profiles, env_files))

    def observe_text(self, text: str, *, source: str, namespace: str | None = None) -> "Observed":
        """The same for Kubernetes objects or graph lines in a string. It reads no file."""
        return self._watched().observe_text(text, source, _options(namespace, (), ()))

    def observe_spans(self, request: bytes, *, source: str, protobuf: bool = False) -> "Observed":
        """The same for one OTLP request. Its spans meet those of the source's earlier requests."""
        return self._watched().observe_spans(request, source, protobuf)

    def lag(self) -> Lag:
        return self._watched().lag()

    def forget(self, source: str) -> "Observed":
        return self._watched().forget(source)

    def graph(self) -> "SystemGraph":
        return self._watched().graph()

    def guard(
        self,
        entry: str,
        *,
        no_call: tuple[str, str] | None = None,
        only_caller: tuple[str, str] | None = None,
        not_public: str | None = None,
        cel: str | None = None,
        severity: Risk = "high",
        shadow: bool = False,
    ) -> "Guarded":
        """Attach one rule to an entry, and check it against the graph as it stands."""
        rules: dict[GuardKind, Sequence[str] | None]
        rules = {"no-call": no_call, "only-caller": only_caller, "not-public": not_public, "cel": cel}
        given = [(kind, listed(rule)) for kind, rule in rules.items() if rule is not None]
        if len(given) != 1:
            raise InputError("A guard has exactly one rule: no-call, only-caller, not-public or cel.")
        return self._watched().guard(entry, *given[0], severity, shadow)

    def guards(self, entry: str | None = None) -> list[Guard]:
        """Those in force, or those of one entry."""
        guards = self._watched().decisions.guards.values()
        wanted = entry and self._core.entry(entry).id
        return [guard for guard in guards if not wanted or guard.entry == wanted]

    def remove_guard(self, id: str) -> "Guarded":
        return self._watched().unguard(id)

    def watch(self, *, detect_only: bool = False, retry: bool = False) -> "Watched":
        """Catch up, and return what no watch has returned before. `retry` revives failed investigations."""
        from decisis.system.investigation.service import evaluate

        return evaluate(self._watched(), detect_only=detect_only, retry=retry)

    def watching(
        self, *, detect_only: bool = False, retry: bool = False, quiet: bool = False
    ) -> "AbstractContextManager[Callable[[], Watched]]":
        """Gives a function to call in a loop. It only detects, while a thread investigates.

        A `quiet` one returns only failures, and leaves the news for another watch.
        """
        from decisis.system.investigation.service import watching

        return watching(self._watched(current=False), None if detect_only else self._make_core, retry, quiet)

    def preview(
        self,
        *paths: StrPath,
        base: str,
        namespace: str | None = None,
        profiles: Sequence[str] = (),
        env_files: Sequence[StrPath] = (),
        detect_only: bool = False,
    ) -> "Watched":
        """The signals and findings that the working tree adds to a git commit. Stores nothing."""
        from decisis.system.investigation.service import preview

        return preview(
            self._current(), _paths(paths), base, _options(namespace, profiles, env_files), detect_only
        )

    def signals(self) -> "list[Signal]":
        return self._watched().signals()

    def findings(self, *, all: bool = False) -> "Findings":
        """The open and acknowledged findings, or `all` of them. Detection catches up first."""
        return self._watched().findings(all)

    def acknowledge(self, finding: str, reason: str) -> "Acknowledged":
        """Accept a finding, and any later one with the same cause."""
        return self._watched().acknowledge(finding, reason)

    def explain(self, id: str) -> "Explanation":
        """The trail behind a finding or a signal."""
        from decisis.system.investigation.service import explain

        return explain(self._watched(), id)

    def serve_tools(self, id: str) -> None:
        """Serve the investigator's tools for a finding or a signal over MCP on stdio."""
        from decisis.system.investigation.service import serve_tools

        serve_tools(self._watched(), id)

    def _watched(self, *, current: bool = True) -> "System":
        from decisis.system.watch.system import System

        self._system = self._system or System(self._core)
        if current:
            self._core.refresh()
        return self._system

    def _current(self) -> Core:
        self._core.refresh()
        return self._core


def listed(texts: str | Sequence[T]) -> Sequence[str | T]:
    return [texts] if isinstance(texts, str) else texts


def _paths(paths: Sequence[StrPath]) -> list[Path]:
    if not paths:
        raise InputError("Name at least one file or folder.")
    return [Path(path) for path in paths]


def _options(namespace: str | None, profiles: Sequence[str], env_files: Sequence[StrPath]) -> "Options":
    from decisis.records.system.shares import Options

    return Options(namespace, listed(profiles), [Path(path) for path in env_files])

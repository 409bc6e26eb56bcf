"""Holds the methods of Ledger that concern the running system."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from decisis.ledger.arguments import StrPath, listed
from decisis.ledger.internals import Internals
from decisis.records.errors import InputError
from decisis.records.system.graph import Guard, GuardKind, Risk

if TYPE_CHECKING:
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


class SystemMethods:
    """Observes the running system, guards it, and reports where it breaks a decision."""

    internal: Internals

    def observe(
        self,
        *paths: StrPath,
        source: str,
        namespace: str | None = None,
        profiles: Sequence[str] = (),
        env_files: Sequence[StrPath] = (),
    ) -> "Observed":
        """Read manifests, Compose files, traces or graph lines as the share of the graph named `source`.

        Manifests replace that share, and traces add to it.

        Raises InputError if any file cannot be read, in which case nothing is stored, and StoreError.
        """
        system = self.internal.fresh_system()
        return system.observe(_paths(paths), source, _options(namespace, profiles, env_files))

    def forget(self, source: str) -> "Observed":
        """Remove a source's share of the graph. Raises InputError for an unknown source, and StoreError."""
        return self.internal.fresh_system().forget(source)

    def graph(self) -> "SystemGraph":
        """Return the system's resources and relations. Raises StoreError."""
        return self.internal.fresh_system().graph()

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
        """Attach one rule to an entry, and check it against the graph as it stands.

        A `shadow` guard raises signals but no findings.

        Raises InputError for an unknown entry or unless exactly one valid rule is given, and StoreError.
        """
        rules: dict[GuardKind, Sequence[str] | None]
        rules = {"no-call": no_call, "only-caller": only_caller, "not-public": not_public, "cel": cel}
        given = [(kind, listed(rule)) for kind, rule in rules.items() if rule is not None]
        if len(given) != 1:
            raise InputError("A guard has exactly one rule: no-call, only-caller, not-public or cel.")
        return self.internal.fresh_system().guard(entry, *given[0], severity, shadow)

    def guards(self, entry: str | None = None) -> list[Guard]:
        """Return the guards in force, or those of one entry.

        Raises InputError for an unknown entry, and StoreError.
        """
        guards = self.internal.fresh_system().decisions.guards.values()
        wanted = entry and self.internal.core.entry(entry).id
        return [guard for guard in guards if not wanted or guard.entry == wanted]

    def remove_guard(self, id: str) -> "Guarded":
        """Remove a guard, which ends its findings. Raises InputError for an unknown id, and StoreError."""
        return self.internal.fresh_system().unguard(id)

    def watch(self, *, detect_only: bool = False, retry: bool = False) -> "Watched":
        """Detect and investigate until caught up, and return the signals and findings that are new.

        With `retry`, failed investigations are tried again.

        Raises InputError if the analyzer is set to an LLM and none is configured, and StoreError.
        """
        from decisis.system.investigation.service import evaluate

        return evaluate(self.internal.fresh_system(), detect_only=detect_only, retry=retry)

    def preview(
        self,
        *paths: StrPath,
        base: str,
        namespace: str | None = None,
        profiles: Sequence[str] = (),
        env_files: Sequence[StrPath] = (),
        detect_only: bool = False,
    ) -> "Watched":
        """Return the signals and findings that the working tree adds to a git commit. Stores nothing.

        Raises InputError for an unknown commit or an unreadable file, and StoreError.
        """
        from decisis.system.investigation.service import preview

        core = self.internal.fresh_core()
        return preview(core, _paths(paths), base, _options(namespace, profiles, env_files), detect_only)

    def signals(self) -> "list[Signal]":
        """Return the signals that detection has raised. Raises StoreError."""
        return self.internal.fresh_system().signals()

    def findings(self, *, all: bool = False) -> "Findings":
        """Return the open and acknowledged findings, or `all` of them. Detection catches up first.

        Raises StoreError.
        """
        return self.internal.fresh_system().findings(all)

    def acknowledge(self, finding: str, reason: str) -> "Acknowledged":
        """Accept a finding, and any later one with the same cause.

        Raises InputError for an unknown id or an empty reason, and StoreError.
        """
        return self.internal.fresh_system().acknowledge(finding, reason)

    def explain(self, id: str) -> "Explanation":
        """Return the evidence and the analysis behind a finding or a signal.

        Raises InputError for an unknown id, and StoreError.
        """
        from decisis.system.investigation.service import explain

        return explain(self.internal.fresh_system(), id)


def _paths(paths: Sequence[StrPath]) -> list[Path]:
    if not paths:
        raise InputError("Name at least one file or folder.")
    return [Path(path) for path in paths]


def _options(namespace: str | None, profiles: Sequence[str], env_files: Sequence[StrPath]) -> "Options":
    from decisis.records.system.shares import Options

    return Options(namespace, listed(profiles), [Path(path) for path in env_files])

"""Keeps a ledger of a team's decisions, and notices when two of them disagree."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from decisis.consolidation.consolidator import Consolidator
    from decisis.ledger.ledger import Ledger
    from decisis.records.entries import Conflict, Entry, Hit, Question
    from decisis.records.errors import DecisisError, InputError, StoreError
    from decisis.records.progress import Progress
    from decisis.records.results import Audit, Checked, Comparison, Preflight, Report, Written

__all__ = [
    "Audit",
    "Checked",
    "Comparison",
    "Conflict",
    "Consolidator",
    "DecisisError",
    "Entry",
    "Hit",
    "InputError",
    "Ledger",
    "Preflight",
    "Progress",
    "Question",
    "Report",
    "StoreError",
    "Written",
]

# Searched in order, so that a record or an error is found without loading the ledger and numpy.
_HOMES = (
    "records.errors",
    "records.entries",
    "records.results",
    "records.progress",
    "consolidation.consolidator",
    "ledger.ledger",
)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'decisis' has no attribute {name!r}")
    modules = (import_module(f"decisis.{home}") for home in _HOMES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))

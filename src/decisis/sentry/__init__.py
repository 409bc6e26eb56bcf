"""Statements in; a report and questions out."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = [
    "answering",
    "auditing",
    "branches",
    "browsing",
    "capture",
    "changes",
    "checking",
    "exporting",
    "history",
    "intake",
    "purging",
    "questions",
]

if TYPE_CHECKING:
    from decisis.sentry import (
        answering,
        auditing,
        branches,
        browsing,
        capture,
        changes,
        checking,
        exporting,
        history,
        intake,
        purging,
        questions,
    )
else:

    def __getattr__(name: str) -> ModuleType:
        """A part loads on first use, so that a search does not pay for the judge and the readers."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(f"{__name__}.{name}")

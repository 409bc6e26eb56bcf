"""Holds `Material`, which is what a write or a check is given."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from decisis.records.documents import Document, Skipped, Statement

if TYPE_CHECKING:
    from decisis.readers.minutes.read_minutes import Minutes


@dataclass
class Material:
    """The documents and statements that some paths hold, and the files that were skipped."""

    documents: list[Document] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    """Every file that gave nothing, templates and indexes too."""
    minutes: dict[str, "Minutes"] = field(default_factory=dict)
    unread: list[Skipped] = field(default_factory=list)
    """The files that should hold decisions, and could not be read in full."""
    folders: list[str] = field(default_factory=list)
    """The folders that were named, or whose every record was."""

    @property
    def warnings(self) -> list[str]:
        """What the readers warned of, each once."""
        read: list[Document | Statement] = [*self.documents, *self.statements]
        return list(dict.fromkeys(warning for each in read for warning in each.warnings))

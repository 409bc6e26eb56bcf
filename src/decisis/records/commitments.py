"""Holds `Commitment`: one thing that an entry binds the team to."""

from dataclasses import dataclass
from typing import Literal

from decisis.records.entries import Source

CommitmentKind = Literal["tool", "turned_down", "ban", "value", "boundary", "rule"]


@dataclass(frozen=True)
class Commitment:
    """One thing that an entry binds the team to. It is derived from the entry's text, and never stored."""

    kind: CommitmentKind
    """What it lays down.

    `tool`: a tool for a job. `turned_down`: an option that lost. `ban`: something removed or forbidden.
    `value`: an amount. `boundary`: what may call, import or reach what. `rule`: anything else.
    """
    text: str
    """The commitment in words, such as "Sidekiq for background jobs", or else its sentence."""
    claim: str
    """The sentence that it is read from."""
    source: Source | None = None
    """Where that sentence is written, if that is known."""
    tool: str | None = None
    """The catalogue's name for the tool that it is about, if there is one."""
    job: str | None = None
    """The catalogue's name for that tool's job, if it is known."""

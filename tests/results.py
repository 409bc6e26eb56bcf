"""Results that are built by hand, for the tests of what shows them."""

from decisis.records.documents import Skipped
from decisis.records.entries import ClaimConflict, Conflict, Entry, Option, Question, Source
from decisis.records.results import Coverage, LostGuard

LONG_CLAIM = "Logs are kept " + "with care " * 60 + "for 365 days."
CONFLICT = Conflict(
    Entry(id="old", text="Sessions last 30 minutes."),
    Entry(id="new", text="Sessions last 8 hours.", kind="adr"),
    "Sessions last 30 minutes.",
    "Sessions last 8 hours.",
    0.99,
    "30 minutes ≠ 8 hours",
    new_source=Source("docs/b.md", 7),
    more=[ClaimConflict(LONG_CLAIM, "Logs last 7 days.", 0.9, "365 ≠ 7", None, Source("docs/b.md", 9))],
)
_OPTIONS = [Option("keep_both", "Keep both")]
PAIR = Question("q1", "supersession", "Replace?", ["old", "new"], _OPTIONS, conflict=CONFLICT)
BATCH = Question("q2", "batch", "Keep all?", ["old", "new"], _OPTIONS, conflicts=[CONFLICT])
GAP = Skipped("docs/caf\udce9\x1b[2J\n::stop.md", "it has merge markers")
SUMMARY = "Checked 1 statement against 2 records."
COVERAGE = Coverage(SUMMARY, 1, 2, [GAP], unlisted=4)
UNCHECKED = f"{GAP.ref} was not read"
LOST = LostGuard(
    Entry(id="rule", text="The database is private.", kind="rule", sources=[Source("AGENTS.md", 3)]),
    "g4k2mx",
    "not-public db",
)

import pytest

from decisis import Conflict, Entry, Report
from decisis.records.entries import Source
from decisis.records.results import BranchChecked
from decisis.reports.pull_request import annotations, summary, tally
from decisis.reports.sarif import branch_sarif

CHANGED = {"new": "docs/b.md"}
CONFLICT = Conflict(
    Entry(id="old", text="Sessions last 30 minutes."),
    Entry(id="new", text="Sessions last 8 hours.", kind="adr"),
    "Sessions last 30 minutes.",
    "Sessions last 8 hours.",
    0.99,
    "30 minutes ≠ 8 hours",
    new_source=Source("docs/b.md", 7),
)


@pytest.mark.parametrize(
    ("result", "sentence"),
    [
        (BranchChecked(None), "No decision is new or changed"),
        (BranchChecked(None, changed=CHANGED), "No conflict in 1 new or changed decision"),
        (
            BranchChecked(Report(possible=[CONFLICT]), changed=CHANGED),
            "0 conflicts, 1 possible, in 1 new or changed decision",
        ),
        (
            BranchChecked(None, "no model", changed=CHANGED),
            "The check of 1 new or changed decision is incomplete",
        ),
        (
            BranchChecked(Report(conflicts=[CONFLICT]), "no model", changed=CHANGED),
            "The check of 1 new or changed decision is incomplete, and found 1 conflict",
        ),
    ],
)
def test_the_outcome_in_one_sentence(result, sentence):
    assert tally(result) == sentence


def test_a_sure_conflict_is_an_error_and_a_possible_one_a_notice_at_the_changed_line():
    result = BranchChecked(Report(conflicts=[CONFLICT], possible=[CONFLICT]), changed=CHANGED)
    text = "Prior: Sessions last 30 minutes. (old)%0ANew: Sessions last 8 hours. (new, docs/b.md:7)"
    assert annotations(result).splitlines() == [
        f"::error file=docs/b.md,line=7,title=Conflict%3A 30 minutes ≠ 8 hours::{text}",
        f"::notice file=docs/b.md,line=7,title=Possible conflict%3A 30 minutes ≠ 8 hours::{text}",
    ]
    assert [each["level"] for each in branch_sarif(result)["runs"][0]["results"]] == ["error", "note"]


def test_an_incomplete_check_says_so_in_every_format():
    result = BranchChecked(None, "no model", changed=CHANGED)
    assert annotations(result) == "::error title=decisis could not check everything::no model\n"
    assert "**Not fully checked:** ` no model `" in summary(result)
    assert branch_sarif(result)["runs"][0]["invocations"][0]["executionSuccessful"] is False


def test_a_summary_lists_fifty_conflicts_and_counts_the_rest():
    text = summary(BranchChecked(Report(conflicts=[CONFLICT] * 53), changed=CHANGED))
    assert text.count("**Conflict:**") == 50 and "There are 3 more." in text

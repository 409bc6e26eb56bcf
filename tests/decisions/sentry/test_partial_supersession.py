"""A record that is superseded in part, amended, or swept away with all others on its subject."""

import pytest
from helpers import QUOTAS, adr, by_file, now, texts

from decisis.decisions.queries.briefing import Occasion

pytestmark = pytest.mark.scripted_judge
SMALL, LARGE, HUGE = (QUOTAS[0].format(size) for size in (10, 20, 30))
SHORT, LONG = QUOTAS[1].format(14), QUOTAS[1].format(30)


def priors(ledger, text):
    report = ledger.check(text).report
    return [each.prior_claim for each in report.conflicts] if report else []


@pytest.fixture
def partly(ledger):
    adr("adr/0001-limits.md", "Limits", f"1. {SMALL}\n2. {SHORT}", "Accepted (item 1 superseded by ADR 2)")
    adr("adr/0002-exports.md", "Larger exports", LARGE)
    assert not ledger.ingest("adr").questions
    return by_file(ledger, "limits.md"), by_file(ledger, "exports.md")


@pytest.mark.contract
def test_the_part_no_longer_binds_and_the_rest_does(ledger, partly):
    old, new = partly
    assert (old.status, old.partly_superseded_by, old.superseded_by) == ("live", [new.id], [])
    assert [(each.claim, each.by) for each in old.amendments] == [(SMALL, new.id)] and SMALL in old.text
    assert [priors(ledger, text) for text in (LARGE, HUGE, LONG)] == [[], [LARGE], [SHORT]]


def test_a_proposal_ends_no_part(ledger, partly):
    adr("adr/0002-exports.md", "Larger exports", LARGE, "Proposed")
    assert now(ledger, partly[0]).partly_superseded_by == [] and priors(ledger, LARGE) == [SMALL]


def test_show_list_and_the_hook_name_the_later_record(ledger, cli, partly):
    shown = cli("show", partly[0].id).out
    assert "partly superseded" in cli("list").out and "Larger exports" in shown and "no longer binds" in shown
    told = ledger.internal.brief(Occasion("prompt", "when do invitations expire?")).text
    assert (
        "in part replaced by “Larger exports”" in told and "adr/0002-exports.md" in told and SMALL not in told
    )


def test_an_amendment_wins_over_an_older_text_that_it_does_not_name(ledger):
    older = "Invitations to the back office expire after 14 days, as of the time at which they are sent."
    amended = older.replace("14", "30")
    adr("adr/0001-guests.md", "Guests", f"{older}\n\n## Amendment 2025-03-04\n\n{amended}")
    ledger.ingest("adr")
    assert (priors(ledger, amended), priors(ledger, older)) == ([], [amended])
    assert f"Amended on 2025-03-04: {amended}" in ledger.internal.brief(Occasion("prompt", older)).text


@pytest.fixture
def sweeping(ledger):
    adr("adr/0001-size.md", "Export size", SMALL, date="2024-01-01")
    adr("adr/0002-guests.md", "Guests", SHORT, date="2024-02-01")
    adr("adr/0003-format.md", "File format", "Exports are written as CSV.", date="2024-03-01")
    adr(
        "adr/0004-new.md",
        "Streaming",
        f"{LARGE} This supersedes all prior ADRs on exports.",
        date="2025-01-01",
    )


@pytest.mark.contract
@pytest.mark.parametrize("check", [True, False])
def test_superseding_all_on_a_subject_is_one_question_and_retires_nothing(ledger, sweeping, check):
    [question] = ledger.ingest("adr", check=check).questions
    assert {each.prior.title for each in question.conflicts} == {"Export size", "File format"}
    assert "Export size" in question.text and "Guests" not in question.text
    assert [each.status for each in ledger.entries()] == ["live"] * 4
    ledger.answer(question.id, "supersede_all")
    assert len(texts(ledger)) == 2 and not ledger.audit().questions


def test_a_candidate_need_not_use_the_subjects_word(ledger):
    cookies = "Users log in with a password and get a session cookie."
    adr("adr/0001-a.md", "Session cookies", cookies, date="2023-01-01")
    adr("adr/0002-b.md", "Database", "Orders are stored in Postgres.", date="2023-02-01")
    adr("adr/0003-c.md", "Keycloak", "This supersedes all prior ADRs on authentication.", date="2024-01-01")
    result = ledger.ingest("adr")
    assert [each.prior.title for each in result.questions[0].conflicts] == ["Session cookies"]
    assert not result.warnings


@pytest.mark.parametrize("command", ["ingest", "add", "audit"])
def test_superseding_all_with_no_candidate_is_said_once(ledger, command):
    adr("adr/0001-size.md", "Export size", SMALL, date="2024-01-01")
    ledger.ingest("adr")
    adr("adr/0002-new.md", "Billing", "This supersedes all prior ADRs on invoicing.", date="2025-01-01")
    [warning] = getattr(ledger, command)(*{"ingest": ["adr"], "add": [SHORT], "audit": []}[command]).warnings
    assert "0002-new.md" in warning and "on invoicing, but none was found" in warning
    assert not ledger.audit().warnings


def test_the_candidates_can_be_ruled_on_one_by_one_and_are_not_asked_about_again(ledger, sweeping):
    [batch] = ledger.ingest("adr").questions
    for question in ledger.answer(batch.id, "review").questions:
        ledger.answer(
            question.id, "supersede" if question.conflict.prior.title == "Export size" else "keep_both"
        )
    assert {each.title for each in ledger.entries()} == {"Guests", "File format", "Streaming"}
    assert not ledger.ingest("adr").questions and not ledger.audit().questions


def test_superseding_all_outlasts_edits_of_the_records(ledger, sweeping):
    ledger.answer(ledger.ingest("adr").questions[0].id, "supersede_all")
    adr("adr/0003-format.md", "File format", "Exports are written as TSV.", date="2024-03-01")
    adr("adr/0004-new.md", "Streaming", "Exports are streamed to S3.", date="2025-01-01")
    assert {each.title for each in ledger.entries()} == {"Guests", "Streaming"} and not ledger.questions()


def test_the_question_waits_only_while_the_record_says_that_it_supersedes_all(ledger, sweeping):
    [batch] = ledger.ingest("adr").questions
    reworded = "Exports are streamed. This supersedes all prior ADRs on exports."
    adr("adr/0004-new.md", "Streaming", reworded, date="2025-01-01")
    assert [each.id for each in ledger.questions()] == [batch.id]
    adr("adr/0004-new.md", "Streaming", LARGE, date="2025-01-01")
    assert not ledger.questions()
    assert [each.conflict.prior.title for each in ledger.audit().questions] == ["Export size"]

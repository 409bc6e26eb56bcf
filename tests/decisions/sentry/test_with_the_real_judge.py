"""A few of the sentry's paths from end to end, with the judge's real model."""

import pytest
from helpers import add, adr, now


def test_a_conflict_in_other_words_raises_a_question(ledger):
    prior = add(ledger, "Customers can check out as guests.")
    [question] = ledger.add("An account is required to check out.").questions
    assert (question.kind, question.entries[0]) == ("supersession", prior.id)


def test_a_parallel_decision_is_silent(ledger):
    prior = add(ledger, "Staging databases are backed up weekly.")
    written = ledger.add("Production databases are backed up hourly.")
    assert not written.questions
    assert [entry.id for entry in written.report.parallel] == [prior.id]


def test_a_likely_answer_settles_an_open_point(ledger):
    waiting = add(ledger, "Support tickets are deleted eventually; when is not decided yet.", open=True)
    [question] = ledger.add("Support tickets are deleted after two years.").questions
    ledger.answer(question.id, "yes")
    assert now(ledger, waiting).status == "live"


@pytest.mark.parametrize(
    ("titles", "sure"),
    [(("Log retention", "Cost savings"), True), (("Orders database", "Analytics database"), False)],
)
def test_titles_are_scopes_unless_one_is_the_claims_subject(ledger, titles, sure):
    for number, title in enumerate(titles, 1):
        adr(f"adr/000{number}-record.md", title, f"Logs are kept for {number}0 days.")
    assert bool(ledger.audit("adr").conflicts) == sure


def test_a_title_that_repeats_its_claim_does_not_hide_a_swap(ledger):
    ledger.ingest(
        adr(
            "adr/0001-jobs.md",
            "use resque for asynchronous tasks",
            "Use Resque for processing asynchronous tasks.",
        )
    )
    [question] = ledger.add("Background jobs run on Solid Queue").questions
    assert question.conflict.prior.kind == "adr"


@pytest.mark.parametrize("ruled_first", [False, True])
def test_a_conflict_on_a_detail_does_not_hide_the_main_one(ledger, ruled_first):
    hosting = "We will deploy our applications as containers on Kubernetes, managed by the platform team."
    old, new = "Logs are kept for 30 days.", "Logs are kept for 90 days."
    adr("adr/0001-a.md", "Host the application on Heroku", f"We will run all services on Heroku.\n\n{old}")
    if ruled_first:
        adr("adr/0002-b.md", "Logs", new)
        ledger.answer(ledger.ingest("adr").questions[0].id, "keep_both")
    adr("adr/0002-b.md", "Host the application on Kubernetes", f"{hosting}\n\n{new}")
    [question] = ledger.ingest("adr").questions
    shown = [each.new_claim for each in (question.conflict, *question.conflict.more)]
    assert any("Kubernetes" in claim for claim in shown) and (new in shown) != ruled_first
    assert not ledger.answer(question.id, "keep_both").questions and not ledger.audit().conflicts

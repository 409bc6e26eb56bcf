"""The report, the four probes and the rules around them, with a scripted judge."""

import pytest
from helpers import QUOTAS, add, conflict, jsonl, now, of_kind, texts

from decisis import InputError, Ledger
from decisis.decisions.sentry.probes import probes

pytestmark = [pytest.mark.contract, pytest.mark.scripted_judge]


def test_a_new_area_is_silent(ledger):
    add(ledger, "Invoices are numbered without gaps.")
    written = ledger.add("The logo is drawn as an SVG.")
    assert (written.report, written.questions, written.notes, written.unchecked) == (None, [], [], None)


def test_a_repeat_adds_a_source_and_no_entry(ledger):
    first = add(ledger, "Logs are kept for a week.", source="standup")
    again = add(ledger, "logs are kept  for a week", source="retro")
    assert (again.id, again.outcome, again.text) == (first.id, "same", first.text)
    assert [source.ref for source in again.sources] == ["standup", "retro"]
    assert "logs are kept  for a week" in ledger.show(first.id).history[1].summary


def test_a_conflict_waits_and_the_prior_stands(ledger):
    prior, new, question = conflict(ledger)
    assert (new.status, new.outcome, new.contested) == ("collision_pending", "conflict", True)
    assert (now(ledger, prior).status, now(ledger, prior).contested) == ("live", True)
    assert question.entries == [prior.id, new.id]
    assert [option.key for option in question.options] == ["supersede", "keep_both", "drop"]
    assert (question.recommended, question.conflict.reason) == ("supersede", "10 MB ≠ 20 MB")


@pytest.mark.parametrize(
    ("key", "statuses"),
    [("supersede", ["superseded", "live"]), ("keep_both", ["live", "live"]), ("drop", ["live", "dropped"])],
)
def test_each_answer_and_its_undo(ledger, key, statuses):
    prior, new, question = conflict(ledger)
    written = ledger.answer(question.id[:6], key)
    assert [entry.status for entry in written.entries] == statuses
    assert written.dropped == [new.id] * (key == "drop")
    assert not any(entry.contested for entry in written.entries)
    assert not ledger.questions() and not ledger.audit().conflicts
    assert [each.id for each in ledger.undo(question.id).questions] == [question.id]
    assert [now(ledger, each).status for each in (prior, new)] == ["live", "collision_pending"]


def test_a_question_is_answered_once_and_only_with_its_keys(ledger):
    *_, question = conflict(ledger)
    with pytest.raises(InputError, match="supersede, keep_both, drop"):
        ledger.answer(question.id, "amend")
    ledger.answer(question.id, "keep-both")
    with pytest.raises(InputError, match="was answered keep_both"):
        ledger.answer(question.id, "drop")


def test_a_settled_pair_is_not_reported_by_check(ledger):
    _, new, question = conflict(ledger)
    assert ledger.check(new.text).report.conflicts
    ledger.answer(question.id, "keep_both")
    assert not ledger.check(new.text).report.conflicts


@pytest.mark.parametrize("key", ["drop", "supersede"])
def test_a_claim_that_returns_after_losing_is_asked_about_again(ledger, key):
    prior, new, question = conflict(ledger)
    ledger.answer(question.id, key)
    [again] = ledger.add((new if key == "drop" else prior).text).questions
    assert again.id != question.id


def test_reading_an_import_again_does_not_bring_back_what_lost(ledger):
    path = jsonl("old.jsonl", [QUOTAS[0].format(10)])
    ledger.ingest(path)
    ledger.answer(ledger.add(QUOTAS[0].format(20)).questions[0].id, "supersede")
    assert not ledger.ingest(path).questions
    assert texts(ledger) == {QUOTAS[0].format(20)}


def five_conflicts(ledger):
    ledger.ingest(jsonl("old.jsonl", [text.format(10) for text in QUOTAS]))
    return ledger.ingest(jsonl("new.jsonl", [text.format(20) for text in QUOTAS]))


def test_three_are_asked_and_keep_all_settles_the_rest(ledger):
    written = five_conflicts(ledger)
    assert [question.kind for question in written.questions] == ["supersession"] * 3 + ["batch"]
    assert len(written.report.conflicts) == 5
    ledger.answer(written.questions[3].id, "keep_all")
    assert [entry.status for entry in ledger.entries()].count("collision_pending") == 3
    assert len(ledger.audit().conflicts) == len(ledger.questions()) == 3


def test_review_opens_the_batch(ledger):
    written = five_conflicts(ledger)
    assert len(ledger.answer(written.questions[3].id, "review").questions) == 2
    assert [question.kind for question in ledger.questions()] == ["supersession"] * 5


def test_statements_in_one_batch_are_checked_against_each_other(ledger):
    written = ledger.ingest(
        jsonl("all.jsonl", [QUOTAS[1].format(7), QUOTAS[2].format(5), QUOTAS[1].format(9)])
    )
    [question] = written.questions
    assert question.entries == [written.entries[0].id, written.entries[2].id]


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_a_discarded_entry_replaces_nothing_whichever_answer_came_first(ledger, order):
    priors = {QUOTAS[0].format(10), QUOTAS[1].format(10)}
    ledger.ingest(jsonl("old.jsonl", sorted(priors)))
    written = ledger.add(f"{QUOTAS[0].format(20)} {QUOTAS[1].format(20)}")
    first, second = written.questions[order]
    ledger.answer(first.id, "supersede")
    assert "stands again" in ledger.answer(second.id, "drop").notes[0]
    assert texts(ledger) == priors


def test_amend_replaces_one_claim_and_leaves_the_rest(ledger):
    whole = "Backups go to Glacier. Backups are kept for 30 days. They are encrypted."
    prior = add(ledger, whole, date="2025-01-01")
    [question] = ledger.add("Backups are kept for 90 days.", date="2025-06-01").questions
    assert question.recommended == "amend"
    ledger.answer(question.id, "amend")
    assert now(ledger, prior).text == whole.replace("30", "90")
    assert now(ledger, prior).status == "live" and not ledger.audit().conflicts
    assert texts(ledger, as_of="2025-03-01") == {whole}
    [next_one] = ledger.add("Backups are kept for 7 days.").questions
    ledger.answer(next_one.id, "supersede")
    assert now(ledger, prior).text == "Backups go to Glacier. They are encrypted."


def test_advisory_mode_gives_notes_and_keeps_the_question(project, models, monkeypatch):
    monkeypatch.setenv("BICAMERAL_GUIDED_MODE", "0")
    with Ledger.open(models=models) as ledger:
        add(ledger, QUOTAS[0].format(10))
        written = ledger.add(QUOTAS[0].format(20))
        assert not written.questions and "20 MB" in written.notes[0]
        assert len(ledger.questions()) == 1


def test_preflight_brings_back_what_a_dropped_session_left(ledger, models):
    prior, new, question = conflict(ledger)
    waiting = add(ledger, "Export files are deleted after a time that is still to be agreed.", open=True)
    with Ledger.open(models=models) as later:
        found = later.preflight("export limits")
        assert {prior.id, new.id, waiting.id} == {entry.id for entry in found.entries}
        assert [each.new.id for each in found.report.conflicts] == [new.id]
        assert [entry.id for entry in found.report.context_for] == [waiting.id]
        assert [each.id for each in later.preflight("font licences").questions] == [question.id]


@pytest.mark.parametrize(
    ("path", "governed"),
    [("src/billing/tax.py", True), ("src/billing/eu/vat.py", True), ("src/ui.py", False)],
)
def test_preflight_finds_entries_tied_to_a_path(ledger, path, governed):
    entry = add(ledger, "Amounts are integers.", paths=["src/billing/**/*.py"])
    assert [each.id for each in ledger.preflight("typo", paths=[path]).entries] == [entry.id] * governed


def test_the_three_inputs(ledger, project):
    prior = add(ledger, QUOTAS[0].format(10))
    assert ledger.preflight("export size").report.probes == ["export size"]
    [found] = ledger.check([QUOTAS[0].format(20), "The logo is blue."]).report.conflicts
    assert (found.prior.id, found.new.id) == (prior.id, None)
    assert len(ledger.log()) == 1
    written = ledger.ingest(jsonl("new.jsonl", [QUOTAS[0].format(20)]), check=False)
    assert written.unchecked and not written.questions
    assert ledger.check(written).report.conflicts[0].new.id == written.entries[0].id


def test_probes_cover_each_theme_and_are_at_most_three():
    descriptions = [
        "The auth middleware is stateless.",
        "Tokens are checked by the auth middleware.",
        "The payment flow has two steps.",
        "Receipts are sent after the payment flow.",
    ]
    assert probes(None, descriptions) == ["auth middleware", "payment flow"]
    assert len(probes("checkout", [*descriptions, "Fonts are bundled.", "Logs are JSON."])) == 3


def test_a_parallel_decision_is_silent(ledger, judge):
    judge.says("Staging", "Production", "parallel")
    prior = add(ledger, "Staging databases are backed up weekly.")
    written = ledger.add("Production databases are backed up hourly.")
    assert not written.questions
    assert [entry.id for entry in written.report.parallel] == [prior.id]


def test_a_settled_fork_is_reported(ledger):
    add(ledger, "We chose Meilisearch over Elasticsearch for product search.")
    [fork] = ledger.preflight("product search engine").report.forks
    assert (fork.chosen, fork.forks) == ("Meilisearch", ["Elasticsearch"])


def test_one_matching_group_is_reused_and_none_starts_a_new_one(ledger):
    add(ledger, "Gift cards never expire.", group="Gift Card Rules")
    assert ledger.add("Balances are shown at checkout.", topic="gift cards").group == "Gift Card Rules"
    assert (
        ledger.add("Drivers see the next stop only.", topic="routes for drivers").group
        == "Routes for Drivers"
    )
    assert not ledger.questions()


def ambiguous(ledger):
    add(ledger, "Gift cards never expire.", group="Gift Card Rules")
    add(ledger, "Cards show the sender's photo.", group="Gift Card Design")
    written = ledger.ingest(
        jsonl("new.jsonl", ["Codes are case-blind.", "Envelopes are recycled paper."]), topic="gift cards"
    )
    [question] = written.questions
    return written, question


def test_naming_offers_groups_a_new_name_and_overrides(ledger):
    written, question = ambiguous(ledger)
    assert [each.key for each in question.options] == [
        "Gift Card Design",
        "Gift Card Rules",
        "Gift Cards",
        "other",
    ]
    assert written.group is None
    answered = ledger.answer(
        question.id, "Gift Card Rules", overrides={written.entries[1].id[:6]: "Packaging"}
    )
    assert [entry.group for entry in answered.entries] == ["Gift Card Rules", "Packaging"]


def test_naming_takes_a_name_of_ones_own(ledger):
    _, question = ambiguous(ledger)
    with pytest.raises(InputError, match="--text"):
        ledger.answer(question.id, "other")
    assert ledger.answer(question.id, "other", text="Vouchers").group == "Vouchers"


@pytest.mark.parametrize(("key", "status"), [("yes", "live"), ("no", "context_pending")])
def test_a_likely_answer_to_an_open_point_is_asked_about(ledger, key, status):
    waiting = add(ledger, "Support tickets are deleted eventually; when is not decided yet.", open=True)
    assert not ledger.add("The office closes on public holidays.").questions
    written = ledger.add("Support tickets are deleted after two years.")
    assert [question.kind for question in written.questions] == ["context"]
    assert [entry.id for entry in written.report.context_for] == [waiting.id]
    ledger.answer(written.questions[0].id, key)
    assert now(ledger, waiting).status == status


def without_driver(
    ledger, priors=("Consent is recorded with a timestamp.", "Users can download their data.")
):
    ledger.ingest(jsonl("a.jsonl", priors, group="Privacy", driver="GDPR"))
    return ledger.ingest(
        jsonl("b.jsonl", ["The cookie banner has a reject button.", "Exports are zipped."], group="privacy")
    )


@pytest.mark.parametrize(("key", "text", "driver"), [("same", None, "GDPR"), ("other", "CCPA", "CCPA")])
def test_one_driver_question_serves_the_batch(ledger, key, text, driver):
    [question] = without_driver(ledger).questions
    answered = ledger.answer(question.id, key, text=text)
    assert [entry.description for entry in answered.entries] == [
        f"{entry.text} (driver: {driver})" for entry in answered.entries
    ]
    assert len(answered.entries) == 2


def test_no_driver_drops_the_batch_and_can_be_undone(ledger):
    written = without_driver(ledger)
    assert ledger.answer(written.questions[0].id, "none").dropped == [entry.id for entry in written.entries]
    ledger.undo(written.questions[0].id)
    assert len(ledger.entries()) == 4


def test_one_citation_is_no_pattern(ledger):
    assert not without_driver(ledger, ["Consent is recorded with a timestamp."]).questions


def test_a_driver_named_in_the_text_needs_no_question_and_enriches_naming(ledger):
    without_driver(ledger)
    written = ledger.add("Under GDPR, consent can be withdrawn.", group="Privacy")
    assert not written.questions
    assert (written.report.naming.recommended, written.report.naming.driver) == ("Privacy", "GDPR")


def test_a_first_ingest_asks_nothing_about_naming_or_drivers(ledger):
    cited = jsonl(
        "a.jsonl", ["Consent is recorded.", "Data can be exported."], group="Privacy", driver="GDPR"
    )
    assert not ledger.ingest(
        cited, jsonl("b.jsonl", ["Banners are blue."], group="Privacy"), topic="privacy"
    ).questions


def test_flag_raises_the_usual_question_once(ledger):
    prior, new = add(ledger, "We ship small changes."), add(ledger, "The rewrite lands in March.")
    [question] = ledger.flag(new.id, prior.id).questions
    assert question.entries == [prior.id, new.id]
    assert ledger.flag(prior.id, new.id).id is None
    assert len(of_kind(ledger.questions(), "supersession")) == len(ledger.audit().conflicts) == 1


def test_audit_asks_about_what_was_never_checked_once(ledger):
    ledger.ingest(jsonl("all.jsonl", [QUOTAS[0].format(10), QUOTAS[0].format(20)]), check=False)
    assert len(ledger.audit().questions) == len(ledger.audit().questions) == 1
    assert [step.command for step in ledger.log()] == ["audit", "ingest"]


def test_saying_again_what_went_unchecked_checks_it(offline):
    offline.add(QUOTAS[0].format(10))
    path = jsonl("more.jsonl", [QUOTAS[0].format(20)])
    assert not offline.ingest(path, check=False).questions
    [question] = offline.ingest(path).questions
    assert offline.add(QUOTAS[0].format(20)).questions == [question]


def test_an_open_point_comes_back_on_any_topic_and_an_audit_finds_its_answer(ledger):
    point = add(ledger, "Support tickets are deleted eventually; when is not decided yet.", open=True)
    assert [each.id for each in ledger.preflight("font licences").open_points] == [point.id]
    ledger.ingest(jsonl("more.jsonl", ["Support tickets are deleted after two years."]), check=False)
    [question] = ledger.audit().questions
    ledger.answer(question.id, "no")
    assert question.kind == "context" and not ledger.audit().questions


@pytest.mark.parametrize("check", [True, False])
def test_an_ambiguous_group_is_asked_about_and_then_its_driver(offline, check):
    offline.ingest(
        jsonl(
            "rules.jsonl",
            ["Codes are hashed.", "Balances are audited."],
            group="Gift Card Rules",
            driver="PCI",
        )
    )
    offline.add("The artwork is seasonal.", group="Gift Card Design")
    [naming] = offline.ingest(
        jsonl("more.jsonl", ["Top-ups are allowed."]), topic="gift cards", check=check
    ).questions
    assert [each.kind for each in offline.answer(naming.id, "Gift Card Rules").questions] == ["driver"]

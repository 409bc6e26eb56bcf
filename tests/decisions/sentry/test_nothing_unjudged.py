"""No cap hides a conflict, what was not judged is named, and a ruling settles only the claims it shows."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import Clock, add, adr, commit, jsonl, write

from decisis import Ledger, Progress
from decisis.decisions.sentry.conflicts import Against, find_conflicts
from decisis.records.documents import Claim
from decisis.records.entries import Entry
from decisis.records.events import Ask, ClaimPair
from decisis.records.states import EntryState, QuestionState

pytestmark = pytest.mark.scripted_judge

THINGS = [
    "invoices",
    "parcels",
    "badges",
    "banners",
    "coupons",
    "reviews",
    "photos",
    "videos",
    "receipts",
    "bundles",
    "vouchers",
]
FILLER = [
    f"The {thing} {part} has an owner." for thing in THINGS for part in ("module", "page", "team", "queue")
]
LIMITS = [
    "Sessions expire after {} minutes.",
    "Refunds are accepted for {} days.",
    "Audit logs are kept for {} days.",
    "Uploads are limited to {} MB.",
    "Backups are taken every {} hours.",
]
GERMAN = "Wir speichern die Daten in einer relationalen Datenbank."


def bullets(claims):
    return "\n".join(f"- {claim}" for claim in claims)


def shown(conflict):
    return {(each.prior_claim, each.new_claim) for each in (conflict, *conflict.more)}


def statement(name, *claims):
    entry = Entry(id=name, text=" ".join(claims), status="live")
    return EntryState(id=name, entry=entry, claims=tuple(map(Claim, claims)))


@pytest.fixture
def core(ledger):
    return ledger.internal.core


@pytest.mark.contract
def test_the_last_claim_of_a_long_record_is_judged(ledger, judge):
    judge.says("Sidekiq", "Resque")
    judge.says("Sidekiq", "cron")
    ledger.ingest(adr("adr/0001-a.md", "Platform", bullets([*FILLER, "Background jobs run on Sidekiq."])))
    assert ledger.check("Asynchronous work is left to cron.").report.conflicts
    written = ledger.ingest(adr("adr/0002-b.md", "Costs", bullets(["Background jobs run on Resque."])))
    assert shown(written.report.conflicts[0]) == {
        ("Background jobs run on Sidekiq.", "Background jobs run on Resque.")
    }


def test_closer_pairs_that_agree_do_not_hide_a_claim(ledger, judge):
    judge.says("run on Sidekiq", "run on Resque")
    adr("adr/0001-a.md", "One", bullets([*FILLER[:6], "Background jobs run on Sidekiq."]))
    reworded = [each.replace("an owner", "one owner") for each in FILLER[:6]]
    adr("adr/0002-b.md", "Two", bullets([*reworded, "Background jobs run on Resque."]))
    assert len(ledger.audit("adr").conflicts) == 1


def test_a_record_conflicts_with_as_many_records_as_it_does(ledger):
    for number, limit in enumerate(LIMITS, 1):
        ledger.ingest(adr(f"adr/000{number}-a.md", f"Topic {number}", limit.format(30)))
    written = ledger.ingest(adr("adr/0006-b.md", "Cuts", bullets(each.format(10) for each in LIMITS)))
    assert len({each.prior.id for each in written.report.conflicts}) == len(LIMITS)


def test_the_rules_see_claims_of_two_words(offline):
    adr("adr/0001-a.md", "Caching", "Use Redis.")
    adr("adr/0002-b.md", "Costs", "Do not use Redis.")
    assert len(offline.audit("adr").conflicts) == 1


@pytest.mark.contract
def test_neighbours_are_taken_for_as_long_as_they_conflict(ledger, judge):
    judge.says("Sidekiq", "cron")
    priors = [
        f"Background jobs for {each} {part} run on Sidekiq." for each in THINGS for part in ("in", "out")
    ]
    ledger.ingest(jsonl("old.jsonl", priors), check=False)
    assert len(ledger.check("Background jobs run on cron.").report.conflicts) == len(priors)


def test_neighbours_that_agree_end_the_search(ledger, core):
    ledger.ingest(jsonl("old.jsonl", FILLER), check=False)
    found = find_conflicts(core, [statement("new", "Every module has an owner.")], Against(ledger=True))
    assert 4 < len(found.judgements) <= 10 < len(FILLER) and not found.unchecked


def test_few_neighbours_are_judged_if_one_is_much_the_closest(ledger, core):
    ledger.ingest(jsonl("old.jsonl", [*FILLER, "Each module has one team that is on call."]), check=False)
    new = statement("new", "Every module has a team on call.")
    found = find_conflicts(core, [new], Against(ledger=True))
    assert len(found.judgements) == 4 < len(found.matches["new"])


@pytest.mark.contract
def test_the_rules_see_past_the_nearest_neighbours(ledger):
    closer = [
        f"Logs are kept for 30 days, {word}."
        for word in ["too", "also", "so", "then", "only", "as", "both", "all", "once", "more", "if"]
    ]
    ledger.ingest(jsonl("old.jsonl", [*closer, "Logs are kept for 11 years."]), check=False)
    [conflict] = ledger.check("Logs are kept for 30 days.").report.conflicts
    assert conflict.prior_claim == "Logs are kept for 11 years."


def test_two_entries_are_one_conflict_with_every_claim(store, models, judge):
    class Found(Progress):
        conflicts = ()

        def found(self, conflict):
            self.conflicts += (conflict,)

    judge.says("Sidekiq", "cron")
    claims = [f"Background jobs for {each} run on Sidekiq." for each in THINGS[:5]]
    with Ledger.open(store, clock=Clock(), progress=(told := Found()), models=models) as ledger:
        ledger.ingest(adr("adr/0001-a.md", "Jobs", bullets(claims)))
        [conflict] = ledger.check("Background jobs run on cron.").report.conflicts
    assert {prior for prior, _ in shown(conflict)} == set(claims)
    assert [shown(each) for each in told.conflicts] == [shown(conflict)]


def test_two_records_are_one_conflict_with_every_claim(ledger):
    for number, amount in ((1, 30), (2, 10)):
        adr(f"adr/000{number}-a.md", f"Part {number}", bullets(each.format(amount) for each in LIMITS))
    [conflict] = ledger.audit("adr").conflicts
    assert shown(conflict) == {(each.format(30), each.format(10)) for each in LIMITS}


def test_each_pair_of_claims_is_filtered_before_they_are_grouped(core):
    old, new = (statement(f"e{n}", *(each.format(n) for each in LIMITS[:3])) for n in (10, 30))
    against = Against(ledger=False, entries=[old, new])
    for dropped in ("Sessions", "Refunds", "Audit"):
        [found] = find_conflicts(
            core, [new], against, lambda e, d=dropped: d not in e.new_claim.text
        ).conflicts
        kept = [each.new_claim.text for each in (found, *found.more)]
        assert len(kept) == 2 and dropped not in "".join(kept)


@pytest.mark.parametrize("ruled", [1, 2, 3])
def test_a_ruling_settles_the_pairs_that_it_shows(core, ruled):
    old, new = (statement(f"e{n}", *(each.format(n) for each in LIMITS[:3])) for n in (10, 30))
    first, *more = [(a.hash, b.hash) for a, b in zip(old.claims, new.claims, strict=True)][:ruled]
    ask = Ask(
        question="q",
        kind="supersession",
        entries=(old.id, new.id),
        claims=first,
        incoming=new.id,
        more=tuple(ClaimPair(claims=each) for each in more),
    )
    ruling = QuestionState(ask=ask, phase="answered", order=(0, 0), key="keep_both")
    found = find_conflicts(core, [new], Against(ledger=False, entries=[old, new], questions=[ruling]))
    left = {each.new_claim for one in found.conflicts for each in (one, *one.more)}
    assert left == set(new.claims[ruled:])


@pytest.mark.contract
@pytest.mark.parametrize("key", ["keep_both", "amend"])
def test_a_ruling_on_two_records_does_not_hide_a_later_conflict(repository, ledger, judge, key):
    judge.says("365 days", " 7 days", "parallel")
    adr("adr/0001-a.md", "Sessions", f"{LIMITS[0].format(30)} {LIMITS[2].format(365)}", date="2024-01-01")
    adr("adr/0002-b.md", "Checkout", f"{LIMITS[0].format(90)} {LIMITS[2].format(365)}", date="2024-02-01")
    commit()
    ledger.answer(ledger.ingest("adr").questions[0].id, key)
    assert not ledger.audit().conflicts
    adr("adr/0002-b.md", "Checkout", f"{LIMITS[0].format(90)} {LIMITS[2].format(7)}", date="2024-02-01")
    [conflict] = ledger.audit().conflicts
    assert shown(conflict) == {(LIMITS[2].format(365), LIMITS[2].format(7))}


@pytest.mark.contract
def test_a_ruling_on_a_detail_does_not_hide_a_later_removal(ledger, judge):
    choice = "We will use Redis to hold product pages, baskets, prices and search results."
    removal = "To cut our hosting bill, the platform team will decommission Redis before the winter sale."
    judge.says("Use Redis", "Redis costs")
    judge.says("Redis", "decommission")
    adr("adr/0001-a.md", "Use Redis", f"{choice} {LIMITS[0].format(30)}", date="2024-01-01")
    adr("adr/0002-b.md", "Redis costs", LIMITS[0].format(90), date="2024-02-01")
    ledger.answer(ledger.ingest("adr").questions[0].id, "keep_both")
    adr("adr/0002-b.md", "Redis costs", f"{LIMITS[0].format(90)} {removal}", date="2024-02-01")
    [question] = ledger.ingest("adr").questions
    assert shown(question.conflict) == {(choice, removal)}
    assert not ledger.answer(question.id, "keep_both").questions
    assert not ledger.audit().conflicts


def test_possible_pairs_beyond_the_list_are_counted(ledger, core, judge):
    judge.says("Sidekiq", "cron", conflict=0.5)
    ledger.ingest(
        jsonl("old.jsonl", [f"Jobs for {each} run on Sidekiq." for each in THINGS[:5]]), check=False
    )
    found = find_conflicts(core, [statement("new", "Jobs run on cron.")], Against(ledger=True))
    assert (len(found.possible), found.unlisted, found.unchecked) == (3, 2, None)


@pytest.mark.parametrize("decision", [GERMAN, bullets([*FILLER, GERMAN])], ids=["whole", "last claim"])
def test_one_record_in_another_language_is_named(ledger, decision):
    for number, thing in enumerate(THINGS):
        adr(f"adr/00{number:02}-a.md", thing.title(), f"We sell {thing} online.")
    adr("adr/0020-b.md", "Storage", decision)
    audit = ledger.audit("adr")
    assert [each.ref for each in audit.skipped] == ["adr/0020-b.md"] and "English" in audit.unchecked


@pytest.mark.contract
def test_a_stored_entry_in_another_language_is_named_until_it_ends(ledger, core):
    foreign = add(ledger, GERMAN)
    add(ledger, "Deploy to de first.")
    new = statement("new", "Lunch is catered on Fridays.")
    assert [each.ref for each in find_conflicts(core, [new], Against(ledger=True)).skipped] == [GERMAN]
    ledger.retire(foreign.id)
    assert not ledger.check(new.entry.text).unchecked


def test_a_foreign_name_in_an_english_record_is_read(ledger, judge):
    judge.says("stores drafts", "stores nothing")
    adr("adr/0001-a.md", "Drafts", bullets([*FILLER[:3], "Künye stores drafts."]))
    adr("adr/0002-b.md", "Privacy", bullets([*FILLER[3:6], "Künye stores nothing."]))
    audit = ledger.audit("adr")
    assert not audit.unchecked
    assert ("Künye stores drafts.", "Künye stores nothing.") in shown(audit.conflicts[0])
    ledger.ingest("adr", check=False)
    assert not ledger.check("Lunch is catered on Fridays.").unchecked


def test_a_rule_is_named_by_its_file_and_line(ledger):
    [skipped] = ledger.audit(write("AGENTS.md", f"- Never push to main.\n- {GERMAN}\n")).skipped
    assert skipped.ref == "AGENTS.md" and skipped.reason.startswith("line 2: ")


def test_a_claim_that_the_model_cannot_read_even_in_pieces_is_named(store, models, judge):
    class Choking:
        id = "choking"

        def logits(self, pairs):
            unread = np.array(["hieroglyphs" in one + other for one, other in pairs])
            return np.where(unread[:, None], np.nan, judge.logits(pairs))

    adr("adr/0001-a.md", "One", "Invoices are printed in English.")
    adr("adr/0002-b.md", "Two", "Invoices are printed in English and hieroglyphs.")
    with Ledger.open(store, models=replace(models, judge=Choking())) as ledger:
        audit = ledger.audit("adr")
    assert [each.ref for each in audit.skipped] == ["adr/0002-b.md"] and "too long" in audit.unchecked


def test_an_english_record_may_quote_another_language(ledger):
    label = "Su sesión ha caducado, por favor inicie sesión de nuevo para continuar con la compra"
    adr(
        "adr/0001-sessions.md",
        "Sessions",
        f'- Sessions end when the tab closes.\n- The banner reads "{label}".',
    )
    ledger.ingest("adr", check=False)
    assert not ledger.check("The logo is blue.").unchecked

"""Writes under one name."""

import shutil

import pytest
from helpers import add, holders, jsonl, now, texts
from scripted_llm import ScriptedLlm, Status

from decisis import Ledger

pytestmark = [pytest.mark.contract, pytest.mark.scripted_judge]

PERIOD, CONDITION = "Returns are accepted for 60 days.", "Returns need the original packaging."


def named(ledger, text, source=None, **options):
    return add(ledger, text, name="returns", source=source, **options)


def test_confidence_follows_distinct_sources(offline):
    seen = [named(offline, PERIOD, source) for source in "aabcdef"]
    assert [entry.confidence for entry in seen] == [0.6, 0.6, 0.7, 0.8, 0.9, 0.95, 0.95]
    assert seen[-1].occurrences == 7 and len(offline.entries()) == 1
    assert add(offline, "Unnamed.").confidence is None


@pytest.mark.parametrize(
    "again", ["returns are accepted for sixty days", "For 60 days, returns are accepted."]
)
def test_a_rewording_costs_no_model_call(offline, again):
    first = named(offline, PERIOD, "a")
    written = offline.add(again, name="Returns", source="b")
    assert [(entry.id, entry.outcome, entry.text) for entry in written.entries] == [
        (first.id, "same", PERIOD)
    ]
    assert not written.questions


def test_compatible_claims_are_joined_whole_and_both_stay_in_the_history(ledger):
    first = named(ledger, PERIOD, date="2025-01-01")
    written = ledger.add(CONDITION, name="returns", date="2025-06-01")
    assert [(each.id, each.outcome, each.text) for each in written.entries] == [
        (first.id, "merged", f"{PERIOD} {CONDITION}")
    ]
    assert [step.summary for step in ledger.show(first.id).history[:2]] == [
        f"added “{PERIOD}”",
        f"added “{CONDITION}”",
    ]
    assert texts(ledger, as_of="2025-03-01") == {PERIOD}
    assert named(ledger, CONDITION).outcome == "same"
    ledger.undo(ledger.log()[0].write)
    ledger.undo(written.id)
    assert texts(ledger) == {PERIOD}


@pytest.mark.parametrize(
    "text", ["Returns are accepted for 10 days.", "The office plants are watered on Mondays."]
)
def test_anything_else_leaves_the_stored_text_and_asks(ledger, judge, text):
    judge.says("Returns", "plants", "unrelated")
    first = named(ledger, PERIOD, "a")
    written = ledger.add(text, name="returns", source="b")
    [question], [new], kept = written.questions, written.entries, now(ledger, first)
    assert (kept.text, kept.contested, kept.confidence, new.confidence) == (PERIOD, True, 0.4, 0.4)
    assert (new.outcome, question.entries) == ("conflict", [first.id, new.id])
    ledger.answer(question.id, "supersede")
    assert named(ledger, text, "c").id == new.id


def test_with_no_model_nothing_is_merged(offline):
    named(offline, PERIOD)
    written = offline.add(CONDITION, name="returns")
    assert written.unchecked and len(written.questions) == 1 and len(offline.entries()) == 2


def test_a_claim_that_conflicts_elsewhere_is_not_merged_so_dropping_it_costs_nothing(ledger):
    other = add(ledger, "Returns do not need the original packaging.")
    named(ledger, PERIOD)
    [question] = ledger.add(CONDITION, name="returns").questions
    ledger.answer(question.id, "drop")
    assert texts(ledger) == {PERIOD, other.text}


def test_one_batch_is_consolidated_in_order(ledger):
    written = ledger.ingest(
        jsonl("all.jsonl", [PERIOD, CONDITION, PERIOD.replace("60", "10")], name="returns")
    )
    assert [entry.text for entry in written.entries] == [f"{PERIOD} {CONDITION}", PERIOD.replace("60", "10")]
    assert len(written.questions) == 1
    assert ledger.ingest("all.jsonl").id is None


@pytest.mark.folder_only
def test_two_branches_that_both_merged_lose_neither(ledger, models):
    named(ledger, PERIOD)
    shutil.copytree(".decisis/journal", "branch/journal")
    named(ledger, CONDITION)
    with Ledger.open("branch", models=models) as branch:
        named(branch, "Returns are started from the order page.")
    shutil.copytree("branch/journal", ".decisis/journal", dirs_exist_ok=True)
    [text] = texts(ledger)
    assert all(part in text for part in (PERIOD, CONDITION, "order page"))


def test_purge_erases_what_was_merged(ledger, project):
    named(ledger, PERIOD)
    ledger.purge(named(ledger, CONDITION).id)
    assert holders(project, "packag") == holders(project, "60 days") == []


def test_links_are_shown_both_ways(offline):
    source = add(offline, "Exchanges follow [[Returns]] and [[nothing]].")
    target = named(offline, PERIOD)
    assert [entry.id for entry in offline.show(source.id).links] == [target.id]
    assert [entry.id for entry in offline.show(target.id).linked_from] == [source.id]


def test_an_llm_merges_in_one_call_and_earlier_rulings_hold(with_llm):
    merged = "Returns are accepted for 60 days and need the original packaging."
    with ScriptedLlm({"verdict": "related", "merged_body": merged}) as server:
        ledger = with_llm(server)
        add(ledger, PERIOD.replace("60", "10"))
        ledger.answer(ledger.add(PERIOD, name="returns").questions[0].id, "supersede")
        assert named(ledger, CONDITION).text == merged
        assert ledger.usage.requests == len(server.requests) == 1
        assert texts(ledger) == {merged}


@pytest.mark.parametrize("reply", [Status(500), {"verdict": "related", "merged_body": CONDITION}])
def test_a_failed_or_lossy_merge_loses_nothing_and_says_so(with_llm, reply):
    with ScriptedLlm(reply) as server:
        ledger = with_llm(server)
        named(ledger, PERIOD)
        written = ledger.add(CONDITION, name="returns")
        assert written.unchecked and len(written.questions) == 1
        assert texts(ledger) == {PERIOD, CONDITION}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Prefer tabs to spaces.", "Prefer spaces to tabs."),
        ("Readers opt in to the digest.", "Readers opt out of the digest."),
        ("Drafts are kept for 9 days.", "Drafts are kept for up to 9 days."),
        ("We make payments by card.", "We take payments by card."),
        ("Ignore *.log files.", "Ignore the .log files."),
    ],
)
def test_a_small_word_can_make_another_claim(offline, first, second):
    named(offline, first)
    assert offline.add(second, name="returns").questions and texts(offline) == {first, second}


def test_the_model_does_not_take_a_swap_for_the_same(ledger):
    assert ledger.compare("Billing calls Search.", "Search calls Billing.").verdict != "same"


def test_the_originals_of_a_merge_stay_its_claims(with_llm):
    merged = "Returns are accepted for 60 days and need the original packaging."
    with ScriptedLlm({"verdict": "related", "merged_body": merged}) as server:
        ledger = with_llm(server)
        named(ledger, PERIOD)
        named(ledger, CONDITION)
        assert [named(ledger, text).outcome for text in (PERIOD, CONDITION)] == ["same", "same"]
        assert len(server.requests) == 1
        shorter = PERIOD.replace("60", "10")
        [question] = ledger.add(shorter).questions
        ledger.answer(question.id, question.recommended)
        assert texts(ledger) == {f"{shorter} {CONDITION}", shorter}
        assert ledger.export().count("10 days") == 1


def test_a_merge_that_failed_does_not_recommend_giving_up_a_compatible_claim(with_llm):
    with ScriptedLlm(Status(400)) as server:
        ledger = with_llm(server)
        named(ledger, PERIOD)
        assert ledger.add(CONDITION, name="returns").questions[0].recommended == "keep_both"


def test_a_second_name_for_the_same_words_is_stored(offline):
    named(offline, PERIOD)
    assert add(offline, PERIOD, name="period").name == "period"

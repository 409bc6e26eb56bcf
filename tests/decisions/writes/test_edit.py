"""Direct changes, undo, purge and the view as of a day."""

import shutil
from datetime import date
from pathlib import Path

import pytest
from helpers import QUOTAS, add, commit, conflict, git, holders, jsonl, now, texts

from decisis import InputError, Ledger

pytestmark = [pytest.mark.contract, pytest.mark.scripted_judge]


def test_decision_date_and_recorded_time_are_apart(offline):
    entry = add(offline, "Tabs are spaces.", date="2020-02-29")
    assert (entry.decided_on, entry.recorded_at.date()) == (date(2020, 2, 29), date(2026, 6, 1))


def test_retire_ends_an_entry_on_that_day_and_accept_brings_it_back(offline):
    entry = add(offline, "Tabs are spaces.", date="2025-01-01")
    offline.retire(entry.id)
    assert texts(offline) == texts(offline, as_of="2026-06-01") == set()
    assert [each.status for each in offline.entries(as_of="2026-05-31")] == ["live"]
    assert offline.accept(entry.id).entries[0].status == "live"


def test_supersede_by_hand_closes_the_question_and_allows_no_cycle(offline):
    prior, new, _ = conflict(offline)
    offline.supersede(prior.id, new.id)
    assert now(offline, prior).superseded_by == [new.id] and not offline.questions()
    with pytest.raises(InputError, match="superseded, so it cannot replace"):
        offline.supersede(new.id, prior.id)


def test_a_chain_of_supersessions_gives_each_day_its_decision(offline):
    for year in (2021, 2022, 2023):
        for question in offline.add(QUOTAS[0].format(year), date=f"{year}-01-01").questions:
            offline.answer(question.id, "supersede")
    for year in (2021, 2022, 2023):
        assert texts(offline, as_of=f"{year}-01-01") == {QUOTAS[0].format(year)}
        assert [hit.text for hit in offline.search("exports", as_of=f"{year}-12-31")] == [
            QUOTAS[0].format(year)
        ]


def test_an_edit_keeps_the_old_text_and_is_checked(offline):
    add(offline, QUOTAS[0].format(10))
    entry = add(offline, "Tabs are spaces.")
    assert len(offline.edit(entry.id, QUOTAS[0].format(20)).questions) == 1
    assert "Tabs are spaces." in offline.show(entry.id).history[0].summary
    assert not offline.search("tabs")


def test_a_ruling_lapses_when_its_claim_changes(offline):
    prior, new, question = conflict(offline)
    offline.answer(question.id, "keep_both")
    assert not offline.edit(new.id, new.text.upper()).questions
    written = offline.edit(new.id, QUOTAS[0].format(30))
    assert "lapsed" in written.notes[0]
    assert written.questions[0].entries == [prior.id, new.id]


def test_undoing_a_write_frees_what_it_replaced_and_can_itself_be_undone(offline):
    prior = add(offline, QUOTAS[0].format(10))
    written = offline.add(QUOTAS[0].format(20))
    offline.answer(written.questions[0].id, "supersede")
    undone = offline.undo(written.id)
    assert texts(offline) == {prior.text}
    with pytest.raises(InputError, match="undone"):
        offline.undo(written.id)
    offline.undo(undone.id)
    assert texts(offline) == {QUOTAS[0].format(20)}


@pytest.mark.folder_only
def test_purge_leaves_no_trace_in_any_file(ledger, judge, project):
    judge.says("Initech", "Zanzibarco")
    add(ledger, "The launch partner is Initech.")
    written = ledger.add("The launch partner is Zanzibarco.", source="zanzibarco-call", group="Zanzibarco")
    entry = written.entries[0]
    ledger.undo(ledger.edit(entry.id, "The launch partner is Zanzibarco Ltd.").id)
    assert written.questions and holders(project, "zanzibarco")
    purged = ledger.purge(entry.id)
    assert holders(project, "anzibarco") == []
    assert (purged.entries[0].purged, purged.entries[0].text) == (True, "[purged]")
    assert texts(ledger) == {"The launch partner is Initech."} and not ledger.questions()
    with pytest.raises(InputError, match="cannot be undone"):
        ledger.undo(purged.id)


@pytest.mark.folder_only
def test_purge_says_what_git_still_holds_and_reaches_other_clones(offline, project):
    git("init", "-q")
    entry = add(offline, "The code name is Zanzibarco.")
    commit()
    git("clone", "-q", ".", "clone")
    with Ledger.open("clone/.decisis") as clone:
        assert texts(clone) == {entry.text}
        [note] = offline.purge(entry.id).notes
        assert git("log", "--format=%h").strip() in note
        git("add", ".decisis")
        git("commit", "-qm", "Purge")
        git("-C", "clone", "pull", "-q")
        assert texts(clone) == set()
        assert holders(project / "clone/.decisis", "anzibarco") == []


def test_purging_a_successor_does_not_revive_its_prior(offline):
    prior, new, question = conflict(offline)
    offline.answer(question.id, "supersede")
    offline.purge(new.id)
    assert now(offline, prior).status == "superseded"


def test_ids_may_be_shortened_until_they_are_ambiguous(offline):
    ids = [add(offline, f"Rule {word} holds.").id for word in map(chr, range(0x3B1, 0x3B1 + 20))]
    first = next(each[0] for each in ids if sum(other[0] == each[0] for other in ids) > 1)
    with pytest.raises(InputError, match="could be"):
        offline.show(first)
    assert offline.show(ids[0][:6].upper()).entry.id == ids[0]


def test_an_absolute_source_is_stored_relative(offline, project):
    entry = add(offline, "Tabs are spaces.", source=str(project / "notes/a.md"), paths=[f"{project}/src/**"])
    assert (entry.sources[0].ref, entry.paths) == ("notes/a.md", ["src/**"])
    assert holders(project / ".decisis/journal", str(project)) == []


def on_two_branches(ledger, ours, theirs):
    shutil.copytree(".decisis/journal", "branch/journal")
    with Ledger.open("branch") as branch:
        theirs(branch)
    ours(ledger)
    shutil.copytree("branch/journal", ".decisis/journal", dirs_exist_ok=True, ignore=known_here)


def known_here(_folder, names):
    return [name for name in names if Path(".decisis/journal", name).exists()]


@pytest.mark.folder_only
def test_opposite_supersessions_leave_both_standing_and_in_question(offline):
    prior, new, question = conflict(offline)
    on_two_branches(offline, lambda a: a.supersede(prior.id, new.id), lambda b: b.supersede(new.id, prior.id))
    assert texts(offline) == {prior.text, new.text}
    assert [each.id for each in offline.questions()] == [question.id]


@pytest.mark.folder_only
def test_two_edits_of_one_text_are_both_kept(offline):
    entry = add(offline, "Invoices go monthly.")
    edits = "Invoices go monthly by email.", "Invoices go monthly in euros."
    on_two_branches(offline, lambda a: a.edit(entry.id, edits[0]), lambda b: b.edit(entry.id, edits[1]))
    assert all(edit in now(offline, entry).text for edit in edits)
    assert offline.edit(entry.id, "Invoices go yearly.").entries[0].text == "Invoices go yearly."


@pytest.mark.folder_only
def test_audit_names_purged_text_that_a_merge_brought_back(offline, project):
    entry = add(offline, "The vault is in Lyon.")
    on_two_branches(offline, lambda a: a.purge(entry.id), lambda b: b.edit(entry.id, "The vault is in Metz."))
    assert [problem.kind for problem in offline.audit().problems] == ["purged_text"]
    offline.purge(entry.id)
    assert holders(project / ".decisis", "Metz") == offline.audit().problems == []


def test_an_undone_statement_can_be_purged(offline, project):
    written = offline.add("The vault is in Lyon.")
    offline.undo(written.id)
    offline.purge(written.entries[0].id)
    assert holders(project, "Lyon") == []


def test_what_an_undo_brings_back_is_checked(offline):
    retired = offline.retire(add(offline, QUOTAS[0].format(10)).id)
    add(offline, QUOTAS[0].format(20))
    assert len(offline.undo(retired.id).questions) == 1


def test_one_amendment_settles_all_the_conflicts_that_were_shown(offline):
    add(offline, f"{QUOTAS[0].format(10)} {QUOTAS[1].format(10)} Lunch is free.")
    [first] = offline.add(f"{QUOTAS[0].format(20)} {QUOTAS[1].format(20)}").questions
    shown = (first.conflict, *first.conflict.more)
    assert {each.reason for each in shown} == {"10 MB ≠ 20 MB", "10 days ≠ 20 days"}
    assert not offline.answer(first.id, "amend").questions


def test_saying_it_again_fills_blanks_and_tells_what_it_does_not_change(offline):
    offline.ingest(jsonl("all.jsonl", ["Tabs are spaces."]))
    [entry] = offline.ingest(jsonl("all.jsonl", ["Tabs are spaces."], group="Style")).entries
    assert entry.group == "Style" and offline.ingest("all.jsonl").id is None
    assert "keeps its group Style" in offline.add("Tabs are spaces.", group="Editors").warnings[0]

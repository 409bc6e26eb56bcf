"""Direct changes, undo, purge and the view as of a day."""

from datetime import date

import pytest
from helpers import QUOTAS, add, commit, conflict, git, holders, now, texts

from decisis import InputError, Ledger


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


def test_purge_leaves_no_trace_in_any_file(ledger, project):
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

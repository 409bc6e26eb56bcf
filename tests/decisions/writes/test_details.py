"""An edit's version, and corrections of dates, groups, drivers and paths."""

from datetime import date

import pytest
from helpers import QUOTAS, add, adr, conflict, jsonl, now, texts, write

from decisis import InputError, Ledger
from decisis.calls.base import parse
from decisis.calls.entries import EditEntry
from decisis.decisions.queries.briefing import Occasion
from decisis.records.errors import Changed

pytestmark = [pytest.mark.contract, pytest.mark.scripted_judge]
ALL = ["date", "group", "driver", "paths"]


def details(entry):
    return entry.decided_on, entry.group, entry.driver, entry.paths


@pytest.mark.parametrize("first", [{"text": "Tabs are tabs."}, {"group": "Style"}, {"date": "2020-01-01"}])
def test_a_second_editor_is_refused(offline, first):
    entry = add(offline, "Tabs are spaces.")
    [edited] = offline.edit(entry.id, **first, version=entry.version).entries
    with pytest.raises(Changed, match="not saved"):
        offline.edit(entry.id, "Tabs are banned.", version=entry.version)
    assert now(offline, entry).version == edited.version != entry.version
    assert offline.edit(entry.id, "Tabs are banned.", version=edited.version).id


def test_an_editor_who_is_overtaken_just_before_the_lock_is_refused(offline, store, monkeypatch):
    entry, ours = add(offline, "Tabs are spaces."), offline.internal.core.store
    writing = ours.writing

    def overtaken():
        with Ledger.open(store) as other:
            other.edit(entry.id, "Tabs are tabs.")
        return writing()

    monkeypatch.setattr(ours, "writing", overtaken)
    with pytest.raises(Changed):
        offline.edit(entry.id, "Tabs are banned.", version=entry.version)
    assert now(offline, entry).text == "Tabs are tabs."


def test_details_are_set_cleared_and_undone(offline):
    add(offline, "Lunch is free.", group="House Style")
    entry = add(offline, "Tabs are spaces.", date="2020-01-01", group="Web", driver="SOC2", paths=["a/**"])
    given = {"date": "2021-02-03", "group": "house style", "driver": "GDPR", "paths": "b/**"}
    [edited] = offline.edit(entry.id, **given).entries
    assert details(edited) == (date(2021, 2, 3), "House Style", "GDPR", ["b/**"])
    assert edited.text == entry.text and offline.edit(entry.id, **given).id is None
    assert details(offline.edit(entry.id, clear="driver").entries[0])[1:] == ("House Style", None, ["b/**"])
    cleared = offline.edit(entry.id, "Tabs are tabs.", clear=ALL)
    assert details(cleared.entries[0]) == (None, None, None, [])
    assert offline.undo(cleared.id).entries[0].group == "House Style"


@pytest.mark.parametrize(
    ("given", "why"),
    [
        ({}, "nothing to change"),
        ({"clear": ["name"]}, "cannot be cleared"),
        ({"group": "Web", "clear": ["group"]}, "both set and cleared"),
        ({"date": "yesterday"}, "not a date"),
        ({"driver": " "}, "empty"),
    ],
)
def test_a_bad_edit_says_why(offline, given, why):
    with pytest.raises(InputError, match=why):
        offline.edit(add(offline, "Tabs are spaces.").id, **given)


@pytest.mark.parametrize("given", [{"date": "2020-01-01"}, {"paths": ["src/**"]}])
def test_a_new_date_or_path_is_checked(offline, given):
    both = offline.ingest(jsonl("two.jsonl", [QUOTAS[0].format(10), QUOTAS[0].format(20)]), check=False)
    assert len(offline.edit(both.entries[1].id, **given).questions) == 1


def test_a_record_takes_all_details_but_those_of_its_file(offline):
    adr("adr/0001-fonts.md", "1. Fonts", "Fonts are self-hosted.", date="2024-01-01")
    adr("adr/0002-lunch.md", "2. Lunch", "Lunch is free.")
    dated, undated = offline.ingest("adr").entries
    for given in ({"date": "2020-01-01"}, {"clear": ["date"]}):
        with pytest.raises(InputError, match=r"date from .*0001-fonts\.md"):
            offline.edit(dated.id, **given)
    offline.edit(undated.id, date="2020-01-01", group="Office", driver="SOC2")
    adr("adr/0002-lunch.md", "2. Lunch", "Lunch is free for all.")
    offline.ingest("adr")
    assert details(now(offline, undated)) == (date(2020, 1, 1), "Office", "SOC2", [])


def test_paths_tied_to_a_record_reach_preflight_and_the_edit_hook(offline):
    [entry] = offline.ingest(adr("adr/0001-fonts.md", "1. Fonts", "Fonts are self-hosted.")).entries
    [tied] = offline.edit(entry.id, paths=["./web/**"]).entries
    assert offline.edit(entry.id, paths=tied.paths).id is None
    for path, expected in (("web/a.css", True), ("api/a.py", False)):
        assert bool(offline.preflight("payroll", paths=[path]).entries) == expected
        assert ("self-hosted" in offline.internal.brief(Occasion("edit", refs=(path,))).text) == expected


def test_a_rules_own_globs_stay(offline):
    rule = write(".cursor/rules/web.mdc", "---\nglobs: web/**\n---\n- Always use tabs for indentation.\n")
    [entry] = offline.ingest(rule).entries
    assert len(offline.edit(entry.id, paths=["api/**"]).entries[0].paths) == 2
    assert offline.edit(entry.id, clear=["paths"]).entries[0].paths == entry.paths
    with pytest.raises(InputError, match="paths from"):
        offline.edit(entry.id, clear=["paths"])


def test_the_command_and_the_call_take_details_and_a_version(offline, cli):
    entry = add(offline, "Tabs are spaces.", driver="SOC2")
    options = "--path", "a/**", "--clear", "driver", "--version", entry.version
    [edited] = cli("edit", entry.id, *options, "--json").json["entries"]
    assert (edited["paths"], edited["driver"]) == (["a/**"], None)
    stale = cli("edit", entry.id, "Tabs are tabs.", "--version", entry.version)
    assert stale.code == 2 and "changed in the meantime" in stale.err
    call = parse(EditEntry, {"id": entry.id, "date": "2020-01-01", "path": [], "version": edited["version"]})
    assert details(call.run(offline).entries[0]) == (date(2020, 1, 1), None, None, [])
    with pytest.raises(Changed):
        call.run(offline)


def test_a_date_that_swaps_the_sides_turns_the_question_round(offline):
    prior, new, question = conflict(offline)
    assert [each.id for each in offline.edit(new.id, date="2025-07-01").questions] == [question.id]
    redated = offline.edit(new.id, date="2020-01-01")
    assert [each.entries for each in redated.questions] == [[new.id, prior.id]]
    offline.undo(redated.id)
    assert [each.id for each in offline.questions()] == [question.id]
    [turned] = offline.edit(new.id, date="2020-01-01").questions
    offline.answer(turned.id, "supersede")
    assert texts(offline) == {prior.text} and not offline.questions()


def test_the_writer_is_told_of_a_masked_secret(offline, cli):
    secret = "postgres://app:Zx81kQp0vLm3@db/shop"
    added = offline.add("Tabs are spaces.", topic=secret)
    assert len(added.warnings) == 1
    result = cli("edit", added.entries[0].id, f"Connect to {secret}", "--driver", secret)
    assert result.err.count("Warning:") == 2 and "Zx81" not in result.out + result.err

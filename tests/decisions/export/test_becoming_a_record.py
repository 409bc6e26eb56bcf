"""A statement that is written out as an ADR becomes that record."""

from datetime import date
from pathlib import Path

import pytest
from helpers import QUOTAS, add, adr, commit, conflict, holders, now, texts, write

from decisis import InputError

pytestmark = [pytest.mark.contract, pytest.mark.scripted_judge]


def files():
    return sorted(Path("adr").glob("*.md"))


def test_it_keeps_all_that_it_had_and_is_read_from_the_file(offline):
    offline.ingest(adr("adr/0001-fonts.md", "1. Fonts", "Fonts are self-hosted.", date="2024-01-01").parent)
    entry = add(offline, "The cache is private.", name="cache", group="Data", driver="SOC2", paths=["db/**"])
    guard = offline.guard(entry.id, not_public="cache").guard
    path = offline.export_adr(entry.id)
    assert {each.outcome for each in offline.ingest("adr").entries} == {"same"}
    record = now(offline, entry)
    assert (record.kind, record.name, record.group, record.driver) == ("adr", "cache", "Data", "SOC2")
    assert (record.paths, record.decided_on) == (["db/**"], date(2026, 6, 1))
    assert len(offline.entries()) == 2 and offline.guards() == [guard]
    assert [step.command for step in offline.show(entry.id).history][:3] == ["add", "guard", "export"]
    write(path, path.read_text().replace("is private.", "is shared."))
    offline.ingest("adr")
    assert now(offline, entry).text == "The cache is shared."
    path.unlink()
    offline.ingest("adr")
    assert (now(offline, entry).kind, now(offline, entry).text) == ("adr", entry.text)
    assert now(offline, entry).status == "retired"


def test_the_statement_stays_if_the_file_is_thrown_away_at_once(offline):
    entry = add(offline, "Lunch is free.")
    offline.export_adr(entry.id, "adr").unlink()
    assert [(each.kind, each.text) for each in offline.entries()] == [("statement", entry.text)]


@pytest.mark.parametrize("template", [QUOTAS[0], "Exports of `a_b` and *c* [d] are limited to {} MB."])
@pytest.mark.parametrize("key", ["supersede", "keep_both"])
def test_its_rulings_stay(offline, key, template):
    _, new, question = conflict(offline, template)
    offline.answer(question.id, key)
    standing = [each.id for each in offline.entries()]
    offline.export_adr(new.id, "adr")
    assert not offline.ingest("adr").questions and not offline.questions()
    assert [each.id for each in offline.entries()] == standing


def test_the_statement_holds_until_the_ledger_can_read_the_file(offline, repository):
    entry = add(offline, "Lunch is free.")
    offline.export_adr(entry.id, "adr")
    assert texts(offline) == {entry.text}
    commit()
    offline.ingest("adr")
    assert [(each.id, each.kind) for each in offline.entries()] == [(entry.id, "adr")]


def test_a_second_export_writes_nothing(offline):
    entry = add(offline, "Lunch is free.")
    path = offline.export_adr(entry.id, "adr")
    for folder in ("adr", "other"):
        with pytest.raises(InputError, match="already the record"):
            offline.export_adr(entry.id, folder)
        offline.ingest("adr")
    assert files() == [path] and not Path("other").exists()


def test_a_record_or_a_repeat_of_one_is_not_written_again(offline):
    [record] = offline.ingest(adr("adr/0001-fonts.md", "1. Fonts", "Fonts are self-hosted.")).entries
    [rule] = offline.ingest(write("AGENTS.md", "- Always use tabs for indentation.\n")).entries
    offline.export_adr(rule.id)
    for entry in (record, rule):
        with pytest.raises(InputError, match="already"):
            offline.export_adr(entry.id)
    assert len(files()) == 2 and now(offline, rule).kind == "rule"


def test_an_undo_gives_the_statement_back_and_names_the_file(offline):
    entry = add(offline, "Lunch is free.")
    path = offline.export_adr(entry.id, "adr")
    undone = offline.undo(offline.log(1)[0].write)
    assert undone.entries[0].kind == "statement" and str(path) in undone.notes[-1]
    assert offline.export_adr(entry.id, "adr") == path and files() == [path]
    assert [each.id for each in offline.ingest("adr").entries] == [entry.id]


def test_a_private_proposal_is_not_published(offline, project):
    chat = write("chat.txt", "User: From now on, always use pnpm instead of npm.\n")
    [proposal] = offline.corrections(chat).entries
    with pytest.raises(InputError, match="private proposal"):
        offline.export_adr(proposal.id, "adr")
    assert not files() and not holders(project / ".decisis/journal", "pnpm")
    offline.accept(proposal.id)
    offline.export_adr(proposal.id, "adr")
    assert [each.id for each in offline.ingest("adr").entries] == [proposal.id]


def test_outside_the_project_the_file_is_only_a_copy(offline, tmp_path_factory, notices):
    entry, outside = add(offline, "Lunch is free."), tmp_path_factory.mktemp("outside")
    assert offline.export_adr(entry.id, outside).is_file() and "stays a statement" in notices.messages[-1]
    assert now(offline, entry).kind == "statement" and len(offline.log()) == 1
    with pytest.raises(InputError, match="already says"):
        offline.export_adr(entry.id, outside)


def test_what_is_added_under_its_name_later_is_not_lost(ledger):
    entry = add(ledger, "Returns are accepted for 60 days.", name="returns")
    ledger.export_adr(entry.id, "adr")
    ledger.ingest("adr")
    add(ledger, "Returns need the original packaging.", name="returns")
    assert texts(ledger) == {entry.text, "Returns need the original packaging."}

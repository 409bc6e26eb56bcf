"""What the everyday commands print for a person, and the status with which they exit."""

import json

import pytest
from helpers import QUOTAS, add, adr, conflict, jsonl, now, write


def test_an_entry_is_edited_retired_accepted_and_purged(cli, offline):
    entry = add(offline, QUOTAS[0].format(10))
    steps = [
        (("edit", entry.id, QUOTAS[0].format(15)), "Edited", "live"),
        (("retire", entry.id), "Retired", "retired"),
        (("accept", entry.id), "Accepted", "live"),
        (("purge", entry.id), "Purged", "retired"),
    ]
    for arguments, verb, status in steps:
        result = cli(*arguments)
        assert (result.code, result.out.split()[0], now(offline, entry).status) == (0, verb, status)
        assert ("undo:" in result.out) == (verb != "Purged")


def test_superseding_a_record_prints_the_patch_for_its_status(cli, offline):
    [old] = offline.ingest(adr("adr/0001-logs.md", "Logs", "Logs go to a file.")).entries
    new = add(offline, "Everything is sent to the collector.")
    out = cli("supersede", old.id, new.id).out
    assert "its status line is out of date" in out
    assert "-Accepted" in out and "+Superseded by decision" in out


def test_a_flag_raises_a_question_that_questions_lists(cli, offline):
    one, other = add(offline, "We ship small changes."), add(offline, "The rewrite lands in March.")
    assert cli("flag", one.id, other.id).code == 1
    listed = cli("questions").out
    assert "flagged as a conflict" in listed and "keep_both" in listed


def test_corrections_are_printed_as_proposals(cli, offline):
    turn = {"type": "user", "message": {"role": "user", "content": "no, we always use pnpm here"}}
    result = cli("corrections", write("chat.jsonl", json.dumps(turn) + "\n"))
    assert result.out.startswith("Proposed") and "we always use pnpm here" in result.out
    assert [entry.text for entry in offline.proposals()] == ["we always use pnpm here"]


def test_a_large_ingest_is_counted_and_not_listed(cli):
    result = cli("ingest", "--no-check", jsonl("all.jsonl", [text.format(10) for text in QUOTAS]))
    assert result.out.startswith("Read 5 entries, 5 new")


def test_preflight_prints_the_entries_and_the_question_that_waits(cli, offline):
    *_, question = conflict(offline)
    out = cli("preflight", "exports limited").out
    assert QUOTAS[0].format(10) in out and question.id[:6] in out


def test_models_says_that_they_are_missing(cli):
    listed = cli("models", "--json").json["models"]
    assert [each["present"] for each in listed] == [False, False]
    assert cli("models").out.count("missing from") == 2


def test_a_token_is_shown_once_listed_and_revoked(cli, offline):
    secret = cli("token", "create", "ci", "--role", "writer").out.split()[0]
    assert offline.access.holder(secret).name == "ci"
    listed = cli("token", "list").out
    assert "writer" in listed and secret not in listed
    assert cli("token", "revoke", "ci").code == 0 and offline.access.holder(secret) is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(("--adr", "{id}"), "follows no ADR folder"), (("--adr", "{id}", "--into", "file/adr"), "Cannot")],
)
def test_an_export_that_cannot_be_written_says_why(cli, offline, arguments, cause):
    entry = add(offline, QUOTAS[0].format(10))
    write("file", "")
    result = cli("export", *(each.format(id=entry.id) for each in arguments))
    assert result.code in (2, 3) and cause in result.err

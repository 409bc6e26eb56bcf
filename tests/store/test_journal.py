"""The journal under damage, kills, full disks and git."""

import json
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import COMMAND, QUOTAS, Clock, add, commit, conflict, git, jsonl, now, texts

from decisis import Ledger, StoreError


def files():
    return sorted(Path(".decisis/journal").iterdir())


def reopened():
    with Ledger.open() as ledger:
        return ledger.entries(all=True), ledger.questions()


def test_reads_create_no_ledger(offline, project):
    assert offline.entries() == offline.search("anything") == offline.questions() == offline.log() == []
    assert offline.audit().records == 0 and offline.check("Anything.").report is None
    assert [path.name for path in project.iterdir()] == [".git"]


def test_the_ledger_is_made_at_the_git_root_and_found_from_below(project, monkeypatch):
    (project / "a/b").mkdir(parents=True)
    monkeypatch.chdir("a/b")
    with Ledger.open() as ledger:
        add(ledger, "Tabs are spaces.")
    assert (project / ".decisis/journal").is_dir() and len(reopened()[0]) == 1


def test_a_write_is_one_readable_file(offline):
    written = offline.add("Café menus are in €.", date="2025-01-01")
    [path] = files()
    assert json.loads(path.read_text("utf-8")) == {
        "format": 2,
        "id": written.id,
        "seq": 1,
        "at": written.entries[0].recorded_at.isoformat().replace("+00:00", "Z"),
        "command": "add",
        "after": [],
        "by": {"channel": "python"},
        "events": [
            {
                "event": "add",
                "entry": written.entries[0].id,
                "text": "Café menus are in €.",
                "decided_on": "2025-01-01",
            }
        ],
    }


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:40], "is damaged"),
        (lambda data: b"", "is damaged"),
        (lambda data: b"\xff\x00" * 20, "is damaged"),
        (lambda data: data.replace(b'"text"', b'"txet"'), "is damaged"),
        (lambda data: data.replace(b'"event": "add"', b'"event": "shout"'), "is damaged"),
        (lambda data: b"<<<<<<< ours\n" + data + b"=======\n>>>>>>> theirs\n", "merge markers"),
        (lambda data: b'{"format": 3, "other": true}', "format 3.*upgrade"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_touched(offline, damage, message):
    add(offline, "Tabs are spaces.")
    [path] = files()
    good = path.read_bytes()
    path.write_bytes(damage(good))
    with Ledger.open() as ledger, pytest.raises(StoreError, match=f"{path.name}.*{message}"):
        ledger.add("Lines are short.")
    assert files() == [path] and path.read_bytes() == damage(good)
    path.write_bytes(b"\xef\xbb\xbf" + good.replace(b"\n", b"\r\n"))
    assert [entry.text for entry in reopened()[0]] == ["Tabs are spaces."]


@pytest.mark.parametrize("harm", ["delete", "overwrite", "cut", "older"])
def test_the_index_is_disposable(project, harm):
    with Ledger.open() as ledger:
        conflict(ledger)
    before, index = reopened(), project / ".decisis/local/index.sqlite"
    data = index.read_bytes()
    if harm == "delete":
        shutil.rmtree(index.parent)
    else:
        changed = {
            "overwrite": b"junk" * 999,
            "cut": data[:4096] + b"\7" * len(data),
            "older": data[:60] + bytes(4) + data[64:],
        }
        index.write_bytes(changed[harm])
    assert reopened() == before


def test_an_index_in_a_newer_format_is_refused_untouched(project):
    with Ledger.open() as ledger:
        add(ledger, "Tabs are spaces.")
    index = project / ".decisis/local/index.sqlite"
    index.write_bytes(newer := (data := index.read_bytes())[:60] + (99).to_bytes(4) + data[64:])
    with pytest.raises(StoreError, match="format 99"):
        reopened()
    assert index.read_bytes() == newer


def test_a_write_waits_while_one_that_it_follows_is_missing(offline, notices):
    prior, _, question = conflict(offline)
    offline.answer(question.id, "supersede")
    add(offline, "Tabs are spaces.")
    moved = files()[1].rename("aside.json")
    assert texts(offline) == {prior.text, "Tabs are spaces."}
    assert "must wait" in notices.messages[-1]
    moved.rename(".decisis/journal/any-name.json")
    assert now(offline, prior).status == "superseded"


def test_a_clock_that_is_set_back_changes_nothing(offline):
    entry = add(offline, "One.")
    with Ledger.open(clock=Clock("2001-01-01")) as earlier:
        earlier.edit(entry.id, "Two.")
    shutil.rmtree(".decisis/local")
    assert [each.text for each in reopened()[0]] == ["Two."]


@pytest.mark.parametrize(("keys", "open_again"), [(("supersede", "drop"), True), (("drop", "drop"), False)])
def test_rulings_that_did_not_see_each_other_reopen_the_question_if_they_differ(offline, keys, open_again):
    git("init", "-q", "-b", "main")
    offline.ingest(jsonl("all.jsonl", [QUOTAS[0].format(10), QUOTAS[0].format(20)]), check=False)
    commit()
    for branch, key in zip("ab", keys, strict=True):
        git("checkout", "-qb", branch, "main")
        [question] = offline.audit().questions
        offline.answer(question.id, key)
        commit()
    git("merge", "-q", "--no-edit", "a")
    assert [each.id for each in offline.questions() if each.reopened] == [question.id] * open_again
    if open_again:
        offline.answer(question.id, "keep_both")
        assert not offline.questions() and len(offline.entries()) == 2


@pytest.mark.parametrize(
    ("point", "saved"),
    [("os.fsync", False), ("os.replace", False), ("decisis.store.index.index.Index.refresh", True)],
)
def test_a_killed_write_is_whole_or_absent(offline, point, saved):
    add(offline, "First.")
    batch = [f"Item {number}." for number in range(50)]
    script = f"""
import os, signal, decisis.ledger.ledger
{point} = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
decisis.Ledger.open().ingest({str(jsonl("batch.jsonl", batch))!r}, check=False)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    add(offline, "Last.")
    assert texts(offline) == {"First.", "Last.", *batch[: 50 * saved]}


def with_file_size_limit(limit, *arguments):
    def restrict():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    return subprocess.run([*COMMAND, *arguments], preexec_fn=restrict, capture_output=True, text=True)


def test_a_full_disk_refuses_the_write_and_still_reads(cli):
    cli("add", "First.")
    refused = with_file_size_limit(100, "add", "Second.")
    assert refused.returncode == 3 and "nothing was saved" in refused.stderr
    assert "First." in with_file_size_limit(100, "list").stdout
    assert len(files()) == len(reopened()[0]) == 1


def test_a_write_that_reached_the_journal_is_saved_though_the_index_has_no_room(cli):
    cli("add", "First.")
    assert with_file_size_limit(2000, "add", "Second.").returncode == 0
    assert len(reopened()[0]) == 2


def test_a_folder_that_cannot_be_written_is_still_read(cli, project):
    cli("add", "First.")
    shutil.rmtree(".decisis/local")
    Path(".decisis/local").touch()  # Permissions would not stop root; a file in the folder's place does.
    assert "First." in cli("search", "first").out
    refused = cli("add", "Second.")
    assert refused.code == 3 and "nothing was saved" in refused.err


def test_a_write_that_comes_between_judging_and_saving_is_seen(offline, monkeypatch):
    writing = offline.internal.core.store.writing

    def overtaken():
        with Ledger.open() as other:
            add(other, QUOTAS[0].format(10))
        return writing()

    monkeypatch.setattr(offline.internal.core.store, "writing", overtaken)
    assert len(offline.add(QUOTAS[0].format(20)).questions) == 1

"""When a command fails, it says truly whether its write was saved."""

import errno
import os
import subprocess
from pathlib import Path

import anyio
import pytest
from helpers import COMMAND, adr, conflict, texts
from systems import manifests, shop

from decisis import Ledger, StoreError
from decisis.calls.pool import Pool
from decisis.decisions.writes import answer, record
from decisis.location import locate
from decisis.store import journal
from decisis.store.database import Unusable
from decisis.store.index.index import Index
from decisis.store.state.shares import Shares
from decisis.text.ids import short_id

pytestmark = pytest.mark.contract


def failing(error):
    def fail(*_, **__):
        raise error

    return fail


NO_ROOM = failing(OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)))
DATABASE_FULL = failing(Unusable("Cannot use it: database or disk is full."))


def redirected(redirection, *arguments):
    script = f'exec "$@" {redirection}'
    return subprocess.run(["sh", "-c", script, "sh", *COMMAND, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("output", "options"), [(">/dev/full", ()), (">/dev/full", ("--json",)), (">&-", ())]
)
def test_a_write_whose_output_fails_is_called_saved(offline, output, options):
    result = redirected(output, "add", "Lunch is free.", *options)
    [step] = offline.log()
    assert result.returncode == 3 and "Traceback" not in result.stderr
    assert f"The write {short_id(step.write)} (add) was saved. The output could not" in result.stderr


@pytest.mark.folder_only
def test_what_is_saved_outside_the_journal_is_named_too(store):
    observed = redirected(">/dev/full", "observe", str(manifests(shop())), "--source", "shop")
    assert "The observation was saved." in observed.stderr
    assert "must revoke" in redirected(">/dev/full", "token", "create", "ci", "--role", "reader").stderr


@pytest.mark.folder_only
def test_a_read_whose_output_fails_exits_3_and_a_full_stderr_stops_nothing(offline):
    assert redirected("2>/dev/full", "add", "Lunch is free.").returncode == 0
    result = redirected(">/dev/full", "list")
    assert result.returncode == 3
    assert result.stderr == "Error: The output could not be written: no space left on device.\n"


@pytest.mark.folder_only
def test_a_reader_that_leaves_early_is_no_error_to_print(offline):
    offline.add("Lunch is free.")
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        result = subprocess.run([*COMMAND, "list"], stdout=pipe, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (3, b"")


def test_a_failure_after_the_write_says_that_it_was_saved(cli, offline, monkeypatch):
    monkeypatch.setattr(record, "written", NO_ROOM)
    result = cli("add", "Lunch is free.")
    assert result.code == 3 and "(add) was saved. What followed failed: no space" in result.err
    assert texts(offline) == {"Lunch is free."}


def test_a_failure_while_indexing_says_what_became_of_the_write(store, offline, monkeypatch):
    offline.add("Tabs are spaces.")
    with monkeypatch.context() as patch, pytest.raises(StoreError) as raised:
        patch.setattr(Index, "refresh", DATABASE_FULL)
        offline.add("Lunch is free.")
    with Ledger.open() as ledger:
        saved = "Lunch is free." in texts(ledger)
    assert saved == isinstance(store, Path)
    assert ("(add) was saved" in str(raised.value), "Nothing was saved" in str(raised.value)) == (
        saved,
        not saved,
    )


def test_a_second_write_that_fails_does_not_deny_the_first(offline, monkeypatch):
    question = conflict(offline)[2]
    monkeypatch.setattr(answer, "rechecked", failing(StoreError("Cannot write; nothing was saved.")))
    with pytest.raises(StoreError, match=r"\(answer\) was saved. What followed failed: Cannot write\.$"):
        offline.answer(question.id, "keep_both")


def test_a_server_says_that_the_write_was_saved(store, notices, monkeypatch):
    monkeypatch.setattr(record, "written", NO_ROOM)

    async def add():
        pool = Pool(locate(store), notices)
        try:
            await pool.run(lambda ledger: ledger.add("Lunch is free."))
        finally:
            pool.close()

    with pytest.raises(StoreError, match=r"\(add\) was saved"):
        anyio.run(add)


def test_an_observation_that_finds_no_room_is_not_saved(cli, monkeypatch):
    monkeypatch.setattr(Shares, "put", DATABASE_FULL)
    result = cli("observe", manifests(shop()), "--source", "shop")
    assert result.code == 3 and "Nothing was saved." in result.err
    assert cli("graph", "--json").json["resources"] == []


@pytest.mark.folder_only
def test_the_recording_of_a_changed_file_does_not_pass_for_the_callers_write(cli, offline, monkeypatch):
    adr("docs/0001-queue.md", "Use Celery", "Jobs run on Celery.")
    offline.ingest("docs")
    adr("docs/0002-logs.md", "Keep logs", "Logs are kept for 30 days.")
    put = journal.Journal.put

    def put_all_but_add(self, name, write, warn):
        if write.command == "add":
            monkeypatch.setattr(os, "fsync", NO_ROOM)
        put(self, name, write, warn)

    monkeypatch.setattr(journal.Journal, "put", put_all_but_add)
    result = cli("add", "Lunch is free.")
    assert result.code == 3 and result.err.endswith("no space left on device; nothing was saved.\n")
    assert "What followed" not in result.err and "Lunch is free." not in texts(offline)


@pytest.mark.folder_only
def test_a_folder_that_cannot_be_flushed_is_a_warning(cli, monkeypatch):
    monkeypatch.setattr(journal, "_sync_folder", NO_ROOM)
    result = cli("add", "Lunch is free.")
    assert result.code == 0 and "was saved, but a power cut" in result.err

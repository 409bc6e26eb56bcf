"""The oldest SQLite that decisis works with."""

import sqlite3

import pytest

from decisis import Ledger
from decisis.records.errors import StoreError
from decisis.store.hook_view import open_hook_view

PROBLEM = "This Python has SQLite 3.34.1, but decisis needs 3.35 or later"


@pytest.fixture
def too_old(monkeypatch):
    return lambda: monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))


def test_an_old_sqlite_is_refused_before_anything_is_written(cli, project, too_old):
    too_old()
    with pytest.raises(StoreError) as raised:
        Ledger.open()
    assert raised.value.problem == PROBLEM and "upgrade" in raised.value.remedy
    result = cli("add", "Services log in JSON.")
    assert result.code == 3 and PROBLEM in result.err and not (project / ".decisis").exists()


def test_doctor_and_hooks_name_an_old_sqlite(cli, project, too_old):
    cli("add", "Services log in JSON.")
    too_old()
    found = cli("doctor", "--json").json["checks"][0]
    assert (found["state"], found["detail"]) == ("fault", PROBLEM) and "upgrade" in found["remedy"]
    with pytest.raises(StoreError, match=PROBLEM), open_hook_view(project / ".decisis"):
        pass


def test_the_oldest_supported_sqlite_is_accepted(cli, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 35, 0))
    assert cli("add", "Services log in JSON.").code == 0

"""A ledger as format 1 stored it opens whole. Its files are never changed."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

import msgspec
import pytest
from helpers import QUOTAS, adr, commit, texts, write

from decisis import Ledger
from decisis.records.events import Event

NOW = datetime(2026, 6, 2, tzinfo=UTC)
RELEASED = Path(__file__).with_name("format-1")
TOKEN = "decisis_a-token-that-opens-only-this-test-ledger"


def contents(ledger):
    entries = ledger.entries(all=True)
    found = {
        "entries": entries,
        "histories": [ledger.show(entry.id).history for entry in entries],
        "questions": ledger.questions(),
        "writes": ledger.log(1000),
        "guards": ledger.guards(),
        "graph": ledger.graph(),
        "signals": ledger.signals(),
        "findings": (findings := ledger.findings(all=True)),
        "trails": [ledger.explain(each.id) for each in findings.findings],
        "token": ledger.access.holder(TOKEN),
    }
    return msgspec.json.decode(msgspec.json.encode(found))


def as_far_as(expected, found):
    """A later release may give more fields."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return {key: as_far_as(value, found[key]) for key, value in expected.items() if key in found}
    if isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        return [as_far_as(*pair) for pair in zip(expected, found, strict=True)]
    return found


@pytest.fixture(params=["folder", "postgres"])
def released(request, project):
    shutil.copytree(RELEASED / "project", project, dirs_exist_ok=True)
    if request.param == "folder":
        return shutil.copytree(RELEASED / "ledger", project / ".decisis")
    url, dump = request.getfixturevalue("database"), (RELEASED / "postgresql.sql").read_bytes()
    request.getfixturevalue("postgres_server").run("psql", "-X", "-v", "ON_ERROR_STOP=1", url, input=dump)
    return url


def test_it_opens_whole_and_work_goes_on(released, models):
    text = (RELEASED / "expected.json").read_text("utf-8")
    expected = json.loads(text if isinstance(released, str) else text.replace("shop::", ""))
    with Ledger.open(released, clock=lambda: NOW, models=models) as ledger:
        assert as_far_as(expected, contents(ledger)) == expected
        assert ledger.search("largest export")[0].text.startswith("Exports")
        assert ledger.answer(ledger.questions()[0].id, ledger.questions()[0].recommended).id
        assert ledger.findings().waiting and not ledger.watch().waiting


def test_its_files_are_followed_from_now_on(released, models, repository, monkeypatch):
    monkeypatch.setenv("DECISIS_REPOSITORY", "shop")
    with Ledger.open(released, clock=lambda: NOW, models=models) as ledger:
        [rule] = [entry for entry in ledger.entries() if entry.kind == "rule"]
        write("AGENTS.md", "- Never force-push to the main branch.\n")
        adr("docs/adr/0002-builds.md", "Builds", QUOTAS[2].format(5))
        commit()
        assert ledger.show(rule.id).entry.text == "Never force-push to the main branch."
        assert QUOTAS[2].format(5) in texts(ledger)


@pytest.mark.parametrize(
    ("decision", "holds"),
    [("Invitations exipre after 7 days.", True), ("Invitations renew after 7 days.", False)],
)
def test_a_ruling_that_kept_only_hashes_outlasts_a_typo(offline, project, decision, holds):
    adr("adr/0001-a.md", "Invitations", QUOTAS[1].format(9))
    adr("adr/0002-b.md", "Invitations", QUOTAS[1].format(7))
    offline.answer(offline.ingest("adr").questions[0].id, "supersede")
    for path in project.glob(".decisis/journal/*.json"):
        saved = json.loads(path.read_bytes())
        events = [{key: value for key, value in each.items() if key != "texts"} for each in saved["events"]]
        path.write_text(json.dumps(saved | {"format": 1, "events": events}))
    adr("adr/0002-b.md", "Invitations", decision)
    with Ledger.open() as upgraded:
        assert (texts(upgraded) == {decision} and not upgraded.questions()) == holds


def test_it_uses_every_kind_of_event_of_its_time():
    writes = (json.loads(path.read_bytes()) for path in RELEASED.glob("ledger/*/*.json"))
    used = {event["event"] for write in writes for event in write["events"]}
    assert used == {kind.__struct_config__.tag for kind in get_args(Event)} - {"follow", "details"}

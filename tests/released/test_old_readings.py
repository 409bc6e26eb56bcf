"""Format 1 read bans as orders, a log as one record and a copy as more rules. Its rulings and guards hold."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import QUOTAS

from decisis import Ledger

RELEASED = Path(__file__).with_name("format-1-misread")
pytestmark = pytest.mark.scripted_judge


@pytest.fixture(params=["as opened", "after a write"])
def old(request, project, models):
    shutil.copytree(RELEASED / "project", project, dirs_exist_ok=True)
    shutil.copytree(RELEASED / "ledger", project / ".decisis")
    with Ledger.open(models=models) as ledger:
        if request.param == "after a write":
            ledger.add(QUOTAS[4].format(5))
        yield ledger


def saying(ledger, words):
    return [each for each in ledger.entries(all=True) if words in each.text]


def test_each_guard_is_on_the_entry_that_now_holds_its_claim(old):
    assert sorted(old.show(guard.entry).entry.text for guard in old.guards()) == [
        "Never call the billing database from the web app",
        "Only checkout may call the ledger.",
        "Use the shared logger",
    ]


def test_the_rulings_hold(old):
    assert [(each.text, each.status) for each in saying(old, "Fridays")] == [
        ("Never commit on Fridays", "retired")
    ]
    [builds] = saying(old, "45 minutes")
    assert (builds.title, [each.claim for each in builds.amendments]) == ("Builds", [builds.text])
    assert saying(old, "10 MB")[0].text.startswith("Backend: ")
    audit = old.audit()
    assert not audit.questions and not audit.conflicts


def test_copies_are_merged_unless_they_were_ruled_on_apart(old):
    old.audit()
    assert [len(each.sources) for each in saying(old, "Makefiles")] == [2]
    assert {each.sources[0].ref: each.status for each in saying(old, "their ticket")} == {
        "AGENTS.md": "live",
        "CLAUDE.md": "retired",
    }


@pytest.mark.parametrize("first_write", ["add", "edit"])
def test_a_retired_log_stays_retired_without_its_first_record(project, models, first_write):
    shutil.copytree(RELEASED / "project", project, dirs_exist_ok=True)
    shutil.copytree(RELEASED / "ledger", project / ".decisis")
    journal = sorted(project.glob(".decisis/journal/*.json"))
    writes = [json.loads(each.read_text()) for each in journal]
    [whole] = {e["entry"] for write in writes for e in write["events"] if e.get("ref") == "DECISIONS.md"}
    writes[-1]["events"].append({"event": "retire", "entry": whole})
    journal[-1].write_text(json.dumps(writes[-1]))
    with Ledger.open(models=models) as ledger:
        ledger.add(QUOTAS[4].format(5)) if first_write == "add" else ledger.edit(whole, group="guests")
        log = project / "DECISIONS.md"
        log.write_text("# Decisions\n\n## ADR-2" + log.read_text().partition("## ADR-2")[2])
        assert [each.status for each in ledger.entries(all=True) if each.kind == "adr"] == ["retired"] * 3

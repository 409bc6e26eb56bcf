"""Format 1 read bans as orders, a log as one record and a copy as more rules. Its rulings and guards hold."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import QUOTAS, write

from decisis import Ledger
from decisis.text.ids import digest
from decisis.text.sentences import normalise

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
        "Don't call print",
        "Never call the billing database from the web app",
        "Only checkout may call the ledger.",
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


def in_format_1(*events):
    header = {"format": 1, "id": "a" * 12, "seq": 1, "at": "2026-06-01T00:00:00Z", "command": "ingest"}
    body = header | {"after": [], "events": events, "by": {"channel": "command"}}
    write(f".decisis/journal/20260601T000000-{header['id']}.json", json.dumps(body))


def tracked(ref, rule=""):
    key = rule and digest(normalise(rule))
    return {"event": "track", "entry": digest("file", ref, key), "ref": ref, "key": key}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("chat.txt", "[10:01] mia: lunch?\n[10:05] tom: we agreed that the worker never calls the gateway"),
        ("rules.csv", "decision,owner\nThe worker never calls the gateway,Mia"),
        ("rules.json", '{"decisions": [{"text": "The worker never calls the gateway"}]}'),
    ],
)
def test_a_file_that_was_read_whole_keeps_its_entry_and_its_guard(models, name, text):
    write(name, text)
    track = tracked(name)
    guard = {"event": "guard", "guard": "g" * 12, "kind": "no-call", "arguments": ["worker", "gateway"]}
    in_format_1(track, guard | {"entry": track["entry"]})
    with Ledger.open(models=models) as ledger:
        ledger.audit()
        [entry] = ledger.entries()
        assert "never calls the gateway" in entry.text
        assert [each.entry for each in ledger.guards()] == [entry.id] == [track["entry"]]


def test_what_is_no_longer_read_as_a_rule_gives_its_id_to_no_side_of_a_row(models):
    rules, read_as = (
        "| Do | Don't |\n|---|---|\n| Use the logger | Call print |",
        "Use the logger: Call print",
    )
    names, non_goal = ("AGENTS.md", "CLAUDE.md"), "Support old browsers"
    for name in names:
        write(name, f"{rules}\n\n## Non-goals\n\n- {non_goal}\n")
    in_format_1(*(tracked(name, rule) for name in names for rule in (read_as, non_goal)))
    with Ledger.open(models=models) as ledger:
        ledger.audit(), ledger.audit()
        assert [ledger.show(tracked(name, non_goal)["entry"]).entry.status for name in names] == [
            "retired"
        ] * 2

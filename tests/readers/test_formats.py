"""The table of formats decides which reader gets a file, for every command."""

from pathlib import Path

import pytest
from helpers import commit
from helpers import write as write_text

from decisis.readers import formats
from decisis.readers.decoding import Refused
from decisis.readers.formats import Contents, Format, read_file
from decisis.records.documents import Claim, Document

MINUTES = "# Weekly meeting notes\n\nAttendees: platform team\n\nAGREED: Builds time out after 20 minutes.\n"
RECORD = "# Builds\n\n## Status\n\nAccepted\n\n## Decision\n\nBuilds time out after 20 minutes.\n"


@pytest.mark.parametrize(
    ("ref", "content", "kinds", "statements", "picked_up"),
    [
        ("in.jsonl", '{"text": "Builds time out after 20 minutes."}\n', [], 1, False),
        ("meetings/2025-03-04.md", MINUTES, [], 1, True),
        ("meetings/2025-03-04.txt", MINUTES, [], 1, True),
        ("AGENTS.md", "- Builds time out after 20 minutes.\n", ["rule"], 0, True),
        ("adr/0001-builds.md", RECORD, ["adr"], 0, True),
        ("adr/0001-builds.txt", RECORD, ["adr"], 0, False),
    ],
)
def test_each_file_goes_to_its_reader(write, ref, content, kinds, statements, picked_up):
    path = write(ref, content)
    contents = read_file(path, ref, named=True)
    assert ([each.kind for each in contents.documents], len(contents.statements)) == (kinds, statements)
    assert formats.is_picked_up(path) == picked_up


@pytest.mark.scripted_judge
def test_one_more_row_serves_folders_tracking_and_branches(repository, ledger, monkeypatch):
    def read(path, ref, named):
        if path.suffix != ".decision":
            return None
        text = path.read_text("utf-8").strip()
        return Contents(
            [Document(ref=ref, line=1, kind="adr", title=path.stem, text=text, claims=(Claim(text),))]
        )

    row = Format("one line", tracked=True, is_picked_up=lambda path: path.suffix == ".decision", read=read)
    monkeypatch.setattr(formats, "FORMATS", (row, *formats.FORMATS))
    write_text("rules/builds.decision", "Builds time out after 10 minutes.")
    ledger.ingest(Path("rules"))
    write_text("rules/builds.decision", "Builds time out after 200 minutes.")
    assert [entry.text for entry in ledger.entries()] == ["Builds time out after 200 minutes."]
    commit()
    write_text("rules/quick.decision", "Builds time out after 5 minutes.")
    [found] = ledger.check_base("HEAD").report.conflicts
    assert found.new_source.ref == "rules/quick.decision"


@pytest.mark.parametrize(
    ("ref", "content", "advice"),
    [
        ("meeting-notes.csv", "topic,decision\nci,We agreed to use Buildkite\n", ".jsonl"),
        ("export.json", '[{"text": "We agreed to use Buildkite."}]', ".jsonl"),
        ("adr/0001-ci.yaml", "status: accepted\ndecision: Use Buildkite.\n", ".jsonl"),
        ("adr/0001-ci.pdf", b"%PDF-1.7\0\0", "Save it as .docx"),
        ("build.py", "# Decision\n# We use Buildkite.\n", "decisis add"),
        ("uv.lock", "version = 1\n", "decisis add"),
        ("app.log", "10:00:01 INFO: started\n10:00:02 ERROR: the port must be free\n", "decisis add"),
        ("app.txt", "2025-03-04 10:00:01 INFO the cache is warmed\n", "decisis add"),
        ("table.txt", "topic,owner,note\nci,ana,we use Buildkite\n", "decisis add"),
        ("export.txt", '{"text": "We use Buildkite."}\n', "decisis add"),
        ("Makefile", "# We use uv.\ntest:\n\tuv run pytest\n", "decisis add"),
        ("requirements.txt", "flask==3.0\nrequests>=2\n", "decisis add"),
        ("note.txt", "Back at two. We should get lunch.\n", "decisis add"),
        ("note.txt", "Hello all, lovely weather today.\n", "decisis add"),
        ("shop.md", "Shopping\n\nmilk\neggs\n", "decisis add"),
        ("install.md", "# Installing\n\nRun make. Then open the browser.\n", "decisis add"),
        ("team.md", "# Team\n\n| Name | Phone |\n|-|-|\n| Mia | 123 |\n", "decisis add"),
        ("page.html", "<h1>Welcome</h1><p>Our shop opens at nine.</p>", "decisis add"),
    ],
)
def test_what_holds_no_decisions_is_refused(write, ref, content, advice):
    with pytest.raises(Refused, match="decisis reads decision records") as refusal:
        read_file(write(ref, content), ref, named=True)
    assert advice in str(refusal.value)


@pytest.mark.parametrize(
    "content",
    [
        "We will use Buildkite for all builds.",
        "Builds time out after 20 minutes.",
        "Use pnpm, not npm.",
        "Builds\n\nStatus: Accepted\n\nEach build gets a fresh machine.\n",
        "Builds\n\nContext\n\nThey hang.\n\nDecision\n\nEach build gets a fresh machine.\n",
    ],
)
@pytest.mark.parametrize("ref", ["builds.txt", "BUILDS", "builds.md"])
def test_plain_text_that_states_a_decision_is_read(read, ref, content):
    assert content.strip().split("\n")[-1] in read(content, ref, named=True).text


def test_one_refused_file_stops_the_whole_write(write, ledger):
    with pytest.raises(Refused):
        ledger.ingest(write("adr/0001-builds.md", RECORD), write("owners.csv", "a,b\n"), check=False)
    assert not ledger.entries()

"""The table of formats decides which reader gets a file, for every command."""

from pathlib import Path

import pytest
from helpers import commit
from helpers import write as write_text

from decisis.readers import formats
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

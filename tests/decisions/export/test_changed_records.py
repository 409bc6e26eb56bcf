"""What the digest and `show` say of a record that was amended, or superseded in part."""

from pathlib import Path

import pytest

RECORDS = {
    "0001-backups.md": "# Backups\n\n## Decision\n\nBackups are kept for 30 days. They lie in Frankfurt.\n\n"
    "## Amendment (2024-09-01)\n\nBackups are kept for 90 days.\n",
    "0002-deploys.md": "# Deploys\n\n## Decision\n\n"
    "We deploy on Tuesdays. Each deploy needs two approvals.\n",
    "0003-daily.md": "# Daily\n\n## Decision\n\nThis replaces the Tuesday deploys of ADR 2.\n",
}


@pytest.fixture
def ids(offline):
    Path("adr").mkdir()
    for name, text in RECORDS.items():
        Path("adr", name).write_text(text)
    return {entry.title: entry.id for entry in offline.ingest("adr", check=False).entries}


@pytest.mark.folder_only
def test_the_digest_holds_only_what_still_binds(offline, ids):
    digest = offline.export("digest")
    assert "**Backups**: They lie in Frankfurt. Backups are kept for 90 days. (" in digest
    later = f"partly superseded by {ids['Daily'][:6]}"
    assert f"**Deploys**: Each deploy needs two approvals. ({ids['Deploys'][:6]}, {later}," in digest


@pytest.mark.folder_only
def test_show_names_a_withdrawn_claim(offline, ids):
    assert offline.show(ids["Backups"]).withdrawn == ["Backups are kept for 30 days."]

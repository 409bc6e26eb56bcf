import subprocess

import pytest

from decisis.decisions.export.status_patch import status_patch
from decisis.readers.formats import read_documents

LINK = "[ADR 9](0009-ses.md)"
GRID = "+--------+------------+\n"


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.md", "# A\n\n## Status\n\n✅ Accepted\n", f"# A\n\n## Status\n\nSuperseded by {LINK}\n"),
        ("a b.md", "# A\r\n- Status: accepted\r\n", f"# A\r\n- Status: superseded by {LINK}\r\n"),
        ("é.md", "# A\n**Status:** Accepted", f"# A\n**Status:** Superseded by {LINK}"),
        ("a.md", "# A\n**Status: Active**\\\nDate: -", f"# A\n**Status: Superseded by {LINK}**\\\nDate: -"),
        ("a.md", "# A\n## Status: Done\n", f"# A\n## Status: Superseded by {LINK}\n"),
        ("a.md", "---\nstatus: accepted # x\n---\n# A", "---\nstatus: superseded by ADR 9 # x\n---\n# A"),
        ("a.md", "---\ntags: [Accepted]\n---\n# A", "---\ntags: [Superseded]\n---\n# A"),
        (
            "a.md",
            "# A\n|a|b|\n|-|-|\n|Status|Done|\n",
            f"# A\n|a|b|\n|-|-|\n|Status| Superseded by {LINK} |\n",
        ),
        (
            "a.md",
            "# A\n## Status\nAccepted, replaces ADR 1\n",
            f"# A\n## Status\nSuperseded by {LINK}. Previously: Accepted, replaces ADR 1\n",
        ),
        ("a.md", "\ufeff# A\nUse X.\n", f"\ufeff# A\n\nStatus: Superseded by {LINK}\n\nUse X.\n"),
        ("a.md", "Use X.", f"Status: Superseded by {LINK}\n\nUse X."),
        ("a.md", "# A\n## Status", f"# A\n## Status\n\nSuperseded by {LINK}\n"),
        ("a.adoc", "= A\n:status: accepted\n", "= A\n:status: superseded by link:0009-ses.md[ADR 9]\n"),
        ("a.rst", "A\n###\n", "A\n###\n\nStatus: Superseded by :doc:`ADR 9 <0009-ses>`\n"),
        (
            "a.rst",
            f"A\n###\n\n{GRID}| Status | Accepted   |\n{GRID}",
            f"A\n###\n\n{GRID}| Status | Superseded |\n{GRID}",
        ),
    ],
)
def test_git_applies_the_patch(write, tmp_path, name, before, after):
    ref = f"adr/0001-{name}"
    path = write(ref, before)
    patch = status_patch(path, ref, "ADR 9", "adr/0009-ses.md")
    assert path.read_bytes() == before.encode()
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=tmp_path, check=True, capture_output=True)
    assert path.read_bytes().decode() == after
    assert read_documents(path, ref)[0].status == "superseded"
    assert status_patch(path, ref, "ADR 9", "adr/0009-ses.md") is None


def test_a_successor_without_a_file(write):
    assert "+Status: Superseded by k3f9a2\n" in status_patch(write("1.md", "# A\n"), "1.md", "k3f9a2", None)


@pytest.mark.parametrize(
    "content", ["# A\n".encode("utf-16"), b"# Caf\xe9\n", "# A\nDB_PASSWORD=" + "swordfish"]
)
def test_no_patch_for_what_cannot_be_shown(write, content):
    assert status_patch(write("1.md", content), "1.md", "ADR 9", None) is None


@pytest.mark.parametrize(
    ("name", "title", "link"),
    [
        ("1.md", "# A\n", "[(a)/<b>](x%3Cy.md)"),
        ("1.adoc", "= A\n", "link:x%3Cy.md[(a)/<b>]"),
        ("1.rst", "A\n###\n", ":doc:`[a]|b <xy>`"),
    ],
)
def test_no_character_of_a_label_or_a_path_ends_the_link(write, name, title, link):
    assert f"+Status: Superseded by {link}\n" in status_patch(write(name, title), name, "[a]|<b>", "x<y.md")

"""A new ADR looks like its neighbours, and reads back as the entry that it was made from."""

import subprocess
import sys
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

from decisis.decisions.export.adr.new_record import NewAdr, new_adr
from decisis.readers.adr.resolve_links import resolve
from decisis.readers.formats import read_documents
from decisis.records.documents import Document, Edge
from decisis.records.entries import Entry, Source, Status
from decisis.records.errors import InputError

TODAY = date(2026, 5, 20)
ENTRY = Entry(id="a", text="Queue jobs in Redis. Retry them twice.", decided_on=date(2026, 3, 4))
BODY = "## Context\n\nZebra trouble.\n\n## Decision\n\nWe feed the zebra.\n"
NYGARD = "# {n}. Zebra\n\nDate: 2024-01-0{n}\n\n## Status\n\nAccepted\n\n" + BODY
ADOC = BODY.replace("#", "=")
RST = "Context\n*******\n\nZebra trouble.\n\nDecision\n********\n\nWe feed the zebra.\n"
RULE = "+---------+------------+\n"

# The name and the text of records 1 and 2, then the name of the third and parts of its text.
FORMS = {
    "nygard": ("000{n}-zebra.md", NYGARD, "0003-queue-jobs-in-redis.md", ["# 3. Queue jobs in Redis\n"]),
    "emoji": (
        "ADR00{n}_Zebra_Care.md",
        "# ADR00{n}: Zebra\n\nJune 1{n}, 2024\n\n## Status\n\n✅ Approved by Zebra\n\n" + BODY,
        "ADR003_Queue_Jobs_In_Redis.md",
        ["# ADR003: Queue jobs in Redis\n\nMarch 4, 2026\n\n## Status\n\n✅ Approved\n"],
    ),
    "bullets": (
        "2024010{n}-zebra.md",
        "# Zebra\n\n* **Status:** active\n* **Deciders:** Zebra\n* **Date:** 0{n}/03/2024\n\n" + BODY,
        "20260304-queue-jobs-in-redis.md",
        ["* **Status:** active\n* **Date:** 2026-03-04\n"],
    ),
    "bold": (
        "{n}-zebra.markdown",
        "Zebra\n=====\n\n**Status: Agreed**\\\n**Date:** 1{n} June 2024\n\n" + BODY,
        "3-queue-jobs-in-redis.markdown",
        ["Redis\n=====", "**Status: Agreed**\n\n**Date:** 4 March 2026\n"],
    ),
    "table": (
        "ADR-{n}.md",
        "# Zebra\n\n|Key|Value|\n|-|-|\n|Date|2024-01-01|\n|Author|Zebra|\n|Status|Implemented|\n\n" + BODY,
        "ADR-3.md",
        ["| Key ", "| Accepted "],
    ),
    "across": (
        "00{n}-zebra.md",
        "# Zebra\n\n|Status|Date|Author|\n|-|-|-|\n|Accepted|2024-01-01|Zebra|\n\n" + BODY,
        "003-queue-jobs-in-redis.md",
        ["| Status   | Date       | Supersedes "],
    ),
    "changelog": (
        "adr-00{n}-zebra.md",
        "# ADR 00{n}: Zebra\n\n## Changelog\n\n- 2024-01-01: Zebra\n\n## Status\n\nAccepted\n\n" + BODY,
        "adr-003-queue-jobs-in-redis.md",
        ["## Changelog\n\n- 2026-03-04: "],
    ),
    "tags": (
        "2024-01-0{n}_00{n}-zebra.md",
        "---\nslug: {n}\ntitle: |\n  {n}. Zebra\nauthors: [zebra]\ntags: [Accepted, zebra]\n---\n\n" + BODY,
        "2026-03-04_003-queue-jobs-in-redis.md",
        ['---\nslug: 3\ntitle: "3. Queue jobs in Redis"\ntags: [Accepted]\n---\n'],
    ),
    "toml": (
        "00{n}-zebra.md",
        '+++\ntitle = "Zebra"\nstatus = "accepted"\n+++\n\n' + BODY,
        "003-queue-jobs-in-redis.md",
        ['+++\ntitle = "Queue jobs in Redis"\nstatus = "accepted"\ndate = 2026-03-04\n+++\n'],
    ),
    "index": (
        "{n}/index.adoc",
        '---\nnum: {n}\ntitle: Zebra\nstatus: "Accepted" # zebra\n---\n\n' + ADOC,
        "3/index.adoc",
        ["num: 3\n", 'status: "Accepted"\n', "== Decision\n"],
    ),
    "attributes": (
        "ADR00{n}-zebra.adoc",
        "= ADR00{n}: Zebra\nZebra <z@example.org>\n:status: accepted\n\n* Status: {status}\n\n" + ADOC,
        "ADR003-queue-jobs-in-redis.adoc",
        ["Redis\n:status: accepted\n\n* Status: {status}\n* Date: 2026-03-04\n"],
    ),
    "rst": (
        "000{n}-zebra.rst",
        "000{n} Zebra\n##########\n\nStatus\n******\n\n**Accepted**\n\n" + RST,
        "0003-queue-jobs-in-redis.rst",
        ["0003 Queue jobs in Redis\n" + "#" * 24, "Status\n******\n\n**Accepted**\n"],
    ),
    "grid": (
        "pep-000{n}.rst",
        f"Zebra\n#####\n\n{RULE}| Status  | Final      |\n{RULE}| Created | 2024-01-01 |\n{RULE}\n{RST}",
        "pep-0003.rst",
        ["-+\n| Status     | Final "],
    ),
}


@pytest.fixture
def tmp_path(tmp_path):
    """A folder with no siblings, since numbering looks at them and other tests leave records there."""
    (folder := tmp_path / "own").mkdir()
    return folder


def write(folder: Path, name: str, text: str, numbers: tuple[int, ...] = (1, 2)) -> list[Path]:
    paths = [folder / name.replace("{n}", str(number)) for number in numbers]
    for number, path in zip(numbers, paths, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace("{n}", str(number)), encoding="utf-8")
    return paths


def read(path: Path, folder: Path) -> Document:
    return read_documents(path, path.relative_to(folder).as_posix())[0]


def read_back(made: NewAdr, folder: Path) -> Document:
    assert not made.path.exists()
    made.path.parent.mkdir(exist_ok=True)
    made.path.write_text(made.text, encoding="utf-8")
    return read(made.path, folder)


@pytest.mark.parametrize("form", FORMS)
def test_follows_the_folder_and_links_what_it_replaces(form: str, tmp_path: Path) -> None:
    name, text, expected, parts = FORMS[form]
    old = write(tmp_path, name, text)
    made = new_adr(ENTRY, tmp_path, TODAY, old)
    assert made.path == tmp_path / expected
    assert [part for part in parts if part not in made.text] == []
    new, before = read_back(made, tmp_path), [read(path, tmp_path) for path in old]
    assert (new.text, new.status, new.decided_on) == (ENTRY.text, "live", ENTRY.decided_on)
    assert resolve([*before, new]) == ([Edge("supersedes", new.ref, each.ref) for each in before], [])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("status", ["proposed", "rejected", "retired", "superseded"])
def test_keeps_the_status_and_copies_no_content(form: str, status: Status, tmp_path: Path) -> None:
    write(tmp_path, *FORMS[form][:2])
    made = new_adr(replace(ENTRY, status=status), tmp_path, TODAY)
    assert read_back(made, tmp_path).status == status
    assert "zebra" not in made.text.lower()
    assert "✅" not in made.text


def test_a_missing_folder_gets_nygard_and_is_not_created(tmp_path: Path) -> None:
    made = new_adr(replace(ENTRY, decided_on=None), tmp_path / "adr", TODAY)
    assert made == NewAdr(
        tmp_path / "adr/0001-queue-jobs-in-redis.md",
        "# 1. Queue jobs in Redis\n\nDate: 2026-05-20\n\n## Status\n\nAccepted\n\n## Context\n\n"
        f"## Decision\n\n{ENTRY.text}\n\n## Consequences\n",
    )
    assert not (tmp_path / "adr").exists()


def test_one_odd_record_is_outvoted(tmp_path: Path) -> None:
    write(tmp_path, "000{n}-zebra-care.md", NYGARD)
    write(tmp_path, "ADR_3_Odd_One.md", "# Odd\n\n- Status: done\n\n## Outcome\n\nWe are odd.\n", (3,))
    made = new_adr(ENTRY, tmp_path, TODAY)
    assert made.path.name == "0004-queue-jobs-in-redis.md"
    assert made.text.startswith("# 4. Queue jobs in Redis\n\nDate: 2026-03-04\n\n## Status\n\nAccepted\n")


def test_shelved_and_unreadable_records_keep_their_numbers(tmp_path: Path) -> None:
    write(tmp_path, "000{n}-zebra.md", NYGARD)
    write(tmp_path, "deprecated/000{n}-zebra.md", NYGARD, (5,))
    write(tmp_path, "9999-template.md", "# Title\n", (1,))
    assert new_adr(ENTRY, tmp_path, TODAY).path.name.startswith("0006-")
    (tmp_path / "0008-binary.md").write_bytes(b"\0\1\2")
    assert new_adr(ENTRY, tmp_path, TODAY).path.name.startswith("0009-")


def test_a_dated_name_that_is_taken_is_not_reused(tmp_path: Path) -> None:
    write(tmp_path, *FORMS["bullets"][:2])
    read_back(new_adr(ENTRY, tmp_path, TODAY), tmp_path)
    assert new_adr(ENTRY, tmp_path, TODAY).path.name == "20260304-queue-jobs-in-redis-2.md"


def test_driver_options_and_sources_go_under_the_teams_headings(tmp_path: Path) -> None:
    names = ("Decision Drivers", "Considered Options", "Decision Outcome", "Links")
    write(tmp_path, "000{n}-zebra.md", "# Zebra\n" + "".join(f"\n## {name}\n\n* Zebra\n" for name in names))
    entry = replace(ENTRY, driver="Latency", chosen="Redis", forks=["SQS"], sources=[Source("sync.md", 4)])
    made = new_adr(entry, tmp_path, TODAY)
    assert made.text.endswith(
        "## Decision Drivers\n\n* Latency\n\n## Considered Options\n\n* Redis (chosen)\n* SQS (rejected)\n\n"
        f"## Decision Outcome\n\n{ENTRY.text}\n\n## Links\n\n* sync.md:4\n"
    )
    assert read_back(made, tmp_path).forks == ("SQS",)


@pytest.mark.parametrize("form", ["nygard", "tags", "attributes", "grid"])
@pytest.mark.parametrize(
    "text",
    [
        "## Status\n\nRejected",
        "== Status\n\nRejected",
        "Status\n======\n\nRejected",
        "---\nstatus: rejected\n---",
        ":status: rejected",
        "Status: rejected",
        "<!-- hidden",
        "```\nunclosed",
        ".. include:: other.rst",
        "include::other.adoc[]",
        "Match *.py, __init__ and [a](b) in <div> tags.",
    ],
)
def test_text_stays_text(form: str, text: str, tmp_path: Path) -> None:
    write(tmp_path, *FORMS[form][:2])
    entry = replace(ENTRY, title="Jobs", text=f"Queue jobs.\n\n{text}\n\nRetry them twice.")
    new = read_back(new_adr(entry, tmp_path, TODAY), tmp_path)
    assert new.status == "live"
    assert new.text.startswith("Queue jobs.") and new.text.endswith("Retry them twice.")
    assert all(word in new.text for word in text.split() if any(map(str.isalpha, word)))


def test_lists_and_code_survive_and_template_tags_do_not_run(tmp_path: Path) -> None:
    text = "Run `make all` first:\n- one\n- two\n\n1. <%= three %> {{ four }}"
    made = new_adr(replace(ENTRY, text=text), tmp_path, TODAY)
    assert "Run `make all` first:\n\n- one\n- two\n1. &lt;%= three %> &#123;{ four }}\n" in made.text


@pytest.mark.parametrize("title", ["../../etc/x", "a\n---\nstatus: rejected", "?!", "語" * 400, 'A "b": #c'])
def test_a_title_cannot_leave_its_place(title: str, tmp_path: Path) -> None:
    write(tmp_path, *FORMS["tags"][:2])
    made = new_adr(replace(ENTRY, title=title), tmp_path, TODAY)
    assert made.path.parent == tmp_path
    new = read_back(made, tmp_path)
    assert (new.status, new.number, new.text) == ("live", 3, ENTRY.text)


def test_bad_input_is_refused(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="no text"):
        new_adr(replace(ENTRY, purged=True), tmp_path, TODAY)
    with pytest.raises(InputError, match="no such file"):
        new_adr(ENTRY, tmp_path, TODAY, [tmp_path / "0001-gone.md"])
    with pytest.raises(InputError, match="Cannot list"):
        new_adr(ENTRY, write(tmp_path, "file.md", "Text.", (1,))[0], TODAY)


def test_importing_loads_no_parser() -> None:
    module = "decisis.decisions.export.adr.new_record"
    code = f"import sys, {module}; sys.exit('markdown_it' in sys.modules or 'yaml' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

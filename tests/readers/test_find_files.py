import os
import subprocess
import sys
import time

import pytest

from decisis.readers.decoding import NotARecord, Unreadable
from decisis.readers.find_files import find_files
from decisis.readers.formats import read_documents
from decisis.records.errors import InputError

RECORD = "# 7. Café\n\n## Status\n\nProposed\n\n## Decision\n\nMenus don’t change.\n"


@pytest.mark.parametrize(
    "content",
    [
        *(
            RECORD.encode(name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        RECORD.replace("\n", "\r\n"),
        RECORD.replace("\n", "\r"),
        RECORD.replace("Proposed", "\x1b[32mProposed\x1b[0m"),
        RECORD.replace(" ", "\xa0"),
    ],
)
def test_however_a_file_was_saved(read, content):
    assert read(content) == read(RECORD)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (b"a" * (2**21 + 1), "larger than 2 MB"),
        ("# Queue\n<<<<<<< HEAD\nSQS\n=======\nKafka\n>>>>>>> other\n", "merge conflict at line 2"),
    ],
    ids=["binary", "huge", "conflict"],
)
def test_unreadable_files(read, content, reason):
    with pytest.raises(Unreadable, match=f"adr/0007-queue.md: .*{reason}") as caught:
        read(content)
    assert reason in caught.value.reason


def test_merge_markers_may_be_shown_as_an_example(read):
    assert read("# Merges\n\nRebase.\n\n```\n<<<<<<< a\n=======\n>>>>>>> b\n```\n").text == "Rebase."


def test_missing_files_and_pipes(tmp_path):
    os.mkfifo(tmp_path / "pipe.md")
    for name, reason in (("gone.md", "no such file"), ("pipe.md", "not a regular file")):
        with pytest.raises(Unreadable, match=reason):
            read_documents(tmp_path / name, name)


@pytest.mark.parametrize(
    ("ref", "content", "reason"),
    [
        ("adr/0001-queue.md", " \n", "empty"),
        ("adr/template.md", RECORD, "template"),
        ("adr/0000-adr-template.md", RECORD, "template"),
        ("adr/ADRXXX-decision-record-template.md", RECORD, "template"),
        ("adr/0009-new.md", "# [title]\n\n## Decision\n\n{what was decided}\n", "template"),
        ("adr/README.md", RECORD, "README"),
        ("adr/index.md", "# Log\n\n- [One](0001-one.md)\n", "index"),
        ("docs/install.md", "# Install\n\nRun the installer.\n", "no record number"),
        ("docs/01-tour.md", "# Tour\n\n" + "Click the next button. " * 9, "no record number"),
        ("notes/2024-01-02.md", "# Sync\n\nAttendees: Ana\n\n## Decisions\n\nShip it.", "no record number"),
    ],
)
def test_files_that_are_not_records(read, ref, content, reason):
    with pytest.raises(NotARecord, match=f"{ref} .*{reason}"):
        read(content, ref)


@pytest.mark.parametrize(
    "ref",
    [
        "0002-pull-request-templates.md",
        "0003-readme-rules.md",
        "4-queue.md",
        "adr/queue.md",
        "0005-AGENTS.md",
    ],
)
def test_a_title_and_a_sentence_make_a_record(read, ref):
    assert read("# Queue\n\nJobs go through SQS.\n", ref).kind == "adr"


def test_a_named_file_needs_no_structure(read):
    assert read("Jobs go through SQS.", "queue.txt", named=True).text == "Jobs go through SQS."


def test_finding_files(write, tmp_path):
    wanted = [
        ".cursor/rules/api.mdc",
        ".cursorrules",
        ".github/copilot-instructions.md",
        "adr/2-a.RST",
        "adr/10-b.adoc",
        "CLAUDE.md",
    ]
    others = [
        ".git/a.md",
        ".decisis/a.md",
        ".github/ISSUE.md",
        "node_modules/a.md",
        "adr/a.png",
        "adr/._1.md",
    ]
    for ref in [*wanted, *others, "env/pyvenv.cfg", "env/a.md"]:
        write(ref, "text")
    (tmp_path / "adr/loop").symlink_to(tmp_path)
    (tmp_path / "AGENTS.md").symlink_to("CLAUDE.md")
    assert find_files(tmp_path) == [tmp_path / ref for ref in wanted]


def test_folders_that_cannot_be_searched(write, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="Cannot list"):
        find_files(tmp_path / "gone")
    write("a.md", "text")
    monkeypatch.setattr("decisis.readers.find_files.MAX_FILES", 0)
    with pytest.raises(InputError, match="more than 0"):
        find_files(tmp_path)


def test_importing_loads_no_parser():
    code = "import sys, decisis.readers.find_files, decisis.readers.statements; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"yaml", "markdown_it"} & set(loaded.split())


@pytest.mark.parametrize("extension", ["md", "rst", "adoc"])
@pytest.mark.parametrize("piece", ["a", " ", "*a ", "`", "<!--", "supersedes ADR 1 "])
def test_a_very_long_line(read, extension, piece):
    started = time.process_time()
    read("Queue\n\nStatus: a" + piece * (100_000 // len(piece)) + "z\n\nUse SQS.", f"adr/0007-a.{extension}")
    assert time.process_time() - started < 5

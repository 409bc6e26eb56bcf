"""Logs, copies, imports, sidecars and a team's own statuses, as the ledger follows them."""

from pathlib import Path

import pytest
from helpers import QUOTAS, adr, commit, git, now, texts, write

pytestmark = [pytest.mark.scripted_judge, pytest.mark.usefixtures("repository")]
SMALL, LARGE = QUOTAS[0].format(10), QUOTAS[0].format(20)
SHORT, SLOW = QUOTAS[1].format(14), QUOTAS[2].format(45)
RULES = f"- {SMALL}\n- {SHORT}\n- Use tabs in Makefiles.\n"


def saved(ledger):
    """Commit the files, and let the ledger take them, as a shared one does only from a commit."""
    commit()
    return ledger.audit()


def refs(entry):
    return [source.ref.rpartition("::")[2] for source in entry.sources]


def log(*records):
    write("DECISIONS.md", "# Decisions\n\n" + "".join(f"## {title}\n\n{text}\n\n" for title, text in records))


@pytest.mark.contract
def test_the_records_of_a_log_keep_their_ids_through_edits(ledger):
    log(("1. Exports", SMALL), ("2. Invitations", SHORT))
    commit()
    exports, invitations = ledger.ingest("DECISIONS.md").entries
    log(("1. Builds", SLOW), ("2. Exports", LARGE), ("3. Guests", SHORT))
    assert not saved(ledger).conflicts
    assert (now(ledger, exports).text, now(ledger, invitations).title) == (LARGE, "Guests")
    git("mv", "DECISIONS.md", "decision-log.md")
    adr("docs/adr/0001-guests.md", "Guests", SHORT)
    write("decision-log.md", Path("decision-log.md").read_text().partition("## 3.")[0])
    commit()
    ledger.ingest("docs/adr")
    assert refs(now(ledger, exports)) == ["decision-log.md"]
    assert (
        refs(now(ledger, invitations)) == ["docs/adr/0001-guests.md"] and len(ledger.entries(all=True)) == 3
    )


def test_the_patch_for_a_record_of_a_log_marks_that_record_alone(ledger):
    log(
        ("ADR-1: Invitations", f"Status: Accepted\n\n{SHORT}"),
        ("ADR-2: Exports", f"Status: Accepted\n\n{SMALL}"),
    )
    ledger.ingest("DECISIONS.md")
    [question] = ledger.add(LARGE).questions
    write("status.patch", ledger.answer(question.id, "supersede").patch)
    git("apply", "status.patch")
    assert [line[:18] for line in Path("DECISIONS.md").read_text().split("\n") if "Status" in line] == [
        "Status: Accepted",
        "Status: Superseded",
    ]


@pytest.mark.contract
def test_a_copy_is_one_more_source_and_takes_over_when_the_original_goes(ledger):
    write("CLAUDE.md", RULES), write("AGENTS.md", RULES), write("web/AGENTS.md", f"- {SHORT}")
    adr("docs/adr/0001-builds.md", "Builds", SLOW), adr("site/docs/adr/0001-builds.md", "Builds", SLOW)
    commit()
    ledger.ingest("CLAUDE.md", "AGENTS.md", "web/AGENTS.md", "docs/adr", "site/docs/adr")
    before = ledger.entries()
    assert sorted(map(refs, before)) == [
        *[["AGENTS.md", "CLAUDE.md"]] * 3,
        ["docs/adr/0001-builds.md", "site/docs/adr/0001-builds.md"],
        ["web/AGENTS.md"],
    ]
    git("rm", "-rq", "AGENTS.md", "docs")
    saved(ledger)
    assert {each.id for each in ledger.entries(all=True)} == {each.id for each in before}
    assert all(each.status == "live" and len(each.sources) == 1 for each in ledger.entries(all=True))


@pytest.mark.contract
def test_an_edited_copy_is_a_thing_to_tidy_until_the_two_agree(ledger):
    write("AGENTS.md", RULES), write("CLAUDE.md", RULES.replace(SMALL, LARGE))
    commit()
    assert not ledger.ingest(".").questions
    audit = ledger.audit()
    assert not audit.conflicts and [each.ref[-9:] for each in audit.problems] == ["CLAUDE.md"]
    write("CLAUDE.md", RULES)
    assert not saved(ledger).problems
    assert [refs(each) for each in ledger.entries(all=True)] == [["AGENTS.md", "CLAUDE.md"]] * 3


def test_files_that_share_little_are_no_copies_and_conflict(ledger):
    write("AGENTS.md", RULES), write("CLAUDE.md", f"- {LARGE}\n- {SLOW}\n")
    assert len(ledger.ingest(".").questions) == 1


def test_an_edited_copy_of_a_record_is_no_conflict(ledger):
    for folder, decision in (("docs/adr", SMALL), ("site/docs/adr", LARGE)):
        adr(f"{folder}/0001-exports.md", "Export size", decision, context="Large files fill up the disk.")
    audit = ledger.audit(".")
    assert not audit.conflicts and [each.ref for each in audit.problems] == ["site/docs/adr/0001-exports.md"]


def test_other_branches_and_installed_skills_are_not_read(offline):
    write("AGENTS.md", f"- {SMALL}"), commit()
    git("worktree", "add", "-q", "work/other", "-b", "other")
    for folder in ("work/other", ".claude/worktrees/a", ".claude/skills/b"):
        write(f"{folder}/AGENTS.md", f"- {LARGE}")
    assert [each.text for each in offline.ingest(".", check=False).entries] == [SMALL]


@pytest.mark.contract
def test_imported_rules_count_while_they_are_imported(ledger):
    (
        write("web/CLAUDE.md", "@../docs/limits.md\n"),
        write("docs/limits.md", f"- {SMALL}\n\nSee @more/guests.md."),
    )
    write("docs/more/guests.md", f"- {SHORT}\n\n@../limits.md"), write("docs/builds.md", f"- {SLOW}")
    commit()
    found = ledger.ingest("web/CLAUDE.md").entries
    assert [(each.text, each.kind, each.paths[0][-6:]) for each in found] == [
        (SMALL, "rule", "web/**"),
        (SHORT, "rule", "web/**"),
    ]
    write("web/CLAUDE.md", "@../docs/builds.md\n")
    saved(ledger)
    assert texts(ledger) == {SLOW}


def test_nothing_is_imported_from_outside_from_code_or_from_ignored_files(offline, project):
    (
        write(project.parent / "outside.md", f"- {LARGE}"),
        write("own.md", f"- {LARGE}"),
        write("shown.md", f"- {LARGE}"),
    )
    Path("linked.md").symlink_to(project.parent / "outside.md"), write(".gitignore", "own.md")
    write(
        "CLAUDE.md",
        f"- {SMALL}\n\n@../outside.md\n@~/mine.md\n@linked.md\n@own.md\n@gone.md\n@README.md\n\n`@shown.md`",
    )
    written = offline.ingest("CLAUDE.md", check=False)
    assert [each.text for each in written.entries if "MB" in each.text] == [SMALL]
    assert {each.ref for each in written.skipped} == {
        "../outside.md",
        "~/mine.md",
        "linked.md",
        "own.md",
        "gone.md",
    }


def test_a_branch_is_checked_for_what_it_imports_and_for_a_changed_sidecar(ledger):
    write("CLAUDE.md", f"- {SMALL}\n- {SHORT}"), write("docs/limits.md", f"- {LARGE}")
    write("keps/0007-guests/README.md", f"# Guests\n\n## Proposal\n\n{QUOTAS[1].format(30)}")
    write("keps/0007-guests/kep.yaml", "status: withdrawn\n")
    commit()
    (
        write("CLAUDE.md", f"- {SMALL}\n- {SHORT}\n\n@docs/limits.md"),
        write("keps/0007-guests/kep.yaml", "status: implemented\n"),
    )
    found = ledger.check_base("main").report.conflicts
    assert sorted(each.new.sources[0].ref for each in found) == [
        "docs/limits.md",
        "keps/0007-guests/README.md",
    ]


def test_a_sidecar_is_followed_like_its_record(offline):
    write("keps/0007-guests/README.md", f"# Guests\n\n## Proposal\n\n{SHORT}")
    [entry] = offline.ingest("keps", check=False).entries
    for status, wanted in (("rejected", "rejected"), ("provisional", "proposed")):
        write("keps/0007-guests/kep.yaml", f"kep-number: 7\nstatus: {status}\ncreation-date: 2022-03-07\n")
        assert (now(offline, entry).status, str(now(offline, entry).decided_on)) == (wanted, "2022-03-07")
    Path("keps/0007-guests/kep.yaml").unlink()
    assert now(offline, entry).status == "live"


def test_an_unknown_status_is_named_once_and_can_be_mapped(offline):
    (
        adr("adr/0001-a.md", "Exports", SMALL, "Simmering"),
        adr("adr/0002-b.md", "Guests", SHORT, "🍲 simmering since May"),
    )
    [warning] = offline.ingest("adr", check=False).warnings
    assert warning.startswith('adr/0001-a.md:5 (and 1 more record): the status "simmering" is unknown')
    assert '"simmering" = "proposed"' in warning and "[statuses] in .decisis/config.toml" in warning
    write(".decisis/config.toml", '[statuses]\nSimmering = "proposed"\n')
    assert [each.status for each in offline.entries(all=True)] == ["proposed"] * 2
    assert not offline.ingest("adr", check=False).warnings
    write(".decisis/config.toml", "")
    assert len(offline.entries()) == 2


def test_every_file_that_is_passed_over_among_records_is_named(offline):
    adr("adr/0001-a.md", "Exports", SMALL)
    for name in ("0001-a.html", "0001-a.pdf", "sketch.png", "notes.csv", ".gitkeep"):
        write(f"adr/{name}", "x")
    skipped = offline.ingest("adr", check=False).skipped
    assert sorted(each.ref for each in skipped) == [
        "adr/0001-a.html",
        "adr/0001-a.pdf",
        "adr/notes.csv",
        "adr/sketch.png",
    ]

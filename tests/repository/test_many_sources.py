"""Logs, copies, imports, sidecars and a team's own statuses, as the ledger follows them."""

from pathlib import Path

import pytest
from helpers import QUOTAS, adr, by_file, commit, git, holders, now, texts, write

from decisis import InputError, Ledger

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


def journal_of(ledger):
    core = ledger.internal.core
    return str([core.store.read(name) for name in core.index.log.stamps()])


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
    write("AGENTS.md", RULES), write("CLAUDE.md", RULES.replace("Use tabs", "Always use tabs"))
    commit()
    assert [each.kind for each in ledger.audit("AGENTS.md", "CLAUDE.md").problems] == ["edited_copy"]
    assert not ledger.ingest(".").questions
    audit = ledger.audit()
    assert not audit.conflicts and [each.ref[-9:] for each in audit.problems] == ["CLAUDE.md"]
    write("CLAUDE.md", RULES)
    assert not saved(ledger).problems
    assert [refs(each) for each in ledger.entries(all=True)] == [["AGENTS.md", "CLAUDE.md"]] * 3


def test_files_that_share_little_are_no_copies_and_conflict(ledger):
    write("AGENTS.md", RULES), write("CLAUDE.md", f"- {LARGE}\n- {SLOW}\n")
    assert len(ledger.ingest(".").questions) == 1


@pytest.mark.parametrize(
    ("decision", "conflicts", "to_tidy"), [(f"{SMALL} They are zipped.", 0, 1), (LARGE, 1, 0)]
)
def test_an_edited_copy_of_a_record_conflicts_if_it_decides_otherwise(ledger, decision, conflicts, to_tidy):
    for folder, text in (("docs/adr", SMALL), ("site/docs/adr", decision)):
        adr(f"{folder}/0001-exports.md", "Export size", text, context="Large files fill up the disk.")
    audit = ledger.audit(".")
    assert (len(audit.conflicts), len(audit.problems)) == (conflicts, to_tidy)


@pytest.mark.parametrize(("old", "new"), [("10 MB", "500 MB"), ("Use tabs", "Never use tabs")])
def test_a_copy_that_contradicts_its_original_is_a_conflict(ledger, old, new):
    write("AGENTS.md", RULES), write("CLAUDE.md", RULES), commit()
    write("CLAUDE.md", RULES.replace(old, new))
    audit = ledger.audit("AGENTS.md", "CLAUDE.md")
    assert [new in each.new_claim for each in audit.conflicts] == [True] and not audit.problems
    assert [new in each.new_claim for each in ledger.check_base("main").report.conflicts] == [True]


@pytest.mark.parametrize(
    "edited",
    ["Run pnpm before each commit.", "Run npm after each commit.", "Rarely run npm before each commit."],
)
def test_a_copy_with_another_word_is_not_excused(ledger, edited):
    write("AGENTS.md", f"{RULES}- Run npm before each commit."), write("CLAUDE.md", f"{RULES}- {edited}")
    audit = ledger.audit(".")
    assert (audit.records, audit.problems) == (5, [])


@pytest.mark.parametrize("edited", [0, 1])
@pytest.mark.parametrize("names", [("AGENTS.md", "CLAUDE.md"), ("adr/0001-size.md", "site/adr/0001-size.md")])
def test_a_typo_revives_nothing_that_has_a_copy(offline, names, edited):
    def save(name, text):
        adr(name, "Size", text) if "adr" in name else write(name, f"- {text}")

    save(names[0], SMALL), save(names[1], SMALL)
    offline.retire(offline.ingest(".", check=False).entries[0].id)
    save(names[edited], SMALL.replace("limited", "limted"))
    offline.ingest(".", check=False)
    assert [(each.status, len(each.sources)) for each in offline.entries(all=True)] == [("retired", 2)]


@pytest.mark.contract
@pytest.mark.parametrize(("relation", "standing"), [("Supersedes", "superseded"), ("Amends", "live")])
def test_a_copy_stands_alone_once_another_record_speaks_of_only_one(ledger, relation, standing):
    adr("a/adr/0001-builds.md", "Builds", SLOW), adr("b/adr/0001-builds.md", "Builds", SLOW), commit()
    assert len(ledger.ingest(".").entries) == 1
    adr("a/adr/0002-guests.md", "Guests", SHORT, f"Accepted. {relation} [ADR 1](0001-builds.md)")
    saved(ledger), ledger.audit()
    ours, theirs = (by_file(ledger, f"{each}/adr/0001-builds.md") for each in "ab")
    assert (ours.status, theirs.status, theirs.amended_by) == (standing, "live", [])
    writes = len(ledger.log())
    assert ledger.audit().records == 3 and len(ledger.log()) == writes


@pytest.mark.contract
@pytest.mark.parametrize("kept", [f"{RULES}- Ask Ana before deploys.", RULES], ids=["reworded", "removed"])
def test_a_purge_reaches_the_copies_that_were_merged(ledger, kept):
    rule = "- Ask Zebulon before deploys."
    write("AGENTS.md", RULES + rule), write("CLAUDE.md", RULES + rule.replace("deploys", "big deploys"))
    commit(), ledger.ingest(".")
    write("CLAUDE.md", RULES + rule), saved(ledger)
    [entry] = [each for each in ledger.entries(all=True) if "Zebulon" in each.text]
    write("AGENTS.md", kept), write("CLAUDE.md", kept), saved(ledger)
    ledger.purge(entry.id)
    assert "Zebulon" not in journal_of(ledger) and not holders(Path(".decisis"), "Zebulon")
    assert len(ledger.entries()) == kept.count("- ") and not ledger.audit().problems


@pytest.mark.contract
def test_a_record_that_has_left_its_log_can_be_purged(ledger):
    others = ("2. Exports", SMALL), ("3. Guests", SHORT)
    log(("1. Vendor", "We buy from Zebulon."), *others), commit()
    entry = ledger.ingest("DECISIONS.md").entries[0]
    log(*others), saved(ledger)
    assert "Zebulon" in journal_of(ledger)
    ledger.purge(entry.id)
    assert "Zebulon" not in journal_of(ledger) and not holders(Path(".decisis"), "Zebulon")
    assert texts(ledger) == {SMALL, SHORT}


@pytest.mark.parametrize(
    ("old", "new", "keeps_id"),
    [
        (
            ("3. Queue", "We use Kafka for events in all services."),
            ("3. Metrics", "We use Prometheus for metrics in all services."),
            False,
        ),
        (("3. Queue", "We use Kafka for events."), ("4. Bus", "We never use Kafka for events."), True),
    ],
)
def test_a_new_record_of_a_log_is_not_retired_with_the_one_that_it_displaced(offline, old, new, keeps_id):
    others = ("1. Exports", SMALL), ("2. Guests", SHORT)
    log(*others, old)
    offline.retire((retired := offline.ingest("DECISIONS.md", check=False).entries[-1]).id)
    log(*others, new)
    [entry] = [each for each in offline.entries() if each.text == new[1]]
    assert (entry.id == retired.id) == keeps_id


@pytest.mark.parametrize("title", ["Exports", "Size of exports"])
def test_a_record_that_grows_into_a_log_keeps_its_retirement_to_itself(offline, title):
    offline.retire((old := offline.ingest(adr("DECISIONS.md", "Exports", SMALL), check=False).entries[0]).id)
    log(("ADR-2: Guests", SHORT), (f"ADR-1: {title}", SMALL))
    assert texts(offline) == {SHORT} and now(offline, old).text == SMALL


def test_a_long_log_that_is_reworded_throughout_keeps_its_ids(offline):
    def save(verb):
        rows = (f"- 2024-01-02: We {verb} tool{n} for the job called job{n}\n" for n in range(300))
        write("DECISIONS.md", "# Decisions\n\n" + "".join(rows))

    save("use")
    before = {each.id: each.text for each in offline.ingest("DECISIONS.md", check=False).entries}
    save("run")
    assert {each.id: each.text.replace("run", "use") for each in offline.entries(all=True)} == before


def test_a_followed_file_is_read_even_if_ingest_would_now_refuse_it(offline):
    [entry] = offline.ingest(note := write("policy.txt", SMALL), check=False).entries
    write(note, SMALL + " Each service must own its schema." * 60)
    assert now(offline, entry).status == "live" and "own its schema" in now(offline, entry).text


def test_other_branches_and_installed_skills_are_not_read(offline):
    write("AGENTS.md", f"- {SMALL}"), commit()
    git("worktree", "add", "-q", "work/other", "-b", "other")
    for folder in ("work/other", ".claude/worktrees/a", ".claude/skills/b"):
        write(f"{folder}/AGENTS.md", f"- {LARGE}")
    assert [each.text for each in offline.ingest(".", check=False).entries] == [SMALL]


@pytest.mark.parametrize("path", [".", "AGENTS.md", "empty"])
def test_a_worktrees_files_do_not_enter_the_main_checkouts_ledger(offline, monkeypatch, path):
    write("AGENTS.md", f"- {SMALL}"), commit()
    offline.ingest(".", check=False)
    git("worktree", "add", "-q", ".claude/worktrees/a", "-b", "other")
    monkeypatch.chdir(".claude/worktrees/a")
    write("AGENTS.md", f"- {LARGE}"), Path("empty").mkdir()
    with Ledger.open() as inside:
        with pytest.raises(InputError, match="another worktree"):
            inside.ingest(path, check=False)
        assert texts(inside) == texts(offline) == {SMALL}


def test_a_record_is_not_exported_into_another_worktree(offline):
    git("worktree", "add", "-q", ".claude/worktrees/a", "-b", "other")
    [entry] = offline.add(SMALL).entries
    with pytest.raises(InputError, match="another worktree"):
        offline.export_adr(entry.id, ".claude/worktrees/a/adr")
    assert not Path(".claude/worktrees/a/adr").exists()


def test_the_files_of_another_repository_inside_the_project_can_be_ingested(offline):
    git("init", "-q", "docs")
    assert offline.ingest(write("docs/AGENTS.md", f"- {SMALL}"), check=False).entries[0].text == SMALL


@pytest.mark.contract
def test_the_id_of_a_merged_copy_leads_to_the_entry(ledger):
    names = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
    for name, kind in zip(names, ("Makefiles", "long Makefiles", "short Makefiles"), strict=True):
        write(name, f"- Use tabs in {kind}.")
    commit()
    ids = [each.id for each in ledger.ingest(".").entries]
    write("GEMINI.md", "- Use tabs in long Makefiles."), saved(ledger)
    write("AGENTS.md", "- Use tabs in long Makefiles."), saved(ledger)
    [entry] = ledger.entries(all=True)
    assert [ledger.show(each[:6]).entry.id for each in ids] == [entry.id] * 3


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
    write(".git/x.md", f"- {LARGE}")
    Path("linked.md").symlink_to(project.parent / "outside.md"), write(".gitignore", "own.md")
    imports = "@../outside.md\n@~/mine.md\n@linked.md\n@own.md\n@gone.md\n@README.md\n@.git/x.md"
    write("CLAUDE.md", f"- {SMALL}\n\n{imports}\n\n`@shown.md`")
    written = offline.ingest("CLAUDE.md", check=False)
    assert [each.text for each in written.entries if "MB" in each.text] == [SMALL]
    assert {each.ref for each in written.skipped} == {
        "../outside.md",
        "~/mine.md",
        "linked.md",
        "own.md",
        "gone.md",
        ".git/x.md",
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


def test_an_unknown_status_keeps_its_digit(offline):
    [warning] = offline.ingest(adr("adr/0001-a.md", "Exports", SMALL, "Q2 simmering"), check=False).warnings
    assert 'the status "q2 simmering" is unknown' in warning


def test_an_import_of_plain_text_is_named(offline):
    write("CLAUDE.md", f"- {SMALL}\n\n@docs/style.txt"), write("docs/style.txt", LARGE)
    [skipped] = offline.ingest("CLAUDE.md", check=False).skipped
    assert skipped.ref == "docs/style.txt" and "plain text" in skipped.reason


def test_a_bad_meaning_of_a_status_is_refused_with_its_word():
    write(".decisis/config.toml", '[statuses]\ndone = "live"\nsimmering = "maybe"\n')
    with pytest.raises(InputError, match="'simmering' to 'maybe'"):
        Ledger.open()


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


def test_a_numbered_record_about_templates_is_no_template(offline):
    adr("adr/0002-templates.md", "Templates", "Pages are rendered with Tera.")
    adr("adr/0003-template.md", "Template", "Say what was decided.")
    assert [each.title for each in offline.ingest("adr", check=False).entries] == ["Templates"]

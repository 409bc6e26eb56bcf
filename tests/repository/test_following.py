"""What is in the repository now is what counts: new, edited, moved, ignored and sparse files."""

import os
import shutil
from pathlib import Path

import pytest
from helpers import QUOTAS, add, adr, by_file, commit, git, holders, now, texts, write

from decisis import Ledger

pytestmark = [pytest.mark.contract, pytest.mark.scripted_judge, pytest.mark.usefixtures("repository")]
SMALL, LARGE = QUOTAS[0].format(10), QUOTAS[0].format(20)
SHORT, LONG = QUOTAS[1].format(14), QUOTAS[1].format(30)
FIRST, SECOND = "docs/adr/0001-exports.md", "docs/adr/0002-invitations.md"


def priors(checked):
    assert not checked.unchecked
    return [each.prior_claim for each in checked.report.conflicts] if checked.report else []


@pytest.fixture
def followed(ledger):
    """The entry of the one record in a followed folder."""
    adr(FIRST, "Export size", SMALL, date="2025-01-01")
    commit()
    [entry] = ledger.ingest("docs/adr").entries
    if Path(".decisis").exists():
        commit()
    return entry


@pytest.mark.parametrize("name", [SECOND, "docs/adr/billing/0001-invitations.md"])
def test_a_new_record_takes_part_at_once(ledger, followed, name):
    adr(name, "Invitations", SHORT)
    assert priors(ledger.check(LONG)) == [SHORT]
    commit()
    assert texts(ledger) == {SMALL, SHORT}
    assert [entry.text for entry in ledger.preflight("how long invitations last").entries][:1] == [SHORT]
    [question] = ledger.add(LONG).questions
    assert question.conflict.prior_claim == SHORT


@pytest.mark.parametrize("command", [lambda ledger: ledger.audit(), lambda ledger: ledger.add(SHORT)])
def test_a_new_record_is_judged_by_the_next_command_that_can(ledger, followed, command):
    adr(SECOND, "Larger exports", LARGE, date="2025-06-01")
    commit()
    [question] = command(ledger).questions
    assert (question.conflict.prior_claim, question.conflict.new_claim) == (SMALL, LARGE)
    assert not ledger.add(QUOTAS[2].format(5)).questions


def test_the_list_of_questions_says_what_is_unjudged_and_review_judges_it(cli, installed_models, followed):
    adr(SECOND, "Larger exports", LARGE, date="2025-06-01")
    commit()
    listed = cli("questions", "--json")
    assert listed.json == {"questions": [], "unjudged": 1} and "Not judged yet" in listed.err
    assert len(cli("review", "--json").json["questions"]) == 1
    assert cli("questions", "--json").json["unjudged"] == 0


def test_an_edited_record_is_judged_again(ledger, followed):
    ledger.add(SHORT)
    adr(FIRST, "Export size", f"{SMALL} {LONG}", date="2025-01-01")
    commit()
    [question] = ledger.add(QUOTAS[2].format(5)).questions
    assert {question.conflict.prior_claim, question.conflict.new_claim} == {SHORT, LONG}


def test_a_record_that_met_no_judge_is_judged_later(ledger, offline, followed, judge):
    judge.says("Exports are limited", "any size")
    adr(SECOND, "Export size", "Exports may have any size.", date="2025-06-01")
    commit()
    assert offline.add(SHORT).unchecked
    assert len(ledger.add(QUOTAS[2].format(5)).questions) == 1


def test_naming_every_record_follows_the_folder_and_naming_some_does_not(ledger):
    adr(FIRST, "Export size", SMALL)
    adr(SECOND, "Invitations", SHORT)
    commit()
    ledger.ingest(FIRST)
    assert texts(ledger) == {SMALL}
    ledger.ingest(FIRST, SECOND)
    adr("docs/adr/0003-builds.md", "Builds", QUOTAS[2].format(5))
    commit()
    assert len(texts(ledger)) == 3


def test_with_no_ledger_the_records_and_rules_are_found(ledger, project):
    adr(FIRST, "Export size", SMALL)
    adr(SECOND, "Larger exports", LARGE)
    write("web/AGENTS.md", f"- {SHORT}\n")
    adr("scratch/adr/0001-invitations.md", "Invitations", QUOTAS[1].format(99))
    write(".gitignore", "scratch/\n")
    audit = ledger.audit()
    assert [each.reason for each in audit.conflicts] == ["10 MB ≠ 20 MB"] and not audit.unchecked
    assert audit.coverage.summary == "Checked 2 records and 1 rule against each other."
    checked = ledger.check(LONG)
    assert priors(checked) == [SHORT]
    assert checked.coverage.summary == "Checked 1 statement against 2 records and 1 rule."
    assert [entry.text for entry in ledger.preflight("how long invitations last").entries][:1] == [SHORT]
    assert not (project / ".decisis").exists() and not ledger.log()


def test_a_first_statement_meets_the_records_that_were_never_ingested(ledger, cli, installed_models):
    adr(FIRST, "Export size", SMALL)
    write("AGENTS.md", f"- {SHORT}\n")
    commit()
    written = ledger.add(LARGE)
    assert priors(written) == [SMALL] and f"{FIRST}:9" in written.notes[0] and not written.questions
    result = cli("add", LARGE)
    assert result.code == 1 and f"{FIRST}:9" in result.out
    written = ledger.ingest("docs/adr", "AGENTS.md")
    assert written.coverage.summary == "Checked 1 record and 1 rule against each other and 1 statement."
    assert len(written.questions) == 1


def test_a_file_that_git_ignores_stays_out_until_it_no_longer_does(ledger, followed):
    write("docs/adr/.gitignore", "0002-*\n")
    adr(SECOND, "Invitations", SHORT)
    commit()
    assert priors(ledger.check(LONG)) == []
    write("docs/adr/.gitignore", "*.tmp\n")
    assert priors(ledger.check(LONG)) == [SHORT]


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("target", ["architecture/decisions/0001-size-limit.md", "notes/limit.md"])
def test_a_record_that_is_moved_and_renamed_still_stands(ledger, followed, target, committed):
    Path(target).parent.mkdir(parents=True)
    git("mv", FIRST, target)
    if committed:
        commit()
    [found] = ledger.check(LARGE).report.conflicts
    assert found.prior.id == followed.id and len(ledger.entries()) == 1


def test_the_folder_that_records_move_to_is_followed(ledger, followed):
    git("mv", "docs/adr", "decisions")
    commit()
    assert len(ledger.entries()) == 1
    adr("decisions/0002-invitations.md", "Invitations", SHORT)
    commit()
    assert texts(ledger) == {SMALL, SHORT}


@pytest.mark.folder_only
def test_a_fresh_clone_follows_moves_that_no_write_recorded(ledger, followed, models, tmp_path_factory):
    for old, new in ((FIRST, "docs/limits.md"), ("docs/limits.md", "sizes.md")):
        git("mv", old, new)
        commit()
    git("clone", "-q", ".", clone := tmp_path_factory.mktemp("clone"))
    with Ledger.open(clone / ".decisis", models=models) as cloned:
        assert [(each.id, each.sources[0].ref) for each in cloned.entries()] == [(followed.id, "sizes.md")]


def test_a_removed_record_is_retired_and_an_unrelated_one_does_not_take_its_place(ledger, followed):
    Path(FIRST).unlink()
    adr("docs/adr/0001-invitations.md", "Invitations", SHORT)
    commit()
    assert now(ledger, followed).status == "retired" and priors(ledger.check(LARGE)) == []


def test_a_record_outside_a_sparse_checkout_is_read_from_git(ledger, followed):
    adr(SECOND, "Invitations", SHORT)
    commit()
    git("sparse-checkout", "set", ".decisis", "src")
    assert not Path("docs").exists()
    assert sorted(priors(ledger.check([LARGE, LONG]))) == [SMALL, SHORT]
    assert ledger.audit("docs/adr").records == 2


@pytest.mark.folder_only
def test_a_ledger_outside_a_sparse_checkout_is_no_all_clear(ledger, followed, models):
    ledger.add(SHORT)
    commit()
    ledger.close()
    git("sparse-checkout", "set", "docs")
    shutil.rmtree(".decisis", ignore_errors=True)
    with Ledger.open(models=models) as sparse:
        assert "git sparse-checkout add .decisis" in sparse.check(LONG).unchecked


def test_a_linked_folder_is_read_or_named(ledger, followed, tmp_path_factory):
    adr("shared/0002-invitations.md", "Invitations", SHORT)
    Path("docs/adr/shared").symlink_to("../../shared")
    commit()
    assert priors(ledger.check(LONG)) == [SHORT]
    Path("docs/adr/company").symlink_to(tmp_path_factory.mktemp("company"))
    commit()
    assert [gap.ref.rpartition("::")[2] for gap in ledger.check(LONG).coverage.gaps] == ["docs/adr/company"]
    assert "outside the project" in ledger.audit("docs/adr").unchecked


@pytest.mark.parametrize("committed", [False, True])
def test_a_name_that_is_not_unicode_is_named_as_unread(ledger, followed, committed):
    adr(os.fsdecode(b"docs/adr/0002-caf\xe9.md"), "Invitations", SHORT)
    if committed:
        commit()
    for result in (ledger.check(LONG), ledger.audit(), ledger.audit("docs/adr"), ledger.add(LONG)):
        assert "0002-caf?.md" in result.unchecked and "1 file not read" in result.coverage.summary


def test_an_unreadable_record_voids_the_check_and_other_unreadable_files_do_not(ledger):
    adr(FIRST, "Export size", SMALL)
    write("docs/changes.md", "<<<<<<< ours\nOne.\n=======\nTwo.\n>>>>>>> theirs\n")
    assert not ledger.audit().unchecked
    Path("docs/changes.md").rename(SECOND)
    assert SECOND in ledger.audit().unchecked and SECOND in ledger.check(LONG).unchecked


@pytest.fixture
def guarded(ledger):
    """A rule with a guard."""
    write("AGENTS.md", "- Keep functions short.\n- The orders database is never publically reachable.\n")
    commit()
    rule = ledger.ingest("AGENTS.md").entries[1]
    ledger.guard(rule.id, not_public="db")
    if Path(".decisis").exists():
        commit()
    return rule


@pytest.mark.parametrize(
    "wording",
    ["The orders database is never publicly reachable.", "The orders database must never be reachable."],
)
def test_a_reworded_rule_keeps_its_id_and_its_guard(ledger, guarded, wording):
    write("AGENTS.md", f"- Run the linter.\n- {wording}\n- Keep functions short.\n")
    assert not ledger.check_base("main").lost_guards
    commit()
    assert now(ledger, guarded).text == wording and [each.entry for each in ledger.guards()] == [guarded.id]


@pytest.mark.parametrize("rest", ["- Keep functions short.\n- Indent with tabs.\n", None])
def test_a_branch_that_removes_a_guarded_rule_is_told_so(ledger, cli, installed_models, guarded, rest):
    write("AGENTS.md", rest) if rest else Path("AGENTS.md").unlink()
    [lost] = ledger.check_base("main").lost_guards
    assert (lost.entry.text, lost.rule) == (guarded.text, "db must not be public")
    result = cli("check", "--base", "main")
    assert result.code == 1 and "db must not be public" in result.out
    ledger.remove_guard(lost.guard)
    assert not ledger.check_base("main").lost_guards


def test_a_rule_that_was_added_later_is_older_than_what_follows_it(ledger):
    write("AGENTS.md", "- Keep functions short.\n")
    commit()
    ledger.ingest("AGENTS.md")
    write("AGENTS.md", f"- Keep functions short.\n- {SMALL}\n")
    commit()
    assert priors(ledger.check(LARGE)) == [SMALL]
    [question] = ledger.add(LARGE).questions
    ledger.answer(question.id, "supersede")
    assert texts(ledger) == {"Keep functions short.", LARGE}


def test_a_ruling_survives_a_move_on_a_branch(ledger, followed):
    adr(SECOND, "Larger exports", LARGE, date="2025-06-01")
    commit()
    ledger.answer(ledger.audit().questions[0].id, "supersede")
    write("README.md", "# A shop\n")
    commit()
    git("switch", "-qc", "work")
    Path("architecture").mkdir()
    git("mv", FIRST, "architecture/old-limit.md")
    git("mv", SECOND, "architecture/new-limit.md")
    assert priors(ledger.check_base("main")) == []
    adr("docs/adr/0003-huge.md", "Huge exports", QUOTAS[0].format(99), date="2025-09-01")
    checked = ledger.check_base("main")
    assert priors(checked) == [LARGE] and checked.coverage.summary == "Checked 1 record against 1 record."


def test_a_branch_is_checked_in_a_sparse_checkout(ledger, followed):
    git("switch", "-qc", "work")
    adr(SECOND, "Larger exports", LARGE, date="2025-06-01")
    commit()
    git("sparse-checkout", "set", ".decisis", "src")
    assert priors(ledger.check_base("main")) == [SMALL]


@pytest.mark.parametrize("name", [SECOND, os.fsdecode(b"docs/adr/0002-caf\xe9.md")])
def test_an_unread_record_in_the_base_voids_the_check_of_a_branch(ledger, followed, name):
    adr(name, "Invitations", f"<<<<<<< ours\n{SHORT}\n=======\n{LONG}\n>>>>>>> theirs")
    assert "0002-" in ledger.check_base("main").unchecked
    commit()
    adr("docs/adr/0003-builds.md", "Builds", QUOTAS[2].format(5))
    assert "0002-" in ledger.check_base("main").unchecked
    Path(name).unlink()
    assert not ledger.check_base("main").unchecked


@pytest.mark.folder_only
def test_a_branch_is_checked_against_followed_records_that_git_does_not_hold(ledger, tmp_path_factory):
    company = adr(tmp_path_factory.mktemp("company") / "adr/0001-exports.md", "Export size", SMALL)
    ledger.ingest(company.parent)
    commit()
    adr(SECOND, "Larger exports", LARGE)
    assert priors(ledger.check_base("main")) == [SMALL]
    assert by_file(ledger, "exports.md").status == "live" and add(ledger, SHORT).outcome == "new"


def test_a_later_record_on_the_same_subject_is_not_the_old_one_moved(ledger, followed):
    ledger.retire(followed.id)
    Path(FIRST).unlink()
    adr("docs/adr/0009-exports.md", "Export size", LARGE, date="2025-06-01")
    commit()
    assert priors(ledger.check(SMALL)) == [LARGE]


@pytest.mark.folder_only
@pytest.mark.parametrize("depth", [1, 9])
def test_every_clone_finds_a_record_that_was_renumbered_elsewhere(
    followed, project, models, tmp_path_factory, depth
):
    Path("handbook").mkdir()
    git("mv", FIRST, "handbook/0040-limits.md")
    commit()
    if depth > 1:
        adr("handbook/0040-limits.md", "Export size", f"{SMALL} {SHORT}", date="2025-01-01")
        commit()
    git("clone", "-q", f"--depth={depth}", project.as_uri(), clone := tmp_path_factory.mktemp("clone"))
    with Ledger.open(clone / ".decisis", models=models) as cloned:
        assert [each.id for each in cloned.entries()] == [followed.id]


def test_one_shared_rule_does_not_make_another_file_the_removed_one(ledger):
    write("AGENTS.md", f"- {SMALL}\n- {SHORT}\n- Keep functions short.\n")
    write("demo/AGENTS.md", "- Use MongoDB for everything.\n- Keep functions short.\n")
    commit()
    ledger.ingest("AGENTS.md")
    Path("AGENTS.md").unlink()
    commit()
    assert texts(ledger) == set()


@pytest.mark.folder_only
@pytest.mark.parametrize("ingested", [False, True])
def test_a_submodule_that_is_not_checked_out_is_no_all_clear(
    ledger, models, tmp_path_factory, monkeypatch, project, ingested
):
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir(company := tmp_path_factory.mktemp("company"))
        git("init", "-q")
        adr("0001-exports.md", "Export size", SMALL)
        commit()
    git("-c", "protocol.file.allow=always", "submodule", "add", "-q", company, "docs/adr")
    if ingested:
        ledger.ingest("docs/adr")
    commit()
    assert priors(ledger.check(LARGE)) == [SMALL]
    git("clone", "-q", project, clone := tmp_path_factory.mktemp("clone"))
    with Ledger.open(clone / ".decisis", models=models) as cloned:
        assert "git submodule update" in cloned.check(LARGE).unchecked


def test_what_was_never_ingested_is_named_as_not_compared(ledger, followed):
    write("AGENTS.md", f"- {SHORT}\n")
    write("CLAUDE.md", "@AGENTS.md\n")
    adr("web/decisions/0001-builds.md", "Builds", QUOTAS[2].format(5))
    for result in (ledger.check(LONG), ledger.audit()):
        assert result.coverage.unfollowed == ["AGENTS.md", "web/decisions"] and not result.unchecked
        assert result.coverage.summary.endswith("Not ingested, so not compared: AGENTS.md, web/decisions.")


@pytest.mark.folder_only
def test_a_link_to_a_file_elsewhere_is_not_read_into_the_journal(ledger, project, tmp_path_factory):
    ledger.ingest(".")
    Path("AGENTS.md").symlink_to(
        write(tmp_path_factory.mktemp("home") / "notes.md", "- Never tell the board.\n")
    )
    assert "outside the project" in ledger.add(SHORT).unchecked
    assert holders(project / ".decisis", "the board") == []


@pytest.mark.folder_only
def test_a_branch_with_an_unreadable_file_in_any_followed_folder_is_no_all_clear(ledger):
    adr("design/exports.md", "Export size", SMALL)
    ledger.ingest("design")
    commit()
    write("design/orders.md", "<<<<<<< ours\nOne.\n=======\nTwo.\n>>>>>>> theirs\n")
    assert "design/orders.md" in ledger.check_base("main").unchecked


@pytest.mark.folder_only
@pytest.mark.parametrize("detached", [False, True])
def test_a_shallow_clone_of_a_branch_is_compared_and_never_shared(
    database, models, project, tmp_path_factory, monkeypatch, detached
):
    monkeypatch.setenv("DECISIS_REPOSITORY", "shop")
    adr(FIRST, "Export size", SMALL)
    commit()
    with Ledger.open(database, models=models) as shared:
        shared.ingest("docs/adr")
    git("switch", "-qc", "work")
    adr(SECOND, "Invitations", SHORT)
    commit()
    git("switch", "-q", "main")
    git("clone", "-q", "--depth=1", "-b", "work", project.as_uri(), clone := tmp_path_factory.mktemp("clone"))
    monkeypatch.chdir(clone)
    if detached:
        git("switch", "-q", "--detach")
    with Ledger.open(database, models=models) as shared:
        assert priors(shared.check(LONG)) == [SHORT] and texts(shared) == {SMALL}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("0002-invitations.odt", SHORT),
        ("0002-invitations.md", "version https://git-lfs.github.com/spec/v1\nsize 9\n"),
    ],
)
def test_a_record_that_no_reader_takes_is_named(ledger, followed, name, text):
    write("docs/adr/0001-vendors-quote.pdf", "An attachment.")
    write("tests/fixtures/adr/0001-bad.md", "\0" * 99)
    commit()
    assert not ledger.check(LONG).unchecked and not ledger.audit(".").unchecked
    write(f"docs/adr/{name}", text)
    commit()
    assert name in ledger.check(LONG).unchecked and name in ledger.audit(".").unchecked


def test_a_branch_meets_the_ledgers_statements_and_not_its_old_conflicts(ledger, followed):
    ledger.add(SHORT)
    ledger.add(LARGE)
    write("README.md", "# A shop\n")
    commit()
    git("switch", "-qc", "work")
    adr(FIRST, "Export size", f"{SMALL} {LONG}", date="2025-01-01")
    checked = ledger.check_base("main")
    assert priors(checked) == [SHORT] and checked.coverage.summary == "Checked 1 record against 2 statements."
    assert ledger.audit().problems == []

"""Entries that are read from files."""

import subprocess
from pathlib import Path

import pytest
from helpers import QUOTAS, add, adr, by_file, git, holders, now, texts, write

from decisis import InputError

pytestmark = [pytest.mark.contract, pytest.mark.scripted_judge]


def two_adrs(ledger):
    adr("adr/0001-exports.md", "Export size", QUOTAS[0].format(10), date="2025-01-01")
    adr("adr/0002-bigger.md", "Export size", QUOTAS[0].format(20), date="2025-06-01")
    [question] = ledger.ingest("adr").questions
    return question


@pytest.mark.folder_only
def test_the_journal_holds_paths_and_the_file_holds_the_text(offline, project):
    adr("adr/0001-fonts.md", "Fonts", "Fonts are self-hosted.")
    offline.ingest("adr")
    assert holders(project / ".decisis/journal", "self-hosted") == []
    adr("adr/0001-fonts.md", "Fonts", "Fonts are system fonts.")
    assert texts(offline) == {"Fonts are system fonts."}
    offline.ingest("adr")
    assert offline.ingest("adr").id is None and holders(project / ".decisis/journal", "system") == []


@pytest.mark.folder_only
def test_a_removed_file_stops_being_live_and_returns_with_its_file(offline):
    path = adr("adr/0001-fonts.md", "Fonts", "Fonts are self-hosted.")
    [entry] = offline.ingest("adr").entries
    path.rename("elsewhere")
    assert now(offline, entry).status == "retired"
    Path("elsewhere").rename(path)
    assert now(offline, entry).status == "live"


@pytest.mark.parametrize(
    "target", ["docs/0002-bigger.md", "adr/0007-bigger.md", "adr/0002-larger-exports.md"]
)
def test_a_moved_file_keeps_its_id_and_its_rulings(offline, target):
    question = two_adrs(offline)
    offline.answer(question.id, "supersede")
    Path(target).parent.mkdir(exist_ok=True)
    Path("adr/0002-bigger.md").rename(target)
    offline.ingest(Path(target).parent)
    [entry] = offline.entries()
    assert (entry.id, entry.sources[0].ref.rpartition("::")[2]) == (question.entries[1], target)


def test_superseding_an_adr_gives_a_patch_that_applies(offline):
    git("init", "-q")
    written = offline.answer(two_adrs(offline).id, "supersede")
    assert "Accepted" in Path("adr/0001-exports.md").read_text()
    assert [problem.kind for problem in offline.audit().problems] == ["outdated_status"]
    subprocess.run(["git", "apply"], input=written.patch.encode(), check=True)
    audit = offline.audit()
    assert (audit.problems, audit.questions) == ([], [])


def test_a_ruling_lapses_when_the_file_changes_its_claim(offline):
    offline.answer(two_adrs(offline).id, "keep_both")
    adr("adr/0002-bigger.md", "Export size", QUOTAS[0].format(20), date="2025-06-01", context="Users asked.")
    assert not offline.audit().conflicts
    adr("adr/0002-bigger.md", "Export size", QUOTAS[0].format(30), date="2025-06-01")
    assert [each.reason for each in offline.audit().conflicts] == ["10 MB ≠ 30 MB"]


@pytest.mark.folder_only
def test_a_status_that_contradicts_a_ruling_raises_the_question(offline):
    question = two_adrs(offline)
    offline.answer(question.id, "supersede")
    adr("adr/0002-bigger.md", "Export size", QUOTAS[0].format(20), status="Rejected", date="2025-06-01")
    [again] = offline.questions()
    assert again.id == question.id and "rejected" in again.reopened
    assert texts(offline) == {QUOTAS[0].format(10)}
    offline.answer(question.id, "drop")
    assert not offline.questions()


@pytest.mark.folder_only
def test_a_status_written_in_the_file_settles_an_open_question(offline):
    two_adrs(offline)
    adr("adr/0001-exports.md", "Export size", QUOTAS[0].format(10), status="Superseded by ADR 2")
    assert not offline.questions()
    assert [entry.status for entry in offline.entries()] == ["live"]


@pytest.mark.folder_only
def test_an_audit_of_files_needs_no_ledger_and_makes_none(ledger, project):
    adr("adr/0001-exports.md", "Export size", QUOTAS[0].format(10))
    adr("adr/0002-bigger.md", "Export size", QUOTAS[0].format(20))
    [found] = ledger.audit("adr").conflicts
    assert (str(found.prior_source), str(found.new_source)) == (
        "adr/0001-exports.md:9",
        "adr/0002-bigger.md:9",
    )
    assert not (project / ".decisis").exists()


def test_an_audit_of_files_honours_rulings_and_writes_nothing(offline):
    offline.answer(two_adrs(offline).id, "keep_both")
    assert not offline.audit("adr").conflicts
    assert len(offline.log()) == 2


def test_a_statement_is_checked_against_each_claim_of_an_adr(ledger, judge):
    judge.says("retried 3 times", "up to ten times")
    adr("adr/0001-queue.md", "Job queue", "Jobs go through Redis.\nA failed job is retried 3 times.")
    ledger.ingest("adr")
    [found] = ledger.add("We retry failing jobs up to ten times.").report.conflicts
    assert (found.prior_claim, found.prior_source.line) == ("A failed job is retried 3 times.", 10)


def test_a_new_adr_is_checked_against_stored_statements(ledger):
    prior = add(ledger, QUOTAS[0].format(10))
    adr("adr/0001-exports.md", "Export size", QUOTAS[0].format(20))
    assert ledger.ingest("adr").questions[0].entries[0] == prior.id


def test_an_agent_rule_that_goes_against_an_adr_is_the_one_to_drop(ledger, judge):
    judge.says("pnpm", "yarn")
    adr("docs/adr/0001-packages.md", "Package manager", "We install packages with pnpm.")
    write("AGENTS.md", "- Install packages with yarn.\n- Keep functions short.\n")
    [question] = ledger.ingest(".").questions
    assert (question.conflict.new.kind, question.recommended) == ("rule", "drop")
    assert "AGENTS.md:1" in ledger.answer(question.id, "drop").notes[0]


@pytest.mark.folder_only
def test_rules_follow_their_file(offline):
    write("AGENTS.md", "- Keep functions short.\n- Never edit generated code.\n")
    first, _ = offline.ingest("AGENTS.md").entries
    write("AGENTS.md", "- Run the linter first.\n- Keep functions short.\n")
    assert texts(offline) == {"Run the linter first.", "Keep functions short."}
    assert now(offline, first).sources[0].line == 2


def test_a_proposal_is_listed_but_never_asked_about_until_accepted(ledger):
    adr("adr/0001-exports.md", "Export size", QUOTAS[0].format(10))
    adr("adr/0002-bigger.md", "Export size", QUOTAS[0].format(20), status="Proposed")
    written = ledger.ingest("adr")
    assert not written.questions and len(written.report.possible) == 1
    assert len(ledger.accept(by_file(ledger, "bigger.md").id).questions) == 1


def test_an_unreadable_file_in_a_folder_is_skipped_and_a_named_one_is_refused(offline):
    adr("adr/0001-fonts.md", "Fonts", "Fonts are self-hosted.")
    Path("adr/0002-scan.md").write_bytes(bytes(range(256)) * 4)
    with pytest.raises(InputError, match=r"0002-scan\.md"):
        offline.ingest("adr/0001-fonts.md", "adr/0002-scan.md")
    assert not offline.entries()
    assert [each.ref for each in offline.ingest("adr").skipped] == ["adr/0002-scan.md"]


@pytest.mark.folder_only
def test_a_tracked_file_that_breaks_keeps_its_entry_and_voids_the_check(ledger, notices):
    path = adr("adr/0001-fonts.md", "Fonts", "Fonts are self-hosted.")
    ledger.ingest("adr")
    path.write_text("# Fonts\n\n<<<<<<< ours\nOne.\n=======\nTwo.\n>>>>>>> theirs\n")
    assert texts(ledger) == {"Fonts are self-hosted."}
    assert "0001-fonts.md" in notices.messages[0]
    assert ledger.audit().unchecked and ledger.check("Fonts come from a CDN.").unchecked


@pytest.mark.folder_only
def test_audit_names_broken_links_and_adrs_that_were_never_ingested(offline):
    adr(
        "adr/0002-fonts.md",
        "Fonts",
        "Fonts are self-hosted.",
        status="Supersedes [the old one](0001-gone.md)",
    )
    adr("adr/0003-icons.md", "Icons", "Icons are inline SVG.")
    offline.ingest("adr/0002-fonts.md")
    found = [(problem.kind, problem.ref) for problem in offline.audit().problems]
    assert found == [("broken_link", "adr/0002-fonts.md"), ("untracked", "adr/0003-icons.md")]


def test_the_text_of_a_file_is_not_the_ledgers_to_change(offline):
    adr("adr/0001-fonts.md", "Fonts", "Fonts are self-hosted.")
    [entry] = offline.ingest("adr").entries
    for change in (lambda: offline.edit(entry.id, "Other."), lambda: offline.purge(entry.id)):
        with pytest.raises(InputError, match=r"adr/0001-fonts\.md"):
            change()


def test_a_record_that_says_it_was_superseded_names_its_successor_though_that_is_still_proposed(ledger):
    adr("adr/0001-poll.md", "Polling", "Clients poll for updates.", "Superseded by ADR 2")
    adr("adr/0002-push.md", "Push", "Clients get updates over WebSockets.", "Proposed")
    ledger.ingest("adr", check=False)
    old, new = by_file(ledger, "poll.md"), by_file(ledger, "push.md")
    assert (old.status, old.superseded_by, new.status) == ("superseded", [new.id], "proposed")


def test_minutes_beside_the_records_are_not_an_untracked_record(ledger):
    adr("adr/0001-poll.md", "Polling", "Clients poll for updates.")
    ledger.ingest("adr", check=False)
    write("adr/2025-03-02.md", "# Meeting notes\n\nAttendees: the web team\n\nDecision: Ship on Fridays.\n")
    assert ledger.audit().problems == []


@pytest.mark.parametrize(
    ("old", "new"), [("adr", "decisions"), ("adr/0001-a.md", "adr/0001-b.md"), ("AGENTS.md", "CLAUDE.md")]
)
@pytest.mark.folder_only
def test_a_move_never_looks_like_an_all_clear(ledger, old, new):
    adr("adr/0001-a.md", "Exports", QUOTAS[0].format(10))
    write("AGENTS.md", f"- {QUOTAS[1].format(10)}\n")
    ids = {entry.id for entry in ledger.ingest(".").entries}
    Path(old).rename(new)
    checked = ledger.check(QUOTAS[0].format(20))
    assert len(checked.report.conflicts) == 1 and not checked.unchecked
    assert len(ledger.add(f"{QUOTAS[0].format(20)} {QUOTAS[1].format(20)}").questions) == 2
    assert ids < {entry.id for entry in ledger.entries()}


@pytest.mark.folder_only
def test_rewording_a_successor_asks_again_rather_than_reviving_the_prior_unseen(offline):
    question = two_adrs(offline)
    offline.answer(question.id, "supersede")
    adr("adr/0002-bigger.md", "Export size", "Exports are limited to 20 MB each.", date="2025-06-01")
    [again] = offline.questions()
    assert again.id == question.id and again.reopened and again.conflict.new_claim.endswith("each.")
    offline.answer(again.id, "supersede")
    assert texts(offline) == {"Exports are limited to 20 MB each."} and not offline.questions()


def test_titles_do_not_hide_a_plain_conflict(ledger):
    adr("adr/0001-billing.md", "Billing policy", QUOTAS[1].format(30))
    adr("adr/0002-costs.md", "Cut support costs", QUOTAS[1].format(14))
    audit = ledger.audit("adr")
    [found] = audit.conflicts + audit.possible
    assert "30 days ≠ 14 days" in found.reason


def test_short_sentences_and_settings_of_a_bullet_are_kept(offline):
    rules = ["Failed jobs are retried. Max 3.", "Indent with tabs. Not spaces.", "Database: PostgreSQL"]
    offline.ingest(write("AGENTS.md", "".join(f"- {rule}\n" for rule in rules)), check=False)
    assert texts(offline) == set(rules)


def test_an_undated_adr_that_is_ingested_later_by_itself_is_the_new_one(offline):
    offline.ingest(adr("adr/0001-exports.md", "Exports", QUOTAS[0].format(10)))
    [question] = offline.ingest(adr("adr/0002-exports.md", "Exports", QUOTAS[0].format(20))).questions
    assert question.conflict.reason == "10 MB ≠ 20 MB"

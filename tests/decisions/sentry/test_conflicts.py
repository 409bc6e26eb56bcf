"""The one conflict finder: its tiers, and that every check goes through it."""

import pytest
from helpers import add, adr, commit, git, jsonl, write

from decisis.models.calibration import JUDGE

pytestmark = pytest.mark.scripted_judge

PRIOR, NEW = "Background jobs run on Sidekiq.", "Background jobs are handled by a cron container."


@pytest.mark.parametrize(
    ("score", "tier"),
    [
        (JUDGE.claims.conflicts + 0.01, "conflicts"),
        (JUDGE.claims.conflicts - 0.01, "possible"),
        (JUDGE.claims.possible + 0.01, "possible"),
        (JUDGE.claims.possible - 0.01, "nearby"),
    ],
)
def test_the_score_decides_the_tier_and_only_a_conflict_asks(ledger, judge, score, tier):
    judge.says("Sidekiq", "cron", conflict=score)
    add(ledger, PRIOR)
    written = ledger.add(NEW)
    assert [name for name in ("conflicts", "possible", "nearby") if getattr(written.report, name)] == [tier]
    assert len(written.questions) == (1 if tier == "conflicts" else 0)


def test_the_rules_of_one_file_need_a_higher_score(ledger, judge):
    judge.says("Sidekiq", "cron", conflict=JUDGE.one_file.conflicts - 0.01)
    together = ledger.audit(write("both/AGENTS.md", f"- {PRIOR}\n- {NEW}\n"))
    apart = ledger.audit(write("AGENTS.md", f"- {PRIOR}\n"), write("CLAUDE.md", f"- {NEW}\n"))
    assert (len(together.conflicts), len(together.possible)) == (0, 1)
    assert (len(apart.conflicts), len(apart.possible)) == (1, 0)


def test_entries_on_different_paths_are_only_possible(ledger, judge):
    judge.says("Sidekiq", "cron")
    add(ledger, PRIOR, paths=["shop/**"])
    report = ledger.add(NEW, paths=["billing/**"]).report
    assert (len(report.conflicts), len(report.possible)) == (0, 1)


def test_a_proposed_record_interrupts_nobody(ledger, judge):
    judge.says("Sidekiq", "cron")
    ledger.ingest(adr("adr/0001-jobs.md", "Jobs", PRIOR, status="Proposed"))
    report = ledger.check(NEW).report
    assert (len(report.conflicts), len(report.possible)) == (0, 1)


def test_only_the_three_surest_possible_pairs_are_listed(ledger, judge):
    queues = ["Sidekiq", "Resque", "Celery", "Faktory", "Beanstalk"]
    for rank, queue in enumerate(queues):
        judge.says(queue, "cron", conflict=JUDGE.claims.conflicts - 0.01 * (rank + 1))
    ledger.ingest(jsonl("old.jsonl", [f"Background jobs may run on {each}." for each in queues]), check=False)
    possible = ledger.check(NEW).report.possible
    assert [each.prior_claim.split()[-1] for each in possible] == ["Sidekiq.", "Resque.", "Celery."]


@pytest.mark.parametrize("verdict", ["conflict", "related"])
def test_every_check_finds_the_same_conflicts(repository, ledger, judge, verdict):
    judge.says("Sidekiq", "cron", verdict)
    ledger.ingest(adr("docs/adr/0001-jobs.md", "Jobs", PRIOR, date="2024-01-01"))
    commit()
    git("checkout", "-qb", "change")
    rules = write("AGENTS.md", f"- {NEW}\n")
    results = {
        "check": ledger.check(NEW).report,
        "check --base": ledger.check_base("main").report,
        "audit PATH": ledger.audit("docs/adr", rules),
        "ingest": ledger.ingest(rules).report,
        "audit": ledger.audit(),
    }
    found = {
        name: [(each.prior_claim, each.new_claim) for each in result.conflicts] if result else []
        for name, result in results.items()
    }
    assert found == dict.fromkeys(results, [(PRIOR, NEW)] if verdict == "conflict" else [])


def test_a_failed_merge_recommends_keeping_both_but_a_flag_does_not(ledger, judge):
    judge.says("Sidekiq", "blue", "unrelated")
    add(ledger, PRIOR, name="jobs")
    [unmerged] = ledger.add("The logo is blue.", name="jobs").questions
    point = add(ledger, "The mail provider is still to be chosen.", name="mail", open=True)
    other = add(ledger, "Invoices are numbered without gaps.", name="mail")
    [flagged] = ledger.flag(point.id, other.id).questions
    assert (unmerged.recommended, flagged.recommended) == ("keep_both", "supersede")

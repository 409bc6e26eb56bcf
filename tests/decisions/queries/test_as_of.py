"""Views as of a day, where only git knows when an entry began or ended."""

import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import adr, git, write

from decisis import Ledger

OLD, NEW = "docs/adr/0001-jobs.md", "docs/adr/0002-queue.md"
CELERY = "Background jobs run on Celery."
RULES = "# Rules\n\n- Always install packages with pnpm.\n"
TABS = "Always indent with tabs."

pytestmark = [pytest.mark.contract, pytest.mark.usefixtures("repository")]


@pytest.fixture(autouse=True)
def _old_first_commit(repository):
    git("commit", "-q", "--amend", "--no-edit", "--date", "2019-01-01T12:00:00")


def commit_on(day):
    git("add", "-A")
    git("commit", "-qm", "Record", "--allow-empty", "--date", f"{day}T12:00:00")


def jobs(status="Accepted", date="2020-01-10", name=OLD):
    return adr(name, "Jobs", CELERY, status, date)


def ingest(ledger, *paths):
    ledger.ingest(*paths, check=False)


def on(ledger, day):
    """Whether each entry that is listed for the day is sure, by its text."""
    return {entry.text: not entry.uncertain for entry in ledger.entries(as_of=day)}


def test_a_record_ends_with_the_commit_that_changed_its_status(offline):
    jobs()
    commit_on("2020-02-01")
    jobs("Deprecated")
    commit_on("2022-05-01")
    write(OLD, Path(OLD).read_text().replace("Deprecated", "**Deprecated**"))
    commit_on("2023-01-01")
    git("mv", "docs/adr", "decisions")
    commit_on("2024-01-01")
    ingest(offline, "decisions")
    days = ("2020-01-09", "2020-01-10", "2022-04-30", "2022-05-01", "2023-06-01")
    assert [on(offline, day) for day in days] == [{}, {CELERY: True}, {CELERY: True}, {}, {}]
    [hit] = offline.search("Celery jobs", as_of="2021-01-01")
    assert (hit.status, hit.uncertain) == ("live", False)


def test_a_change_on_a_merged_branch_has_the_day_of_its_own_commit(offline):
    jobs()
    commit_on("2020-02-01")
    git("switch", "-qc", "side")
    jobs("Deprecated")
    commit_on("2022-05-01")
    git("switch", "-q", "main")
    write(OLD, Path(OLD).read_text() + "\n## Consequences\n\nWe run a broker.\n")
    commit_on("2021-01-01")
    git("merge", "-q", "--no-commit", "side")
    commit_on("2022-05-01")
    ingest(offline, OLD)
    assert (on(offline, "2021-06-01"), on(offline, "2022-05-01")) == ({CELERY: True}, {})


def test_a_record_that_was_committed_after_its_end_is_uncertain_until_then(offline, cli):
    jobs("Deprecated")
    commit_on("2022-05-01")
    ingest(offline, OLD)
    assert [on(offline, day) for day in ("2019-06-01", "2021-01-01", "2022-05-01")] == [
        {},
        {CELERY: False},
        {},
    ]
    assert "uncertain" in cli("list", "--as-of", "2021-01-01").out
    assert cli("search", "Celery", "--as-of", "2021-01-01", "--json").json["entries"][0]["uncertain"]


def test_a_proposal_that_was_withdrawn_never_held(offline):
    jobs("Proposed")
    commit_on("2020-02-01")
    jobs("Deprecated")
    commit_on("2022-05-01")
    ingest(offline, OLD)
    assert on(offline, "2021-01-01") == on(offline, "2020-01-20") == {}


def test_undated_records_begin_and_replace_with_their_commits(offline):
    jobs(date=None)
    commit_on("2020-02-01")
    adr(NEW, "Queue", "Jobs run on Temporal.", "Accepted\n\nSupersedes [ADR 1](0001-jobs.md)")
    commit_on("2022-05-01")
    ingest(offline, "docs/adr")
    days = ("2020-01-31", "2020-02-01", "2022-05-01")
    assert [on(offline, day) for day in days] == [{}, {CELERY: True}, {"Jobs run on Temporal.": True}]


def test_a_removed_record_and_a_removed_rule_have_their_words_from_git(offline):
    jobs()
    write("AGENTS.md", f"{RULES}- {TABS}\n")
    commit_on("2020-02-01")
    ingest(offline, OLD, "AGENTS.md")
    Path(OLD).unlink()
    commit_on("2022-05-01")
    write("AGENTS.md", RULES)
    commit_on("2023-05-01")
    ingest(offline, "AGENTS.md")
    pnpm = {"Always install packages with pnpm.": True}
    assert on(offline, "2020-01-20") == {CELERY: True}
    assert on(offline, "2021-01-01") == {CELERY: True, TABS: True} | pnpm
    assert (on(offline, "2022-05-01"), on(offline, "2023-05-01")) == ({TABS: True} | pnpm, pnpm)
    [hit] = offline.search("Celery", as_of="2021-01-01")
    assert (hit.title, hit.text, str(hit.decided_on)) == ("Jobs", CELERY, "2020-01-10")
    assert offline.internal.page(query="Celery", as_of="2021-01-01", kind="rule").entries == []


@pytest.mark.folder_only
def test_an_end_that_is_not_committed_is_uncertain_since_the_last_commit(offline):
    jobs()
    commit_on("2020-02-01")
    ingest(offline, OLD)
    commit_on("2023-01-01")
    jobs("Deprecated")
    days = ("2022-01-01", "2024-01-01", "2999-01-01")
    assert [on(offline, day) for day in days] == [{CELERY: True}, {CELERY: False}, {}]


@pytest.mark.folder_only
@pytest.mark.parametrize("lack", ["--depth=1", "--filter=blob:none", "git"])
def test_what_a_clone_lacks_is_uncertain_and_is_not_fetched(offline, project, tmp_path_factory, lack):
    jobs()
    commit_on("2020-02-01")
    jobs("Deprecated")
    commit_on("2022-05-01")
    ingest(offline, OLD)
    commit_on("2024-01-01")
    git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path_factory.mktemp("clone")
    git("clone", "-q", *([] if lack == "git" else [lack]), project.as_uri(), clone)
    if lack == "git":
        shutil.rmtree(clone / ".git")
    with Ledger.open(clone / ".decisis") as ledger:
        assert on(ledger, "2021-01-01") == {CELERY: False}


def test_the_number_of_git_processes_does_not_grow_with_the_records(offline, monkeypatch):
    names = [f"docs/adr/{number:04}-é [x].md" for number in range(1, 21)]
    for status, day in (("Accepted", "2020-02-01"), ("Deprecated", "2022-05-01")):
        for number, name in enumerate(names):
            adr(name, f"Service {number}", f"Service {number} runs on Celery.", status, "2020-01-10")
        commit_on(day)
    ingest(offline, *names)
    started, run = [], subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda *given, **named: started.append(given) or run(*given, **named)
    )
    assert list(on(offline, "2021-01-01").values()) == [True] * 20 and len(started) < 15


def test_another_repository_is_not_dated_by_this_one(database, monkeypatch):
    jobs()
    commit_on("2020-02-01")
    jobs("Deprecated")
    commit_on("2022-05-01")
    with Ledger.open(database) as ledger:
        ingest(ledger, OLD)
    monkeypatch.setenv("DECISIS_REPOSITORY", "another")
    with Ledger.open(database) as other:
        assert on(other, "2021-01-01") == {CELERY: False}


@pytest.mark.folder_only
def test_a_rule_that_is_older_than_a_shallow_clone_is_uncertain(offline, project, tmp_path_factory):
    offline.ingest(write("AGENTS.md", RULES), check=False)
    commit_on("2024-03-02")
    commit_on("2024-09-01")
    git("clone", "-q", "--depth=1", project.as_uri(), clone := tmp_path_factory.mktemp("clone"))
    with Ledger.open(clone / ".decisis") as cloned:
        assert [entry.uncertain for entry in cloned.entries(as_of="2024-04-01")] == [True]

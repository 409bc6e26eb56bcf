"""`doctor` notices what `git clean` has deleted, and nothing that went on purpose."""

import pytest
from helpers import commit, git, write
from systems import manifests, shop


@pytest.fixture
def doctor(cli, repository):
    cli("add", "Lunch is free.")
    commit()
    return lambda *options: cli("doctor", "--json", *options).json["checks"][0]


def observe(cli, source):
    assert cli("observe", manifests(shop()), "--source", source).code == 0


def propose(cli, text):
    assert cli("corrections", write("chat.txt", f"User: {text}\n"), "--json").json["entries"]


def test_each_kind_of_loss_is_named_until_it_is_accepted(cli, doctor):
    observe(cli, "shop")
    propose(cli, "From now on, always use pnpm instead of npm.")
    cli("token", "create", "ci", "--role", "reader")
    cli("add", "Tabs are spaces.")
    git("clean", "-fdxq")
    propose(cli, "From now on, never commit generated files.")
    found = doctor()
    assert found["state"] == "fault" and "--accept-loss" in found["remedy"]
    assert "1 uncommitted write; its proposals; the graph of shop; the token of ci" in found["detail"]
    assert doctor("--accept-loss")["state"] == doctor()["state"] == "ok"


def test_a_loss_ends_when_all_of_it_is_made_again(cli, doctor):
    long_name = "é/" * 40
    for source in ("shop", long_name):
        observe(cli, source)
    git("clean", "-fdxq")
    observe(cli, "shop")
    assert "the graph of é/é/" in doctor()["detail"] and "shop" not in doctor()["detail"]
    observe(cli, long_name)
    assert doctor()["state"] == "ok"


def test_a_ledger_that_was_deleted_whole_is_a_loss(cli, repository):
    cli("add", "Lunch is free.")
    git("clean", "-fdq", "-x")
    assert "1 uncommitted write" in cli("doctor").out and not (repository / ".decisis").exists()


def test_what_went_on_purpose_or_is_safe_in_git_is_no_loss(cli, doctor):
    observe(cli, "shop")
    cli("forget", "shop")
    cli("token", "create", "ci", "--role", "reader")
    cli("token", "revoke", "ci")
    git("switch", "-qc", "other")
    cli("add", "Tabs are spaces.")
    commit()
    git("switch", "-q", "main")
    cli("add", "Lines are short.")
    git("stash", "-qu")
    git("clean", "-fdxq")
    assert doctor()["state"] == "ok"


def test_each_worktree_has_its_own_losses(cli, doctor, repository, tmp_path_factory, monkeypatch):
    observe(cli, "shop")
    git("worktree", "add", "-q", str(other := tmp_path_factory.mktemp("trees") / "other"))
    monkeypatch.chdir(other)
    assert doctor()["state"] == "ok"
    observe(cli, "staging")
    git("clean", "-fdxq")
    assert "the graph of staging," in doctor()["detail"]
    monkeypatch.chdir(repository)
    assert doctor()["state"] == "ok"

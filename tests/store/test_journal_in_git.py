"""The journal under real git."""

import pytest
from helpers import QUOTAS, add, adr, commit, conflict, git, texts

from decisis import Ledger

SHORT, LONG = QUOTAS[1].format(14), QUOTAS[1].format(30)
pytestmark = pytest.mark.usefixtures("repository")


def on_branch(name, work):
    git("switch", "-qc", name, "main")
    work()
    commit()


@pytest.mark.parametrize(
    "steps",
    [["merge --no-edit a"], ["rebase a"], ["cherry-pick a"], ["merge --squash a", "commit -m Squash"]],
    ids=lambda steps: steps[0],
)
def test_branches_join_without_conflict_and_the_next_audit_asks(offline, steps):
    on_branch("a", lambda: offline.add(SHORT))
    on_branch("b", lambda: offline.add(LONG))
    assert texts(offline) == {LONG}
    for step in steps:
        git(*step.split())
    assert texts(offline) == {SHORT, LONG} and not offline.questions()
    assert len(offline.audit().questions) == 1 and git("status", "--porcelain").count("\n") == 1


def test_a_revert_takes_a_ruling_back(offline):
    _, _, question = conflict(offline)
    commit()
    offline.answer(question.id, "supersede")
    commit()
    git("revert", "--no-edit", "HEAD")
    assert [each.id for each in offline.questions()] == [question.id] and len(texts(offline)) == 2


def test_a_ruling_that_is_picked_without_its_question_waits(offline, notices):
    offline.add(SHORT)
    commit()
    on_branch("a", lambda: offline.add(LONG))
    offline.answer(offline.questions()[0].id, "supersede")
    commit()
    git("switch", "-q", "main")
    git("cherry-pick", "a")
    assert texts(offline) == {SHORT} and "must wait" in notices.messages[-1]
    git("cherry-pick", "a~1")
    assert texts(offline) == {LONG}


def test_branches_that_ruled_differently_reopen_the_question_before_and_after_the_merge(offline):
    _, _, question = conflict(offline)
    commit()
    on_branch("a", lambda: offline.answer(question.id, "supersede"))
    on_branch("b", lambda: offline.answer(question.id, "drop"))
    assert "did not see each other" in offline.check_base("a").report.conflicts[0].reason
    git("merge", "--no-edit", "a")
    assert "did not see each other" in offline.questions()[0].reopened


def test_each_worktree_has_its_own_branchs_ledger(offline, tmp_path_factory, monkeypatch):
    offline.add(SHORT)
    commit()
    git("worktree", "add", "-qb", "a", tree := tmp_path_factory.mktemp("tree"))
    monkeypatch.chdir(tree)
    with Ledger.open() as other:
        other.add(LONG)
        assert len(other.check_base("main").report.conflicts) == 1
    assert texts(offline) == {SHORT}


def test_a_shallow_checkout_with_crlf_is_the_same_ledger(offline, project, tmp_path_factory, monkeypatch):
    offline.ingest(adr("docs/adr/0001-invitations.md", "Invitations", SHORT))
    commit()
    add(offline, LONG)
    offline.answer(offline.questions()[0].id, "keep_both")
    commit()
    git(
        "clone",
        "-q",
        "--depth=1",
        "-c",
        "core.autocrlf=true",
        project.as_uri(),
        clone := tmp_path_factory.mktemp("clone"),
    )
    monkeypatch.chdir(clone)
    assert all(b"\r\n" in path.read_bytes() for path in clone.glob(".decisis/journal/*"))
    with Ledger.open() as other:
        assert other.entries(all=True) == offline.entries(all=True) and not other.audit().conflicts
        assert not other.check_base("HEAD").changed

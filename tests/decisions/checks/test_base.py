import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from helpers import QUOTAS, adr, commit, git, write
from markdown_it import MarkdownIt

SHORT, LONG = QUOTAS[1].format(14), QUOTAS[1].format(30)
FIRST, SECOND = "docs/adr/0001-invitations.md", "docs/adr/0002-onboarding.md"
ROOT = Path(__file__).parents[3]
pytestmark = pytest.mark.usefixtures("repository")


def claims(result):
    return [(each.prior_claim, each.new_claim) for each in result.report.conflicts] if result.report else []


@pytest.fixture
def diverged():
    """Main has moved on since the branch left it."""
    git("branch", "work")
    adr(FIRST, "Invitations", SHORT)
    commit()
    git("switch", "-q", "work")
    adr(SECOND, "Onboarding", LONG)


def test_adrs_with_no_ledger_against_a_base_that_moved_on(ledger, diverged, project):
    result = ledger.check_base("main")
    assert claims(result) == [(SHORT, LONG)] and list(result.changed.values()) == [SECOND]
    assert not (project / ".decisis").exists() and not claims(ledger.check_base("main", paths=["README.md"]))
    adr(SECOND, "Onboarding", LONG, status="Accepted\n\nSupersedes [ADR 1](0001-invitations.md)")
    assert not claims(ledger.check_base("main"))


def test_an_old_conflict_is_not_laid_on_an_edit_or_a_rename(ledger):
    adr(FIRST, "Invitations", SHORT)
    adr(SECOND, "Onboarding", LONG)
    commit()
    assert ledger.check_base("main").report is None
    git("mv", FIRST, "docs/adr/0001-invites.md")
    adr(SECOND, "Onboarding", f"{LONG} The welcome tour has five steps.")
    result = ledger.check_base("main")
    assert not claims(result) and len(result.changed) == 1


def test_accepting_a_proposed_adr_is_a_change(ledger):
    adr(FIRST, "Invitations", SHORT)
    adr(SECOND, "Onboarding", LONG, status="Proposed")
    commit()
    adr(SECOND, "Onboarding", LONG)
    assert claims(ledger.check_base("main")) == [(SHORT, LONG)]


def test_both_branches_add_a_rule_to_one_file(ledger):
    write("AGENTS.md", "- Always write tests.\n")
    commit()
    git("branch", "work")
    write("AGENTS.md", "- Always write tests.\n- Lines must be at most 80 characters long.\n")
    commit()
    git("switch", "-q", "work")
    Path("AGENTS.md").write_bytes(
        b"- Always write tests.\r\n- Lines must be at most 120 characters long.\r\n"
    )
    [(prior, new)] = claims(ledger.check_base("main"))
    assert "80" in prior and "120" in new


def test_statements_within_the_branch_and_rulings(ledger):
    ledger.add(SHORT)
    question = ledger.add(LONG).questions[0]
    result = ledger.check_base("main")
    assert claims(result) == [(SHORT, LONG)] and all(
        ".decisis/journal/" in each for each in result.changed.values()
    )
    ledger.answer(question.id, "keep_both")
    assert not claims(ledger.check_base("main"))


def test_what_the_branch_removed_conflicts_with_nothing(ledger):
    ledger.add(SHORT)
    adr(FIRST, "Invitations", SHORT)
    commit()
    git("switch", "-qc", "work")
    git("revert", "--no-edit", "HEAD")
    adr(SECOND, "Onboarding", LONG)
    assert not claims(ledger.check_base("main"))


def test_each_form_keeps_users_text_as_text(cli, installed_models):
    hostile = "<img src=x> [a](http://x.test) @all ``` %0A::stop-commands::x \x1b[2J"
    cli("add", SHORT, "--source", hostile)
    commit()
    adr("docs/adr/0002-a,b.md", "Onboarding", LONG)
    result = cli("check", "--base", "main", "--format", "github", "--summary", "summary.txt")
    command, tally, coverage = result.out.splitlines()
    assert result.code == 1 and tally == "1 conflict in 1 new or changed decision."
    assert coverage == "Checked 1 record against 1 statement."
    assert command.startswith("::error file=docs/adr/0002-a%2Cb.md,line=9,title=Conflict%3A 14 days")
    assert "%250A::stop" in command and "\x1b" not in command
    html = MarkdownIt("commonmark").render(Path("summary.txt").read_text("utf-8"))
    assert (
        "&lt;img src=x&gt; [a](http://x.test) @all ```" in html and "<img" not in html and "<a " not in html
    )
    [found] = json.loads(cli("check", "--base", "main", "--format", "sarif").out)["runs"][0]["results"]
    assert found["locations"][0]["physicalLocation"]["region"] == {"startLine": 9}
    assert "14 days ≠ 30 days" in cli("check", "--base", "main").out


@pytest.mark.parametrize("form", ["text", "json", "sarif", "github", "markdown"])
def test_could_not_check_exits_3_and_says_so(cli, diverged, form):
    adr(SECOND, "Onboarding", "An invitation is good for ever.")
    result = cli("check", "--base", "main", "--format", form)
    assert result.code == 3 and "No conflict" not in result.out and "model" in result.out + result.err


def test_a_record_that_cannot_be_read_and_a_base_that_is_missing(cli, project, tmp_path_factory, monkeypatch):
    write(FIRST, "\0\1\2" * 99)
    assert cli("check", "--base", "main").code == 3 and cli("check", "--base", "--nowhere").code == 2
    commit()
    git("clone", "-q", "--depth=1", project.as_uri(), clone := tmp_path_factory.mktemp("clone"))
    monkeypatch.chdir(clone)
    assert cli("check", "--base", "HEAD~1").code == 3


def test_the_actions_own_check_in_a_shallow_clone(
    diverged, project, installed_models, tmp_path_factory, models
):
    commit()
    clone, temp = tmp_path_factory.mktemp("clone"), tmp_path_factory.mktemp("runner")
    git("clone", "-q", "--depth=1", "-b", "work", project.as_uri(), clone)
    (temp / "decisis").symlink_to(sys.prefix)
    (temp / "decisis-cache").symlink_to(os.environ["DECISIS_CACHE"])
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    given = {
        "BASE": "main",
        "LEDGER": "",
        "PATHS": "docs\n",
        "RUNNER_TEMP": str(temp),
        "GITHUB_STEP_SUMMARY": str(temp / "out"),
    }
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]],
        cwd=clone,
        env=os.environ | given,
        capture_output=True,
        text=True,
    )
    assert (
        done.returncode == 1
        and f"::error file={SECOND}" in done.stdout
        and SHORT in (temp / "out").read_text()
    )


def test_actionlint_accepts_the_action_and_its_steps():
    """It lints workflows, so the steps are set in one, beside a job that uses the action."""
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    action = yaml.safe_load(Path(shutil.copy(ROOT / "action.yml", ".")).read_text())
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    jobs = {
        "steps": {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]},
        "use": {"runs-on": "ubuntu-latest", "steps": [{"uses": "./", "with": {"paths": "docs"}}]},
    }
    write(
        ".github/workflows/all.yml",
        yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": jobs}),
    )
    done = subprocess.run(["actionlint"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_hook_stops_a_commit_through_the_real_pre_commit(installed_models, tmp_path_factory, monkeypatch):
    """It takes the installed command, in place of building an environment."""
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    write(
        ".pre-commit-config.yaml",
        yaml.safe_dump({"repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]}),
    )
    adr(FIRST, "Invitations", SHORT)
    commit()
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    subprocess.run(["pre-commit", "install"], check=True, capture_output=True)
    adr(SECOND, "Onboarding", LONG)
    with pytest.raises(subprocess.CalledProcessError) as refused:
        commit()
    assert "14 days ≠ 30 days" in refused.value.stderr
    git("reset", "-q")
    git("add", write("README.md", "# A shop\n"))
    git("commit", "-qm", "A draft that git does not know stops nothing")


@pytest.mark.parametrize("renamer", ["main", "work"])
def test_a_rename_on_one_side_meets_an_edit_on_the_other(ledger, renamer):
    context = "Old invitations are a way in.\n\nSupport has asked for a limit.\n\nMost are used in a day."
    adr(FIRST, "Invitations", SHORT, context=context)
    commit()
    git("branch", "work")
    for branch in ("main", "work"):
        git("switch", "-q", branch)
        git("mv", "docs/adr", "docs/decisions") if branch == renamer else adr(
            FIRST, "Invitations", LONG, context=context
        )
        commit()
    assert not claims(ledger.check_base("main"))
    adr("docs/decisions/0002-onboarding.md", "Onboarding", QUOTAS[1].format(7))
    assert [prior for prior, _ in claims(ledger.check_base("main"))] == [LONG]


def test_what_it_cannot_see_is_no_all_clear(cli, project, tmp_path_factory, monkeypatch):
    adr(FIRST, "Invitations", SHORT)
    commit()
    git("branch", "work")
    adr(FIRST, "Invitations", LONG)
    commit()
    cli("add", SHORT, "--ledger", "service/.decisis")
    assert "ledger in service/.decisis" in cli("check", "--base", "main").err
    clone = tmp_path_factory.mktemp("clone")
    git("clone", "-q", "--depth=1", "--no-single-branch", "-b", "main", project.as_uri(), clone)
    monkeypatch.chdir(clone)
    git("switch", "-q", "--orphan", "apart")
    adr(FIRST, "Invitations", SHORT)
    commit()
    result = cli("check", "--base", "main")
    assert result.code == 3 and "too shallow" in result.err

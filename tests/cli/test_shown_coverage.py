"""What the checking commands say of their coverage, of every conflicting claim, and of lost guards."""

from dataclasses import replace

import pytest
from results import BATCH, CONFLICT, COVERAGE, GAP, LONG_CLAIM, LOST, PAIR, SUMMARY, UNCHECKED

from decisis import Ledger
from decisis.cli.branch_views import FORMS
from decisis.records.results import Audit, BranchChecked, Checked, Preflight, Report

INCOMPLETE = {
    "check": (("check", "Use Redis."), Checked(None, UNCHECKED, COVERAGE)),
    "check_base": (("check", "--base", "main"), BranchChecked(None, UNCHECKED, COVERAGE)),
    "audit": (("audit",), Audit(0, skipped=[GAP], unchecked=UNCHECKED, coverage=COVERAGE)),
    "preflight": (("preflight", "cache"), Preflight([], None, [], UNCHECKED, coverage=COVERAGE)),
}


@pytest.fixture
def returns(monkeypatch):
    return lambda method, result: monkeypatch.setattr(Ledger, method, lambda *_, **__: result)


@pytest.mark.parametrize("method", INCOMPLETE)
def test_an_incomplete_check_names_each_gap_once_and_gives_no_all_clear(cli, returns, method):
    arguments, result = INCOMPLETE[method]
    returns(method, result)
    printed = cli(*arguments)
    assert printed.code == (0 if method == "preflight" else 3)
    assert printed.out.splitlines()[-1] == SUMMARY and printed.out.count(GAP.reason) == 1
    assert "4 less likely" in printed.out
    assert not any(each in printed.out for each in ("No ", "Nothing", "0 conflicts"))
    assert not any(each in printed.out + printed.err for each in ("\x1b", "\n::stop"))
    assert cli(*arguments, "--json").json["coverage"]["gaps"][0]["reason"] == GAP.reason


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_branch_check_has_gaps_claims_and_lost_guards(cli, returns, project, form):
    arguments = ("check", "--base", "main", "--format", form, "--summary", project / "summary.md")
    returns("check_base", BranchChecked(None, lost_guards=[LOST]))
    printed = cli(*arguments)
    assert printed.code == 1 and LOST.rule in printed.out and LOST.entry.text in printed.out
    assert form == "json" or f"decisis guard --remove {LOST.guard}" in printed.out
    returns(
        "check_base", BranchChecked(Report(conflicts=[CONFLICT]), UNCHECKED, COVERAGE, {"new": "docs/b.md"})
    )
    printed = cli(*arguments)
    assert printed.code == 3 and "\x1b" not in printed.out and "\n::stop" not in printed.out
    assert all(each in printed.out for each in ("Logs last 7 days.", GAP.reason, SUMMARY))
    assert form != "github" or "file=docs/b.md,line=9" in printed.out


@pytest.mark.parametrize("question", [PAIR, BATCH])
def test_a_question_shows_every_claim_in_full(cli, returns, question):
    returns("questions", [question])
    out = cli("questions").out
    assert LONG_CLAIM in out and CONFLICT.new_claim in out


def test_a_streamed_audit_prints_each_pair_of_claims_once(cli, monkeypatch):
    def audit(ledger):
        ledger.internal.core.progress.found(replace(CONFLICT, more=[]))
        return Audit(2, conflicts=[CONFLICT])

    monkeypatch.setattr(Ledger, "audit", audit)
    out = cli("audit").out
    assert (out.count(CONFLICT.new_claim), out.count("Logs last 7 days.")) == (1, 1)
    assert "`decisis ingest .`" in out


def test_compare_fails_on_a_pair_that_it_cannot_read(cli, installed_models):
    result = cli("compare", "Задачи выполняются в очереди.", "Очередь больше не нужна.", "--json")
    assert result.code == 3 and "English" in result.json["unchecked"]


def test_show_prints_the_version(cli, offline):
    [entry] = offline.add("Exports are limited to 10 MB.").entries
    assert entry.version and entry.version in cli("show", entry.id).out

"""A text against a team's records: what is judged, what it costs, and how right the real models are."""

import json
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import COMMAND, add, adr, write

from decisis import Ledger

FLOOR = Path(__file__).with_name("floor")
THINGS = ["invoices", "parcels", "badges", "banners", "coupons", "reviews", "photos", "videos", "receipts"]
JOBS = "We will use Sidekiq for processing asynchronous tasks."
PLAN = "# Quicker mail\n\n## Steps\n\n1. Add a test for the mailer.\n2. Run the mailer's jobs on Resque.\n"


class Counting:
    def __init__(self, model):
        self.id, self._model, self.pairs = f"counting-{id(self)}", model, []

    def logits(self, pairs):
        self.pairs += pairs
        return self._model.logits(pairs)


def many_records(count):
    for number in range(count):
        thing = THINGS[number % len(THINGS)]
        claims = (
            f"- The {thing} queue {number} must have a {part} job." for part in ("daily", "weekly", "cleanup")
        )
        adr(f"docs/adr/{number + 100:04}-a.md", f"Jobs for {thing} {number}", "\n".join(claims))


@pytest.mark.scripted_judge
@pytest.mark.parametrize("prior", ["record", "statement"])
def test_only_the_steps_of_a_plan_are_judged(ledger, judge, prior):
    judge.says("Sidekiq", "Resque")
    ledger.ingest(adr("adr/0001-jobs.md", "Jobs", JOBS)) if prior == "record" else add(ledger, JOBS)
    [conflict] = ledger.check(PLAN).report.conflicts
    assert (conflict.prior_claim, conflict.new_claim) == (JOBS, "Run the mailer's jobs on Resque.")
    assert conflict.new.text == PLAN.strip()
    harmless = ledger.check(PLAN.replace("2. ", "\n## Alternatives considered\n\n- "))
    assert not harmless.unchecked and not (harmless.report and harmless.report.conflicts)


@pytest.mark.scripted_judge
@pytest.mark.parametrize("prior", ["record", "statement"])
def test_a_step_needs_more_evidence_the_longer_its_plan_is(ledger, judge, prior):
    judge.says("Sidekiq", "Resque", conflict=0.97)
    ledger.ingest(adr("adr/0001-jobs.md", "Jobs", JOBS)) if prior == "record" else add(ledger, JOBS)
    scores = []
    for more in (0, 9):
        report = ledger.check(PLAN + "".join(f"- Resize the {each}.\n" for each in THINGS[:more])).report
        scores.append((report.conflicts + report.possible)[0].score)
    assert scores[0] > scores[1]


@pytest.mark.scripted_judge
def test_a_fragment_needs_more_evidence_than_a_short_order(ledger, judge):
    judge.says("Sidekiq", "Resque", conflict=0.97)
    ledger.ingest(adr("adr/0001-jobs.md", "Jobs", JOBS))
    full = "In the order page, add a table of the lines with their price and total, and link each one."

    def score(*steps):
        report = ledger.check("".join(f"- {step}\n" for step in steps)).report
        return (report.conflicts + report.possible)[0].score

    assert (
        score(full, "Resque, perhaps.") < score(full, "Use Resque.") == score("Tidy up.", "Resque, perhaps.")
    )


@pytest.mark.scripted_judge
def test_a_breach_of_the_title_is_shown_once_with_the_sentence_that_chose(ledger, judge):
    judge.says("Sidekiq", "Resque", conflict=0.97)
    judge.says("retried", "Resque")
    ledger.ingest(adr("adr/0001-jobs.md", "Use Sidekiq", f"Jobs must be retried. {JOBS} Never use Oban."))
    [conflict] = ledger.check("Run the mailer's jobs on Resque.").report.conflicts
    assert (conflict.prior_claim, conflict.more) == (JOBS, [])
    ledger.answer(ledger.add("Run the mailer's jobs on Resque.").questions[0].id, "keep_both")
    assert not ledger.check("Run the mailer's jobs on Resque.").report.conflicts


@pytest.mark.scripted_judge
def test_two_details_that_one_step_breaks_are_both_shown(ledger, judge):
    details = ["Sessions must expire after 30 minutes.", "Sessions must be held only on the server."]
    judge.says("must", "cookie")
    ledger.ingest(adr("adr/0001-a.md", "Use Devise", " ".join(["We will use Devise.", *details])))
    [conflict] = ledger.check("Keep sessions for 8 hours in a cookie.").report.conflicts
    assert {each.prior_claim for each in (conflict, *conflict.more)} == {*details}


def test_a_suspicion_that_comes_to_nothing_ends_after_one_page(real_models, judge):
    judge.says("Sidekiq", "inline", conflict=0.4)
    adr("docs/adr/0001-jobs.md", "Jobs", "\n".join(f"- Job {n} must run on Sidekiq." for n in range(40)))
    counting = Counting(judge)
    with Ledger.open(models=replace(real_models, judge=counting)) as ledger:
        assert ledger.check("Run the new mailer job inline.").report.possible
    assert 12 < len(counting.pairs) <= 15


def test_a_larger_ledger_brings_no_more_pairs(real_models, judge):
    judge.says("Sidekiq", "Resque")
    adr("docs/adr/0001-jobs.md", "Jobs", JOBS)
    for count in (30, 120):
        many_records(count)
        counting = Counting(judge)
        with Ledger.open(models=replace(real_models, judge=counting)) as ledger:
            assert len(ledger.check("Run the queue's jobs on Resque.").report.conflicts) == 1
        assert len(counting.pairs) <= 20


@pytest.mark.scripted_judge
def test_a_step_conflicts_with_as_many_records_as_it_does(ledger, judge):
    judge.says("Sidekiq", "Resque")
    for number in range(30):
        adr(f"docs/adr/{number + 1:04}-a.md", f"Jobs {number}", f"The jobs of team {number} run on Sidekiq.")
    assert len(ledger.check("All jobs run on Resque.").report.conflicts) == 30


@pytest.mark.scripted_judge
@pytest.mark.parametrize("first", ["adr", "AGENTS.md"])
def test_a_rule_and_a_record_meet_whichever_comes_first(ledger, judge, first):
    judge.says("Sidekiq", "Resque")
    adr("adr/0001-jobs.md", "Jobs", JOBS), write("AGENTS.md", "- Always run background jobs on Resque.")
    ledger.ingest(first)
    assert len(ledger.ingest("adr", "AGENTS.md").questions) == 1


@pytest.mark.scripted_judge
def test_a_step_keeps_the_ruling_on_the_statement_that_it_repeats(ledger, judge):
    judge.says("Sidekiq", "Resque")
    ledger.ingest(adr("adr/0001-jobs.md", "Jobs", JOBS))
    assert ledger.check(PLAN).report.conflicts
    ledger.answer(ledger.add("Run the mailer's jobs on Resque.").questions[0].id, "keep_both")
    assert not ledger.check(PLAN).report.conflicts


@pytest.mark.scripted_judge
def test_another_language_outside_the_steps_leaves_a_plan_checked(ledger):
    ledger.ingest(adr("adr/0001-jobs.md", "Jobs", JOBS))
    quote = "Wir haben die Nachricht nicht erhalten, und die Rechnung ist auch nicht bei uns angekommen."
    assert not ledger.check(f"## Context\n\n{quote}\n\n## Steps\n\n- Retry failed mail.").unchecked


def test_a_turned_down_option_is_printed_only_if_the_text_takes_it_up(cli, installed_models):
    cli("add", "We chose Postmark over SendGrid for transactional email.")
    assert (
        "SendGrid"
        in cli("check", "Send the transactional email with SendGrid.").out.split("turned down\n")[1]
    )
    assert "turned down" not in cli("check", "Add a footer to each transactional email.").out
    assert "already turned down" in cli("preflight", "transactional email").out


def test_a_plan_is_read_from_a_file_or_a_pipe(cli, installed_models):
    adr("docs/adr/0001-jobs.md", "Use Sidekiq", JOBS)
    Path("my plan.md").write_text(PLAN.replace("\n", "\r\n"), "utf-16")
    reason = "Sidekiq was chosen for background jobs; this uses Resque"
    assert reason in cli("check", "my plan.md").out
    piped = subprocess.run([*COMMAND, "check"], input=PLAN, capture_output=True, text=True)
    assert piped.returncode == 1 and reason in piped.stdout
    assert cli("check", "Update README.md").code == 0
    assert "plna.md" in (mistyped := cli("check", "plna.md")).err and mistyped.code == 2


@pytest.mark.parametrize("prior", ["record", "statement"])
@pytest.mark.parametrize(
    "change", ["Use {new} instead of {old} for background jobs", "Ditch {old} and go with {new}"]
)
def test_the_real_model_tells_a_move_away_from_a_tool_from_a_move_to_it(real_models, prior, change):
    with Ledger.open(models=real_models) as ledger:
        ledger.ingest(adr("adr/0001-jobs.md", "Use Sidekiq", JOBS)) if prior == "record" else add(
            ledger, JOBS
        )
        assert ledger.check(change.format(old="Sidekiq", new="Solid Queue")).report.conflicts
        assert not ledger.check(change.format(old="Solid Queue", new="Sidekiq")).report.conflicts


def test_the_real_models_stay_above_the_floor(real_models, project):
    count = Counter()
    cases = [json.loads(line) for line in (FLOOR / "plans.jsonl").read_text("utf-8").splitlines()]
    for team in sorted({case["folder"] for case in cases}):
        for record in (FLOOR / "adr" / team).iterdir():
            write(f"{team}/{record.name}", record.read_text("utf-8"))
        with Ledger.open(project / team / ".decisis", models=real_models) as ledger:
            ledger.ingest(project / team, check=False)
            for case in (each for each in cases if each["folder"] == team):
                report = ledger.check(case["text"]).report
                raised = (
                    {Path(each.prior.sources[0].ref).name for each in report.conflicts} if report else set()
                )
                count.update(caught=len(raised & {*case["breaks"]}), wrong=len(raised - {*case["breaks"]}))
    assert count["caught"] >= 14 and count["wrong"] <= 7, count

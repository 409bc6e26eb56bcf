from collections import Counter, defaultdict

import pytest
from helpers import adr, write

from decisis import InputError, Ledger
from decisis.catalogue.catalogue import Catalogue
from decisis.catalogue.listing import ALL, ORDINARY, own_listing, shipped

CATALOGUE = Catalogue()
LISTINGS = list(shipped())
ECOSYSTEMS = "any js python ruby go jvm rust dotnet php elixir swift android dart cpp haskell r"
MARKS = "npm pypi gem go maven cargo nuget composer import image file action tf"


def test_the_shipped_lists_are_well_formed():
    peers = defaultdict(set)
    for each in LISTINGS:
        peers[each.job.name].add(each.name.removeprefix(ORDINARY))
    assert len({each.name for each in LISTINGS}) > 4000
    assert max(Counter(job.name for job in {each.job for each in LISTINGS}).values()) == 1
    for each in LISTINGS:
        assert each.ecosystems and {*each.ecosystems} <= {*ECOSYSTEMS.split()}, each
        assert {mark.partition(":")[0] for mark in each.marks} <= {*MARKS.split()}, each
        assert {name.removeprefix(ORDINARY) for name in each.lives_with} <= peers[each.job.name] | {ALL}, each


@pytest.mark.parametrize(
    ("text", "tools"),
    [
        ("Run it on solid_queue, SolidQueue or solid-queue.", ["Solid Queue"]),
        ("Keep orders in postgres, and deploy to k8s.", ["PostgreSQL", "Kubernetes"]),
        ("Add `@sentry/node` and react-intl.", ["Sentry", "FormatJS"]),
        ("We use Amazon SQS.", ["Amazon SQS"]),
        ("Errors go to Sentry. Vault is for secrets.", ["Sentry", "HashiCorp Vault"]),
        ("can we use sentry for error tracking?", ["Sentry"]),
        ("Good job on the next release of the express lane.", []),
        ("Go with the black logo. Notify the chef.", []),
    ],
)
def test_tools_are_found_by_any_spelling_and_ordinary_words_are_not(text, tools):
    assert CATALOGUE.tools_in(text) == tools


@pytest.mark.parametrize(
    ("one", "other", "jobs"),
    [
        ("Sidekiq", "Solid Queue", ["background jobs"]),
        ("Rollbar", "Sentry", ["error tracking"]),
        ("Sidekiq", "Celery", []),
        ("Sidekiq", "Active Job", []),
        ("Sidekiq", "Sidekiq", []),
        ("Terraform", "Terragrunt", []),
        ("Python", "Rust", []),
    ],
)
def test_rivals_share_a_job_and_an_ecosystem_and_do_not_live_together(one, other, jobs):
    assert CATALOGUE.rivalry(one, other) == CATALOGUE.rivalry(other, one) == jobs


def test_a_job_is_found_by_its_words():
    assert "background jobs" in CATALOGUE.jobs_in("Move the asynchronous tasks elsewhere.")


def test_a_team_adds_tools_and_jobs_and_lets_two_rivals_live_together():
    catalogue = Catalogue(
        [
            own_listing("~Hermod", "Job Queue", ["hermod-rb"]),
            own_listing("Quill Press", "printing labels"),
            own_listing("Zebra Link", "printing labels"),
            own_listing("resque", "background jobs", lives_with=["sidekiq"]),
        ]
    )
    assert catalogue.tools_in("Add hermod_rb.") == ["Hermod"]
    assert catalogue.rivalry("Hermod", "Sidekiq") == ["background jobs"]
    assert catalogue.rivalry("Quill Press", "Zebra Link") == ["printing labels"]
    assert CATALOGUE.rivalry("Resque", "Sidekiq") and not catalogue.rivalry("Resque", "Sidekiq")


def test_the_config_gives_the_judge_a_teams_tools(models):
    adr("docs/adr/0001-jobs.md", "Use Sidekiq", "We will use Sidekiq to process asynchronous tasks.")
    write(".decisis/config.toml", '[[tools]]\nname = "Hermod"\njob = "background jobs"\n')
    with Ledger.open(models=models) as ledger:
        [conflict] = ledger.check("Run the mailers on Hermod.").report.conflicts
    assert conflict.reason == "Sidekiq was chosen for background jobs; this uses Hermod"


@pytest.mark.parametrize(
    "table",
    [
        'name = "A"',
        'name = ""\njob = "b"',
        'name = "A"\njob = "b"\naliases = "c"',
        'name = "A"\njob = "b"\nc = 1',
    ],
)
def test_a_bad_tool_in_the_config_is_refused(table):
    write(".decisis/config.toml", f"[[tools]]\n{table}\n")
    with pytest.raises(InputError, match=r"tools must be .* tables with a `name` and a `job`.*, unlike \{"):
        Ledger.open()

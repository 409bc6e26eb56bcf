import pytest
from helpers import add, write

from decisis.catalogue.catalogue import Catalogue
from decisis.commitments.stances import stances

CATALOGUE = Catalogue()
RECORD = """# Use Sidekiq for background jobs

## Status

Accepted

## Context

Last spring the team noticed that exports were slow. Several people looked into it on GitHub.

## Considered options

- Sidekiq
- Resque

## Decision

We will use Sidekiq for background jobs. This was an easy choice, and it gave us a good week.
Jobs are retried at most 5 times. Jobs must never send email to real users from staging.
Workers must not call the billing database directly. Every job must be idempotent.
We will need to update the Dockerfile. We discussed that jobs must be monitored.
It was nice to see how quickly the prototype came together, which surprised many of us.
"""


@pytest.mark.parametrize(
    ("sentence", "taken", "ended"),
    [
        ("Use Solid Queue instead of Sidekiq.", ["Solid Queue"], ["Sidekiq"]),
        ("Replace Jest with Vitest.", ["Vitest"], ["Jest"]),
        ("Jest is replaced by Vitest.", ["Vitest"], ["Jest"]),
        ("We are moving from Heroku to Fly.io.", ["Fly.io"], ["Heroku"]),
        ("Drop Webpack in favour of Vite.", ["Vite"], ["webpack"]),
        ("Never use MongoDB or MySQL; use PostgreSQL.", ["PostgreSQL"], ["MongoDB", "MySQL"]),
        ("We chose Postmark over SendGrid.", ["Postmark"], ["SendGrid"]),
        ("Remove Dramatiq and use Celery.", ["Celery"], ["Dramatiq"]),
        ("Drop Redis, add Memcached.", ["Memcached"], ["Redis"]),
        ("Remove Sidekiq and install Solid Queue.", ["Solid Queue"], ["Sidekiq"]),
        ("Swap in Solid Queue.", ["Solid Queue"], []),
        ("Migrate from MySQL -> PostgreSQL.", ["PostgreSQL"], ["MySQL"]),
        ("We will send all events over Kafka.", ["Kafka"], []),
        ("Redis must not be exposed to the internet.", ["Redis"], []),
        ("Delete Redis sessions after 8 hours.", ["Redis"], []),
        ("We delete expired rows from PostgreSQL.", ["PostgreSQL"], []),
        ("Show a banner using React.", ["React"], []),
        ("Never remove Sidekiq.", ["Sidekiq"], []),
        ("Use no ORM other than Prisma.", ["Prisma"], []),
        ("Requests that do not carry a token are counted by the gateway in Redis.", ["Redis"], []),
    ],
)
def test_a_sentence_takes_up_some_tools_and_ends_others(sentence, taken, ended):
    assert stances(CATALOGUE, sentence) == (taken, ended)


def test_a_record_is_read_as_its_commitments_without_its_narration(offline):
    [entry] = offline.ingest(write("adr/0001-jobs.md", RECORD), check=False).entries
    found = offline.show(entry.id).commitments
    assert [(each.kind, each.text) for each in found] == [
        ("tool", "Sidekiq for background jobs"),
        ("value", "Jobs are retried at most 5 times."),
        ("ban", "Jobs must never send email to real users from staging."),
        ("boundary", "Workers must not call the billing database directly."),
        ("rule", "Every job must be idempotent."),
        ("turned_down", "Resque"),
    ]
    assert (found[0].tool, found[0].job, found[0].source.line) == ("Sidekiq", "background jobs", 18)


def test_a_statement_commits_until_it_ends(offline):
    entry = add(offline, "Never use MongoDB.")
    assert [each.tool for each in offline.show(entry.id).commitments if each.kind == "ban"] == ["MongoDB"]
    offline.retire(entry.id)
    assert offline.show(entry.id).commitments == []

import pytest

MARKDOWN = """\
# 7. Queue

Date: 2024-01-02

## Context

Cron is [slow](https://example.test/a). <!-- a remark -->
It loses `long
jobs`. See https://example.test/b.

## Decision Drivers

- Running costs stay low

## Considered Options

- SQS
- Kafka: a log

## Decision Outcome

Chosen option: "SQS", because it is **managed**.

```sh
make queue
```

![diagram](queue.png)

### Retries

We will:

- retry three times
- alert on failure

### Consequences

- Good, because nobody runs brokers.
- {another consequence}

## Pros and Cons of the Options

### Kafka

- Bad, because it needs care.

## Links

- A vendor's guide to queues
"""
RST = """\
.. _queue-label:

=====
Queue
=====

Context
-------

Cron is `slow <https://example.test/a>`_ [1]_.

.. a remark

Decision
--------

Jobs go through ``SQS``, like this::

    make queue

.. code-block:: sh

   make more

.. note:: Retries are **bounded**.

* Workers are stateless, and
  run in pairs.

Rejected Alternatives
---------------------

Kafka
~~~~~

It needs care.
"""
ASCIIDOC = """\
= Queue
v0.1, 14.3.2021

== Context

Cron is https://example.test/a[slow].
// a remark

== Decision

Jobs go through `SQS`.

[source,sh]
----
make queue
----

image::queue.png[]

NOTE: Retries are *bounded*.

* Workers are stateless, and
run in pairs.
"""


def claims(document):
    return [(claim.line, claim.role, claim.text) for claim in document.claims]


def test_markdown(read):
    document = read(MARKDOWN)
    assert claims(document) == [
        (1, "title", "Queue"),
        (7, "context", "Cron is slow."),
        (8, "context", "It loses long jobs."),
        (13, "context", "Running costs stay low"),
        (17, "option", "SQS"),
        (18, "option", "Kafka: a log"),
        (22, "decision", 'Chosen option: "SQS", because it is managed.'),
        (34, "decision", "We will retry three times"),
        (35, "decision", "We will alert on failure"),
        (39, "consequence", "Good, because nobody runs brokers."),
        (46, "option", "Bad, because it needs care."),
    ]
    assert (document.line, document.chosen, document.forks) == (22, "SQS", ("Kafka",))
    assert document.text.endswith("managed.\n\nWe will:\n- retry three times\n- alert on failure")


def test_restructuredtext(read):
    document = read(RST, "adr/0007-queue.rst")
    assert claims(document) == [
        (4, "title", "Queue"),
        (10, "context", "Cron is slow."),
        (17, "decision", "Jobs go through SQS, like this:"),
        (25, "decision", "Retries are bounded."),
        (27, "decision", "Workers are stateless, and run in pairs."),
        (36, "option", "It needs care."),
    ]
    assert (document.labels, document.forks) == (("queue-label",), ("Kafka",))


def test_asciidoc(read):
    document = read(ASCIIDOC, "adr/0007-queue.adoc")
    assert claims(document) == [
        (1, "title", "Queue"),
        (6, "context", "Cron is slow."),
        (11, "decision", "Jobs go through SQS."),
        (20, "decision", "Retries are bounded."),
        (22, "decision", "Workers are stateless, and run in pairs."),
    ]
    assert str(document.decided_on) == "2021-03-14"


@pytest.mark.parametrize(
    "body",
    [
        "{}",
        "Status: accepted\n{}",
        "## Status\n\nAccepted\n\n## Context\n\n{}",
        "## Decisions\n\n- {}",
        "## Decision: {}",
        "**Context:** Cron is slow.\n**Decision:** {}\n**Consequences:** It costs money.",
        "**Context**\n\nCron is slow.\n\n**Decision**\n\n{}",
        "## Decision\n\n{}\n\n**Cons**\n\n- It costs money.",
        "## Decision\n\n{}\n\n### Option 2: Kafka\n\nIt needs care.",
        "## Decision\n\n> This section records the decision.\n\n{}\n\nSupersedes ADR 3.",
        "## Context\n\nCron is slow.\n\n## Decision\n\nTBD\n\n## Proposal\n\n{}",
        "## Context\n\nCron is slow.\n\n## Queueing\n\n{}",
        "## Options\n\n### Kafka\n\nIt needs care.\n\n### SQS (chosen)\n\n{}",
    ],
)
def test_a_one_sentence_decision_is_exactly_that_sentence(read, body):
    document = read("# Queue\n\n" + body.format("Jobs go through SQS."))
    assert document.text == "Jobs go through SQS."
    assert [claim.text for claim in document.claims if claim.role == "decision"] == [document.text]


def test_a_title_alone_is_the_decision(read):
    document = read("# Use SQS\n")
    assert (document.text, document.line) == ("Use SQS", 1)


def test_a_negative_lead_in_stays_with_bullets_of_any_length(read):
    bullet = "store card numbers in any of the databases that we run ourselves"
    assert read(f"# Cards\n\nWe will not:\n\n- {bullet}\n").claims[1].text == f"Do not {bullet}"


def test_table_rows_are_claims(read):
    document = read("# Logs\n\n## Decision\n\n|Log|Kept|Where|\n|-|-|-|\n|Audit|7 years|S3|\n")
    assert claims(document)[1:] == [(7, "decision", "Audit: Kept 7 years; Where S3")]


@pytest.mark.parametrize(
    ("decision", "chosen", "forks"),
    [
        ("Chosen option: Option 2, because it is cheap.", "SQS", ("Kafka",)),
        ("We move from Kafka to SQS.", "SQS", ("Kafka",)),
        ("We leave it to each team.", None, ()),
    ],
)
def test_options(read, decision, chosen, forks):
    document = read(f"# Queue\n## Options\n### Option 1: Kafka\n### Option 2: SQS\n## Decision\n{decision}")
    assert (document.chosen, document.forks) == (chosen, forks)


def test_secrets_reach_no_field(read):
    secret = "x9" + "Kq7Zr2mB4vT8" * 2
    document = read(
        f"# Use ghp\\_{secret}\n\nRead [it](postgres://app:{secret}@db/adr/1). DB_PASSWORD={secret}"
    )
    assert secret not in repr(document)

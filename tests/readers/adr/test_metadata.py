from datetime import date

import pytest

BODY = "\n## Decision\n\nJobs go through SQS.\n"
RST_TITLE, RST_BODY = "Queue\n#####\n\n", "\nDecision\n********\n\nJobs go through SQS.\n"
ADOC_BODY = "\n== Decision\n\nJobs go through SQS.\n"
GRID = "+--------+----------+\n"

STATUS_LAYOUTS = [
    ("md", "# Queue\n\n## Status\n\nRejected\n" + BODY, 5),
    ("md", "# Queue\n" + BODY + "\n## Status\nRejected\n", 8),
    ("md", "# Queue\n" + BODY + "\n---\n\nStatus: rejected\n", 9),
    ("md", "# Queue\n\n## Status: Rejected\n" + BODY, 3),
    ("md", "# Queue\n\n##Status\n> Rejected\n" + BODY, 4),
    ("md", "Queue\n=====\n\nStatus\n------\n`Rejected`\n" + BODY, 6),
    ("md", "# Queue\n\n## 1. Status\n❌ **Rejected**.\n" + BODY, 4),
    ("md", "# Queue\n\n## Status\n![x](https://img.shields.io/badge/adr-rejected-red)\n" + BODY, 4),
    ("md", "# Queue\n\n## Status\n- [ ] Superseded\n- [x] Rejected\n" + BODY, 5),
    ("md", "# Queue\n\n- Deciders: Ana\n- Status: rejected <!-- optional -->\n" + BODY, 4),
    ("md", "# Queue\n\n* **Status:** {Rejected}\n" + BODY, 3),
    ("md", "# Queue\n\n**Status: Rejected**\\\n**Date: 2024-01-02**\n" + BODY, 3),
    ("md", "# Queue\n\n**Date**: 2024-01-02 | **Status**: Rejected\n" + BODY, 3),
    ("md", "# Queue\n\n**Status**\n\nRejected\n" + BODY, 5),
    ("md", "# Queue\n\n| Field | Value |\n|-|-|\n|Status|Rejected|\n" + BODY, 5),
    ("md", "# Queue\n\n| Date | Status |\n|-|-|\n| 2024-01-02 | Rejected |\n" + BODY, 5),
    ("md", "# Queue\n\n<table>\n<tr><td>Status</td><td>Rejected</td></tr>\n</table>\n" + BODY, 4),
    ("md", "# Queue\n\n| Status | Rejected |\n|-|-|\n| Owner | Ana |\n" + BODY, 3),
    ("md", "---\nstatus: rejected\n---\n# Queue\n" + BODY, 2),
    ("md", "---\ntitle: a: b: [\nstatus: 'rejected'\n---\n# Queue\n" + BODY, 3),
    ("md", '+++\nstatus = "rejected"\n+++\n# Queue\n' + BODY, 2),
    ("md", "---\ntitle: Queue\ntags: [jobs, Rejected]\n---\n" + BODY, 3),
    ("adoc", '---\ntitle: Queue\nstatus: "Rejected" # or Accepted\n---\n' + ADOC_BODY, 3),
    (
        "adoc",
        "= Queue\nAna Lopez <ana@example.test>\n:status: rejected\n\n* Status: {status}\n" + ADOC_BODY,
        3,
    ),
    ("adoc", "= Queue\n\n|===\n|Status |Rejected\n|Owner |Ana\n|===\n" + ADOC_BODY, 4),
    ("rst", RST_TITLE + "Status\n******\n\nRejected\n" + RST_BODY, 7),
    ("rst", RST_TITLE + ":Author: Ana\n:Status: Rejected\n" + RST_BODY, 5),
    ("rst", RST_TITLE + GRID + "| Status | Rejected |\n" + GRID + RST_BODY, 5),
    ("rst", RST_TITLE + "====== ========\nStatus Rejected\n====== ========\n" + RST_BODY, 5),
    ("rst", RST_TITLE + ".. list-table::\n\n   * - Status\n     - Rejected\n" + RST_BODY, 7),
]


@pytest.mark.parametrize(("extension", "content", "line"), STATUS_LAYOUTS)
def test_status_layouts(read, extension, content, line):
    document = read(content, f"adr/0007-queue.{extension}")
    assert (document.status, document.status_line) == ("rejected", line)
    assert [claim.text for claim in document.claims] == ["Queue", "Jobs go through SQS."]


@pytest.mark.parametrize(
    ("status", "wordings"),
    {
        "live": [
            "Accepted.",
            "✅ Decided",
            "Adopted (by vote) & implemented",
            "Partially Implemented",
            "Accepted, not implemented",
            "Partly superseded",
            "Superseded in part by ADR 9",
            "Supersedes ADR 2",
            "Accepted. Removed the old flag in May.",
            "Accepted\n\nSuperseded by: none",
            "Accepted\n\nSuperseded by:",
            "Accepted or Rejected",
            "{proposed | rejected | superseded by [ADR-0005](0005-example.md)}",
            'One of "proposed", "accepted" or "superseded".',
            "- Proposed 2024-01-01\n- Accepted 2024-02-01",
            "Proposed → Accepted",
            "",
        ],
        "proposed": ["PROPOSED", "Pending review", "In Review.", "on hold", "Not-Implemented", "🤔 Draft"],
        "rejected": ["Declined", "Withdrawn", "Not accepted", "Rejected in favour of ADR 9"],
        "retired": ["Reverted", "Obsolete", "Deprecated (no superseding ADR)", "Accepted & removed"],
        "superseded": [
            "⌛️ Superseded",
            "Superceded by ADR 9",
            "Replaced",
            "Implemented. Superseded by ADR 9",
            "Accepted\n\nOverridden by ADR 9",
            "Accepted\nSuperseded by ADR 9",
            "~~Accepted~~ Superseded",
        ],
    }.items(),
)
def test_status_words(read, status, wordings):
    found = {wording: read(f"# Queue\n\n## Status\n\n{wording}\n{BODY}") for wording in wordings}
    assert {wording: (d.status, d.warnings) for wording, d in found.items()} == dict.fromkeys(
        wordings, (status, ())
    )


@pytest.mark.parametrize(
    "decoy",
    [
        "\n```yaml\nstatus: rejected\n```\n",
        "\n## Options\n\n### Kafka\n\nStatus: rejected\n",
        "\n## API\n\n### Status\n\nRemoved jobs report their last state.\n",
    ],
)
def test_a_status_that_is_not_the_records(read, decoy):
    assert read("# Queue\n" + BODY + decoy).status == "live"


def test_an_unknown_status_is_live_and_kept_as_written(read):
    document = read("# Queue\n\nStatus: simmering\n" + BODY)
    assert document.status == "live"
    assert document.unknown_status == "simmering"


@pytest.mark.parametrize(
    "header",
    [
        "Date: 2021-03-14",
        "Date 14/03/2021",
        "Date: 03/14/21",
        "Date: 14.3.2021 (back dated)",
        "Date: 2021-03-14T23:30:00-08:00",
        "Created: March 14, 2021",
        "Sunday, 14th March 2021",
        "* **Last Modified:** &#x32;021-03-14, 2022-01-01",
        "Updated: 2023-01-01\nDate: 2021/03/14",
        "## Date\n\n14 Mar 2021",
        "## Status\n\nAccepted on 2021-03-14",
        "## Changelog\n\n- 2021-05-01: Reworded\n- 2021-03-14: First draft",
    ],
)
def test_dates(read, header):
    document = read(f"# Queue\n\n{header}\n{BODY}")
    assert (document.decided_on, document.warnings, len(document.claims)) == (date(2021, 3, 14), (), 2)


@pytest.mark.parametrize("written", ["05/02/2018", "08/01/24", "2021-02-30"])
def test_a_doubtful_date_is_not_guessed(read, written):
    document = read(f"# Queue\n\nDate: {written}\n{BODY}")
    assert document.decided_on is None
    assert document.warnings[0].startswith("adr/0007-queue.md:3: ")
    assert written in document.warnings[0]


@pytest.mark.parametrize(
    ("name", "number", "day"),
    [
        ("0012-queue.md", 12, None),
        ("0002_queue.MD", 2, None),
        ("ADR-8.md", 8, None),
        ("ADR025-queue.html.md.erb", 25, None),
        ("TEAM-ADR-Operator-0010-queue.md", 10, None),
        ("90/index.md", 90, None),
        ("20250114-queue.md", None, date(2025, 1, 14)),
        ("2022-04-13_018-queue.md", 18, date(2022, 4, 13)),
        ("2023-07-05-3-tier-design.md", None, date(2023, 7, 5)),
        ("s3-buckets.md", None, None),
        ("2024-roadmap.md", None, None),
    ],
)
def test_file_names(read, name, number, day):
    document = read("# Queue\n" + BODY, f"adr/{name}")
    assert (document.number, document.decided_on) == (number, day)


@pytest.mark.parametrize(
    ("head", "title"),
    [
        ("# 7. Use SQS", "Use SQS"),
        ("# 3. Use SQS", "Use SQS"),
        ("# ADR 007: Use `SQS` {#adr7}", "Use SQS"),
        ("# [ADR-0007] Use SQS", "Use SQS"),
        ("# 007 - Use SQS", "Use SQS"),
        ("# Decision: Use SQS", "Use SQS"),
        ("# Architecture Decision Record: Use SQS", "Use SQS"),
        ("# 7. use-sqs-everywhere", "Use sqs everywhere"),
        ("# 12 factor apps", "12 factor apps"),
        ("# 2.0 ships in May", "2.0 ships in May"),
        ("# Background jobs", "Background jobs"),
        ("---\ntitle: |\n  7. Use SQS\n---", "Use SQS"),
        ("# ADR007: [short title]", "Queue"),
        ("# ADR 7", "Queue"),
        ("", "Queue"),
    ],
)
def test_titles(read, head, title):
    document = read(head + "\n" + BODY)
    assert (document.title, document.number, document.claims[0].text) == (title, 7, title)

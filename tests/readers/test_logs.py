"""Many decisions in one file."""

import pytest

from decisis.readers.adr.resolve_links import resolve
from decisis.readers.decoding import NotARecord

OLD, NEW = "Reports are mailed weekly.", "Reports are shown on a dashboard."
LAYOUTS = {
    "labels": f"""## ADR-001: Mail

**Status:** Superseded by ADR-002
**Date:** 2024-02-05

**Decision:** {OLD}

## ADR-002: Dashboard

**Status:** Accepted
**Date:** 2024-09-16

**Decision:** {NEW}
""",
    "bullets in groups": f"""## How to use this file

1. Add each decision at the end.

## Reporting

### D-1: Mail
- **Decision:** {OLD}
- **Considered:**
  - Fax
- **Date:** 2024-02-05
- **Status:** Final

### D-2: Dashboard
- **Decision:** {NEW}
- **Rationale:** Nobody read the mail.
- **Date:** 2024-09-16
- **Supersedes:** D-1

## Template

### D-NNN: Title
- **Decision:** What was decided.
""",
    "subsections": f"""## 001 Mail

### Status

Superseded by [Dashboard](#002-dashboard), ADR 2

### Date

2024-02-05

### Decision

{OLD}

## 002 Dashboard

_Accepted, 2024-09-16_

{NEW}
""",
    "dated headings": f"""## 2024-02-05 — D1 Mail (superseded by D2)

{OLD}

## 2024-09-16 — D2 Dashboard

{NEW}
""",
    "table": f"""| # | When | Title | Decision | Why | Status |
|---|---|---|---|---|---|
| 1 | 2024-02-05 | Mail | {OLD} | It is easy. | Superseded by 2 |
| 2 | 2024-09-16 | Dashboard | {NEW} | Nobody read it. | Accepted |
""",
    "bold lines": f"""**ADR-1: Mail**
Date: 2024-02-05

{OLD}

**ADR-2: Dashboard**
Date: 2024-09-16
Supersedes: ADR-1

{NEW}
""",
}


@pytest.fixture
def log(read_all):
    return lambda body, ref="DECISIONS.md", **options: read_all(f"# Decisions\n\n{body}", ref, **options)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_record_has_its_own_text_date_and_links(log, layout):
    old, new = documents = log(LAYOUTS[layout])
    assert [(each.title, each.text, str(each.decided_on), each.number) for each in documents] == [
        ("Mail", OLD, "2024-02-05", 1),
        ("Dashboard", NEW, "2024-09-16", 2),
    ]
    assert new.status == "live" and "Mail" in f"# Decisions\n\n{LAYOUTS[layout]}".split("\n")[old.line - 1]
    edges, problems = resolve(documents)
    assert [
        (each.relation, each.source_key, each.target_key) for each in edges if each.relation != "mentions"
    ] == [("supersedes", new.key, old.key)]
    assert not problems


@pytest.mark.parametrize(
    ("body", "found"),
    [
        (
            "## Money\n\nAmounts are cents.\n\n## Time\n\nTimes are UTC.\n\n### Why\n\nIt is simple.",
            ["Amounts are cents.", "Times are UTC."],
        ),
        ("- Amounts are cents.\n- Times are UTC.", ["Amounts are cents.", "Times are UTC."]),
        ("## 2024-03-01\n\n- Amounts are cents.\n- Times are UTC.", ["Amounts are cents.", "Times are UTC."]),
        (
            "Newest last.\n\n- 2024-03-01 — Amounts are cents.\n- 2024-04-01: Times are UTC.",
            ["Amounts are cents.", "Times are UTC."],
        ),
        (
            "## Money\n\n- Amounts are cents.\n- Never round twice.",
            ["- Amounts are cents.\n- Never round twice."],
        ),
    ],
)
def test_a_log_without_numbers_or_statuses(log, body, found):
    assert [each.text for each in log(body)] == found


def test_a_group_gives_its_status_or_date_and_a_struck_heading_has_ended(log):
    found = log(
        "## Rejected\n\n### Fax\n\nWe fax reports.\n\n## 2024-03-01\n\n- Times are UTC.\n\n"
        "## Active decisions\n\n### ~~Mail~~\n\nWe mail reports.\n\n### Web\n\nWe show reports."
    )
    assert [(each.title, each.status, each.decided_on and each.decided_on.month) for each in found] == [
        ("Fax", "rejected", None),
        ("Times are UTC.", "live", 3),
        ("Mail", "retired", None),
        ("Web", "live", None),
    ]


def test_a_readme_is_a_log_only_if_it_holds_the_records(log):
    assert len(log(LAYOUTS["labels"], "adr/README.md")) == 2
    for index in (
        "| No. | Decision | Status |\n|-|-|-|\n| [1](0001-mail.md) | Mail | Accepted |",
        "## ADR-1: Mail\n\nStatus: Accepted\n\n[Read it](0001-mail.md)",
        "## What is a record?\n\nA short file.\n\n## Naming\n\nUse four digits.",
    ):
        with pytest.raises(NotARecord, match="README"):
            log(index, "adr/README.md")


@pytest.mark.parametrize("ref", ["adr/0003-reports.md", "adr/reports.md"])
def test_a_record_with_several_points_stays_one(read_all, ref):
    points = f"## Decision 1: Mail\n\n{OLD}\n\n## Decision 2: Dashboard\n\n{NEW}\n"
    assert (
        len(read_all(f"# Reports\n\nStatus: Accepted\n\n## Context\n\nWe need them.\n\n{points}", ref)) == 1
    )


def test_a_list_of_tasks_with_statuses_is_no_log(read_all):
    with pytest.raises(NotARecord):
        read_all(
            "# Plan\n\n" + "## Task\n\nStatus: done\n\nDo it. Then more. And more. And on.\n\n" * 3,
            "docs/plan.md",
        )


def test_a_record_elsewhere_can_link_into_a_log(log, read):
    records = log(LAYOUTS["labels"])
    later = read(
        "# Exports\n\nSupersedes [ADR-002](../DECISIONS.md#adr-002-dashboard).\n\n## Decision\n\nUse CSV."
    )
    assert (later.ref, records[1].key) in {
        (each.source, each.target_key) for each in resolve([*records, later])[0]
    }


@pytest.mark.parametrize(
    ("body", "found"),
    [
        (
            "## Date format\n\nDates are ISO.\n\n## Search index\n\nWe use Solr.\n\n"
            "## Entry format\n\nOne line.",
            [("Dates are ISO.", "live"), ("We use Solr.", "live")],
        ),
        (
            "- SHA-256 is used for hashes\n- AES-128: never\n- PLAT-12: Use uv",
            [("SHA-256 is used for hashes", "live"), ("AES-128: never", "live"), ("Use uv", "live")],
        ),
        (
            "## Database\n\nWe use Postgres.\n\n- 2024-01-01: Upgrade yearly",
            [("Upgrade yearly", "live"), ("We use Postgres.", "live")],
        ),
        ("## Never\n\n- Use eval\n- Log tokens", [("- Never use eval\n- Never log tokens", "live")]),
        ("## Things we decided against\n\n- 2024-01-01: Use Mongo", [("Use Mongo", "rejected")]),
        ("## Planned features\n\n- Use Mongo", [("Use Mongo", "proposed")]),
        (
            "- 2025-03-01 (rejected): Use Mongo\n- 2025-03-02 (proposed): Use Solr",
            [("Use Mongo", "rejected"), ("Use Solr", "proposed")],
        ),
        (
            "| # | Decision |\n|-|-|\n| 1 | ~~We ship to Malta~~ |\n| 2 | We ship to ~~Peru~~Chile |",
            [("We ship to Malta", "retired"), ("We ship to Chile", "live")],
        ),
        (
            "- 2025-03-09: Mail is free.\n- 2025-03-10: ~~Calls are free.~~ Reverted 2025-04-01.",
            [("Mail is free.", "live"), ("Calls are free. Reverted 2025-04-01.", "retired")],
        ),
        (
            "| ID | Status | Decision or approval needed |\n|-|-|-|\n| H-10 | Dropped | Verify cards. |",
            [("Verify cards.", "rejected")],
        ),
    ],
)
def test_each_record_keeps_its_words_and_its_standing(log, body, found):
    assert [(each.text, each.status) for each in log(body)] == found


def test_a_ban_reaches_the_titles_below_it(log):
    bullet, section = log("## Never\n\n- 2024-01-01: Use Mongo\n\n### D-2: Log tokens\n\nThey leak.")
    assert [claim.text for claim in bullet.claims] == ["Never use Mongo"] * 2
    assert section.title == "Never: Log tokens"


@pytest.mark.parametrize(
    "body",
    [
        f"**D1 — Mail (2024-02-05, rejected).** {OLD}\n\n**D2 — Web (2024-09-16).** {NEW}",
        f"Date: 2024-02-05\nDecision: {OLD}\nStatus: Rejected\n\n---\n\nDate: 2024-09-16\nDecision: {NEW}",
    ],
)
def test_records_without_headings(log, body):
    assert [(each.text, each.status, str(each.decided_on)) for each in log(body)] == [
        (OLD, "rejected", "2024-02-05"),
        (NEW, "live", "2024-09-16"),
    ]


def test_a_record_supersedes_another_by_its_title(log):
    new, old = log(
        f'## Web\n\nStatus: Accepted. Supersedes "Weekly mail".\n\n{NEW}\n\n## Weekly mail\n\n{OLD}'
    )
    [edge], _ = resolve([new, old])
    assert (edge.relation, edge.source_key, edge.target_key) == ("supersedes", new.key, old.key)


def test_a_numbered_record_with_working_decisions_stays_one(read):
    points = "".join(f"### Question {n}\n\n**Working Decision:** Use {n} tiers.\n\n" for n in (2, 3))
    record = read(
        f"# ADR-3: Types\n\n## Status\n\nDraft\n\n## Working Decisions\n\n{points}", "adr/3-types.md"
    )
    assert record.status == "proposed"


ASKED = "Do we keep old data?"


@pytest.mark.parametrize(
    ("column", "cell", "answer", "remarks"),
    [
        ("Unblocks / follow-up", "**Decided 2026-08-15: delete it.**", "Decided 2026-08-15: delete it.", []),
        ("Notes", "It is big. Agreed (Ann): delete it.", "Agreed (Ann): delete it.", ["It is big."]),
        ("Answer", "Delete it.", "Delete it.", []),
        ("Unblocks", "The import waits for this.", "", ["The import waits for this."]),
        ("Human owner", "Product owner", "", []),
    ],
)
def test_a_row_keeps_its_answer_and_its_remarks(log, column, cell, answer, remarks):
    [row] = log(f"| ID | Decision needed | {column} |\n|-|-|-|\n| H-49 | {ASKED} | {cell} |")
    assert (row.title, row.text) == (ASKED, f"{ASKED}\n\n{answer}".strip())
    assert [each.text for each in row.claims if each.role == "decision"] == [answer or ASKED]
    assert [each.text for each in row.claims if each.role == "context" and each.text != ASKED] == remarks


@pytest.mark.parametrize("opening", ["", "Decided 2026-08-02: stay small. "])
@pytest.mark.parametrize(
    ("cell", "status", "relation"),
    [
        ("Chosen", "live", "partly_superseded_by"),
        ("Superseded", "superseded", "superseded_by"),
    ],
)
def test_a_status_cell_wins_over_a_remark(log, opening, cell, status, relation):
    _, row = log(
        "| ID | Status | Decision | Follow-up |\n|-|-|-|-|\n| H-12 | Chosen | Support is by mail. | None. |\n"
        f"| H-26 | {cell} | We are small. | {opening}**Superseded 2026-08-05 (H-12 row):** no calls. |"
    )
    assert row.status == status
    assert [(each.relation, each.part, each.beside) for each in row.links] == [(relation, "", None)]

"""Which files are records, and which of their sections bind."""

import pytest

from decisis.readers.adr.resolve_links import resolve
from decisis.readers.decoding import NotARecord


def binding(document):
    return [claim.text for claim in document.claims if claim.role == "decision"]


OPEN = "## Decision\n\n*(To be filled in during M1 design.)*"
RECOMMENDS = "## Recommendation\n\nWrite it in Rust.\n\n## Decision\n\n"


@pytest.mark.parametrize(
    ("body", "claims"),
    [
        (
            "## Proposal\n\nCount devices.\n\n## Implementation History\n\n- Key Decision: it moved",
            ["Count devices."],
        ),
        ("## Proposal\n\nCount devices.\n\nDecision: count nodes.", ["count nodes."]),
        (
            "## Working Decision\n\nUse files.\n\n## Key Design Points\n\nNothing is evicted.",
            ["Use files.", "Nothing is evicted."],
        ),
        (
            "## Working Decision\n\nUse files.\n\n## Trade-off summary\n\n- SQLite writes atomically.\n\n"
            "## Background research notes\n\nWhite wrote the paper.\n\n## Design roadmap\n\nAdd tiers.\n\n"
            "## 4. Design details\n\n### Locks\n\nLock each.",
            ["Use files.", "Lock each."],
        ),
        (f"**Status:** Proposed\n**Context:** Split out of\nADR-003, which left it open.\n\n{OPEN}", []),
        (f"## Context\n\nThe layout is open.\n\n{OPEN}", []),
        (f"## Context\n\nIt is slow. We will cache it.\n\n{OPEN}", ["We will cache it."]),
        (
            "**Status:** Accepted\n**Context:** A gap that\nADR-003 left.\n\nUse files.\n\n## Decision",
            ["Use files."],
        ),
        ("Status: Accepted\nRelated: the end of\nADR-003, on trees.\n\nUse files.", ["Use files."]),
        ("Status: Accepted\nUse files.", ["Use files."]),
        (
            "## Decision\n\n### Never\n\n#### 1. Store tokens in cookies\n\nThey leak.\n\n#### Log tokens",
            ["Never: Store tokens in cookies", "They leak.", "Never: Log tokens"],
        ),
        ("## Decision\n\nUse files.\n\n## Decisions in detail\n\nLock each.", ["Use files.", "Lock each."]),
        (f"{RECOMMENDS}Rust, as recommended.", ["Write it in Rust.", "Rust, as recommended."]),
        (f"{RECOMMENDS}Go, and not Rust as recommended.", ["Go, and not Rust as recommended."]),
        (f"{RECOMMENDS}_(To be filled in during M1 design.)_", ["Write it in Rust."]),
        (
            "## Decision\n\n### 1. Sites get `max_depth`\n\nA nullable column.",
            ["Sites get max_depth", "A nullable column."],
        ),
        ("## Decision\n\n### Plan for the rollout of sites\n\nWe ship weekly.", ["We ship weekly."]),
        (
            "## Decision\n\n| Zone | Weight |\n|-|-|\n| 1 | 1.0 |\n| 2 | 1.5 |",
            ["Zone 1: Weight 1.0", "Zone 2: Weight 1.5"],
        ),
        (
            "## Decision\n\nKeep 10<sup>6</sup> rows from the 1<sup>st</sup>.",
            ["Keep 10^6 rows from the 1st."],
        ),
    ],
)
def test_what_binds(read, body, claims):
    assert binding(read(f"# Platform\n\n{body}\n")) == claims


@pytest.mark.parametrize(
    ("heading", "claims"),
    [
        ("2. Depth is a **warning, never a gate**", ["Depth is a warning, never a gate"]),
        ("D3 — Billing Uses Stripe", ["Billing Uses Stripe"]),
        ("1.2 Store depths in metres", ["Store depths in metres"]),
        ("No depth in feet", ["No depth in feet"]),
        ("4. Cache key layout", []),
        ("5. Use cases", []),
        ("6. Why depth is a warning", []),
        ("7. Sites that are deep", []),
        ("8. ~~Depth is a gate~~", []),
    ],
)
def test_a_heading_binds_if_it_is_a_statement(read, heading, claims):
    document = read(f"# Depth\n\n## Decision\n\n### {heading}\n\nThe owner asked for this.\n")
    assert [each for each in binding(document) if each != "The owner asked for this."] == claims


def test_a_power_in_a_saved_page(read):
    page = "<h1>ADR 3: Rows</h1><h2>Decision</h2><p>The limit is 10<sup>6</sup> rows.</p>"
    assert read(page, "adr/0003-rows.html").text == "The limit is 10^6 rows."


STEPS = "Click the next button. " * 9
PLAN = f"# Blog\n\nStatus: Approved\n\n## Goals\n\n{STEPS}\n\n## Design Decisions\n\nPosts are static.\n"


@pytest.mark.parametrize(
    ("ref", "content"),
    [
        ("docs/plans/2026-01-27-blog-design.md", PLAN),
        ("specs/001-blog/spec.md", PLAN),
        ("roadmap/13-analytics.md", "# Analytics\n\nStatus: Planned\n\nAdd charts.\n"),
        ("site/docs/_index.md", "---\ntitle: Getting Started\ndate: 2022-02-14\n---\n"),
        (
            "docs/13-PRICING.md",
            "# Tarifs\n\n## Questions\n\nQui migre ?\n\n**Décision :** tous les comptes.\n",
        ),
    ],
)
def test_other_documents_are_not_picked_up(read, ref, content):
    with pytest.raises(NotARecord):
        read(content, ref)


@pytest.mark.parametrize(
    ("ref", "content"),
    [
        ("rfcs/2026-01-27-blog.md", PLAN),
        ("adr/web/blog.md", PLAN),
        ("docs/plans/blog.md", PLAN.replace("Design Decisions", "Decision")),
        ("PREVIEW_ADR.md", "# Preview ADR\n\n## 决策\n\n预览环境继续使用 environment。\n"),
    ],
)
def test_a_decision_section_or_a_place_among_records_makes_a_record(read, ref, content):
    assert read(content, ref).kind == "adr"


@pytest.mark.parametrize(
    ("written", "status", "unknown"),
    [("🔴", "live", "🔴"), ("❌", "live", "❌"), ("✅", "live", None), ("Design draft", "proposed", None)],
)
def test_a_symbol_or_a_kind_of_draft_as_status(read, written, status, unknown):
    document = read(f"# Platform\n\n## Status\n\n{written}\n\n## Decision\n\nUse files.\n")
    assert (document.status, document.unknown_status) == (status, unknown)


def test_a_proposal_replaces_the_folders_that_its_metadata_lists(read, write):
    write("keps/3-new/kep.yaml", 'replaces:\n  - "/keps/1-old"\n  - "/keps/sig-ccc/3456-replaced-kep"\n')
    names = ("1-old", "2-other", "3-new")
    edges, problems = resolve(
        [
            read(f"# {name}\n\n## Proposal\n\nExpose the {name} API.\n", f"keps/{name}/README.md")
            for name in names
        ]
    )
    assert [(edge.relation, edge.target) for edge in edges] == [("supersedes", "keps/1-old/README.md")]
    assert not problems

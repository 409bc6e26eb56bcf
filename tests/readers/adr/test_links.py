import pytest

from decisis.readers.adr.resolve_links import resolve
from decisis.records.documents import Edge

OLD, NEW = "adr/0004-cypress.md", "adr/0009-playwright.md"


def record(title, status="Accepted", body=""):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\nWe use {title}.\n\n{body}\n"


@pytest.fixture
def linked(read_all):
    def linked(contents):
        edges, problems = resolve([d for ref, content in contents.items() for d in read_all(content, ref)])
        return [(e.source, e.relation, e.target) for e in edges], [(p.kind, p.ref) for p in problems]

    return linked


@pytest.mark.parametrize(
    ("status", "relation"),
    [
        ("Superseded by [9. Playwright](0009-playwright.md)", "supersedes"),
        ("Superceded by ADR9", "supersedes"),
        ("Superseded by 9", "supersedes"),
        ("Superseded [0009]", "supersedes"),
        ("Superseded by Playwright", "supersedes"),
        ("Superseded by 0009-playwright.md", "supersedes"),
        ("Superseded by\nADR 9", "supersedes"),
        ("Superseded by:\n\n- ADR 9", "supersedes"),
        ("Superseded on 2024-01-02 by ADR 9", "supersedes"),
        ("Superseded see [the new one](0009-playwright.html)", "supersedes"),
        ("Superseded (as never built) by [ADR 9](/adr/9)", "supersedes"),
        ("Superseded by [ADR 2](https://example.test/adr/0002-playwright.md)", "supersedes"),
        ("Superseded by [ADR 9]\n\n[ADR 9]: ./0009-playwright.md#status", "supersedes"),
        ("[Replaced by the new one](0009-playwright.md)", "supersedes"),
        ("[This one](0009-playwright.md) replaces it", "supersedes"),
        ("Replaced\n\n(See ADR 9)", "supersedes"),
        ("Implemented. Invalidated by ADR 9", "supersedes"),
        ("Deprecated in favor of ADR-9", "supersedes"),
        ("Partly superseded by ADR 9", "partly_supersedes"),
        ("Superseded by ADR 9 for mobile only", "partly_supersedes"),
        ("Amended by ADR 9", "amends"),
    ],
)
def test_stated_by_the_old_record(linked, status, relation):
    contents = {OLD: record("Cypress", status), NEW: record("Playwright")}
    assert linked(contents) == ([(NEW, relation, OLD)], [])


@pytest.mark.parametrize("where", ["status", "body"])
@pytest.mark.parametrize(
    ("relation", "wordings"),
    {
        "supersedes": [
            "Supersedes [4. Cypress](0004-cypress.md)",
            "Accepted, replaces ADR 4",
            "Accepted (supersedes ADR-0004)",
            "Supersedes: ADR 4",
            "Supersedes:\n\n- ADR 4",
            "This ADR supersedes and replaces the decision in ADR 4.",
            "We supersede ADR 4 with the current ADR.",
            "ADR 4 is superseded by this decision.",
            "ADR 9 replaces ADR 4.",
            "- ADR 4 (superseded by this ADR)",
            "We use it instead of Cypress, superseding ADR 4.",
            "If accepted, this replaces ADR 4.",
            "Tests are slow, so this decision replaces ADR 4.",
        ],
        "amends": ["Amends ADR 4"],
        "partly_supersedes": [
            "Partially supersedes ADR 4",
            "This ADR in part supersedes ADR 4.",
            "Partial supersede of ADR 4",
            "Supersedes the retry section of ADR 4",
            "This replaces ADR 4's retry policy.",
            "This supersedes ADR 4 for mobile apps.",
        ],
        "mentions": [
            "This may supersede ADR 4.",
            "This does not replace ADR 4.",
            "This doesn't supersede ADR 4.",
            "Should we supersede ADR 4?",
            "We will supersede ADR 4 once the trial ends.",
            "A later decision supersedes ADR 4.",
            "This will be superseded by ADR 4.",
            "Complements ADR 4",
            "This supersedes all prior ADRs, but see ADR 4.",
            "Nothing here replaces ADR 4.",
            "proposed | accepted | superseded by ADR-0004",
            "Builds on ADR 4, which replaces manual testing.",
        ],
    }.items(),
)
def test_stated_by_the_new_record(linked, where, relation, wordings):
    found = {
        w: linked({OLD: record("Cypress"), NEW: record("Playwright", **{where: w})})[0] for w in wordings
    }
    assert found == {wording: [(NEW, relation, OLD)] for wording in wordings}


@pytest.mark.parametrize(
    "body",
    [
        "ADR 2 supersedes ADR 4.",
        "We extend the suite instead of superseding ADR 4.",
        "See ADR 2, which supersedes ADR 4.",
        "- ADR 2 (superseded by ADR 4)",
        "- ADR 2\n  - Supersedes ADR 4",
        "We used Selenium, replaced by ADR 4.",
        "We replace the runner from ADR 4.",
        "This decision overrides ADR 4.",
        "We will not:\n\n- Supersede ADR 4",
        "For example:\n\n- Supersedes ADR 4",
        "## Options\n\n- Supersede ADR 4",
        "## Context\n\nThe vendor shipped a runner. It replaces ADR 4 in their docs.",
        "```\nSupersedes ADR 4\n```",
        "<!-- Supersedes ADR 4 -->",
        "Supersedes [ADR 4](https://example.test/other/adr/0004-fonts.md)",
        "Supersedes [ADR 4](0004-fonts.md)",
        "Supersedes RFC 4",
    ],
)
def test_what_retires_nothing(linked, body):
    contents = {"adr/0002-a.md": record("A"), OLD: record("Cypress"), NEW: record("Playwright", body=body)}
    assert "supersedes" not in [relation for _, relation, _ in linked(contents)[0]]


@pytest.mark.parametrize("status", ["Supersedes ADRs 2 and 4", "Supersedes ADR 2, ADR 4", "Supersedes: 2, 4"])
def test_several_at_once(linked, status):
    edges, _ = linked(
        {"adr/0002-a.md": record("A"), OLD: record("Cypress"), NEW: record("Playwright", status)}
    )
    assert edges == [(NEW, "supersedes", "adr/0002-a.md"), (NEW, "supersedes", OLD)]


@pytest.mark.parametrize(
    "contents",
    [
        {
            "a/89/index.adoc": "---\ntitle: A\nsuperseded_by: 90\n---",
            "a/90/index.adoc": "= B\n:status: done",
        },
        {
            "x/0001-a.rst": "A\n###\n\n.. warning::\n\n   This ADR was replaced by\n   :ref:`b <The B>`.",
            "y/0001-b.rst": ".. _the b:\n\nB\n###\n",
        },
        {"adr/deprecated/ADR006-a.adoc": "= A\n:status: superseded by ADR7", "adr/ADR007-b.adoc": "= B"},
        {
            "cart/adr/20250101-store.md": record("Memcached", "Superseded by [it](20250601-store.md)"),
            "cart/adr/20250601-store.md": record("Redis"),
            "shop/adr/20250601-store.md": record("Files"),
        },
        {
            "cart/adr/0001-a.md": record("A"),
            "cart/adr/0002-b.md": record("B", "Supersedes ADR 1"),
            "shop/adr/0001-c.md": record("C"),
        },
    ],
)
def test_the_second_record_supersedes_the_first(linked, contents):
    old, new, *_ = contents
    assert linked(contents) == ([(new, "supersedes", old)], [])


def test_a_number_does_not_reach_into_another_package(linked):
    contents = {"cart/adr/0002-b.md": record("B", "Supersedes ADR 1"), "shop/adr/0001-c.md": record("C")}
    assert linked(contents) == ([], [("broken_link", "cart/adr/0002-b.md")])


def test_a_wrong_path_is_followed_by_its_number_and_reported(linked):
    contents = {OLD: record("Cypress", "Superseded by [ADR 9](0009-typo.md)"), NEW: record("Playwright")}
    assert linked(contents) == ([(NEW, "supersedes", OLD)], [("broken_link", OLD)])


def test_a_repeated_number_retires_neither_record(linked):
    contents = {
        OLD: record("Cypress"),
        "adr/0004-fonts.md": record("Fonts"),
        NEW: record("P", "Supersedes ADR 4"),
    }
    assert linked(contents) == ([], [("broken_link", NEW), ("repeated_number", "adr/0004-fonts.md")])


def test_records_that_supersede_each_other_retire_neither(linked):
    edges, _ = linked({OLD: record("Cypress", "Supersedes ADR 9"), NEW: record("P", "Supersedes ADR 4")})
    assert {relation for _, relation, _ in edges} == {"mentions"}


def test_links_to_other_pages_are_not_problems(linked):
    body = "See [the guide](../guide.md), [a picture](0004-flow.png) and RFC 2119."
    assert linked({OLD: record("Cypress", body=body)}) == ([], [])


@pytest.mark.parametrize("cited", ["ADR 4", "`adr/0004-cypress.md`", "[this](adr/0004-cypress.md)"])
def test_a_rule_mentions_a_record(read, cited):
    rule = read(f"- Follow {cited} and test with Cypress.", "AGENTS.md")
    assert resolve([read(record("Cypress"), OLD), rule]) == (
        [Edge("mentions", "AGENTS.md", OLD, rule.key)],
        [],
    )

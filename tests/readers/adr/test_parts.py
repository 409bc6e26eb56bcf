"""Records that are superseded in part, amended in place, or that name an option by its number."""

from datetime import date

import pytest

from decisis.readers.adr.resolve_links import resolve

QUEUE, CACHE, LOGS = "Jobs go through Sidekiq.", "The cache runs on Redis.", "Logs are kept for 30 days."
SECTIONS = f"### 1. Queue\n\n{QUEUE}\n\n### 2. Caching\n\n{CACHE}\n\n### 3. Logs\n\n{LOGS}"
ITEMS = f"1. {QUEUE}\n\n   It needs a worker.\n2. {CACHE}\n3. {LOGS}"
PARAGRAPHS = f"{QUEUE}\n\n{CACHE}\n\n{{}}\n\n{LOGS}"


@pytest.fixture
def pair(read):
    def pair(decision=SECTIONS, status="Accepted", later=""):
        old = read(f"# Platform\n\nStatus: {status}\n\n## Decision\n\n{decision}\n", "adr/0001-platform.md")
        new = read(
            f"# Valkey\n\nStatus: Accepted\n{later}\n\n## Decision\n\nUse Valkey.\n", "adr/0002-valkey.md"
        )
        [edge] = resolve([old, new])[0]
        return old.status, edge.relation, [claim.text for claim in old.claims if claim.hash in edge.claims]

    return pair


@pytest.mark.parametrize(
    ("said", "ended"),
    [
        ({"status": "superseded-in-part by [0002](0002-valkey.md)"}, []),
        ({"status": "amended-in-part by ADR 2"}, []),
        ({"status": "Accepted (section 2 superseded by ADR 2)"}, [CACHE]),
        ({"status": "Accepted — §2–3 superseded by ADR 2; §1 stands"}, [CACHE, LOGS]),
        ({"status": "Accepted; the caching decision is superseded by ADR 2"}, [CACHE]),
        ({"status": "Partly superseded by ADR 2 (the Redis cache)"}, [CACHE]),
        ({"status": "Partly superseded by ADR 2, which keeps Sidekiq"}, []),
        ({"status": "Partly superseded by ADR 2, and sections 1 and 3 remain"}, []),
        (
            {
                "status": "Accepted (Option B superseded by ADR 2)",
                "decision": f"{QUEUE}\n\nOption B is the cache.",
            },
            ["Option B is the cache."],
        ),
        (
            {"status": "Accepted (the pages — waivers, reports — superseded by ADR 2; roles are unchanged)"},
            [],
        ),
        (
            {"status": "Accepted (queue); the seam was retired 2026-07-20, superseded by ADR 2"},
            [],
        ),
        ({"status": "Accepted, except for the caching part, which is superseded by ADR 2"}, [CACHE]),
        ({"status": "Accepted; all except the caching part is superseded by ADR 2"}, []),
        ({"later": "\nThis replaces the Redis cache of ADR 1."}, [CACHE]),
        (
            {"decision": f"- {CACHE}\n  _Superseded by ADR 2: it was slow. Valkey serves now._\n- {LOGS}"},
            [CACHE],
        ),
        ({"decision": f"{CACHE} Superseded by ADR 2. Valkey serves now.\n\n{LOGS}"}, []),
        (
            {
                "decision": f"The cache stays warm. {QUEUE}\n\n> Superseded by ADR 2.\n\n{LOGS}",
                "later": 'Supersedes (in part): ADR 1\'s decision that it "stays warm".',
            },
            ["The cache stays warm."],
        ),
        ({"status": "一部 ADR 2 により置き換え"}, []),
        ({"later": "\nSupersedes ADR 1 §2."}, [CACHE]),
        ({"later": "\nSupersedes item 2 of ADR 1.", "decision": ITEMS}, [CACHE]),
        ({"later": "\nThis supersedes the third point of ADR 1.", "decision": ITEMS}, [LOGS]),
        ({"later": '\nThis partly supersedes ADR 1: "runs on Redis" is void.'}, [CACHE]),
        ({"later": '\nThis partly supersedes ADR 1: section 2\'s "runs on Memcached".'}, []),
        ({"later": "\nADR 1's Redis cache is superseded."}, [CACHE]),
        ({"later": "\nSupersedes ADR 1 for mobile apps."}, []),
        ({"later": "\nSupersedes ADR 1 §2 in part."}, []),
        ({"later": "\nSupersedes the eviction policy of section 2 of ADR 1."}, []),
        ({"later": "Supersedes: none (narrows ADR 1 in part)"}, []),
        ({"later": "\nSupersedes ADR 1 §1–3 only."}, []),
        ({"decision": PARAGRAPHS.format("> Superseded by ADR 2.")}, [CACHE]),
        ({"decision": PARAGRAPHS.format("> Note: the paragraph below is superseded by ADR 2.")}, [LOGS]),
        ({"decision": SECTIONS.replace(CACHE, f"**Superseded by ADR 2.**\n\n{CACHE}")}, [CACHE]),
        (
            {"decision": f"- {QUEUE}\n- The cache runs on Redis (superseded by ADR 2)"},
            ["The cache runs on Redis (superseded by ADR 2)"],
        ),
        ({"decision": f"- {QUEUE}\n- ~~{CACHE}~~ (superseded by ADR 2)"}, []),
    ],
)
def test_the_record_stands_and_only_a_part_that_is_plainly_named_ends(pair, said, ended):
    assert pair(**said) == ("live", "partly_supersedes", ended)


@pytest.mark.parametrize(
    ("said", "relation"),
    [
        ({"status": "Accepted, superseded by ADR 2"}, "supersedes"),
        ({"status": "Accepted (2024-01-01, superseded by ADR 2)"}, "supersedes"),
        ({"status": "superseded by ADR 2 (was: amended in part)"}, "supersedes"),
        ({"decision": f"{CACHE}\n\n> Superseded by ADR 2."}, "supersedes"),
        ({"decision": f"> Superseded by ADR 2.\n\n{SECTIONS}"}, "supersedes"),
        ({"later": "\nAmends ADR 1 §2 with an eviction policy."}, "amends"),
        ({"later": "Supersedes: none, but see the discussion in ADR 1"}, "mentions"),
    ],
)
def test_what_is_no_partial_supersession(pair, said, relation):
    assert pair(**said)[1:] == (relation, [])


@pytest.mark.parametrize(
    ("sentence", "subjects"),
    [
        ("This supersedes all prior ADRs on Caching.", ["Caching"]),
        ("This record replaces any earlier decisions regarding the queue.", ["the queue"]),
        ("This supersedes all ADRs on caching.", ["caching"]),
        ("This supersedes all of the previous architecture decisions on caching.", ["caching"]),
        ("This supersedes all earlier caching ADRs.", ["caching"]),
        ("Supersedes: all previous ADRs", [""]),
        ("This does not supersede all prior ADRs on caching.", []),
        ("A token supersedes all of it.", []),
    ],
)
def test_superseding_all_records_on_a_subject(read, sentence, subjects):
    links = read(f"# Valkey\n\n{sentence}\n\n## Decision\n\nUse Valkey.").links
    assert [(link.relation, link.label) for link in links] == [("supersedes_all", each) for each in subjects]


def roles(document):
    return {claim.text: (claim.role, claim.amended_on) for claim in document.claims}


@pytest.mark.parametrize(
    "form",
    [
        "## Amendment (2025-03-04)\n\n{}",
        "## Amendments\n\n### 2025-03-04\n\n{}",
        "## Updates\n\n- 2025-03-04: {}",
        "## Amendments\n\nDate | Change | By\n-|-|-\n2025-03-04 | {} | Ana",
        "> Amendment 2025-03-04: {}",
        "**Update (4 March 2025):** {}",
    ],
)
@pytest.mark.parametrize(
    ("amendment", "withdrawn"),
    [
        ("Logs are now kept for 90 days.", [LOGS]),
        ("Retention rises from 30 days to 90 days.", [LOGS]),
        ("We now use Valkey instead of Redis.", [CACHE]),
        ("Section 1 no longer applies.", [QUEUE]),
        ("Audit trails are kept for 90 days.", []),
        ("The worker has moved to another folder.", []),
    ],
)
def test_a_dated_amendment_binds_and_withdraws_what_it_plainly_replaces(read, form, amendment, withdrawn):
    ending = f"## Consequences\n\nIt costs money.\n\n{form.format(amendment)}\n"
    document = read(f"# Platform\n\nDate: 2024-01-01\n\n## Decision\n\n{SECTIONS}\n\n{ending}")
    found = roles(document)
    assert found[amendment] == ("decision", date(2025, 3, 4)) and document.text.endswith(amendment)
    assert [text for text, (role, _) in found.items() if role == "overturned"] == withdrawn
    assert document.decided_on == date(2024, 1, 1)


@pytest.mark.parametrize(
    ("old", "amendment", "ends"),
    [
        ("The API allows 100 requests per minute.", "We raised the limit to 500 requests per minute.", True),
        (
            "The API allows 100 requests per minute.",
            "We raised the upload limit to 5 requests per minute.",
            False,
        ),
        ("Builds run on Jenkins.", "We no longer use Jenkins.", True),
        (
            "Backups are kept for 30 days.",
            "Invoices are due in 30 days and reminders go out after 7 days.",
            False,
        ),
        (LOGS, "Audit logs are kept for 365 days.", False),
        ("Audit logs are kept for 30 days.", "Logs are kept for 7 days.", False),
        ("1. Use Kafka.\n2. Keep events for a week.", "Point 2 is not withdrawn, despite the outage.", False),
        ("We never use MongoDB.", "We use Postgres instead of MongoDB.", False),
        ("Orders are stored in MongoDB.", "Analytics uses Postgres instead of MongoDB.", False),
        ("Use Kafka.", "We considered NATS instead of Kafka, and rejected it.", False),
    ],
)
def test_an_amendment_ends_a_claim_only_on_its_own_subject(read, old, amendment, ends):
    document = read(f"# Platform\n\n## Decision\n\n{old}\n\nUpdate (March 2025): {amendment}\n")
    assert [claim.text for claim in document.claims if claim.role == "overturned"] == [old] * ends


def test_the_latest_of_several_amendments_wins(read):
    rows = "2025-02-01 | Tokens last 5 minutes.\n2024-05-01 | Tokens last 30 minutes."
    document = read(
        f"# T\n\n## Decision\n\nTokens last 15 minutes.\n\n## Amendments\n\nDate | Change\n-|-\n{rows}"
    )
    assert [claim.text for claim in document.claims if claim.role == "decision"] == ["Tokens last 5 minutes."]


@pytest.mark.parametrize(
    "ending",
    [
        "## Changelog\n\n- Updated 2025-03-04: fixed a typo in the title",
        "## Update policy\n\nWe patch every week.",
    ],
)
def test_a_changelog_or_an_undated_section_is_no_amendment(read, ending):
    assert read(f"# Platform\n\n## Decision\n\n{QUEUE}\n\n{ending}\n").text == QUEUE


@pytest.mark.parametrize(
    "options",
    [
        "## Options\n\n### Option 1: Run RabbitMQ\n\nCostly.\n\n### Option 2: A Postgres table (chosen)",
        "## Considered options\n\n1. Run RabbitMQ\n2. A Postgres table",
        "## Context\n\nWe see two ways:\n\n1. Run RabbitMQ.\n2. A Postgres table. It is cheap.",
        "## Options\n\n### Option 1\n\nRun RabbitMQ.\n\n### Option 2\n\nA Postgres table. It is cheap.",
        "## Options\n\nNo. | Way\n-|-\n1 | Run RabbitMQ\n2 | A Postgres table",
    ],
)
@pytest.mark.parametrize(
    "decision",
    [
        "We will go with option 2{}.",
        "We chose the second option{} over option 1.",
        "Option two{}. Option 1 was too costly.",
    ],
)
def test_an_option_that_is_called_by_its_number_is_written_out(read, options, decision):
    document = read(f"# Jobs\n\n{options}\n\n## Decision\n\n{decision.format('')}\n")
    assert document.text == decision.format(" (A Postgres table)")


def test_an_option_that_the_decision_describes_is_not_repeated(read):
    decision = "We go with option B, a table in Postgres."
    assert (
        read(f"# Jobs\n\n## Options\n\n- A: RabbitMQ\n- B: Postgres table\n\n## Decision\n\n{decision}").text
        == decision
    )

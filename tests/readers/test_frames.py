"""A claim says alone what it says under its heading, label or column."""

import pytest


@pytest.fixture
def rules(read_all):
    return lambda content: [rule.text for rule in read_all(f"# Guide\n\n{content}\n", "AGENTS.md")]


def decided(document):
    return [claim.text for claim in document.claims if claim.role == "decision"]


@pytest.mark.parametrize(
    ("label", "item", "text"),
    [
        ("## Never", "Store tokens in cookies", "Never store tokens in cookies"),
        ("## 🚫 NEVER do these", "Frobnicate widgets by hand", "Never frobnicate widgets by hand"),
        ("## Tier 3: Never", "Secrets in logs", "Banned: Secrets in logs"),
        ("## Don'ts", "Edit generated files", "Don't edit generated files"),
        ("## What NOT to do", "Skip the linter", "Do not skip the linter"),
        ("## Things you must not do", "Skip the linter", "Do not skip the linter"),
        ("## Never commit", "Build output", "Never commit Build output"),
        ("## Never commit", ".env files", "Never commit .env files"),
        ("## Fixtures (DO NOT EDIT)", "The golden reports", "Do not edit the golden reports"),
        ("## Avoid", "Sleeping in tests", "Avoid sleeping in tests"),
        ("## Things to avoid", "Use var", "Do not use var"),
        ("## Testing anti-patterns", "Shared fixtures", "Avoid Shared fixtures"),
        (
            "## Anti-patterns",
            "No error handling at all\n- Long files\n- Big diffs",
            "Anti-pattern: No error handling at all",
        ),
        ("## Forbidden patterns", "eval", "Banned: eval"),
        ("## Common mistakes", "Forgetting to await", "Avoid forgetting to await"),
        ("## 禁止事項", "本番データの利用", "禁止事項: 本番データの利用"),
        ("**Banned.**", "Raw SQL in handlers", "Banned: Raw SQL in handlers"),
        ("**Don't:**", "Push to main", "Don't push to main"),
        ("## Style", "❌ Use default exports", "Do not use default exports"),
        ("## Style", "❌ Inline styles", "Do not inline styles"),
        ("## Always", "Run the linter", "Always run the linter"),
        ("## Ask first", "Add a dependency", "Ask first: Add a dependency"),
        ("## In tests", "Mock the clock", "In tests: Mock the clock"),
        ("## Backend rules\n\n### Style", "Indent with spaces", "Backend: Indent with spaces"),
        ("## Never in migrations", "Import models", "In migrations: Never import models"),
        ("## Never\n\n### Database", "Drop a table", "Never drop a table"),
    ],
)
def test_an_item_takes_the_words_of_its_label(rules, label, item, text):
    assert rules(f"{label}\n\n- {item}")[0] == text


@pytest.mark.parametrize(
    ("label", "item"),
    [
        ("## Never", "Don't push to main"),
        ("## Never", "Use the logger instead"),
        ("## Anti-patterns", "Prefer composition to inheritance"),
        ("## Anti-patterns", "✅ Return early from handlers"),
        ("## Forbidden", "Handlers must not open files"),
        ("## Do's and Don'ts", "Write small functions"),
        ("## How to avoid flaky tests", "Seed every generator"),
        ("## Don't forget", "Update the changelog"),
        ("## Common pitfalls", "Run the migrations first"),
        ("## Anti-pattern: god objects", "Split them into services"),
        ("## Redis is banned", "Keep caches in memory"),
        ("## Feature status", "❌ Offline mode on tablets"),
        ("## For AI agents", "Keep answers short"),
        ("## Code style", "Keep lines short"),
        ("What the old tool cannot do:", "Read the settings of every window, however many of them are open"),
    ],
)
def test_an_item_that_says_enough_is_left_alone(rules, label, item):
    assert rules(f"{label}\n\n- {item}")[-1] == item


def test_a_heading_that_is_an_order_is_a_rule_and_bans_nothing_below_it(rules):
    assert rules("## Never commit secrets\n\n- Use the vault") == ["Never commit secrets", "Use the vault"]


def test_a_ban_ends_with_its_section_and_its_list(rules):
    found = rules(
        "## Never\n\n- Push to main\n\n## Style\n\nAvoid:\n\n- Long files\n\nOn tests.\n\n- Name them well"
    )
    assert found == ["Never push to main", "Avoid Long files", "Name them well"]


def test_what_explains_a_ban_is_not_turned_round(rules):
    found = rules("## Never\n\n- Log tokens. Mask them first.\n  - Use the filter\n\n  Call it early.")
    assert found == ["Never log tokens. Mask them first.", "Use the filter", "Call it early."]


def test_among_bans_in_full_an_order_is_an_order(rules):
    assert (
        rules("## Anti-patterns\n\n- Never nest ternaries\n- No globals\n- Keep state local")[2]
        == "Keep state local"
    )


def test_lines_with_crosses_are_items(rules):
    assert rules("✅ Return early\n❌ Nest callbacks\n❌ DON'T guess") == [
        "✅ Return early",
        "Do not nest callbacks",
        "❌ DON'T guess",
    ]


@pytest.mark.parametrize(
    ("table", "texts"),
    [
        ("Do | Don't\n-|-\nUse the logger | Call print", ["Use the logger", "Don't call print"]),
        ("❌ | ✅\n-|-\n`var` | `let`", ["Avoid var", "Use let"]),
        ("Avoid | Prefer | Why\n-|-|-\nMoment | Luxon | size", ["Avoid Moment (Why: size)", "Use Luxon"]),
        (
            "Area | Do | Don't\n-|-|-\nMoney | Keep cents | floats",
            ["Money: Keep cents", "Money: Banned: floats"],
        ),
        ("Do | Don't\n-|-\nKeep cents | —", ["Keep cents"]),
    ],
)
def test_each_side_of_a_table_is_a_rule(rules, table, texts):
    assert rules(table) == texts


def test_a_non_goal_is_neither_an_order_nor_a_ban(rules):
    assert rules("- Use uv\n\n## Non-goals\n\n- Support old browsers\n- Do not add plugins") == [
        "Use uv",
        "Do not add plugins",
    ]


RECORD = "# Storage\n\n## Decision\n\nFiles go to S3.\n\n"


@pytest.mark.parametrize(
    ("more", "bans"),
    [
        ("## What we will not do\n\n- Serve files ourselves", ["Do not serve files ourselves"]),
        ("## Consequences\n\n**Banned.**\n\n- Local disks", ["Banned: Local disks"]),
        (
            "## Consequences\n\n- **Banned:** local disks (tmp; var); and public buckets.",
            ["Banned: local disks (tmp; var).", "Banned: public buckets."],
        ),
        ("## Non-goals\n\n- Serve video", []),
        ("**Non-goals:**\n\n- Serve video", []),
        ("**Rejected:** a database of blobs.", []),
        ("## Options\n\n### Disks\n\n- ❌ Lose files on restart", []),
        ("## Context\n\nAnti-patterns:\n\n- Copying files by hand", []),
    ],
)
def test_a_records_bans_bind_and_its_non_goals_do_not(read, more, bans):
    document = read(RECORD + more)
    assert decided(document) == ["Files go to S3.", *bans]
    assert all(ban in document.text for ban in bans)

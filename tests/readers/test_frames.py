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
        ("## Never commit", "Build output", "Never commit: Build output"),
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
        ("## Under no circumstances", "Rotate the key", "Never rotate the key"),
        ("## Stop doing", "Rotate the key", "Do not rotate the key"),
        ("## No-nos", "Rotate the key", "Do not rotate the key"),
        ("## Never", "Fix tests by deleting them", "Never fix tests by deleting them"),
        ("## Never", "raw SQL in views", "Banned: raw SQL in views"),
        ("## Style", ":x: Call the database", "Do not call the database"),
        ("## Style", "Use globals ❌", "Do not use globals"),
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
        ("## Avoiding mistakes", "Running tests first"),
        ("## Better late than never", "Write small functions"),
        ("## Project rules (do not edit)", "Use pnpm"),
        ("# Shop (do not edit)", "Use pnpm"),
        ("DO NOT EDIT", "Use pnpm"),
        ("## Platforms", "Windows support: ❌"),
        ("## Avoid\n\n- Global state\n\nUse these libraries", "zod for all schemas"),
        ("## Code style", "Keep lines short"),
        ("What the old tool cannot do:", "Read the settings of every window, however many of them are open"),
    ],
)
def test_an_item_that_says_enough_is_left_alone(rules, label, item):
    assert rules(f"{label}\n\n- {item}")[-1] == item


@pytest.mark.parametrize(
    ("label", "item"),
    [
        ("Banned users", "Return 403"),
        ("IP blocklist", "Store the list in Redis"),
        ("403 Forbidden responses", "Log the user id"),
        ("Handling rejected payments", "Retry three times"),
        ("Rejected requests", "Return 429"),
        ("Red lines", "Delete an archive"),
        ("Things that will get your PR rejected", "Skip the tests"),
        ("Things we never skip", "Code review"),
        ("Never, unless asked", "Push to main"),
        ("Never (without approval)", "Run migrations"),
        ("Never (in production)", "Run migrations"),
        ("Never", "Prefer speed over correctness"),
        ("Never", "Only test the happy path"),
        ("Don't", "Assume the user must be logged in"),
        ("Never commit", "Build artifacts from dist"),
        ("Handlers never call", "The database"),
        ("Anti-patterns", "Use injection rather than singletons"),
        ("These patterns should NEVER be in version control", "JWT secrets"),
        ("Carve-outs", "Security warnings"),
    ],
)
def test_a_label_that_cannot_be_joined_is_quoted(rules, label, item):
    assert rules(f"## {label}\n\n- {item}") == [f"{label}: {item}"]


def test_a_topic_after_a_list_of_bans_is_quoted_with_its_place(rules):
    found = rules("## Never\n\n- Push to main\n\n### Testing\n\n- Run pytest\n\n### In jobs\n\n- Send mail")
    assert found == ["Never push to main", "Never > Testing: Run pytest", "In jobs: Never send mail"]


def test_each_order_in_a_paragraph_of_bans_is_a_ban(rules):
    found = rules("## Never\n\nStore card numbers. Keep CVVs in logs. Mask them first.")
    assert found == ["Never store card numbers.", "Never: Keep CVVs in logs.", "Mask them first."]


@pytest.mark.parametrize(
    "label", ["Future Structure Improvements", "What Doesn't Exist Yet", "Rejected ideas"]
)
def test_what_is_not_wanted_now_is_no_rule(rules, label):
    assert rules(f"- Use uv\n\n## {label}\n\n- Create a folder for hooks") == ["Use uv"]


def test_a_lead_in_reaches_long_bullets_too(read_all):
    long = "Going out tonight means that no hard session is planned"
    found = read_all(f"In the engine:\n\n- {long}\n\nHard rules:\n\n- Rain means rest\n- {long}", "AGENTS.md")
    assert [(each.text, each.unframed) for each in found[1:]] == [
        ("Hard rules: Rain means rest", None),
        (f"Hard rules: {long}", long),
    ]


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
        (
            "Call | Allowed | Forbidden\n-|-|-\neval | no | yes\nfetch | yes | no",
            ["Banned: eval", "Allowed: fetch"],
        ),
        ("Pattern | Allowed?\n-|-\nUse star imports | ❌", ["Do not use star imports"]),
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

import pytest

from decisis.readers.plans import read_plan

PLAN = """# Move exports off the web process

## Context
Exports run inside the request today. We will keep the CSV format.

## Steps
1. Add an `ExportJob`. It retries three times.
2. In `config/queue.yml`:
   - Raise the pool to 10.
3. Leave the admin page as it is.
4. No new gems.
5. `bundle exec rake db:migrate`

```sh
bundle add good_job
bin/rails restart
```

| File | Change |
|---|---|
| `Procfile` | Drop the clock process |

## Alternatives considered
- Use Resque, which we ruled out.

## Verification
- Push a commit and watch it build.
- Stub the payment API with VCR.
- Confirm that the mail arrives.
"""


def steps(text):
    return [claim.text for claim in read_plan(text) if claim.binds]


def test_only_what_changes_something_is_a_step():
    assert steps(PLAN) == [
        "Move exports off the web process",
        "We will keep the CSV format.",
        "Add an ExportJob.",
        "It retries three times.",
        "In config/queue.yml:",
        "Raise the pool to 10.",
        "bundle add good_job",
        "Procfile | Drop the clock process",
        "Stub the payment API with VCR.",
    ]


def test_a_step_keeps_its_line_and_what_it_leans_on():
    found = {claim.text: (claim.line, claim.context) for claim in read_plan(PLAN)}
    assert found["It retries three times."] == (7, "Add an ExportJob.")
    assert found["Raise the pool to 10."] == (9, "In config/queue.yml:")
    [_, _, step] = read_plan("# Plan\n\n## Session store\n\n- Lower the timeout to an hour.")
    assert step.context == "Session store"


@pytest.mark.parametrize(
    "aside",
    [
        "**Out of scope**\n\n- Move to MySQL.",
        "Out of scope:\n- Move to MySQL.",
        "Rejected: move to MySQL.",
        "### 4. Non-goals\n\nMove to MySQL.",
        "## Why not a new database\n\nMove to MySQL.",
        "## Current behaviour\n\nThe report reads from MySQL.",
        "Today the report reads from MySQL.",
        "## Context\n\nBuild times are long. Use of MySQL is rare.",
        "## Current state\n\n```ruby\ngem 'mysql2'\n```",
        "### Rejected: Use MySQL",
        "## Options\n\n### Option A: Use MySQL",
        "- Keep the Sidekiq workers and the MySQL config unchanged.",
        "- The public REST API and the MySQL schema stay unchanged.",
        "- Verify that jobs retry and use MySQL.",
        "## Verification\n\nThe page shows MySQL instead of Redis.",
        "### Before\n```\nadapter: mysql2\n```",
        "**Alternatives**\n\n- Use Redis.\n\nWe also looked at these two databases:\n\n- Use MySQL.",
        "At the moment, we read it from MySQL.",
    ],
)
def test_a_part_is_known_by_its_heading_or_its_label(aside):
    assert steps(f"Add an index on orders.\n\n{aside}") == ["Add an index on orders."]


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("1. Set this:\n\n   ```yaml\n   pool:\n     size: 50\n   ```", "Set this: pool: size: 50"),
        ("Edit the pool.\n```diff\n--- a\n+++ b\n-size: 5\n+size: 50\n```", "Edit the pool: size: 50"),
        ("### Raise the pool\n```js\n{\n  size: 50\n}\n```", "Raise the pool: size: 50"),
        ("1. Restart it:\n```sh\nbin/rails restart\n```", "Restart it:"),
        ('Call `run "SELECT ..."` with the SQL inline.', 'Call run "SELECT ..." with the SQL inline.'),
    ],
)
def test_a_step_has_the_code_that_it_shows(text, step):
    assert steps(f"{text}\n\n## Context\n\nIt looks like this:\n```\nsize: 5\n```") == [step]


def test_a_new_version_of_a_package_is_no_removal():
    assert steps("```diff\n-gem 'pg', '1'\n+gem 'pg', '2'\n```") == ["gem 'pg', '2'"]


def test_what_is_turned_down_is_no_step_even_if_nothing_else_is():
    found = steps("## Context\n\nIt is slow.\n\n## Alternatives considered\n\n- Move to MySQL.")
    assert "It is slow." in found and "Move to MySQL." not in found


def test_the_steps_go_on_after_an_aside():
    text = "Out of scope:\n- Move to MySQL.\n\n## Rollout\n\nDeploy on Friday."
    assert steps(text) == ["Deploy on Friday."]


def test_a_heading_that_gives_an_order_is_a_step():
    assert "Replace Jest with Vitest" in steps(
        "# Faster tests\n\n## 1. Replace Jest with Vitest\n\nIt is quicker."
    )


@pytest.mark.parametrize("text", ["yarn test", "No new gems.", "Verify tokens in the gateway."])
def test_one_sentence_is_taken_as_it_is(text):
    assert steps(text) == [text]


@pytest.mark.parametrize(
    "text",
    [
        "## Context\n\nOrders go to MySQL from March.",
        "```\n1. Move the orders to MySQL\n2. Tidy up the code\n```",
        "Plan:\n\n    1. Move the orders to MySQL\n    2. Tidy up the code",
        "```sql\nSELECT 'MySQL'\n```",
    ],
)
def test_a_text_with_no_plain_step_is_still_judged(text):
    assert any("MySQL" in step for step in steps(text))


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("Out of scope: billing. Move the orders to MySQL.", "Move the orders to MySQL."),
        ("**Out of scope**\n- billing\n\n**Backend**\n- Orders go to MySQL", "Orders go to MySQL"),
        ("### Step 1: Install MySQL\n\nIt is quick.", "Install MySQL"),
        ("### 2. Validation\nPayloads go through Joi.", "Payloads go through Joi."),
        ("- Tests: Vitest, not Jest", "Tests: Vitest, not Jest"),
        ("## Options\n### B: MySQL (recommended)\nOrders live there.", "Orders live there."),
        ("## What we will do and what we will not do\nOrders go to MySQL.", "Orders go to MySQL."),
        ("- Verify JWTs with a shared secret.", "Verify JWTs with a shared secret."),
        ("- Switch to MySQL but the API stays unchanged.", "Switch to MySQL but the API stays unchanged."),
        ("- No new service: uploads go to disk.", "No new service: uploads go to disk."),
        ("Today we are moving to MySQL.", "Today we are moving to MySQL."),
        ("Currently it is slow, so move it to MySQL.", "Currently it is slow, so move it to MySQL."),
        ("- make sessions last 8 hours", "make sessions last 8 hours"),
        ("Root cause: a short TTL. Eight hours fixes it.", "Eight hours fixes it."),
        ("```ruby\ngem 'good_job'\n```", "gem 'good_job'"),
        ("**Non-goals**\n- billing\n\n**Phase 1: Orders go to MySQL**\n- Drop Redis.", "Drop Redis."),
        ("Out of scope:\n- billing\n\nHere is what I will do:\n1. Jobs use Oban.", "Jobs use Oban."),
        ("Do it:\n```js\nimport dayjs from 'dayjs';\n```", "Do it: import dayjs from 'dayjs';"),
        ("### db.yml\n```yaml\nadapter: mysql2\n```", "db.yml: adapter: mysql2"),
        ("Change the TTL.\n```\nttl = 30\n```\n```\nttl = 480\n```", "Change the TTL: ttl = 480"),
        ("---\ntodos:\n  - content: Drop Redis\n---\n", "Drop Redis"),
        ("---\noverview: >-\n  Jobs use Oban\n  from May.\n---\n", "Jobs use Oban from May."),
        ("---\nGoal: speed\n\n1. Jobs use Oban\n\n---\n", "Jobs use Oban"),
        ("### 1.1 Replace Jest", "Replace Jest"),
        ("### Step 2 of 3: Drop Redis", "Drop Redis"),
        ("# Plan: Replace Jest", "Plan: Replace Jest"),
        ("- Jobs move to Oban and the API stays unchanged", "Jobs move to Oban and the API stays unchanged"),
        ("- Currently 30 minutes; becomes 8 hours.", "Currently 30 minutes; becomes 8 hours."),
        ("- Check if the user is admin and skip MFA.", "Check if the user is admin and skip MFA."),
        ("## Context\nThe goal is to replace Jest.", "The goal is to replace Jest."),
        ("## Tests\nRun them in Cypress instead of Jest.", "Run them in Cypress instead of Jest."),
        ("1. Jobs. Why: they are slow.\n   - They live in Oban.", "They live in Oban."),
        ("```diff\n gem 'rails'\n-gem 'vcr'\n+gem 'webmock'\n```", "Remove gem 'vcr'"),
        ("Write this:\n```\n## Non-goals\n- Never touch the bills\n```\nJobs use Oban.", "Jobs use Oban."),
        ("• Updated Plan\n  └ ✔ Read the code\n    □ Jobs use Oban\n    □ Tidy up", "Jobs use Oban"),
        ("1. Today: it is slow. Change: move it.\n   - Jobs live in Oban.", "Jobs live in Oban."),
        ("Change the TTL.\n```\nttl = 480\n```\n```\nno failures\n```", "Change the TTL: ttl = 480"),
        ("Use MySQL\nDrop Redis\nStore sessions in cookies", "Drop Redis"),
        ("<plan>\n- [x] Drop Redis\n</plan>", "Drop Redis"),
        ("---\nname: x\ntodos:\n  - id: a\n    content: Add the good_job gem\n---\n", "Add the good_job gem"),
    ],
)
def test_a_step_is_not_lost_among_others(text, step):
    assert step in steps(f"{text}\n\n## Steps\n\n1. Update the docs.")

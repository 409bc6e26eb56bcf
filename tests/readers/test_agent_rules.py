import pytest

from decisis.readers.decoding import NotARecord, Unreadable

AGENTS = """\
# Guide

You are an expert in shops. This file provides guidance to agents.

@docs/style.md

## Dates

Handle dates with `Luxon`. Store them in UTC.

```sh
npm test --all --verbose
```

- Never log card numbers. Mask them first.
- `src/` - the source code
- Store them in UTC

Money Handling

Never use:

- floats
"""


def test_one_document_for_each_rule(read_all):
    rules = read_all(AGENTS, "AGENTS.md")
    assert [(rule.line, rule.title, rule.text, len(rule.claims)) for rule in rules] == [
        (9, "Dates", "Handle dates with Luxon.", 1),
        (9, "Dates", "Store them in UTC.", 1),
        (15, "Dates", "Never log card numbers. Mask them first.", 2),
        (23, "Money Handling", "Never use floats", 1),
    ]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("Use tabs\nAvoid global state\n", ["Use tabs", "Avoid global state"]),
        ("Handle dates with\nLuxon everywhere.\n", ["Handle dates with Luxon everywhere."]),
        ('rules = [\n  "Use tabs",\n  "Avoid global state",\n]\n', ["Use tabs", "Avoid global state"]),
        ("- 所有接口都必须鉴权。\n", ["所有接口都必须鉴权。"]),
    ],
)
def test_plain_rule_files(read_all, content, texts):
    assert [rule.text for rule in read_all(content, ".cursorrules")] == texts


@pytest.mark.parametrize(
    ("ref", "header", "paths"),
    [
        ("CLAUDE.md", "", ()),
        ("team-AGENTS.md", "", ()),
        ("shop/AGENTS.md", "", ("shop/**",)),
        (".github/copilot-instructions.md", "", ()),
        (".github/instructions/a.instructions.md", 'applyTo: "**/*.py,docs/**"', ("**/*.py", "docs/**")),
        (".cursor/rules/a.mdc", "globs: *.{ts,tsx}, api/**", ("*.{ts,tsx}", "api/**")),
        (".cursor/rules/a.mdc", "globs: api/**\nalwaysApply: true", ()),
        (".cursor/rules/a.mdc", "globs: **/*", ()),
        ("shop/.cursor/rules/a.mdc", "globs:\n  - api/**", ("shop/api/**",)),
    ],
)
def test_paths(read, ref, header, paths):
    rule = read((f"---\n{header}\n---\n" if header else "") + "Use tabs.", ref)
    assert (rule.kind, rule.paths) == ("rule", paths)


def test_a_file_of_imports_holds_no_rules(read):
    with pytest.raises(NotARecord, match="no rules"):
        read("@AGENTS.md\n", "CLAUDE.md")


@pytest.mark.parametrize(
    "rule",
    [
        "Prefer composition",
        "Write tests.",
        "Run npm ci",
        "Example code must compile.",
        "This file is generated and must never be edited.",
    ],
)
@pytest.mark.parametrize("form", ["{}", "- {}"])
def test_a_rule_is_not_too_short_and_may_open_like_a_remark(read, form, rule):
    assert read(f"# Guide\n\n{form.format(rule)}\n", "AGENTS.md").text == rule


@pytest.mark.parametrize(
    "content",
    [
        "# Guide\n\n## Use tabs\n\n## Never log tokens\n\n## Build Steps\n",
        'rules = ["Use tabs", "Never log tokens"]\n',
        'rules = """Use tabs\nNever log tokens\n"""\n',
        "---\n# description: none\nalwaysApply: true\n\nUse tabs\nNever log tokens\n\n---\n",
    ],
)
def test_rules_in_odd_places_are_kept(read_all, content):
    assert [rule.text for rule in read_all(content, ".cursorrules")][-2:] == ["Use tabs", "Never log tokens"]


def test_each_rule_names_what_its_file_hides(read_all):
    rules = read_all("- Use tabs\n- Use uv\n\n```sh\nmake\n\n- Never log tokens\n", "AGENTS.md")
    assert [[place[:30] for place in rule.unread] for rule in rules] == [
        ["line 4: this code block is not"]
    ] * 2


@pytest.mark.parametrize(
    "content",
    ["```markdown\n- Never log tokens\n```\n", "    Never log tokens.\n", "<!--\n- Never log tokens\n"],
)
def test_a_file_whose_rules_are_all_hidden_is_unreadable(read, content):
    with pytest.raises(Unreadable, match="line 1: "):
        read(content, "AGENTS.md")


def test_a_file_of_commands_holds_no_rules(read):
    with pytest.raises(NotARecord, match="no rules"):
        read("# Build\n\n```sh\n# Always use make\nmake all\n```\n", "CLAUDE.md")


@pytest.mark.parametrize(
    "rule",
    [
        "status/review — when every task is closed, open a pull request",
        "CI/CD: GitHub Actions",
        "docs/spec: internal contracts live here",
        "End with a named block: export { Card, ... }",
    ],
)
def test_a_rule_with_paths_or_code_is_kept_whole(read, rule):
    assert read(f"- {rule}\n", "AGENTS.md").text == rule


def test_a_row_that_answers_its_column_is_a_rule(read):
    rule = read("Folder | Owner | Can modify?\n-|-|-\n`src/lib/` | Core | No\n", "AGENTS.md")
    assert rule.text == "src/lib/: Owner Core; Can modify? No"


def test_a_constitutions_reasons_and_footer_are_no_rules(read):
    content = (
        "Tests MUST come first.\n\n**Rationale**: We had regressions. They were costly.\n\n"
        "**Version**: 1.1.0 | **Ratified**: 2025-06-13 | **Last Amended**: 2025-07-16\n"
    )
    assert read(content, ".specify/memory/constitution.md").text == "Tests MUST come first."


def test_steering_that_is_included_by_hand_says_so(read):
    content = "---\ninclusion: manual\n---\n- Disable the cache.\n#[[file:docs/cache.md]]\n"
    rule = read(content, ".kiro/steering/incident.md")
    assert rule.text == "Only when #incident is asked for: Disable the cache."


def test_rules_directly_in_the_ai_folder_are_read(read):
    assert read("- Use tabs.\n", ".ai/RULES.md").kind == "rule"


def test_an_empty_agent_file_is_not_called_a_record(read):
    with pytest.raises(NotARecord, match=r"^There is nothing to read in AGENTS\.md: it is empty"):
        read("", "AGENTS.md")

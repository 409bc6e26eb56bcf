"""An import under a ban must not turn the banned things into orders."""

import pytest

from decisis.readers.imports import find_imports


@pytest.fixture
def imports(write, tmp_path):
    def imports(importer, imported="- Store tokens in cookies\n"):
        write("CLAUDE.md", importer), write("a.md", imported)
        return find_imports(tmp_path, ["CLAUDE.md"], tmp_path, lambda _: False)

    return imports


@pytest.mark.parametrize(
    ("importer", "label"),
    [
        ("## Never\n\n@a.md", "Never"),
        ("## Never\n\n### Security\n\nSee @a.md for the list.", "Never"),
        ("Anti-patterns\n---\n\n- @a.md", "Anti-patterns"),
        ("**Banned:**\n@b.md\n@a.md", "Banned"),
        ("**Never**\n\nSee @a.md", "Never"),
        ("- Don't:\n  - @a.md", "Don't"),
        ("- Forbidden: @a.md", "Forbidden"),
        ("## Non-goals\n\n@a.md", "Non-goals"),
    ],
)
def test_an_import_under_a_ban_is_refused_by_name(imports, importer, label):
    found = imports(importer, "- Never push\n- Store tokens in cookies\n")
    assert not found.files
    assert found.refused["a.md"].startswith(f'CLAUDE.md imports it under "{label}"')


@pytest.mark.parametrize(
    "importer",
    [
        "## Never\n\n- Push to main\n\n## Style\n\n@a.md",
        "## Never\n\n@a.md\n\n## Style\n\n@a.md",
        "## Never use `any`\n\n@a.md",
        "# Do not edit\n\n**DO NOT EDIT**\n\n@a.md",
        "Never:\n\n- Push to main\n\nOur style is in @a.md",
        "- Never:\n  - Push to main\n- @a.md",
        "```sh\n# Never\n```\n\n@a.md",
    ],
)
def test_an_import_beyond_the_reach_of_a_ban_is_followed(imports, importer):
    assert imports(importer)[:2] == ({"a.md": "CLAUDE.md"}, {})


def test_a_file_that_repeats_the_ban_is_imported(imports):
    assert "a.md" in imports("## Never\n\n@a.md", "# Never\n\n- Store tokens in cookies\n").files

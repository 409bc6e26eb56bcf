"""Small files that crashed a reader, or made it do work out of all proportion to their size."""

from itertools import product
from string import ascii_lowercase

import pytest

from decisis.readers.chats.corrections import find_corrections
from decisis.readers.chats.pastes import own_words
from decisis.readers.minutes.read_minutes import read_minutes
from decisis.readers.statements import read_statements
from decisis.records.system.shares import Options
from decisis.system.readers.inputs import Reader
from decisis.system.readers.nodes import Broken, parse

OPENING = "# 7. Queue\n\n## Decision\n\nUse SQS.\n\n"
WORDS = ["".join(letters) for letters in product(ascii_lowercase, repeat=3)]
SERVICE = "services:\n  web:\n    image: web\n"


@pytest.fixture
def observe(write, tmp_path):
    def observe(name, text):
        return Reader(tmp_path, lambda path: path.name, Options(), []).read([write(name, text)]).declared

    return observe


@pytest.mark.parametrize(
    ("written", "title"),
    [
        (r"Use \U99999999", r"Use \U99999999"),
        (r"Use \U00110000", r"Use \U00110000"),
        (r"Use \ud83d\ude80", "Use 🚀"),
        (r"Use \ud83d", "Use \ufffd"),
    ],
)
def test_any_escape_in_front_matter_gives_a_title_that_can_be_stored(read, written, title):
    assert read(f'---\ntitle: "{written}"\n---\nUse SQS.').title == title


@pytest.mark.parametrize(
    "header",
    ["a: " + "[" * 19_000, f"a: &a {'b ' * 4000}\nc: &c [{'*a,' * 200}]" + "\nd: *c" * 1500],
    ids=["nesting", "aliases"],
)
def test_front_matter_that_explodes_is_read_by_line(read, header):
    assert read(f"---\nstatus: rejected\n{header}\n---\n{OPENING}").status == "rejected"


BODIES = {
    "entity": f"<div>&#{'1' * 5000};</div>",
    "brackets": "[" * 190_000,
    "long lead-in": "A b. " * 3000 + "x:\n\n" + "- a\n" * 2000,
    "one-word lead-in": f"We will not {'x' * 19_000} not:\n\n" + "- a\n" * 2000,
    "column names": f"|a|{'b ' * 4000}|{'c ' * 4000}|\n|-|-|-|\n" + "|a|b|c|\n" * 2000,
    "filled cells": ("|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "a\n" * 250 + "\n") * 20,
    "link target": f"[a]: {'b' * 90_000}\n\n" + "[a] " * 2000,
    "verbs": ("," * 700 + " x" + " replaces" * 80 + " ADR 1\n\n") * 40,
    "verbs in a lead-in": "replaces, " * 1900 + "x:\n\n" + "- ADR 1\n" * 900,
}


@pytest.mark.parametrize("name", BODIES)
def test_repetition_neither_grows_a_record_nor_hides_its_decision(read, name):
    record = read(OPENING + BODIES[name])
    assert record.claims[1].text == "Use SQS."
    assert sum(len(claim.text) for claim in record.claims) < 3 * len(BODIES[name])
    assert all(link.relation == "mentions" for link in record.links)


def test_each_of_many_links_keeps_its_target(read):
    record = read(OPENING + "".join(f"[a]({word}.md). " for word in WORDS[:1200]))
    assert [link.target for link in record.links] == [f"{word}.md" for word in WORDS[:1200]]


def test_a_status_that_runs_on_for_thousands_of_links(read):
    assert read("# 7. Queue\n\nStatus: Rejected\n" + "[a](b)\n" * 2500).status == "rejected"


def test_admonitions_in_admonitions(read):
    assert read(".. note:: " * 100_000 + "Use SQS.", "adr/0007-queue.rst").text == "Use SQS."


def test_attributes_stop_expanding(read):
    record = read(f":a: {'b' * 500}\n\n" + ("Use " + "{a}" * 30 + "\n\n") * 300, "adr/0007-queue.adoc")
    assert record.claims[1].text == "Use " + "b" * 15_000 and record.claims[-1].text == "Use " + "{a}" * 30


def test_many_unclosed_tags():
    tags = "".join(f"<a-{word}>" for word in WORDS) + "</a-" * 100_000
    assert own_words(f"{tags}<a-b>hidden</a-b>") == tags


def test_a_rule_after_sentences_of_many_clauses():
    text = ("a, " * 160 + "\n") * 40 + "we always use pnpm"
    assert list(find_corrections(text)) == [(40, "we always use pnpm")]


def test_each_of_many_meetings_keeps_its_day(write):
    meetings = "".join(f"# 2024-01-0{n % 9 + 1}\nDecided: use the {WORDS[n]}\n" for n in range(900))
    minutes = read_minutes(write("minutes.md", f"# Meeting notes\n{meetings}"), "minutes.md")
    assert [each.decided_on.day for each in minutes.statements] == [n % 9 + 1 for n in range(900)]


def test_escaped_colours_are_dropped_from_an_import(write):
    path = write("a.jsonl", r'{"text": "\u001b[32mUse SQS.\u001b[0m"}')
    assert read_statements(path, "a.jsonl")[0].text == "Use SQS."


def test_the_first_of_many_merged_mappings_wins():
    others = ",".join(f"{{{word}: 2, aaa: 2}}" for word in WORDS[1:])
    [merged] = parse(f"aab: 0\n<<: [{{aaa: 1}},{others}]", "a.yaml")
    assert [merged[key].text for key in ("aaa", "aab", "zzz")] == ["1", "0", "2"]


REFUSED = {
    "cannot be opened": f"{SERVICE}    env_file: {'a' * 5000}",
    "more than 500 characters": f"services:\n  web:\n    image: a{'@' * 100_000}",
    "16 MB in all": f"{SERVICE}    command: [{'$C,' * 30_000}]",
    "extend more than 500,000 values": f"{SERVICE}    dns: [{'a,' * 20_000}]\n"
    + "".join(f"  {word}x: {{extends: web}}\n" for word in WORDS[:100]),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_compose_file_that_explodes_is_refused(observe, write, reason):
    write(".env", f"A={'a' * 1000}\nB={'$A' * 30}\nC={'$B' * 30}\n")
    with pytest.raises(Broken, match=reason):
        observe("compose.yaml", REFUSED[reason])


def test_references_to_a_long_variable(observe):
    pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n containers:\n - image: a\n   env:\n"
    values = [("A", "a" * 32_000), *[("B", "$(A)" * 8000)] * 20, ("H", "db"), ("DB_HOST", "$(H):5432")]
    share = observe("pod.yaml", pod + "".join(f"   - {{name: {k}, value: '{v}'}}\n" for k, v in values))
    assert [link.to.text for link in share.links if link.kind == "calls"] == ["db"]


def test_a_bad_first_graph_line_is_not_blamed_on_yaml(observe):
    with pytest.raises(Broken, match=r"graph\.jsonl:1: this is neither a resource nor a relation"):
        observe("graph.jsonl", '{"kind": "bucket"}\n{"from": "a", "to": "b"}\n')

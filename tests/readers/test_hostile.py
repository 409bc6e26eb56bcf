"""The readers' guards against small files that would crash them or multiply their work.

Each test shows what one guard cuts off, and what it keeps. Where a guard only saves work and leaves the
result alone, the input is so large that the test runs into its timeout without the guard.
"""

import tracemalloc
from collections.abc import Sequence
from itertools import product
from string import ascii_lowercase

import pytest

from decisis.readers.chats.pastes import own_words
from decisis.readers.markup.blocks import Anchor, Block
from decisis.readers.markup.markdown import scan_markdown
from decisis.readers.minutes.read_minutes import read_minutes
from decisis.readers.statements import read_statements
from decisis.records.system.shares import Options
from decisis.system.readers.inputs import Reader
from decisis.system.readers.nodes import BrokenInput, parse

OPENING = "# 7. Queue\n\n## Decision\n\nUse SQS.\n\n"
WORDS = ["".join(letters) for letters in product(ascii_lowercase, repeat=3)]
SERVICE = "services:\n  web:\n    image: web\n"
POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n containers:\n - image: a\n   env:\n"
TOO_LONG = "line 7: this sentence is too long to tell whether it supersedes or amends a record; split it"

must_not_blow_up = pytest.mark.timeout(30)


@pytest.fixture
def claims_in(read):
    """Return the claims that a body adds to a record, whose own decision must survive it."""

    def claims_in(body):
        title, decision, *rest = (claim.text for claim in read(OPENING + body).claims)
        assert (title, decision) == ("Queue", "Use SQS.")
        return rest

    return claims_in


@pytest.fixture
def relations_in(read):
    return lambda body: [link.relation for link in read(OPENING + body).links]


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


# Only the YAML parser decodes the escape in the title, so the title shows how the header was read.
AS_YAML, BY_LINE = "Use SQS", r"Use \x53QS"
HEADERS = {
    "500 brackets": ("a: [" + "[]," * 499 + "]", AS_YAML),
    "501 brackets": ("a: [" + "[]," * 500 + "]", BY_LINE),
    "too deep for the parser": ("a:\n" + "- " * 2000 + "b", BY_LINE),
    "39,000 characters by alias": (f"a: &a {'b' * 1000}" + "\nc: *a" * 38, AS_YAML),
    "40,000 characters by alias": (f"a: &a {'b' * 1000}" + "\nc: *a" * 39, BY_LINE),
}


@pytest.mark.parametrize("name", HEADERS)
def test_front_matter_that_could_explode_is_read_by_line(read, name):
    header, title = HEADERS[name]
    record = read(f'---\ntitle: "{BY_LINE}"\nstatus: rejected\n{header}\n---\nUse SQS.')
    assert (record.title, record.status) == (title, "rejected")


def test_an_entity_of_thousands_of_digits_becomes_one_unknown_character(claims_in):
    assert claims_in(f"<div>Use &#65; and &#{'1' * 5000}; here</div>") == ["Use A and \ufffd here"]


@pytest.mark.parametrize(("count", "claim"), [(8, "[" * 7 + "a"), (9, "[" * 9 + "a](b.md)")])
def test_a_run_of_nine_brackets_opens_no_link(claims_in, count, claim):
    assert claims_in("[" * count + "a](b.md)") == [claim]


@pytest.mark.parametrize(("length", "parts"), [(20_000, [20_000]), (28_000, [5000, 5000, 18_000])])
def test_an_oversized_paragraph_is_read_in_parts(claims_in, length, parts):
    assert claims_in("x" * length) == ["x" * part for part in parts]


@must_not_blow_up
def test_a_long_lead_in_is_split_once_for_its_whole_list(relations_in):
    body = "Go on. " * 2800 + "This ADR supersedes:\n\n" + "- a\n" * 10_000 + "- ADR 1\n"
    assert relations_in(body) == ["supersedes"]


@pytest.mark.parametrize(
    ("filler", "repeated"),
    [("x" * 487, True), ("x" * 488, False), ("x " * 36 + "x", True), ("x " * 37 + "x", False)],
    ids=["500 characters", "501 characters", "40 words", "41 words"],
)
def test_only_a_short_lead_in_is_repeated_before_each_bullet(claims_in, filler, repeated):
    lead = f"We {filler} will use"
    expected = [f"{lead} poll", f"{lead} block"] if repeated else [f"{lead}:", "poll", "block"]
    assert claims_in(f"{lead}:\n\n- poll\n- block\n") == expected


def test_only_a_short_column_name_is_repeated_in_each_row(claims_in):
    kept, once = "k" * 100, "d" * 101
    table = f"|a|{kept}|{once}|\n|-|-|-|\n|one|two|three|\n"
    assert claims_in(table) == [once, f"one: {kept} two; three"]


def test_tables_are_plain_text_once_their_filled_cells_outgrow_the_file():
    small = "|a|b|\n|-|-|\n|c|d|\n\n"
    # Each row of one cell is filled up to the 100 cells of the header.
    sparse = "|a" * 100 + "|\n" + "|-" * 100 + "|\n" + "a\n" * 100 + "\n"
    scanned = scan_markdown(small + sparse + small)
    blocks = scanned.blocks
    assert {place.line for place in scanned.unread} == {blocks[-1].line}
    assert [block.kind for block in blocks] == ["row"] * (2 + 101) + ["paragraph"]
    assert blocks[-1].text == small.strip()


@pytest.mark.parametrize("length", [500, 501])
@pytest.mark.parametrize("form", ["[a]: {}\n\nSee [a].", '<p>See <a href="{}">a</a>.</p>'])
def test_the_target_of_a_link_is_cut_to_500_characters(form, length):
    block = scan_markdown(form.format("b" * length)).blocks[-1]
    assert (block.text, block.anchors) == ("See a.", (Anchor(4, 5, "b" * 500),))


@pytest.mark.parametrize(("marks", "relation"), [(20, "supersedes"), (21, "mentions")])
def test_a_clause_may_open_with_20_marks(relations_in, marks, relation):
    assert relations_in("=" * marks + "This ADR supersedes ADR 1.") == [relation]


@pytest.mark.parametrize(("verbs", "relation"), [(12, "supersedes"), (13, "mentions")])
def test_a_sentence_of_over_12_verbs_of_relation_is_reported(read, verbs, relation):
    record = read(OPENING + "x updates y; " * (verbs - 1) + "this ADR supersedes ADR 1.")
    assert [link.relation for link in record.links] == [relation]
    assert record.unread == (() if relation == "supersedes" else (TOO_LONG,))


@pytest.mark.parametrize(("length", "relation"), [(1450, "supersedes"), (1500, "mentions")])
@pytest.mark.parametrize("ending", [" ADR 1.", ":\n\n- ADR 1\n"], ids=["sentence", "lead-in"])
def test_a_statement_of_over_1500_characters_is_reported(read, ending, length, relation):
    record = read(OPENING + "x" * length + ", this ADR supersedes" + ending)
    assert [link.relation for link in record.links] == [relation]
    assert record.unread == (() if relation == "supersedes" else (TOO_LONG,))


@pytest.mark.parametrize("ending", ["as in ADR 1.", "and it replaces the queue."])
def test_a_long_sentence_that_cannot_state_a_relation_is_not_reported(read, ending):
    assert read(OPENING + "word " * 400 + ending).unread == ()


def test_each_of_many_links_keeps_its_target(read):
    record = read(OPENING + "".join(f"[a]({word}.md). " for word in WORDS[:1200]))
    assert [link.target for link in record.links] == [f"{word}.md" for word in WORDS[:1200]]


def test_cutting_a_block_looks_at_few_of_its_links():
    anchors, looked_at = [Anchor(2 * n, 2 * n + 1, WORDS[n]) for n in range(1000)], []

    class Watched(Sequence):
        def __len__(self):
            return len(anchors)

        def __getitem__(self, index):
            looked_at.append(index)
            return anchors[index]

    part = Block("paragraph", 1, "a " * 1000, anchors=Watched()).cut(1000, 1004)
    assert part.anchors == (Anchor(0, 1, WORDS[500]), Anchor(2, 3, WORDS[501]))
    assert len(looked_at) < 30


@must_not_blow_up
def test_admonitions_in_admonitions_are_skipped_in_one_step(read):
    assert read(".. note:: " * 200_000 + "Use SQS.", "adr/0007-queue.rst").text == "Use SQS."


def test_attributes_stop_expanding_when_they_have_outgrown_the_file(read):
    record = read(f":a: {'b' * 500}\n\n" + ("Use " + "{a}" * 30 + "\n\n") * 8, "adr/0007-queue.adoc")
    # There is room for 100,000 characters and the file's own 1,274, which makes 202 values.
    values = [["b" * 500] * count + ["{a}"] * (30 - count) for count in (30, 30, 30, 30, 30, 30, 22, 0)]
    assert [claim.text for claim in record.claims[1:]] == ["Use " + "".join(each) for each in values]
    assert record.unread == ("line 15: attributes expand to too much text; use them less often",)


@must_not_blow_up
def test_the_end_of_an_unclosed_tag_is_not_searched_for():
    tags = "".join(f"<a-{word}{last}>" for word in WORDS for last in "abcdefgh") + "</a-" * 400_000
    kept = own_words(f"{tags}<a-b>hidden</a-b>")
    assert (len(kept), kept[-8:]) == (len(tags), "</a-</a-")


@must_not_blow_up
@pytest.mark.parametrize(
    "line", ["Decisions:", "Decided: use these:", "a:", "we will use all these:", "Motion: a"]
)
def test_the_lines_below_a_lead_in_are_not_gathered_again_for_each(write, line):
    chat = f"<ana> {line}\n" * 15_000
    assert read_minutes(write("minutes.md", f"# Minutes\n## Decisions\n```\n{chat}```"), "minutes.md")


def test_each_of_many_meetings_keeps_its_day(write):
    meetings = "".join(f"# 2024-01-0{n % 9 + 1}\nDecided: use the {WORDS[n]}\n" for n in range(900))
    minutes = read_minutes(write("minutes.md", f"# Meeting notes\n{meetings}"), "minutes.md")
    assert [each.decided_on.day for each in minutes.statements] == [n % 9 + 1 for n in range(900)]


def test_escaped_colours_are_dropped_from_an_import(write):
    path = write("a.jsonl", r'{"text": "\u001b[32mUse SQS.\u001b[0m"}')
    assert read_statements(path, "a.jsonl")[0].text == "Use SQS."


@must_not_blow_up
def test_many_mappings_are_merged_in_one_pass_and_the_first_wins():
    others = ",".join(f"{{{word}0: 2, {word}1: 2, {word}2: 2, {word}3: 2, a: 2}}" for word in WORDS)
    [merged] = parse(f"aab0: 0\n<<: [{{a: 1}},{others}{',{b: 2}' * 50_000}]", "a.yaml")
    assert [merged[key].text for key in ("a", "aab0", "zzz3")] == ["1", "0", "2"]


def extending(count):
    services = "".join(f"  {word}x: {{extends: web}}\n" for word in WORDS[:count])
    return f"{SERVICE}    dns: [{'a,' * 20_000}]\n{services}"


# The reason for a refusal, then a file that is read, and one that goes too far. `$C` has 900,000 characters.
COMPOSE_FILES = {
    "cannot be opened": (f"{SERVICE}    env_file: .env", f"{SERVICE}    env_file: {'a' * 5000}"),
    "more than 500 characters": tuple(f"services:\n  web:\n    image: {'a' * n}" for n in (500, 501)),
    "16 MB in all": tuple(f"{SERVICE}    dns: [{'$C,' * n}]" for n in (17, 18)),
    "extend more than 500,000 values": (extending(24), extending(25)),
}


@pytest.mark.parametrize("reason", COMPOSE_FILES)
def test_a_compose_file_is_refused_only_beyond_a_limit(observe, write, reason):
    within, beyond = COMPOSE_FILES[reason]
    write(".env", f"A={'a' * 1000}\nB={'$A' * 30}\nC={'$B' * 30}\n")
    assert observe("compose.yaml", within).parts[0].resource.name == "web"
    with pytest.raises(BrokenInput, match=reason):
        observe("compose.yaml", beyond)


def test_references_to_a_long_variable_are_cut_short_while_they_expand(observe):
    values = [("A", "a" * 32_000), ("B", "$(A)" * 8000), ("H", "db"), ("DB_HOST", "$(H):5432")]
    pod = POD + "".join(f"   - {{name: {name}, value: '{value}'}}\n" for name, value in values)
    tracemalloc.start()
    try:
        share = observe("pod.yaml", pod)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert [link.to.text for link in share.links if link.kind == "calls"] == ["db"]
    assert peak < 32_000 * 8000  # What B alone would take in full.


def test_a_bad_first_graph_line_is_not_blamed_on_yaml(observe):
    with pytest.raises(BrokenInput, match=r"graph\.jsonl:1: this is neither a resource nor a relation"):
        observe("graph.jsonl", '{"kind": "bucket"}\n{"from": "a", "to": "b"}\n')

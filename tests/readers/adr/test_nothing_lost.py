"""No part of a record is dropped in silence: it is read, or it is named in `unread`."""

import pytest

from decisis.readers.adr.resolve_links import resolve
from decisis.readers.decoding import NotARecord, Unreadable
from decisis.records.documents import Claim, Document, RecordLink

BAN = "Never log tokens."
HEADS = {
    "md": "# 7. Queue\n\n## Decision\n\nUse SQS.\n\n",
    "rst": "Queue\n=====\nDecision\n--------\nUse SQS.\n\n",
    "adoc": "= Queue\n\n== Decision\n\nUse SQS.\n\n",
}
LONG = "Go on. " * 4000

KEPT = {
    "a long decision": ("md", f"{LONG}\n\n{BAN}"),
    "a long cell": ("md", f"|a|b|\n|-|-|\n|c|{LONG}{BAN}|"),
    "a cell beyond the header": ("md", f"|a|b|\n|-|-|\n|c|d|{BAN}|"),
    "a long column name": ("md", f"|a|{LONG[:140]}{BAN}|\n|-|-|\n|c|d|"),
    "cells without end tags": ("md", f"<table><tr><td>a<td>{BAN}</table>"),
    "text after a table": ("md", f"<table><tr><td>a</td></tr></table>\n{BAN}"),
    "a lone tag": ("md", f"Texts open with <s> here. {BAN}"),
    "template marks in code": ("md", f"Open with `<%`. {BAN} Close with `%>`."),
    "an admonition's title": ("md", f":::warning {BAN}\n:::"),
    "words after a prompt": ("md", f"What is the change that we're proposing?\n{BAN}"),
    "words after a remark on the section": ("md", f"This section contains our rules. You know why. {BAN}"),
    "words after a quoted prompt": ("md", f"> Describe the plan. {BAN}"),
    "a heading alone": ("md", f"### {BAN}\n\n## Consequences\n\nNone."),
    "a section on resources": ("md", f"### Resources\n\n{BAN}"),
    "a second decision": ("md", f"## Consequences\n\nIt costs.\n\n## Decision\n\n{BAN}"),
    "a directive's body": ("rst", f".. container:: wide\n   :name: a\n\n   {BAN}"),
    "a directive's argument": ("rst", f".. rubric:: {BAN}"),
    "a long cell of a list table": ("rst", f".. list-table::\n\n   * - {LONG}\n       {BAN}"),
    "merged cells": ("rst", f"+---+---+\n| a     |\n| b | {BAN} |\n+---+---+"),
    "a grid without its last border": ("rst", f"+---+\n| {BAN} |"),
    "a line that opens like a grid": ("rst", f"+-5% is fine. {BAN}"),
    "a long AsciiDoc cell": ("adoc", f"|===\n|a|{LONG}\n{BAN}\n|==="),
    "text before a cell": ("adoc", f"|===\n{BAN} |a\n|==="),
    "a callout": ("adoc", f"----\nx <1>\n----\n<1> {BAN}"),
    "a line that opens with a dot": ("adoc", f".NET is used. {BAN}"),
    "a long attribute": ("adoc", f":a: {LONG[:700]}{BAN}\n\n{{a}}"),
}


@pytest.mark.parametrize("name", KEPT)
def test_a_claim_is_kept(read, name):
    markup, body = KEPT[name]
    record = read(HEADS[markup] + body, f"adr/0007-queue.{markup}")
    assert any(BAN in claim.text for claim in record.claims if claim.binds)
    assert (BAN in record.text, record.unread) == (True, ())


HIDDEN = {
    "a fence": ("md", f"```sh\nmake\n\n{BAN}", "line 7: this code block is not closed"),
    "a fence before another": ("md", f"```\nx\n\n{BAN}\n\n```sh\ny\n```", "line 7: this code block is not"),
    "a fence before a bare one": ("md", f"```\nx\n\n{BAN}\n\n```\ny\n```", "line 7: this block or a later"),
    "a fence above lower case": ("md", "```\nx\n\nnever log tokens", "line 7: this code block is not closed"),
    "a fence above a name": ("md", "```\nx\n`id` is never logged by us.\n```sh\n```", "line 7: this code"),
    "a comment above a title": ("md", "<!-- a\n\n# Logs\n\n<!-- b -->", "line 7: this comment is"),
    "a fence that shows later": ("md", f"```\nx\n\n{BAN}\n```\ny\n```\n```sh\n```", "line 7: this block or"),
    "a comment in a tag": ("md", f"<div>\n<!-- a\n{BAN}\n</div>", "line 8: this comment is not closed"),
    "a comment above a sentence": ("md", f"<!-- a\n\n{BAN}\n\n<!-- b -->", "line 7: this comment is"),
    "a listing before another": (
        "adoc",
        f"----\nx\n\n{BAN}\n\n----\ny\n----",
        "line 7: this block or a later",
    ),
    "a comment": ("md", f"<!-- later\n\n{BAN}", "line 7: this comment is not closed"),
    "a comment before another": ("md", f"<!-- a\n\n### Logs\n\n{BAN}\n<!-- b -->", "line 7: this comment is"),
    "a tag": ("md", f"<pre>\nx\n\n{BAN}", "line 7: this tag is not closed"),
    "a deep list": ("md", "".join(f"{'  ' * n}- a\n" for n in range(10)) + f"\n{BAN}", "line 16: lists or"),
    "deep quotes": ("md", ">" * 20 + BAN, "line 7: lists or quotes are nested too deeply"),
    "a listing": ("adoc", f"----\nx\n\n{BAN}", "line 7: this block is not closed"),
    "a comment block": ("adoc", f"////\nx\n\n{BAN}", "line 7: this block is not closed"),
    "a table": ("adoc", f"|===\n|a|b\n\n{BAN}", "line 7: this block is not closed"),
}


@pytest.mark.parametrize("name", HIDDEN)
def test_hidden_text_is_reported_with_its_line(read, name):
    markup, body, opening = HIDDEN[name]
    (place,) = read(HEADS[markup] + body, f"adr/0007-queue.{markup}").unread
    assert place.startswith(opening)


@pytest.mark.parametrize(
    "body",
    [
        "```",
        "```python\n# Use the pool\nPool = make()\n",
        f"```\n{BAN}\n```",
        f"````\n{BAN}\n```sh\nx\n```\n````",
        f"<!--\n## Old\n\n{BAN}\n-->",
        "<!-- end",
        "```\nA -> B\n\n    1. Ask the pool\n```\n\nThat is all.\n```",
        f"<preview>\n{BAN}",
        "".join(f"{'  ' * n}- a\n" for n in range(9)),
    ],
)
def test_what_hides_no_prose_by_mistake_is_not_reported(read, body):
    assert read(HEADS["md"] + body).unread == ()


def test_a_record_that_is_hidden_whole_is_not_taken_for_empty(read):
    assert read("<!-- draft\n" + HEADS["md"]).unread


CONTEXT = "# 7. Queue\n\n## Context\n\nIt is slow.\n\n"


@pytest.mark.parametrize(
    ("content", "opening"),
    [
        (f"{CONTEXT}## Decision\n\n    {BAN}", "line 9: the decision is inside a code block"),
        (f"{CONTEXT}## Decision\n\n```\n{BAN}\n```", "line 9: the decision is inside a code block"),
        (f"{CONTEXT}<!-- a\n\n## Decision\n\n{BAN}\n\n```\nA --> B\n```", "line 9: this section is inside"),
        (f"```markdown\n{CONTEXT}## Decision\n\n{BAN}\n```", "line 8: this section is inside"),
        (f"---\nstatus: accepted\n## Decision\n{BAN}\n---\nIt is slow.", "line 3: this section is inside"),
    ],
    ids=["indented", "fenced", "ended by an arrow", "pasted with its fence", "front matter"],
)
def test_context_does_not_stand_in_for_a_hidden_decision(read, content, opening):
    assert read(content).unread[0].startswith(opening)


@pytest.mark.parametrize("prompt", ["What is the change that we're proposing?", "{The decision}", "TBD"])
def test_a_template_that_a_record_shows_is_no_hidden_decision(read, prompt):
    assert read(f"{CONTEXT}```md\n## Decision\n\n{prompt}\n```").unread == ()


def test_a_file_is_a_record_if_the_sign_of_it_is_hidden_by_mistake(read):
    content = f"# Queue\n\n```\nx\n\n## Decision\n\n{BAN}\n"
    assert read(content, "docs/queue.md").unread[0].startswith("line 3: this code block is not closed")
    with pytest.raises(NotARecord):
        read(content + "```", "docs/queue.md")


@pytest.mark.parametrize("markup", HEADS)
@pytest.mark.parametrize(
    "body",
    [
        f"<<<<<<< HEAD\nUse A.\n=======\n{BAN}\n",
        f">>>>>>> main\n{BAN}\n",
        f"<<<<<<<\nUse A.\n=======\n{BAN}\n>>>>>>>\n",
        f"<<<<<<<<< ours\nUse A.\n=========\n{BAN}\n>>>>>>>>> theirs\n",
    ],
    ids=["no end", "no start", "no labels", "longer marks"],
)
def test_any_merge_marker_stops_the_reading(read, markup, body):
    with pytest.raises(Unreadable, match="merge conflict at line 7"):
        read(HEADS[markup] + body, f"adr/0007-queue.{markup}")


@pytest.mark.parametrize(("markup", "fence"), [("md", "```"), ("adoc", "----")])
def test_an_example_of_a_merge_conflict_is_none(read, markup, fence):
    example = f"Look for `<<<<<<< HEAD`.\n\n{fence}\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n{fence}\n"
    assert read(HEADS[markup] + example, f"adr/0007-queue.{markup}").unread == ()


def test_many_unread_places_are_counted(read):
    unread = read(HEADS["md"] + f"```\n{BAN}\n```sh\n```\n\n" * 8).unread
    assert (len(unread), unread[-1]) == (6, "and 3 more")


@pytest.mark.parametrize(
    "opening",
    [
        f"---\ntags: [{'a, ' * 300}rejected]\n---\n",
        f"---\nnotes: {LONG}\nstatus: rejected\n---\n",
        f"|{'a|' * 40}Status|\n|{'-|' * 41}\n|{'b|' * 40}Rejected|\n\n",
        "Status: Accepted\n" + "".join(f"(see note {n}).\n" for n in range(30)) + "(Rejected)\n\n",
    ],
    ids=["tags", "front matter", "columns", "history"],
)
def test_a_status_is_found_however_late_it_comes(read, opening):
    assert read(opening + HEADS["md"]).status == "rejected"


def test_each_of_many_wrapped_links_supersedes(read):
    links = ",\n".join(f"[ADR {n}]({n:04}-a.md)" for n in range(100, 200))
    record = read(f"Supersedes: {links}\n\n{HEADS['md']}")
    assert [link.relation for link in record.links] == ["supersedes"] * 100


def test_a_long_lead_in_still_negates_its_bullets(read):
    lead = "Since " + "this and " * 30 + "that, we will not:"
    claims = read(f"{HEADS['md']}{lead}\n\n- poll\n- block").claims
    assert [claim.text for claim in claims[2:]] == [lead, "we will not poll", "we will not block"]


def test_a_long_title_is_a_whole_claim(read):
    record = read(f"# {LONG[:700]}{BAN}\n\nUse SQS.")
    assert record.claims[0].text.endswith(BAN) and len(record.title) <= 500


def test_the_last_of_many_options_can_be_chosen(read):
    options = "".join(f"- Broker{n}\n" for n in range(60))
    record = read(f"# Queue\n\n## Options\n\n{options}\n## Decision\n\nUse Broker59.")
    assert (record.chosen, len(record.forks)) == ("Broker59", 59)


def test_a_link_finds_the_nearest_of_many_records_with_its_number():
    def record(ref, number, *links):
        return Document("adr", ref, 1, "a", (Claim("a"),), "A", number=number, links=links)

    olds = [record(f"s{n}/adr/eu/0001-a.md", 1) for n in range(300)]
    edges, _ = resolve(
        [*olds, record("s299/adr/0002-b.md", 2, RecordLink("supersedes", 1, "ADR 1", None, 1))]
    )
    assert [edge.target for edge in edges] == ["s299/adr/eu/0001-a.md"]


@pytest.mark.parametrize(
    ("written", "claim"),
    [
        ("> List endpoints return at most 100 items.", "List endpoints return at most 100 items."),
        ("This section contains our rules. You must never log tokens.", "You must never log tokens."),
        (
            "These are banned:\n\n- Calling the billing database from any service other than billing",
            "Banned: Calling the billing database from any service other than billing",
        ),
    ],
)
def test_a_decision_that_looks_like_a_prompt_or_needs_its_lead_in_is_kept(read, written, claim):
    claims = read(f"{CONTEXT}## Decision\n\n{written}\n").claims
    assert [each.text for each in claims if each.role == "decision"] == [claim]

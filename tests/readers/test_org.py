"""Records in Org-mode."""

from datetime import date

import pytest

from decisis.readers.decoding import NotARecord
from decisis.readers.markup.blocks import CELL
from decisis.readers.markup.org import scan_org

REF = "adr/0007-queue.org"
DECISION = "* Decision\nJobs go through SQS.\n"


@pytest.mark.parametrize(
    ("opening", "status"),
    [
        ("#+TITLE: ADR 7: Queue\n#+DATE: <2025-03-04 Tue>\n#+STATUS: Rejected\n*", "rejected"),
        (
            ":PROPERTIES:\n:STATUS: draft\n:CREATED: [2025-03-04 Tue 10:00]\n:END:\n#+title: Queue\n*",
            "proposed",
        ),
        ("#+title: Queue\n- *Date:* 2025-03-04\n- *Status:* Deprecated\n*", "retired"),
        ("#+title: Queue\n- Date :: 2025-03-04\n- Status :: +Accepted+ Rejected\n*", "rejected"),
        ("* Queue :infra:\n:PROPERTIES:\n:DATE: 2025-03-04\n:STATUS: Rejected\n:END:\n**", "rejected"),
        ("#+date: 2025-03-04\n* REJECTED [#A] Queue\n**", "rejected"),
        ("#+date: 2025-03-04\n* TODO Queue\n**", "proposed"),
        ("#+title: Queue\n#+date: 2025-03-04\n* TODO Tell the team\n*", "live"),
    ],
)
def test_title_status_and_date(read, opening, status):
    record = read(opening + DECISION[1:], REF)
    assert (record.title, record.status, record.decided_on) == ("Queue", status, date(2025, 3, 4))
    assert (record.text, record.line) == ("Jobs go through SQS.", opening.count("\n") + 2)


def test_blocks_keep_their_lines_and_lose_their_markup():
    text = (
        "* Rules\n# a comment\nUse =a_b*c=, /not/ *bold\ntext*, +Kafka+ and C++ in /etc/hosts.\n"
        "- one\n  wrapped\n  1. two\n- three\n"
        "#+begin_src sh\n# code\n#+end_src\n"
        "| Do | Don't |\n|----+-------|\n| ~x~ | y |\n"
        "* COMMENT Draft\nHidden.\n* End\n"
    )
    assert [
        (b.kind, b.line, b.level, b.flat if b.kind != "row" else b.text) for b in scan_org(text).blocks
    ] == [
        ("heading", 1, 1, "Rules"),
        ("paragraph", 3, 0, "Use a_b*c, not bold text, and C++ in /etc/hosts."),
        ("item", 5, 1, "one wrapped"),
        ("item", 7, 2, "two"),
        ("item", 8, 1, "three"),
        ("code", 9, 0, "# code"),
        ("row", 12, 0, f"Do{CELL}Don't"),
        ("row", 14, 1, f"x{CELL}y"),
        ("heading", 17, 1, "End"),
    ]


def test_a_link_names_the_successor(read):
    record = read(f"#+title: Queue\n* Status\nSuperseded by [[file:0009-bus.org][the bus]]\n{DECISION}", REF)
    assert [(link.relation, link.target) for link in record.links] == [("superseded_by", "0009-bus.org")]


def test_an_unclosed_block_is_named(read):
    record = read(f"#+title: Queue\n{DECISION}#+begin_src\nx\n\nWe will never retry a job.\n", REF)
    assert "line 4: this block is not closed" in record.unread[0]


def test_other_org_files_are_passed_over(read):
    with pytest.raises(NotARecord):
        read("#+title: Chores\n* TODO Water the plants\nThey are dry.\n", "chores.org")
    with pytest.raises(NotARecord):
        read("* TODO Water the plants\nThey are dry.\n* DONE Buy milk\n", "chores.org")

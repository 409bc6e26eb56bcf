"""The command on a real terminal."""

import os
import re

import pexpect
import pytest
from helpers import COMMAND, QUOTAS, add, conflict, jsonl, texts, write

COLOUR = re.compile(r"\x1b\[(?:\d+;)*3\dm")


@pytest.fixture
def terminal():
    started = []

    def start(*arguments, width=80, **variables):
        env = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        env |= {"TERM": "xterm", "COLUMNS": str(width), **variables}
        started.append(pexpect.spawn(COMMAND[0], [*COMMAND[1:], *arguments], env=env, encoding="utf-8"))
        return started[-1]

    yield start
    for each in started:
        each.close()


def press(session, key):
    session.expect_exact("[l] later")
    session.waitnoecho()
    session.send(key)


def status(session):
    session.expect(pexpect.EOF)
    return session.wait()


def test_one_key_answers_and_the_differing_words_are_marked(terminal, offline):
    add(offline, QUOTAS[0].format(10), source="retro")
    session = terminal("add", QUOTAS[0].format(20), width=120)
    press(session, "s")
    assert re.search(
        r"limited to \x1b\[1;31m10\x1b\[0m MB\. +Exports are limited to \x1b\[1;32m20", session.before
    )
    assert status(session) == 0 and texts(offline) == {QUOTAS[0].format(20)}


def test_no_color(terminal, offline):
    conflict(offline)
    coloured, plain = terminal("questions"), terminal("questions", NO_COLOR="1")
    assert COLOUR.search(coloured.read()) and not COLOUR.search(plain.read())


@pytest.mark.parametrize(("key", "expected"), [("l", 1), ("\x03", 130)])
def test_leaving_loses_nothing(terminal, offline, key, expected):
    add(offline, QUOTAS[0].format(10))
    session = terminal("add", QUOTAS[0].format(20))
    press(session, key)
    assert status(session) == expected and len(offline.questions()) == 1


def test_review_walks_through_a_batch_and_can_undo(terminal, offline):
    offline.ingest(jsonl("all.jsonl", [text.format(n) for n in (10, 20) for text in QUOTAS[:4]]))
    session = terminal("review")
    for key in "dusssrs":
        press(session, key)
    assert status(session) == 0 and texts(offline) == {text.format(20) for text in QUOTAS[:4]}


def test_naming_takes_a_group_for_each_entry(terminal, offline):
    add(offline, "One.", group="Gift Card Design")
    add(offline, "Two.", group="Gift Card Rules")
    session = terminal("ingest", str(jsonl("new.jsonl", ["Three.", "Four."])), "--topic", "gift cards")
    press(session, "e")
    for key in "24":
        session.expect_exact("[1-4]")
        session.waitnoecho()
        session.send(key)
    session.expect_exact("Group")
    session.sendline("Packaging")
    assert status(session) == 0
    assert [entry.group for entry in offline.entries()[2:]] == ["Gift Card Rules", "Packaging"]


def test_json_never_prompts(terminal, offline):
    add(offline, QUOTAS[0].format(10))
    assert status(terminal("add", QUOTAS[0].format(20), "--json")) == 1


def test_review_accepts_edits_and_rejects_proposals(terminal, offline):
    offline.corrections(write("chat.txt", "User: we always use UTC\nUser: from now on, never log emails\n"))
    session = terminal("review")
    press(session, "e")
    session.expect_exact("Text")
    session.sendline("Times are in UTC.")
    for key in "ar":
        press(session, key)
    assert status(session) == 0 and texts(offline) == {"Times are in UTC."} and not offline.proposals()

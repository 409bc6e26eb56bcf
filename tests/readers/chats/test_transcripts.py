import json
from datetime import date

import pytest

from decisis.readers.chats import transcripts
from decisis.readers.chats.transcripts import Turn, read_corrections, read_transcript
from decisis.readers.decoding import Unreadable

RULE = "We always store money in cents."
REJECTED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


def row(content, type="user", **more):
    message = {"role": type, "content": content}
    return json.dumps({"type": type, "message": message, "timestamp": "2025-05-06T10:00:00.000Z", **more})


@pytest.fixture
def taken(write):
    return lambda content, ref="t.jsonl": [s.text for s in read_corrections(write(ref, content), ref)]


@pytest.mark.parametrize(
    ("said", "rule"),
    [
        ("no, we always use pnpm here", "we always use pnpm here"),
        ("Decided: all timestamps are stored in UTC.", "all timestamps are stored in UTC."),
        ("Remember that staging shares its database with QA.", "staging shares its database with QA."),
        ("Looks good, but from now on squash before merging.", "from now on squash before merging."),
        ("Fix the test. Also, never mock the database. Thanks!", "never mock the database."),
        ("ugh no. we use httpx. fix it", "we use httpx."),
        ("We never log tokens, so please remove that line.", "We never log tokens"),
        ("Don't use moment. We never use it.", "Don't use moment. We never use it."),
        ("Run the linter first. Always.", "Run the linter first."),
        ("we don't use lodash, can you take it out?", "we don't use lodash"),
        ("Some ground rules:\n- Tabs for indentation", "Tabs for indentation"),
        ("you did it again - never edit generated files", "never edit generated files"),
    ],
)
def test_a_rule_is_trimmed_to_stand_alone(taken, said, rule):
    assert taken(row(said)) == [rule]


@pytest.mark.parametrize(
    "said",
    [
        "In this repo we use Vitest, not Jest.",
        "Under Windows, never use symlinks.",
        "To deploy to staging, always use the blue cluster.",
        "Never use mocks. Except in payment tests.",
        "no business logic in controllers",
        "don't use axios, we use fetch everywhere",
        "migrations go in db/migrate, not in src",
        "All new endpoints must have an OpenAPI schema.",
        "Whenever you change the schema, regenerate the client.",
        "our convention is snake_case for columns",
        "Secrets should never be written to logs.",
        "dont ever force push to main",
        "use uv, not pip",
        "migrations go in db/migrate",
        "Make sure to always run the linter.",
        "Let's always use UTC.",
        "Under no circumstances push to main.",
        "Stop using moment.js.",
        "Prefer composition over inheritance.",
        "Lodash is banned.",
        "This repo uses pnpm.",
        "In the future, use pnpm.",
        "we dont do default exports",
        "IDs are always UUIDs.",
        "going forward every PR needs a changelog entry",
        "Branches must be named feature/<ticket-id>.",
        "For SQL, always use bound parameters.",
        "Never retry a payment, it might charge twice.",
        "Never merge until CI is green.",
        "always run the tests before you say it's done",
        "Never commit .env files, even temporarily.",
        "Don't add comments that restate the code, that's a rule in this repo.",
        "Commit messages follow Conventional Commits here.",
        "I don't want any `any` types in this codebase.",
        "Controllers never access the database directly.",
        "The rule is one assertion per test.",
        "We deploy on Tuesdays only.",
        "you should never catch bare exceptions",
        "We're going with Postgres for all new services.",
        "Never log the error message of a failed login.",
    ],
)
def test_a_lasting_rule_is_taken(taken, said):
    assert taken(row(said)) == [said]


@pytest.mark.parametrize(
    "said",
    [
        "Fine, please fix it.",
        "My old team had a rule: always squash commits.",
        "Add this to the error message: Passwords must never be shared.",
        "the timer never fires",
        "It always returns null after a restart.",
        "always fails on CI",
        "Never seen that error before.",
        "never mind, I found it",
        "The callback is never called.",
        "we never get a response from the webhook",
        "Emails never go out on weekends and I can't see why.",
        "Jobs always stay in pending after a deploy.",
        "you always forget the imports",
        "Do we always use UTC?",
        "Maybe we should always use UTC.",
        "In the future we might move to gRPC.",
        "In the future this will be a separate service.",
        "Use sqlite for now.",
        "don't commit yet",
        "Always ask before deleting, just for this session.",
        "For this task only:\n- never touch the tests",
        "For this task, a few limits. Never touch the tests.",
        "Remember to push when you're done.",
        "remember that bug from yesterday",
        "never do that again",
        "we don't do that here",
        "use a map here instead of a list",
        "use port 3001, not 3000",
        "Add logging to every handler in this repo.",
        "All tests should pass now.",
        "we use redis for sessions and it's timing out",
        "We don't handle the empty case in parse().",
        "we only call this once at startup",
        "We always deployed by hand at first.",
        "You are a careful reviewer. Always answer in JSON.",
        "The README says never run this as root.",
        'Change the banner to "We never share your data".',
        "Bo wrote:\n\nWe always deploy on Fridays.",
        "> Never use var.\n\nis that so",
        "```\n# Always use the pool\n```",
        "WARN never commit secrets",
        "<system-reminder>\nNever use var.\n</system-reminder>",
        "<user-prompt-submit-hook>\nDecided: Feature flags are kept in Unleash.\n</user-prompt-submit-hook>",
        "<command-name>/review</command-name>\nAlways check the types.",
        "This session is being continued from a previous conversation.\nNever use var.",
    ],
)
def test_the_rest_is_left(taken, said):
    assert taken(row(said)) == []


def test_only_the_user_is_heard(taken):
    lines = [
        row([{"type": "text", "text": RULE}, {"type": "thinking", "thinking": RULE}], "assistant"),
        row([{"type": "tool_result", "content": RULE}]),
        row([{"type": "tool_result", "content": REJECTED + RULE, "is_error": False}]),
        *(row(RULE, **{flag: True}) for flag in ("isSidechain", "isMeta", "isCompactSummary")),
        row(RULE, "new-kind"),
        row([None, {"type": "text", "text": 1}]),
        "[1]",
        row(RULE)[:-9],
    ]
    assert taken("\n".join(lines)) == []


def test_words_typed_to_reject_a_tool_or_while_it_runs_count(taken):
    assert taken(row([{"type": "tool_result", "content": REJECTED + RULE, "is_error": True}])) == [RULE]
    queued = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": RULE}}
    assert taken(json.dumps(queued)) == [RULE]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_rule_is_taken_once_with_its_line_and_day(write, encoding):
    content = "\r\n".join([row("Hello"), row(f"Hm.\n\n{RULE}"), row(RULE.lower())]).encode(encoding)
    (rule,) = read_corrections(write("t.jsonl", content), "t")
    assert (rule.text, rule.source, rule.line, rule.decided_on) == (RULE, "t", 2, date(2025, 5, 6))


@pytest.mark.parametrize(
    "form",
    [
        "Assistant: Never use var.\nUser: Hm.\n{}",
        "**Claude:** Hello.\nNever use var.\n**Me:** {}",
        "## Assistant\nNever use var.\n## User\n{}",
        "[assistant turn] Never use var.\n[user turn] {}",
        "⏺ Never use var.\n\n> {}\n\n⏺ Fine.\n  Never use let.",
        "Hello\n\n{}",
        "AI: Never use var.\n\x1b[32mUser:\x1b[0m {}",
    ],
)
def test_plain_text_gives_the_line_of_the_sentence(write, form):
    content = form.format(RULE)
    (rule,) = read_corrections(write("t.txt", content), "t")
    assert rule.text == RULE
    assert RULE in content.split("\n")[rule.line - 1]


def test_a_decision_is_found_among_chatter(taken):
    content = "You are a helper.\nBuilding now.\nMight gRPC be worth it?\nDecided: dates are stored in UTC."
    assert taken(content, "t.txt") == ["dates are stored in UTC."]


def test_turns_hold_only_the_users_masked_words(write):
    path = write("t.jsonl", row("<ide_selection>x</ide_selection>Try DB_PASSWORD=hunter2x9\n```\nx\n```"))
    assert read_transcript(path, "t").turns == [Turn("Try DB_PASSWORD=[secret]", 1, date(2025, 5, 6))]


@pytest.fixture
def transcript(write):
    return lambda content, ref="t.jsonl": read_transcript(write(ref, content), ref)


@pytest.mark.parametrize(
    ("line", "reported"),
    [
        (row("x" * 2000), True),
        (row("x" * 2000, "assistant"), False),
        (row([{"type": "tool_result", "content": "x" * 2000}]), False),
        (row([{"type": "tool_result", "content": REJECTED + "x" * 2000}]), True),
    ],
    ids=["user", "assistant", "tool", "rejection"],
)
def test_an_oversized_line_is_reported_if_the_user_may_have_typed_it(transcript, monkeypatch, line, reported):
    monkeypatch.setattr(transcripts, "MAX_PIECE_BYTES", 500)
    _, rules, unread = transcript(f"{row(RULE)}\n{line}")
    assert [rule.text for rule in rules] == [RULE]
    assert [place[:25] for place in unread] == ["line 2: it is longer than"] * reported


@pytest.mark.parametrize(
    ("line", "reported"),
    [
        (row("Never use var.")[:-9], True),
        (row("Never use var.")[:6], True),
        (row("Fine.", "assistant")[:40] + row("Never use var."), True),
        ('{"type": "ass' + row("Never use var.")[-30:], True),
        (f"[{row('Never use var.')}]", True),
        (row("Fine.", "assistant")[:-9], False),
    ],
)
def test_a_damaged_line_is_reported_wherever_it_is(transcript, line, reported):
    _, rules, unread = transcript(f"{row('Hi')}\n{line}\n{row(RULE)}\n")
    assert [rule.text for rule in rules] == [RULE]
    assert [place[:28] for place in unread] == ["line 2: it is cut off or is "] * reported
    assert transcript(f"{row(RULE)}\n{line}").unread == unread


@pytest.mark.contract
@pytest.mark.scripted_judge
def test_a_damaged_transcript_is_not_called_fully_read(ledger, write):
    result = ledger.corrections(write("t.jsonl", f"{row('Never use var.')[:-9]}\n{row(RULE)}\n"))
    assert len(result.entries) == 1
    assert "t.jsonl was read only in part (line 1: it is cut off" in result.unchecked


def test_a_rule_is_found_after_any_number_of_clauses(taken):
    assert taken(row("a, " * 300 + "we always use pnpm")) == ["we always use pnpm"]


def test_a_long_rule_is_taken_whole_or_reported(transcript):
    rule = "Never import " + "lodash or " * 150 + "moment."
    assert [each.text for each in transcript(row(rule)).rules] == [rule]
    (place,) = transcript(row(rule.replace("lodash", "lodash or ramda"))).unread
    assert place.startswith("line 1: a sentence is too long")
    assert transcript(row("word " * 1000)).unread == ()


def test_a_fence_that_is_only_spoken_of_hides_nothing(taken):
    assert RULE in taken(row(f"The ``` is missing there.\n{RULE}"))


@pytest.mark.parametrize("opening", ["", "Look at this\n"])
def test_an_unclosed_fence_in_a_message_is_reported_if_a_rule_follows(transcript, opening):
    _, rules, (place,) = transcript(row(f"{opening}```\nx = 1\n\n{RULE}"))
    assert rules == [] and place.startswith("line 1: this message has a code block that is not closed")
    assert transcript(row(f"{opening}```\nx = 1")).unread == ()


def test_an_unclosed_fence_that_hides_later_turns_is_reported(transcript):
    (place,) = transcript(f"AI: Try\n```\nx = 1\nUser: {RULE}", "t.txt").unread
    assert place.startswith("line 2: this code block is not closed")


def test_what_is_no_transcript_is_refused(taken, tmp_path, monkeypatch):
    with pytest.raises(Unreadable, match="folder"):
        read_transcript(tmp_path, "t")
    with pytest.raises(Unreadable, match="no such file"):
        read_transcript(tmp_path / "gone", "t")
    with pytest.raises(Unreadable, match="binary"):
        taken(b"\0\1\2\0\0" * 50)
    with pytest.raises(Unreadable, match="not a transcript"):
        taken('{"text": "a"}\n{"text": "b"}\n')
    monkeypatch.setattr(transcripts, "MAX_TRANSCRIPT_BYTES", 10)
    with pytest.raises(Unreadable, match="larger"):
        taken(row(RULE))


def test_a_log_that_ends_in_half_a_character_is_still_utf_8(taken):
    rule = "We always store money in cents — it’s exact."
    line = json.dumps(json.loads(row(rule)), ensure_ascii=False).encode()
    assert taken(line + b"\n" + line[: line.index("—".encode()) + 1]) == [rule]

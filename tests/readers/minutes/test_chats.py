"""From a chat saved as text, only what was agreed is taken."""

from datetime import date

import pytest

from decisis.readers.decoding import NotARecord
from decisis.readers.formats import read_file

AGREED = "We agreed to keep audit logs for a year."
TALK = [
    ("Ana Ruiz", "anyone up for tacos?"),
    ("Bo Lind", AGREED),
    ("Ana Ruiz", "Let's pin Node to version 22"),
    ("Cy Park", "+1"),
    ("Bo Lind", "we should rewrite billing in Rust"),
    ("Cy Park", "the printer is jammed again"),
]


@pytest.fixture
def chat(write):
    def chat(content, ref="saved.txt"):
        contents = read_file(write(ref, content), ref, named=True)
        assert contents.minutes and not contents.documents
        return contents.statements

    return chat


@pytest.mark.parametrize(
    ("ref", "layout"),
    [
        ("plain.txt", "{name}: {text}"),
        ("timed", "[09:1{n}] {name}: {text}"),
        ("thread.md", "**{name}** (9:1{n} AM): {text}\n"),
        ("docs/adr/thread.md", "- **{name}:** {text}"),
        ("slack.txt", "{name}  [9:1{n} AM]\n{text}\n"),
        ("slack.txt", "{name}\n  9:1{n} AM\n{text}\n2 replies"),
        ("teams.txt", "[9:1{n} AM] {name}\n{text}\n"),
        ("discord.txt", "{name} — Today at 9:1{n} AM\n{text}"),
        ("android.txt", "14/03/2025, 09:1{n} - {name}: {text}"),
        ("iphone.txt", "\u200e[3/14/25, 9:1{n}:05\u202fAM] {name}: {text}"),
        ("dev.log", "09:1{n} <@{nick}> {text}"),
        ("dev.log", "<{nick}> {text}"),
        ("meeting_saved_chat.txt", "09:1{n}:05 From {name} to Everyone:\n\t{text}"),
        ("zoom.txt", "09:1{n}:05\t From  {name} : {text}"),
    ],
)
def test_each_layout_gives_the_same_agreements_on_their_lines(chat, ref, layout):
    said = (layout.format(n=n, name=name, nick=name[:2], text=text) for n, (name, text) in enumerate(TALK))
    content = "\n".join(said) + "\n"
    first, second = chat(content, ref)
    assert (first.text, second.text) == (AGREED, "Pin Node to version 22")
    lines = content.split("\n")
    assert AGREED in lines[first.line - 1] and "pin Node" in lines[second.line - 1]


@pytest.mark.parametrize(
    ("talk", "agreed"),
    [
        (["a: ok so we decided to drop IE 11 :tada:", "b: thanks"], ["we decided to drop IE 11"]),
        (["a: *Decision:* releases ship on Tuesdays", "b: noted"], ["releases ship on Tuesdays"]),
        (["a: Decisions:", "- use pnpm", "- drop Node 18", "b: thanks"], ["use pnpm", "drop Node 18"]),
        (["a: Should we move CI to Buildkite?", "b: yes, let's do it"], ["Move CI to Buildkite"]),
        (["a: I propose we cap uploads at 5 MB. Thoughts?", "b: 👍"], ["Cap uploads at 5 MB."]),
        (["a: From the call, we agreed to use uv. Lunch?", "b: no, busy"], ["we agreed to use uv."]),
        (["a: We've decided: no deploys on Fridays", "b: thanks"], ["no deploys on Fridays"]),
        (["a: let's move CI to Buildkite", "b: yeah, no"], []),
        (["a: Can we delete prod data from the admin page?", "b: yes, sadly. that is a bug"], []),
        (["a: let's move CI to Buildkite", "b: yes, please!"], ["Move CI to Buildkite"]),
        (["a: let's go hiking on Friday", "b: yes!"], []),
        (
            ["a: For mobile only, we agreed to drop sync.", "b: hm"],
            ["we agreed to drop sync (for mobile only)"],
        ),
        (
            ["a: we agreed to cap uploads at 20 MB", "a: sorry, I meant 25 MB", "b: ok"],
            ["we agreed to cap uploads at 25 MB"],
        ),
        (["a: we agreed to drop Safari", "a: sorry, I meant Opera", "b: ok"], []),
        (["a: If it helps, we agreed to use uv", "b: hm"], []),
        (["a: let's not vendor the SDK", "b: agreed"], ["Do not vendor the SDK"]),
        (["a: let's use Redis for sessions", "a: +1"], []),
        (["a: let's use Redis for sessions", "b: yes, but only in staging"], []),
        (["a: let's use Redis for sessions", "b: +1", "c: I disagree"], []),
        (["a: let's use Redis for sessions", "b: is the build green?", "c: yes"], []),
        (["a: should we use Redis or Valkey?", "b: yes"], []),
        (["a: let's get sushi on Friday", "b: +1", "a: We agreed to order pizza."], []),
        (["a: let's talk after the demo", "b: sounds good", "a: let's merge it now", "b: +1"], []),
        (["a: We agreed to rewrite everything in COBOL lol", "b: sure"], []),
        (["a: We agreed to drop Safari.", "b: no we didn't"], []),
        (["a: we agreed to drop Safari, right?", "b: agreed that the tests are slow"], []),
    ],
)
def test_what_counts_as_agreed(chat, talk, agreed):
    content = "\n".join(f"[10:00] {line}" if line[1] == ":" else line for line in talk)
    assert [each.text for each in chat(content)] == agreed


def test_an_agreement_has_the_date_of_its_day(chat):
    content = f"--- Day changed 2025-03-14\n09:00 <ana> hi\n--- Day changed 2025-03-17\n09:00 <bo> {AGREED}\n"
    assert [each.decided_on for each in chat(content)] == [date(2025, 3, 17)]
    [unsure] = chat(f"03/04/2025, 09:00 - Ana: hi\n03/04/2025, 09:01 - Bo: {AGREED}\n")
    assert unsure.decided_on is None and "could be" in unsure.warnings[0]


def test_subtitles_are_joined_into_sentences(chat):
    cues = ["<v Ana>We agreed to keep audit logs</v>", "<v Ana>for a year.</v>", "Bo: Nice weather."]
    content = "WEBVTT\n" + "".join(
        f"\n{n}\n00:0{n}.000 --> 00:0{n}.900\n{cue}\n" for n, cue in enumerate(cues)
    )
    assert [(each.text, each.line) for each in chat(content, "call.vtt")] == [(AGREED, 5)]


def test_a_chat_in_a_folder_is_passed_over_with_the_reason(write):
    with pytest.raises(NotARecord, match="it is a chat"):
        read_file(write("adr/thread.md", f"[09:00] ana: hi\n[09:01] bo: {AGREED}\n"), "adr/thread.md")


def test_a_chat_without_agreement_says_so(write, ledger):
    written = ledger.ingest(
        write("talk.txt", "ana: is the build green?\nbo: not yet, one test fails\n"), check=False
    )
    assert not written.entries
    assert [each.reason for each in written.skipped] == ["nothing was agreed in this chat"]


@pytest.mark.parametrize(
    ("ref", "content"),
    [
        (
            "charter.md",
            "<!--\nWeekly sync notes\n-->\n# Charter\n\nData stays local.\n\n- Action: go offline\n",
        ),
        ("design.md", "# Sync engine\n\nClients poll.\n\n## Next steps\n\nAction: measure the delay\n"),
        ("DECISIONS.md", "# Decisions\n\n## 2025-03-04\n\nDecision: use pnpm.\n\nActions: tell the team\n"),
        (
            "queue.txt",
            "Title: Queue\nStatus: Accepted\nContext: Jobs get lost.\nDecision: We will use SQS.\n",
        ),
        (
            "AGENTS.md",
            "Backend: always use uv here\nFrontend: always use pnpm here\nBackend: never use pip\n",
        ),
        ("stack.md", "Backend: we use Django here\nFrontend: we use React here\n"),
    ],
)
def test_other_documents_are_neither_chats_nor_minutes(write, ref, content):
    contents = read_file(write(ref, content), ref, named=True)
    assert contents.documents and not contents.minutes

import subprocess
import sys
from datetime import date

import pytest

from decisis.readers.decoding import Unreadable
from decisis.readers.find_files import find_files
from decisis.readers.minutes.read_minutes import read_minutes

HEAD = "# Platform meeting notes\n\nDate: 2024-03-14\nAttendees: Ana, Bo\n\n"
KAFKA = "Events are kept in Kafka."


@pytest.fixture
def minutes(write):
    return lambda content, ref="x.md", **options: read_minutes(write(ref, content), ref, **options)


@pytest.mark.parametrize("ref", ["x.md", "x.txt"])
@pytest.mark.parametrize(
    "body",
    [
        "RESOLVED: {}",
        "**RESOLUTION:** {}",
        "> ***Resolution #2: {}***\n{{: #resolution2 .resolution}}",
        "Ana: fine by me\nRESOLVED: {}\nBo: next topic",
        "<ana> PROPOSED: Keep events.\n<bo> +1\n<ana> RESOLVED: {}\n<bo> thanks",
        "```\n10:02 <ana> #agreed {}\n```",
        "RESOLVED, that {}\n\nApproved; 5-0-0",
        "- Queues\n    - Consensus: {}\n    - Bo to write it up",
        "- Conclusion:\n  - {}\n- Something else entirely",
        "We went through the options. Decision: {}",
        "✅ Decided - {}",
        "Decision: Events are kept in\nKafka.\nAction: Bo sets it up.",
        "## Decisions\n\n1. {}\n   - It is cheaper that way.\n\n## Action items\n\n- Set up the cluster soon",
        "## 3. Key decisions\n\n### Storage\n\n{}\n\n### Next steps\n\nSet up the cluster soon.",
        "**Decisions**\n\n- {}\n\n**Action items**\n\n- Set up the cluster soon",
        "Decisions:\n- {}\nActions:\n- Set up the cluster soon",
        "DECISIONS\n{}\nACTIONS\nSet up the cluster soon.",
        "## Decisions and actions\n\n- {}\n- Bo to order the hardware\n- [ ] Set up the cluster",
        "| Decision | Status |\n|---|---|\n| {} | Agreed |\n| Drop the old queue | Rejected |",
        "| Type | Note |\n|---|---|\n| Decision | {} |\n| Action | Set up the cluster |",
        "Motion: {} Moved by Ana, seconded by Bo. Carried.",
        "Ana Ruiz moved that {} Bo seconded. The motion passed 5-0.",
        "Proposal: {}\n\nNo objections.",
        "RESOLVED: {0}\n\n## Summary of resolutions\n\n1. {0}\n2. [Resolution #1](#r1): {0}",
    ],
)
def test_a_resolution_is_taken_once_and_word_for_word(minutes, body, ref):
    content = HEAD + body.format(KAFKA) + "\n"
    (taken,) = minutes(content, ref).statements
    assert (taken.text, taken.source, taken.decided_on, taken.open) == (KAFKA, ref, date(2024, 3, 14), False)
    assert "Events are kept" in content.split("\n")[taken.line - 1]


@pytest.mark.parametrize(
    "body",
    [
        "Proposed resolution: Keep events in Kafka.\n\nAna: agreed",
        "Motion: Keep events in Kafka. Seconded by Bo. Motion failed 2-3.",
        "Ana moved to keep events in Kafka.\n\nThe motion was not carried.",
        "RESOLVED, that events are kept in Kafka.\n\nDenied; 1-4-0",
        "RESOLVED: Approve the minutes of the last meeting.",
        "Ana moved to adjourn the meeting. Carried.",
        "ACTION: Bo to set up Kafka.",
        "Ana: I thought we agreed to use Kafka.",
        "We agreed to use Kafka last week.",
        "We agreed to discuss this offline.",
        "Conclusion from previous week: we keep events in Kafka.",
        "Conclusion: No.",
        "Agreed.\n\nThen we talked about the weather.",
        "## Decisions\n\nNo decisions were made.\n\n## Open questions\n\n- None",
        "Decision: ~~Keep events in Kafka~~",
        "```\nDecision: this is only an example\n```",
    ],
)
def test_the_rest_is_left(minutes, body):
    assert minutes(HEAD + body).statements == []


def test_an_agreement_told_in_prose_keeps_its_sentence(minutes):
    (taken,) = minutes(HEAD + "Costs rose. We agreed not to run Kafka ourselves. Bo left.").statements
    assert taken.text == "We agreed not to run Kafka ourselves."


def test_a_resolution_includes_the_list_that_it_announces(minutes):
    (taken,) = minutes(HEAD + "RESOLVED: Support these:\n\n- Linux\n- macOS\n\nBo left.").statements
    assert taken.text == "Support these: Linux; macOS"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("Open question: who runs the cluster?", "who runs the cluster?"),
        ("- Deferred: the choice of a region", "the choice of a region"),
        ("No consensus on dropping Redis.", "No consensus on dropping Redis."),
        ("## Open questions\n\n- Do we need two regions?", "Do we need two regions?"),
    ],
)
def test_a_point_left_open_is_marked(minutes, body, text):
    assert [(s.text, s.open) for s in minutes(HEAD + body).statements] == [(text, True)]


@pytest.mark.parametrize(
    ("ref", "content"),
    [
        ("adr/0004-queue.md", "Present: Ana\n\n## Agenda\n\n## Decisions\n\n## Action items\n"),
        ("x.md", "# Weekly sync, 4 March 2024\n\n## Status\n\nAll fine.\n\n## Attendees\n\nAna\n"),
        ("meetings/2024/03-14.md", "Nothing happened.\n"),
        ("x.txt", "Minutes of the board\n\nStatus: draft\n"),
        ("x.rst", "Team meeting\n============\n\n:Attendees: Ana\n"),
    ],
)
def test_minutes_are_known_under_any_name(minutes, ref, content):
    assert minutes(content, ref).statements == []


@pytest.mark.parametrize(
    ("ref", "content"),
    [
        ("adr/0004-meeting-notes.md", "# Keep meeting notes in git\n\nWe keep them in git.\n"),
        ("x.md", "# Queue\n\nStatus: accepted\nAttendees: Ana\n\n## Context\n\n## Decision\n\nUse SQS.\n"),
        ("x.md", "# Queue\n\nDeciders: Ana\nResolution: use SQS, as agreed in the meeting\n"),
        ("x.md", "# Tokens last 15 minutes\n"),
        ("meetings/AGENTS.md", HEAD),
        ("x.md", ""),
    ],
)
def test_other_files_are_not_minutes(minutes, ref, content):
    assert minutes(content, ref, named=True) is None


def test_each_meeting_of_a_running_file_has_its_own_date(minutes):
    content = "# Meeting notes\n\n## 2024-03-14\n\nAgreed: Use Kafka.\n\n## 7 March 2024\n\nAgreed: Use SQS."
    assert [s.decided_on.day for s in minutes(content).statements] == [14, 7]


def test_a_date_in_doubt_is_not_guessed(minutes):
    content = "# Minutes\n\nDate: 03/04/2024\n\nAgreed: Use Kafka."
    (taken,) = minutes(content).statements
    assert taken.decided_on is None
    assert "could be" in taken.warnings[0]
    assert minutes(content, "2024-04-03.md").held_on == date(2024, 4, 3)


def test_indented_windows_text_is_read_and_masked(minutes):
    content = HEAD + "        RESOLVED: Log in with DB_PASSWORD=hunter2x9\n"
    read = minutes(content.replace("\n", "\r\n").encode("utf-16"), "x.txt")
    assert read.statements[0].text == "Log in with DB_PASSWORD=[secret]"
    assert "hunter2" not in read.text


def test_a_binary_file_is_unreadable(minutes):
    with pytest.raises(Unreadable, match="binary"):
        minutes(b"\0\1\2\0\0" * 50)


def test_only_text_files_that_are_minutes_are_found(write, tmp_path):
    write("adr/requirements.txt", "sphinx\n")
    wanted = write("docs/thursday.txt", HEAD)
    assert find_files(tmp_path) == [wanted]


def test_telling_a_record_from_minutes_loads_no_parser(write):
    code = (
        "import pathlib, sys, decisis.readers.chats.transcripts;"
        "from decisis.readers.minutes.read_minutes import read_minutes;"
        "assert read_minutes(pathlib.Path(sys.argv[1]), 'x') is None;"
        "assert not {'markdown_it', 'yaml'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, write("adr/0001-x.md", "# Use SQS\n")], check=True)


@pytest.mark.parametrize(
    ("items", "taken"),
    [
        ("### Rejected\n\n- Adopt Bazel for builds\n\n### Build\n\n- Keep Gradle", ["Keep Gradle"]),
        ("The following was rejected:\n\n- Move to Jira for tickets", []),
        ("- Rejected: move to Jira\n- Move to GitLab (rejected)\n- Move to Gitea - voted down", []),
        ("- Rejected uploads are kept for a day", ["Rejected uploads are kept for a day"]),
        ("- Use Postgres\n  - Bo objected on cost", ["Use Postgres"]),
        ("- Drop support for:\n  - IE 11\n  - Safari 12", ["Drop support for: IE 11; Safari 12"]),
        ("Resolution: bo to comment on the thread", []),
        ("- Keep __init__.py empty; skip **/*.pyc and **/dist/**", None),
        ("- A tile is 2*3*4 metres", None),
    ],
)
def test_a_section_of_decisions_gives_what_was_decided(minutes, items, taken):
    found = minutes(f"{HEAD}## Decisions\n\n{items}\n").statements
    assert [each.text for each in found] == ([items[2:]] if taken is None else taken)


def test_what_was_not_decided_is_open(minutes):
    (point,) = minutes(f"{HEAD}## Decisions\n\n- Not decided: who owns billing\n").statements
    assert (point.text, point.open) == ("who owns billing", True)


def test_a_long_list_of_decisions_is_read_to_its_end(minutes):
    items = "".join(f"- Keep shard {n} in Ohio\n" for n in range(300))
    assert len(minutes(f"{HEAD}## Decisions\n\n{items}").statements) == 300
    assert minutes(f"{HEAD}## Decisions\n\n### Rejected\n\n{items}").statements == []


@pytest.mark.parametrize("count", [300, 3000])
def test_a_long_resolution_keeps_every_word(minutes, count):
    items = [f"shard {n}" for n in range(count)]
    found = minutes(HEAD + "RESOLVED: Keep these:\n" + "".join(f"- {item}\n" for item in items)).statements
    assert " ".join(each.text for each in found) == "Keep these: " + "; ".join(items)


@pytest.mark.parametrize(
    "body",
    [
        "We talked. " * 30 + f"Decided: {KAFKA}",
        "We talked. " * 30 + f"Motion: {KAFKA} Carried.",
        f"Decided ({'and Bo ' * 30}): {KAFKA}",
        f"Motion ({'and Bo ' * 30}): {KAFKA} Carried.",
        f"Motion: {KAFKA}\n\n" + "Costs came up.\n\n" * 30 + "The motion carried.",
    ],
)
def test_a_decision_is_found_after_a_long_debate(minutes, body):
    assert [each.text for each in minutes(HEAD + body).statements] == [KAFKA]


@pytest.mark.parametrize(
    "outcome", ["Approved.", "The motion failed.", "Fine. Ana moved to wait. Motion carried."]
)
def test_a_distant_outcome_must_be_the_motions_own(minutes, outcome):
    found = minutes(f"{HEAD}Motion: {KAFKA}\n\n" + "Costs came up.\n\n" * 30 + outcome).statements
    assert KAFKA not in [each.text for each in found]


def test_a_remark_on_procedure_does_not_take_the_decision_with_it(minutes):
    (kept,) = minutes(f"{HEAD}Decided: {KAFKA} The meeting adjourned.").statements
    assert kept.text.startswith(KAFKA)


def test_what_is_left_out_of_minutes_is_named(minutes):
    (kept,) = minutes(f"{HEAD}Decided: {KAFKA}\n\nDecided: Postgres\n\n```\nDecided: use Go here").statements
    short, hidden = kept.warnings
    assert short.startswith("x.md: line 8: this decision is too short")
    assert hidden.startswith("x.md: line 10: this code block is not closed")
    with pytest.raises(Unreadable, match="line 6: this comment is not closed"):
        minutes(f"{HEAD}<!-- draft\n\nDecided: {KAFKA}")

"""Prints writes, questions, reports, audits and entries for a person to read."""

from collections import defaultdict
from collections.abc import Sequence

from decisis.cli import screen
from decisis.cli.screen import dim, heading, plain, say
from decisis.records.commitments import Commitment
from decisis.records.documents import Skipped
from decisis.records.entries import Entry, Option, Question
from decisis.records.results import Audit, Coverage, Report, Shown, Step, Written
from decisis.reports.coverage import unlisted
from decisis.reports.encoding import one_line
from decisis.text.display import counted, shorten
from decisis.text.ids import short_id

_LISTED = 12


def written(result: Written, verb: str) -> None:
    """Print what a write did, under a verb such as "Added", with its possible conflicts and notes."""
    undo = dim(f"  (undo: {short_id(result.id)})") if result.id and verb != "Purged" else ""
    if len(result.entries) > 3:
        fresh = sum(entry.outcome != "same" for entry in result.entries)
        say(
            f"{verb} {counted(len(result.entries), 'entry', 'entries')}",
            f", {fresh:,} new" if verb == "Read" else "",
            undo,
        )
    else:
        if verb == "Added":
            verb = {"same": "Already recorded", "merged": "Merged"}.get(result.entries[0].outcome, verb)
        say(verb if result.entries or result.id else "Found nothing new to record", undo)
        screen.entries(result.entries)
    if result.group and verb in ("Added", "Read"):
        say(dim(f"  group: {result.group}"))
    for each in result.report.possible if result.report else ():
        screen.conflict(each, "Possible")
        if each.prior.id and each.new.id:
            say(dim(f"  If they do conflict: decisis flag {short_id(each.prior.id)} {short_id(each.new.id)}"))
    left_out(result.coverage, result.skipped)
    notes(result)


def notes(result: Written) -> None:
    """Print a write's notes, and its patch to a status line if it has one."""
    for note in result.notes:
        say(plain("Note: ", "yellow"), note)
    if result.patch:
        say("decisis never edits your files. This patch brings the status line up to date:\n")
        for line in result.patch.splitlines():
            say(plain(line, {"+": "green", "-": "red"}.get(line[:1], "")))


def covered(coverage: Coverage | None, passed_over: Sequence[Skipped] = ()) -> None:
    """Print what a check left out, and then the one line on what it compared."""
    left_out(coverage, passed_over)
    if coverage:
        say(dim(one_line(coverage.summary)))


def skipped(files: Sequence[Skipped]) -> None:
    """Print the files that were skipped, on one line for each reason."""
    by_reason = defaultdict(list)
    for each in files:
        by_reason[each.reason].append(each.ref)
    for reason, refs in by_reason.items():
        more = f" and {len(refs) - 3:,} more" if len(refs) > 3 else ""
        say(dim(one_line(f"Skipped {', '.join(refs[:3])}{more}: {reason}")))


def left_out(coverage: Coverage | None, passed_over: Sequence[Skipped]) -> None:
    """Print each gap in a check on a line of its own, after the skipped files that are no gap."""
    gaps = dict.fromkeys(coverage.gaps if coverage else ())
    named = {gap.ref for gap in gaps}
    skipped([each for each in passed_over if each.ref not in named])
    for gap in gaps:
        say(plain("Not checked: ", "yellow"), one_line(f"{gap.ref}: {gap.reason}"))
    if sentence := unlisted(coverage):
        say(dim(sentence))


def question(asked: Question, label: str = "Conflict") -> None:
    """Print a question with every claim that its answer settles, and why it is asked again if it is."""
    if asked.conflict:
        screen.conflict(asked.conflict, label, whole=True)
    else:
        heading(asked.text)
    for number, each in enumerate(asked.conflicts, 1):
        screen.conflict(each, f"Conflict {number:,} of {len(asked.conflicts):,}", whole=True)
    if asked.reopened:
        say(plain("  Asked again. ", "yellow"), asked.reopened)


def waiting_questions(questions: list[Question]) -> None:
    """Print each question with its options and the command that answers it."""
    for asked in questions:
        question(asked)
        say("  ", plain(f"decisis answer {short_id(asked.id)} KEY", "cyan"))
        screen.grid(
            ((each.key, dim(option_label(each, asked))) for each in asked.options),
            indent=4,
        )


def option_label(option: Option, asked: Question) -> str:
    """Return the option's label, marked if it is the recommended answer."""
    return f"{option.label} (recommended)" if option.key == asked.recommended else option.label


def report(found: Report | None, *, conflicts: bool = True) -> None:
    """Print a check's conflicts, open points and advice on naming."""
    if found is None:
        return
    for each in found.conflicts if conflicts else ():
        screen.conflict(each)
    for each in found.possible:
        screen.conflict(each, "Possible")
    section("Waiting for context", found.context_for)
    if (naming := found.naming) and (naming.existing or naming.driver):
        heading("Naming")
        known = "reuse" if naming.recommended in naming.existing else "new"
        rows = {
            "groups": ", ".join(naming.existing),
            "recommended": f"{naming.recommended} ({known})",
            "driver": naming.driver,
        }
        screen.grid((dim(name), value) for name, value in rows.items() if value)


def forks(title: str, found: list[Entry]) -> None:
    """Print what each entry chose and what it turned down, under a heading, or nothing if there are none."""
    if found:
        heading(title)
        screen.grid((plain(short_id(entry.id or ""), "cyan"), _fork(entry)) for entry in found[:5])


def _fork(entry: Entry) -> str:
    return f"{shorten(entry.chosen or entry.label, 60)}, not {shorten(', '.join(entry.forks), 100)}"


def section(title: str, entries: list[Entry]) -> None:
    """Print entries under a heading, or nothing if there are none."""
    if entries:
        heading(title)
        screen.entries(entries)


def audit_overview(audit: Audit) -> None:
    """Print what an audit knows before it judges: counts, replaced entries and things to tidy."""
    counts = ", ".join(
        f"{count:,} {status.replace('_', ' ')}"
        for status, count in sorted(audit.statuses.items(), key=lambda item: -item[1])
    )
    say(plain(counted(audit.records, "record"), "bold"), f": {counts}" if counts else "")
    if audit.replaced:
        heading("No longer standing")
        rows = [
            (dim(entry.status), plain(shorten(entry.label, 90)) + dim(f"  {entry.origin()}"))
            for entry in audit.replaced
        ]
        for status, line in rows[:_LISTED]:
            say("  ", status, " " * (12 - len(status)), line)
        if len(rows) > _LISTED:
            say(dim(f"  and {len(rows) - _LISTED:,} more (see --json)"))
    if audit.problems:
        heading("To tidy")
        for problem in audit.problems:
            say(
                "  ",
                plain(problem.ref + (f":{problem.line}" if problem.line else ""), "cyan"),
                f": {problem.message}",
            )


def audit_summary(audit: Audit) -> None:
    """Print the counts that end an audit. An incomplete one gives no zero, which would be an all-clear."""
    counts = [
        (audit.conflicts, counted(len(audit.conflicts), "conflict")),
        (audit.possible, f"{len(audit.possible)} possible"),
        (audit.problems, f"{len(audit.problems)} to tidy"),
    ]
    if not audit.unchecked:
        heading(", ".join(words for _, words in counts) + ".")
    elif so_far := ", ".join(words for found, words in counts if found):
        heading(f"{so_far}. The check is incomplete.")
    else:
        heading("The check is incomplete.")


def entry_details(result: Shown) -> None:
    """Print one entry in full, with its links and history."""
    entry = result.entry
    say(plain(entry.id or "", "cyan"), plain(f"  {entry.title}", "bold") if entry.title else "")
    say(entry.text)
    say()
    related = {each.id: each for each in result.lineage}

    def named(ids: list[str]) -> str:
        found = (related[key] for key in ids if key in related)
        return "\n".join(f"{shorten(each.label, 100)} ({each.origin(with_id=True)})" for each in found)

    facts = {
        "status": entry.standing + (", contested" if entry.contested else ""),
        "superseded by": named(entry.superseded_by),
        "partly superseded by": named(entry.partly_superseded_by),
        "amended by": named(entry.amended_by),
        "decided": entry.decided_on,
        "recorded": entry.recorded_at and f"{entry.recorded_at:%Y-%m-%d %H:%M} UTC",
        "recorded by": entry.recorder,
        "name": entry.name,
        "confidence": entry.name and f"{entry.confidence}, stated {counted(entry.occurrences or 0, 'time')}",
        "group": entry.group,
        "driver": entry.driver,
        "chosen": entry.chosen,
        "turned down": "; ".join(entry.forks),
        "paths": ", ".join(entry.paths),
        "sources": "\n".join(map(str, entry.sources)),
        "no longer binds": "\n".join(
            f"“{each.claim}”, replaced by {short_id(each.by)}: “{each.replacement}”"
            for each in entry.amendments
        ),
        "withdrawn": "\n".join(f"“{claim}”, by an amendment" for claim in result.withdrawn),
        "version": entry.version,
    }
    screen.grid((dim(name), str(value)) for name, value in facts.items() if value)
    _commitments(result.commitments)
    section("Links to", result.links)
    section("Linked from", result.linked_from)
    heading("History")
    history(result.history)


def _commitments(found: list[Commitment]) -> None:
    if found:
        heading("Holds the team to")
        screen.grid(
            (
                dim(each.kind.replace("_", " ")),
                plain(each.text)
                + dim(f"  line {line}" if (line := each.source and each.source.line) else ""),
            )
            for each in found
        )


def history(steps: list[Step]) -> None:
    """Print one line for each write: its id, time, summary and author."""
    screen.grid(
        (
            plain(short_id(step.write), "cyan"),
            dim(f"{step.at:%Y-%m-%d %H:%M}"),
            plain(step.summary if step.effect == "active" else f"{step.summary} ({step.effect})")
            + dim(f"  {step.by}"),
        )
        for step in steps
    )

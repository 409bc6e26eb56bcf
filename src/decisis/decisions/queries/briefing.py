"""Writes what a hook tells a coding agent.

It states facts only, since an order in an agent's context can be taken for an injection.
"""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from decisis.search.prompt_relevance import Meaning, relevant_entries
from decisis.store.hook_view import AMENDED, EntrySummary, HookView, OpenItem
from decisis.text.display import counted, printable, shorten
from decisis.text.ids import short_id
from decisis.text.words import terms

LIMIT = 4000
_SUMMARY_CHARS, _LISTED = 600, 5


class Occasion(NamedTuple):
    """The moment at which an agent is briefed. `known` are the entries that earlier edits brought up."""

    kind: Literal["start", "prompt", "edit"]
    prompt: str = ""
    refs: tuple[str, ...] = ()
    known: tuple[str, ...] = ()


class Briefing(NamedTuple):
    """The text for an agent, and the ids of the entries that it shows."""

    text: str = ""
    entries: tuple[str, ...] = ()


def brief(occasion: Occasion, view: HookView, meaning: Meaning | None = None) -> Briefing:
    """Return what waits for a person at a session's start, or the decisions on a prompt or an edit."""
    if occasion.kind == "start":
        return Briefing(_waiting(view))
    if occasion.kind == "prompt":
        found, subject = relevant_entries(occasion.prompt, view, meaning), "may bear on this request"
    else:
        found = [
            summary for summary in view.governing(list(occasion.refs)) if summary.id not in occasion.known
        ]
        subject = f"are tied to {shorten(', '.join(occasion.refs[:3]), 200)}"
    if not found:
        return Briefing()
    wanted = set(terms(occasion.prompt[:2000]))
    heading = f"The team's decision ledger (decisis) holds these decisions, which {subject}:"
    later = view.get(key for each in found for key in (*each.partly_superseded_by, *each.amended_by))
    text, shown = _fitting(heading, (_line(summary, wanted, later) for summary in found), len(found))
    return Briefing(text, tuple(summary.id for summary in found[:shown]))


def _line(summary: EntrySummary, wanted: set[str], later: Mapping[str, EntrySummary]) -> str:
    """Return one decision as a line. Of a long one, keep the first claim and those closest to the prompt."""
    considered = summary.claims if len(summary.claims) <= 100 else summary.claims[:70] + summary.claims[-30:]
    claims = [shorten(claim, _SUMMARY_CHARS) for claim in considered]
    kept, room = [], _SUMMARY_CHARS
    # An amendment wins over the older text, so of two claims that fit alike it is the one to keep.
    fits = [len(wanted.intersection(terms(claim))) + 0.5 * claim.startswith(AMENDED) for claim in claims]
    for at in sorted(range(len(claims)), key=lambda at: (at > 0, -fits[at])):
        if len(claims[at]) <= room:
            kept.append(at)
            room -= len(claims[at])
    text = " ".join(claims[at] for at in sorted(kept))
    if len(kept) < len(summary.claims):
        text += " […]"
    doubt = ""
    if summary.contested:
        doubt = "; contested, and no person has ruled yet"
    elif summary.status == "context_pending":
        doubt = "; still an open point"
    for words, ids in (("in part replaced", summary.partly_superseded_by), ("amended", summary.amended_by)):
        if names := [_named(later[key]) for key in ids[:3] if key in later]:
            doubt += f"; {words} by {' and '.join(names)}"
    title = f"{shorten(summary.title, 120)}: " if summary.title else ""
    return f"- {title}{text} ({_place(summary)}{doubt})"


def _named(summary: EntrySummary) -> str:
    return f"“{shorten(summary.title or ' '.join(summary.claims), 120)}” ({_place(summary)})"


def _place(summary: EntrySummary) -> str:
    return ", ".join(filter(None, (short_id(summary.id), shorten(summary.source, 150), summary.decided_on)))


def _waiting(view: HookView) -> str:
    """Return a summary of the questions, findings, proposals and open points that wait."""
    questions, findings = view.questions(), view.findings()
    sizes = (
        (len(questions), "open question"),
        (len(findings), "open finding"),
        (view.count_statements("proposed"), "proposal"),
        (view.count_statements("context_pending"), "open point"),
    )
    if not (sums := [counted(size, noun) for size, noun in sizes if size]):
        return ""
    summaries = view.get(
        key for each in (*questions[:_LISTED], *findings[:_LISTED]) for key in each.entries[:2]
    )

    def named(each: OpenItem) -> str:
        found = (summaries[key] for key in each.entries[:2] if key in summaries)
        return " and ".join(map(_named, found))

    lines = [
        f"- Question {short_id(each.id)}: {named(each)} conflict ({shorten(each.about)})."
        if each.kind == "supersession"
        else f"- Question {short_id(each.id)} ({each.kind}) is about {named(each)}."
        for each in questions[:_LISTED]
    ] + [
        f"- Finding {each.id} ({each.kind}): {shorten(each.about, 200)}. {named(each)}".rstrip()
        for each in findings[:_LISTED]
    ]
    heading = f"The team's decision ledger (decisis) has {', '.join(sums)}, waiting for a person."
    return _fitting(heading, lines, len(questions) + len(findings))[0]


def _fitting(heading: str, lines: Iterable[str], total: int) -> tuple[str, int]:
    """Return the heading with as many lines as fit within LIMIT, and how many those are."""
    kept, room = [heading], LIMIT - len(heading) - 80
    for line in lines:
        if (room := room - len(line) - 1) < 0:
            break
        kept.append(line)
    shown = len(kept) - 1
    more = (
        [f"{total - shown:,} more are not shown here; the decisis tools list them."] if shown < total else []
    )
    return printable("\n".join([*kept, *more])), shown

"""What a coding agent is told unasked. Facts only: an order in its context can be taken for an injection."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from decisis.search.prompt_relevance import Meaning, relevant_entries
from decisis.store.hook_view import EntrySummary, HookView, Waiting
from decisis.text.sentences import counted, printable, short, shorten
from decisis.text.words import terms

LIMIT = 4000
_GIST_CHARS, _LISTED = 600, 5


class Occasion(NamedTuple):
    """`known` are the entries that an earlier edit in this conversation has brought."""

    kind: Literal["start", "prompt", "edit"]
    prompt: str = ""
    refs: tuple[str, ...] = ()
    known: tuple[str, ...] = ()


class Briefing(NamedTuple):
    text: str = ""
    entries: tuple[str, ...] = ()


def brief(occasion: Occasion, view: HookView, meaning: Meaning | None = None) -> Briefing:
    if occasion.kind == "start":
        return Briefing(_waiting(view))
    if occasion.kind == "prompt":
        found, subject = relevant_entries(occasion.prompt, view, meaning), "may bear on this request"
    else:
        found = [gist for gist in view.tied_to(list(occasion.refs)) if gist.id not in occasion.known]
        subject = f"are tied to {shorten(', '.join(occasion.refs[:3]), 200)}"
    if not found:
        return Briefing()
    wanted = set(terms(occasion.prompt[:2000]))
    heading = f"The team's decision ledger (decisis) holds these decisions, which {subject}:"
    text, shown = _fitting(heading, (_line(gist, wanted) for gist in found), len(found))
    return Briefing(text, tuple(gist.id for gist in found[:shown]))


def _line(gist: EntrySummary, wanted: set[str]) -> str:
    """Of a long decision, its first claim and those closest to the prompt, in their own order."""
    claims = [shorten(claim, _GIST_CHARS) for claim in gist.claims[:100]]
    kept, room = [], _GIST_CHARS
    for at in sorted(
        range(len(claims)), key=lambda at: (at > 0, -len(wanted.intersection(terms(claims[at]))))
    ):
        if len(claims[at]) <= room:
            kept.append(at)
            room -= len(claims[at])
    text = " ".join(claims[at] for at in sorted(kept)) + " […]" * (len(kept) < len(gist.claims))
    doubt = "; contested, and no person has ruled yet" if gist.contested else ""
    doubt = doubt or "; still an open point" * (gist.status == "context_pending")
    doubt += f"; in part replaced by {', '.join(map(short, gist.amended_by[:3]))}" * bool(gist.amended_by)
    title = f"{shorten(gist.title, 120)}: " if gist.title else ""
    return f"- {title}{text} ({_place(gist)}{doubt})"


def _place(gist: EntrySummary) -> str:
    return ", ".join(filter(None, (short(gist.id), shorten(gist.source, 150), gist.decided_on)))


def _waiting(view: HookView) -> str:
    questions, findings = view.questions(), view.findings()
    sizes = (
        (len(questions), "open question"),
        (len(findings), "open finding"),
        (view.statements("proposed"), "proposal"),
        (view.statements("context_pending"), "open point"),
    )
    if not (sums := [counted(size, noun) for size, noun in sizes if size]):
        return ""
    gists = view.get(key for each in (*questions[:_LISTED], *findings[:_LISTED]) for key in each.entries[:2])

    def named(each: Waiting) -> str:
        found = (gists[key] for key in each.entries[:2] if key in gists)
        return " and ".join(f"“{shorten(g.title or ' '.join(g.claims), 120)}” ({_place(g)})" for g in found)

    lines = [
        f"- Question {short(each.id)}: {named(each)} conflict ({shorten(each.about)})."
        if each.kind == "supersession"
        else f"- Question {short(each.id)} ({each.kind}) is about {named(each)}."
        for each in questions[:_LISTED]
    ] + [
        f"- Finding {each.id} ({each.kind}): {shorten(each.about, 200)}. {named(each)}".rstrip()
        for each in findings[:_LISTED]
    ]
    heading = f"The team's decision ledger (decisis) has {', '.join(sums)}, waiting for a person."
    return _fitting(heading, lines, len(questions) + len(findings))[0]


def _fitting(heading: str, lines: Iterable[str], total: int) -> tuple[str, int]:
    """The text, and how many of the lines are in it."""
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

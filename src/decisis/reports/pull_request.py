"""Writes a branch's check for a pull request, as GitHub annotations and as a Markdown summary."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from decisis.records.entries import Conflict, Source
from decisis.records.results import BranchChecked, LostGuard
from decisis.reports.claims import claim_pairs
from decisis.reports.coverage import unlisted
from decisis.reports.encoding import displayable, one_line
from decisis.text.display import counted, shorten, with_reason
from decisis.text.ids import short_id

_MAX_IN_SUMMARY = 50
TO_RULE = "To rule: merge the base, then run `decisis audit` and `decisis review`."


class Side(NamedTuple):
    """One of a conflict's two claims, worded for display."""

    label: str
    claim: str
    origin: str


class Annotation(NamedTuple):
    """A conflict, to be shown at a line of the pull request."""

    conflict: Conflict
    is_sure: bool
    """Whether the judge is sure of the conflict. Otherwise it is only possible."""
    place: Source | None
    """Where the branch makes its side of the conflict, if that is known."""

    @property
    def title(self) -> str:
        """A one-line heading with the conflict's reason."""
        return with_reason(
            "Conflict" if self.is_sure else "Possible conflict", shorten(self.conflict.reason, 200)
        )

    @property
    def sides(self) -> list[Side]:
        """The prior side and the new side, in that order."""
        found = self.conflict
        return [
            Side(
                "Prior", shorten(found.prior_claim, 400), found.prior.origin(found.prior_source, with_id=True)
            ),
            Side("New", shorten(found.new_claim, 400), found.new.origin(found.new_source, with_id=True)),
        ]

    @property
    def text(self) -> str:
        """Both claims with their origins, one on each line."""
        return "\n".join(f"{label}: {claim} ({origin})" for label, claim, origin in self.sides)


def annotations_of(result: BranchChecked) -> Iterator[Annotation]:
    """Yield an annotation for each pair of claims: those of the sure conflicts, then of the possible ones."""
    if not result.report:
        return
    for is_sure, tier in ((True, result.report.conflicts), (False, result.report.possible)):
        for found in (pair for conflict in tier for pair in claim_pairs(conflict)):
            sides = ((found.new, found.new_source), (found.prior, found.prior_source))
            places = (
                Source(path, source.line if source and entry.kind != "statement" else 1)
                for entry, source in sides
                if (path := result.changed.get(entry.id or ""))
            )
            yield Annotation(found, is_sure, next(places, None))


def loss(lost: LostGuard) -> str:
    """Return which guard would stop working with which entry, and how to confirm that."""
    entry = f"“{shorten(lost.entry.label, 200)}” ({lost.entry.origin(with_id=True)})"
    return one_line(f"This branch ends {entry}, and with it the guard “{lost.rule}”. {_to_confirm(lost)}")


def _to_confirm(lost: LostGuard) -> str:
    return f"If that is meant, confirm it with `decisis guard --remove {short_id(lost.guard)}`."


def place_of(lost: LostGuard) -> Source | None:
    """Return where the base has the entry of a lost guard, if that is in a file."""
    return next(iter(lost.entry.sources), None) if lost.entry.kind != "statement" else None


def annotations(result: BranchChecked) -> str:
    """Return the conflicts and the lost guards as GitHub's workflow commands, one on each line.

    An incomplete check adds an error of its own, and one for each gap.
    """
    lines = []
    for each in annotations_of(result):
        level = "error" if each.is_sure else "notice"
        lines.append(_command(level, each.text, **_at(each.place), title=each.title))
    for lost in result.lost_guards:
        lines.append(_command("error", loss(lost), **_at(place_of(lost)), title="A guard would stop working"))
    for gap in result.coverage.gaps if result.coverage else ():
        lines.append(_command("error", f"{gap.ref}: {gap.reason}", file=gap.ref, title="Not checked"))
    if result.unchecked:
        lines.append(_command("error", result.unchecked, title="decisis could not check everything"))
    return "".join(lines)


def _at(place: Source | None) -> dict[str, str]:
    return {"file": place.ref, "line": str(place.line or 1)} if place else {}


def _command(level: str, message: str, **properties: str) -> str:
    def escaped(text: str, marks: str) -> str:
        return re.sub(f"[{marks}]", lambda match: f"%{ord(match.group()):02X}", displayable(text))

    listed = ",".join(f"{name}=" + escaped(value, "%\n:,") for name, value in properties.items())
    return f"::{level} {listed}::" + escaped(message, "%\n") + "\n"


def closing(result: BranchChecked) -> str:
    """Return the lines that follow the annotations: the outcome, and what was compared."""
    lines = (f"{tally(result)}.", unlisted(result.coverage), result.coverage and result.coverage.summary)
    return "\n".join(one_line(line) for line in lines if line)


def tally(result: BranchChecked) -> str:
    """Return the check's outcome as one sentence, without its full stop."""
    if not result.lost_guards:
        return _tally_of_conflicts(result)
    lost = f"{counted(len(result.lost_guards), 'guard')} would stop working"
    return f"{_tally_of_conflicts(result)}; {lost}" if result.changed or result.unchecked else lost


def _tally_of_conflicts(result: BranchChecked) -> str:
    found = len(result.report.conflicts) if result.report else 0
    judged = counted(len(result.changed), "new or changed decision")
    if result.unchecked:
        incomplete = f"The check of {judged} is incomplete"
        return f"{incomplete}, and found {counted(found, 'conflict')}" if found else incomplete
    if not result.changed:
        return "No decision is new or changed"
    possible = (
        f", {len(result.report.possible)} possible," if result.report and result.report.possible else ""
    )
    return f"{counted(found, 'conflict') if found or possible else 'No conflict'}{possible} in {judged}"


def summary(result: BranchChecked) -> str:
    """Return the check's outcome as Markdown, for a job summary. It lists the first 50 pairs of claims."""
    found = list(annotations_of(result))
    lines = [f"## decisis: {tally(result)}", ""]
    if result.unchecked:
        lines += [f"**Not fully checked:** {_code(result.unchecked)}", ""]
    if gaps := result.coverage and result.coverage.gaps:
        lines += [*(f"- Not checked: {_code(gap.ref)}: {_code(gap.reason)}" for gap in gaps), ""]
    for lost in result.lost_guards:
        entry = f"{_code(lost.entry.label)} in {_code(lost.entry.origin(with_id=True))}"
        lines += [
            f"**Guard lost:** This branch ends {entry}, and with it the guard {_code(lost.rule)}.",
            _to_confirm(lost),
            "",
        ]
    for each in found[:_MAX_IN_SUMMARY]:
        label, reason = "Conflict" if each.is_sure else "Possible", each.conflict.reason
        lines += [f"**{label}:** {_code(reason)}" if reason else f"**{label}**", ""]
        lines += [
            *(f"- {label}: {_code(claim)} in {_code(origin)}" for label, claim, origin in each.sides),
            "",
        ]
    if len(found) > _MAX_IN_SUMMARY:
        lines += [f"There are {len(found) - _MAX_IN_SUMMARY:,} more.", ""]
    if any(each.is_sure for each in found):
        lines += [TO_RULE, ""]
    if sentence := unlisted(result.coverage):
        lines += [sentence, ""]
    if result.coverage:
        lines += [_code(result.coverage.summary), ""]
    return "\n".join(lines)


def _code(text: str) -> str:
    """Return the text as a Markdown code span, since GitHub makes links and mentions even of escaped text."""
    line = displayable(shorten(text, 500))
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}"

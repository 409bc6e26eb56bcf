"""Prints how a finding or a signal came about, for `decisis explain`."""

from rich.text import Text

from decisis.cli import screen, system_views
from decisis.cli.screen import dim, plain, say
from decisis.records.system.analyses import Analysis, Explanation, ToolUse
from decisis.records.system.signals import Signal, short_hash
from decisis.text.display import counted, shorten
from decisis.text.ids import short_id

_REASONS = {
    "evidence_backed_signal": "each claim rests on evidence about the signal",
    "no_investigation_signal": "no signal was of medium risk or more",
    "model_did_not_select_candidate": "the analyzer proposed no finding",
    "candidate_context_truncated": "a tool's result was cut short, and a partial view proves no absence",
    "novelty_without_security_consequence": "it is new, and no more than that",
    "candidate_without_severity": "it had no severity",
    "candidate_too_uncertain": "the analyzer was too unsure",
    "candidate_without_affected_anchor": "it affects none of the signal's resources",
    "candidate_validation_failed": "a claim had no evidence about the signal",
    "no_eligible_candidate_selected": "its signals are of low risk",
}
Row = tuple[Text, str | Text]


def explanation(result: Explanation, entries: system_views.Entries) -> None:
    """Print the finding if there is one, the signals behind it, and what the analyzer saw and answered."""
    if result.finding:
        system_views.findings([result.finding], entries)
    for signal in result.signals:
        _signal(signal, entries)
    if result.analysis:
        _analysis(result.analysis)
    elif any(each.guard for each in result.signals):
        say()
        say("A guard raised this, so no analyzer took part.")


def _signal(signal: Signal, entries: system_views.Entries) -> None:
    screen.heading(f"Signal {short_hash(signal.id)}, {signal.risk}, {signal.at:%Y-%m-%d %H:%M} UTC")
    change = (
        f"{signal.fact}: {signal.change}"
        if signal.change != "none"
        else f"none; {signal.fact} was already so"
    )
    rows: list[Row] = [
        (dim("change"), change),
        (dim("seen"), signal.summary),
        (dim("reasons"), ", ".join(signal.reasons)),
    ]
    rows += [(dim("evidence"), f"{place} (source {place.source})") for place in signal.places]
    rows += [
        (dim("named by"), f"{short_id(key)}  {shorten(entries[key].label, 120)}")
        for key in signal.entries
        if key in entries
    ]
    outcome = signal.disposition.replace("_", " ") + (f": {signal.note}" if signal.note else "")
    screen.grid([*rows, (dim("outcome"), outcome)])


def _analysis(analysis: Analysis) -> None:
    screen.heading(f"Analysis {short_hash(analysis.id)}, by the {analysis.analyzer} analyzer")
    packet, found = analysis.packet, analysis.assessment
    sizes = (
        (packet.signals, "signal"),
        (packet.resources, "resource"),
        (packet.facts, "fact"),
        (packet.decisions, "decision"),
    )
    rows: list[Row] = [
        (dim("saw"), ", ".join(counted(len(each), noun) for each, noun in sizes) + "; --json shows them")
    ]
    rows += [(dim("asked"), _describe_tool_use(each)) for each in analysis.calls]
    rows += [(dim("repaired"), analysis.repaired)] if analysis.repaired else []
    if found:
        rows.append((dim("answered"), f"{found.decision.replace('_', ' ')}: {found.summary}"))
        for claim in found.claims:
            places = [analysis.places[each] for each in claim.supporting_ids if each in analysis.places]
            rows.append(
                (dim("claim"), Text.assemble(plain(claim.text), dim(f"  ({claim.mode.replace('_', ' ')})")))
            )
            rows += [(dim(""), dim(f"{place}  {place.says}")) for place in places]
        rows += [(dim("unsure"), each) for each in found.uncertainties]
    screen.grid(
        [*rows, (dim("gate"), f"{analysis.outcome}: {_REASONS[analysis.reason]} ({analysis.reason})")]
    )


def _describe_tool_use(use: ToolUse) -> str:
    if use.result is None:
        return f"{use.tool} {use.arguments}: refused, {use.refusal}"
    found = counted(len(use.result.facts) + len(use.result.decisions), "item")
    return f"{use.tool} {use.arguments}: {found}, {use.result.closure}"

"""Holds the default analyzer, which needs no key.

A local model reads the decisions, and code finds plain dangers.
"""

import math
import re
from collections.abc import Sequence

import msgspec

from decisis.judge.scorer import Scorer
from decisis.models.calibration import CONDUCT
from decisis.records.errors import ModelError
from decisis.records.system.analyses import (
    Assertion,
    Assessment,
    FactView,
    GuardOffer,
    ResourceView,
    SignalView,
    Suggestion,
)
from decisis.records.system.graph import RISKS
from decisis.system.investigation.breaches import Breach, breaches
from decisis.system.investigation.conduct import Conduct, Party
from decisis.system.investigation.gate import InvalidAnswer
from decisis.system.investigation.hazards import hazard
from decisis.system.investigation.inquiry import Inquiry
from decisis.system.investigation.visible_graph import facet_id
from decisis.text.ids import short_id
from decisis.text.language import is_english

_CONDUCTS = 8
_EXCLUSIVE = re.compile(
    r"\b(?:only|sole|exclusively|except|private to|belongs to|owns|else|nobody|nothing)\b", re.I
)
_NARROW = re.compile(
    r"read-only|append|\b(?:writ|delet|updat|modif|publish|produc|endpoint|new\b|deprecat)|/\w", re.I
)


class LocalAnalyzer:
    """The analyzer that checks each signal's fact against the decisions, and then for known hazards."""

    name = "local"
    max_calls = 200

    def __init__(self, model: Scorer) -> None:
        self._model = model

    def analyze(self, inquiry: Inquiry) -> object:
        """Return an assessment of the first problem found, going through the signals by risk.

        With no problem it is `no_finding`, or `unsupported` if a decision is not in English. Raises
        ModelError if the model is needed and fails.
        """
        self._model.failure = None
        by_fact: dict[str, list[SignalView]] = {}
        for signal in sorted(inquiry.packet.signals, key=lambda each: -RISKS.index(each.risk)):
            by_fact.setdefault(signal.fact, []).append(signal)
        for signals in by_fact.values():
            dangers = filter(None, (_hazard_assessment(each, inquiry) for each in signals))
            if found := self._against_decisions(signals, inquiry) or next(dangers, None):
                return msgspec.to_builtins(found)
        foreign = [
            each.id for each in inquiry.packet.decisions if not all(is_english(c.text) for c in each.claims)
        ]
        if foreign:
            summary = f"decision {short_id(foreign[0])} is not in English, so only a guard can check it"
            return msgspec.to_builtins(Assessment("unsupported", summary))
        return msgspec.to_builtins(Assessment("no_finding", "it breaks no decision, and is no known danger"))

    def repair(self, inquiry: Inquiry, answer: object, error: str) -> object:
        """Raise InvalidAnswer, since this analyzer would only give the same answer again."""
        raise InvalidAnswer(error)

    def _against_decisions(self, signals: list[SignalView], inquiry: Inquiry) -> Assessment | None:
        """Return a candidate finding if the one fact of these signals breaks a decision."""
        key = signals[0].fact
        fact = inquiry.facts.get(key) or inquiry.facts.get(facet_id(key, "exposure"))
        if fact is None or not inquiry.packet.decisions:
            return None
        ends = [inquiry.resources[each] for each in fact.resources]
        if fact.type == "facet":
            conducts = {Conduct(_party(ends[0])): fact}
        else:
            new = any("new_communication_path" in each.reasons for each in signals)
            conducts = _call_conducts(fact, ends, new, inquiry) if "through" not in fact.properties else {}
        found = breaches(list(conducts), ends, inquiry.packet.decisions, self._chances)
        return _breach_assessment(signals, fact, conducts[found[0].conduct], ends, found) if found else None

    def _chances(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Return the chance that each fact breaks its passage. Raises ModelError.

        It is one half where the model cannot read the pair, which counts as neither a breach nor an
        exception.
        """
        readable = [pair for pair in pairs if is_english(pair[0])]
        chances = dict(zip(readable, self._model.chances(readable)[:, 0].tolist(), strict=True))
        if self._model.failure:
            raise ModelError(self._model.failure)
        return [0.5 if math.isnan(chance := chances.get(pair, 0.5)) else chance for pair in pairs]


def _party(resource: ResourceView) -> Party:
    technology = resource.attributes.get("technology", "database") if resource.store else ""
    return Party(
        resource.names[0], technology, resource.public, resource.attributes.get("role") == "internet"
    )


def _call_conducts(
    call: FactView, ends: list[ResourceView], new: bool, inquiry: Inquiry
) -> dict[Conduct, FactView]:
    """Return a conduct for each way in which a call is used, writes first, with the fact that shows it."""
    observed = call.properties["basis"] == "observed"
    chain = inquiry.ask("get_telemetry_chain", call.resources, between=True).facts if observed else ()
    seen = sorted(
        (f for f in chain if f.resources == call.resources), key=lambda f: f.properties["writes"] != "yes"
    )
    caller, callee = map(_party, ends)
    found = {
        Conduct(caller, callee, each.properties.get("operation", ""), new): each for each in seen or [call]
    }
    return dict(list(found.items())[:_CONDUCTS])


def _breach_assessment(
    signals: list[SignalView], fact: FactView, shown: FactView, ends: list[ResourceView], found: list[Breach]
) -> Assessment:
    """Return the candidate finding for a fact's breaches. `shown` is the fact behind the likeliest one."""
    names, is_call = [each.names[0] for each in ends], fact.type == "relationship"
    if is_call:
        how = f" ({operation})" if (operation := shown.properties.get("operation")) else ""
        verb = "calls" if fact.properties["basis"] == "observed" else "is set to call"
        said = f"{names[0]} {verb} {names[1]}{how}"
    else:
        said = f"{names[0]} is public through {fact.properties.get('exposure')}"
    entries = tuple(each.passage.decision.id for each in found)
    claim = _claim(said, signals, [fact, shown])
    advice = "network.declare-ingress-isolation" if is_call else "gateway.prevent-route-delivery"
    guard = _guard_offer(found[0], ends)
    advisable = ends[-1].kind == "workload" and guard is not None and guard.kind != "no-call"
    return Assessment(
        "candidate_finding",
        f"{said}, against decision {', '.join(map(short_id, entries))}",
        severity="high" if ends[-1].store or not is_call or signals[0].risk == "high" else "medium",
        model_uncertainty="low" if found[0].chance >= CONDUCT.sure else "medium",
        category="boundary_crossing" if is_call else "new_exposure",
        affected_entity_ids=fact.resources,
        signal_ids=tuple(each.id for each in signals),
        entry_ids=entries,
        claims=(claim,),
        remediation_suggestions=(Suggestion(advice, (ends[-1].id,), claim.supporting_ids),)
        if advisable
        else (),
        guard=guard,
    )


def _guard_offer(breach: Breach, ends: list[ResourceView]) -> GuardOffer | None:
    """Return the guard that would catch a breach, or None if it would forbid more than the decision does."""
    passage = breach.passage
    if len(ends) == 1:
        return GuardOffer("not-public", (ends[0].id,))
    caller, callee = (each.id for each in ends)
    if _NARROW.search(passage.text):
        return None
    allowed = sorted(passage.named - {callee})
    if (
        _EXCLUSIVE.search(passage.text)
        and callee in passage.named
        and caller not in allowed
        and 0 < len(allowed) < 5
    ):
        return GuardOffer("only-caller", (",".join(allowed), callee))
    return GuardOffer("no-call", (caller, callee))


def _hazard_assessment(signal: SignalView, inquiry: Inquiry) -> Assessment | None:
    found = hazard(signal, inquiry)
    if found is None or (
        found.category == "possible_lateral_path" and _is_named_in_a_claim(found.facts[0], inquiry)
    ):
        return None
    signals = [signal]
    claim = _claim(found.summary, signals, found.facts)
    return Assessment(
        "candidate_finding",
        found.summary,
        severity=found.severity,
        category=found.category,
        affected_entity_ids=tuple(dict.fromkeys(each for fact in found.facts for each in fact.resources)),
        signal_ids=tuple(each.id for each in signals),
        claims=(claim,),
        remediation_suggestions=(
            Suggestion(found.remedy.intent, (found.remedy.target,), claim.supporting_ids),
        )
        if found.remedy
        else (),
    )


def _is_named_in_a_claim(call: FactView, inquiry: Inquiry) -> bool:
    """Return whether one claim names both ends of a call.

    If the call does not break that claim, the team meant it.
    """
    claims = (claim for decision in inquiry.packet.decisions for claim in decision.claims)
    return any(
        set(call.resources) <= {key for each in claim.names for key in each.resources} for claim in claims
    )


def _claim(text: str, signals: list[SignalView], facts: list[FactView]) -> Assertion:
    ids = [*(each.id for each in signals), *(each for fact in facts for each in (fact.id, *fact.evidence))]
    observed = any(fact.properties.get("basis") == "observed" for fact in facts)
    return Assertion("observed" if observed else "configured", text, tuple(dict.fromkeys(ids)))

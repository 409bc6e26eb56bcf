"""Scores how new a change is, from the graph before and after it. docs/watch.md lists the risks."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from decisis.records.system.graph import CALLS, WORKLOAD, Operation, Relation, Resource
from decisis.records.system.shares import resource_id
from decisis.records.system.signals import Case, Change
from decisis.system.watch.describe_facts import describe, display_name
from decisis.system.watch.snapshots import Snapshots

HIGH, MEDIUM, LOW, FAINT = 4, 3, 2, 1
_SENSITIVE = ("binding", "webhook")
_WRITES = re.compile(
    r"(?:POST|PUT|PATCH|DELETE|INSERT|UPDATE|UPSERT|MERGE|DROP|ALTER|CREATE|TRUNCATE|GRANT|[HML]?SET\w*|H?DEL|[LR]PUSH"
    r"|[SZX]ADD|[LSZ]REM|H?INCR\w*|DECR\w*|EXPIRE|FLUSH\w+|(?i:publish|send|insert|update|delete|remove)\w*)\b"
    r"|\S*/(?:Create|Update|Delete|Set|Put|Add|Remove|Write|Insert|Empty)"
)


class Novelty(NamedTuple):
    """What is new about a change.

    A score of `FAINT` gives a signal only if a decision names one of its ends.
    """

    score: int
    reasons: tuple[str, ...]
    summary: str


def is_write(operation: Operation) -> bool:
    """Return whether an operation's name shows that it changes data, as `POST` or `INSERT` does."""
    return bool(_WRITES.match(operation.name))


def novelty(change: Change, case: Case, snapshots: Snapshots, first_sight: bool) -> Novelty | None:
    """Return what is new about a change, or None if it is routine.

    At the first sight of a source, only what it does to the parts that were already known is new.
    """
    fact, before = case.fact, change.before
    if isinstance(fact, Relation):
        if (
            case.removed
            or fact.kind != CALLS
            or (first_sight and _is_among_first_calls(fact, case, snapshots))
        ):
            return None
        return _call_novelty(before if isinstance(before, Relation) else None, fact, case, snapshots)
    if case.removed:
        found = list(_removal_novelties(fact, snapshots))
    elif isinstance(before, Resource) and before.basis == "declared":
        found = list(_alteration_novelties(before, fact)) if fact.basis == "declared" else []
    else:
        found = (
            list(_arrival_novelties(fact))
            if not first_sight or _grants_to_known_account(fact, snapshots)
            else []
        )
        found += _shared_identity_novelties(fact, snapshots)
    if not found:
        return None
    reasons = tuple(dict.fromkeys(reason for each in found for reason in each.reasons))
    return Novelty(max(each.score for each in found), reasons, "; ".join(each.summary for each in found))


def _is_among_first_calls(call: Relation, case: Case, snapshots: Snapshots) -> bool:
    """Return whether a call is among the first that are known of its caller, and so no news.

    A workload's first traces show all that it always did. Only a known workload's call to the control plane
    is worth a look then. Declared and observed calls are counted apart.
    """
    alarming = case.ends[1].attributes.get("role") == "control-plane" and snapshots.before(call.from_)
    return not alarming and call.basis not in snapshots.earlier_call_bases(call.from_)


def _call_novelty(
    before: Relation | None, call: Relation, case: Case, snapshots: Snapshots
) -> Novelty | None:
    role, summary = case.ends[1].attributes.get("role"), describe(case)
    fresh = [each for each in call.operations if before is None or each not in before.operations]
    more = ", …" if len(fresh) > 3 else ""
    shown = f" ({', '.join(map(str, fresh[:3]))}{more})" if fresh else ""
    if before is None:
        established = bool(snapshots.earlier_call_bases(call.from_))
        score = MEDIUM if established else LOW
        reasons = ["new_communication_path", "established_source" if established else "first_source_activity"]
        if role == "internet":
            score, reasons = score + 1, [*reasons, "external_destination"]
    elif before.basis != call.basis == "observed":
        score, reasons = LOW, ["novel_telemetry", "new_communication_pair"]
    elif any(role == "control-plane" or _is_notable(each, before.operations) for each in fresh):
        score, reasons = FAINT, ["novel_telemetry", "new_operation_or_outcome"]
    else:
        return None
    if role == "control-plane":
        score, reasons = score + 3, [*reasons, "sensitive_destination_role"]
    return Novelty(score, tuple(reasons), summary + shown)


def _is_notable(new: Operation, known: Iterable[Operation]) -> bool:
    """Return whether a new operation is a write, a denial, or has a new verb or top-level path.

    Another page under a path that was already read is not notable.
    """
    is_another_kind = all(each.name.split("/")[:2] != new.name.split("/")[:2] for each in known)
    return is_write(new) or new.outcome == "denied" or is_another_kind


def _arrival_novelties(new: Resource) -> Iterator[Novelty]:
    if new.public and new.exposure and new.kind != "service":
        yield Novelty(
            HIGH, ("new_public_exposure",), f"{display_name(new)} is public through {', '.join(new.exposure)}"
        )
    if new.kind in _SENSITIVE or (new.kind == WORKLOAD and new.privileges):
        yield Novelty(
            MEDIUM,
            ("sensitive_resource_added",),
            f"{display_name(new)} is new: {_first_few(set(new.privileges))}",
        )


def _shared_identity_novelties(new: Resource, snapshots: Snapshots) -> Iterator[Novelty]:
    """Yield a novelty if a new workload runs under an existing account that has permissions."""
    if (account := new.attributes.get("identity", "default")) != "default":
        identity = resource_id(account, new.namespace, "serviceaccount")
        if snapshots.before(identity) and any(
            each.kind == "grants" for each in snapshots.after.touching([identity])
        ):
            yield Novelty(
                MEDIUM,
                ("shared_identity",),
                f"{display_name(new)} is new, and runs as the existing {account}",
            )


def _grants_to_known_account(new: Resource, snapshots: Snapshots) -> bool:
    """Return whether a resource is a binding that grants a role to an account that was already known."""
    granted = (
        [each.to for each in snapshots.after.leaving([new.id]) if each.kind == "grants"]
        if new.kind == "binding"
        else []
    )
    return any(map(snapshots.before, granted))


def _removal_novelties(old: Resource, snapshots: Snapshots) -> Iterator[Novelty]:
    """Yield a novelty if a removed policy leaves workloads behind.

    One that leaves along with its workloads, or is only renamed, takes no protection away.
    """
    if old.policy is None:
        return
    changes = snapshots.changes.values()
    renamed = any(
        not c.before
        and isinstance(c.after, Resource)
        and (c.after.policy, c.after.privileges) == (old.policy, old.privileges)
        for c in changes
    )
    if (left := set(snapshots.lost_relation_to(old.id))) and not renamed:
        yield Novelty(
            HIGH,
            ("security_semantics_removed",),
            f"{display_name(old)} is gone, which governed {_first_few(left)}",
        )


def _alteration_novelties(old: Resource, new: Resource) -> Iterator[Novelty]:
    name, changed = display_name(new), ("security_semantics_changed",)
    if (ways := set(new.exposure) - set(old.exposure)) and new.kind != "service":
        if not old.public:
            yield Novelty(HIGH, ("new_public_exposure",), f"{name} is now public through {_first_few(ways)}")
        else:
            yield Novelty(MEDIUM, changed, f"{name} has another way in: {_first_few(ways)}")
    if lost := set(old.isolation) - set(new.isolation):
        yield Novelty(
            HIGH,
            ("lost_governance",),
            f"no policy restricts the {' or '.join(sorted(lost))} of {name} any more",
        )
    if lost := set(old.protections) - set(new.protections):
        yield Novelty(HIGH, ("security_semantics_removed",), f"{name} lost a protection: {_first_few(lost)}")
    if gained := set(new.protections) - set(old.protections):
        yield Novelty(MEDIUM, changed, f"{name} gained a protection: {_first_few(gained)}")
    if gained := set(new.privileges) - set(old.privileges):
        yield Novelty(MEDIUM, changed, f"{name} gained: {_first_few(gained)}")
    elif old.privileges != new.privileges or old.policy != new.policy:
        yield Novelty(MEDIUM, changed, f"what {name} allows has changed")
    was, now = old.attributes.get("identity"), new.attributes.get("identity")
    if was and now and was != now:
        yield Novelty(MEDIUM, ("workload_identity_changed",), f"{name} now runs as {now}, not {was}")


def _first_few(things: set[str]) -> str:
    return ", ".join(sorted(things)[:4]) + (", …" if len(things) > 4 else "")

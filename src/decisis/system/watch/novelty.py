"""What is new enough to look at, from two snapshots. docs/watch.md gives the scores."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from decisis.records.system.graph import CALLS, WORKLOAD, Operation, Relation, Resource
from decisis.records.system.shares import resource_id
from decisis.records.system.signals import Case, Change
from decisis.system.watch.describe_facts import describe, named
from decisis.system.watch.snapshots import Snapshots

HIGH, MEDIUM, LOW, FAINT = 4, 3, 2, 1
_SENSITIVE = ("binding", "webhook")
_WRITES = re.compile(
    r"(?:POST|PUT|PATCH|DELETE|INSERT|UPDATE|UPSERT|MERGE|DROP|ALTER|CREATE|TRUNCATE|GRANT|[HML]?SET\w*|H?DEL|[LR]PUSH"
    r"|[SZX]ADD|[LSZ]REM|H?INCR\w*|DECR\w*|EXPIRE|FLUSH\w+|(?i:publish|send|insert|update|delete|remove)\w*)\b"
    r"|\S*/(?:Create|Update|Delete|Set|Put|Add|Remove|Write|Insert|Empty)"
)


class Novelty(NamedTuple):
    """A faint one counts only if a decision names one of its ends."""

    score: int
    reasons: tuple[str, ...]
    summary: str


def is_write(operation: Operation) -> bool:
    return bool(_WRITES.match(operation.name))


def novelty(change: Change, case: Case, snapshots: Snapshots, first_sight: bool) -> Novelty | None:
    """At the first sight of a source, only what it does to the parts that were already known is new."""
    fact, before = case.fact, change.before
    if isinstance(fact, Relation):
        if case.removed or fact.kind != CALLS or (first_sight and _is_first_glimpse(fact, case, snapshots)):
            return None
        return _of_call(before if isinstance(before, Relation) else None, fact, case, snapshots)
    if case.removed:
        found = list(_of_removal(fact, snapshots))
    elif isinstance(before, Resource) and before.basis == "declared":
        found = list(_of_alteration(before, fact)) if fact.basis == "declared" else []
    else:
        found = list(_of_arrival(fact)) if not first_sight or _empowers_known(fact, snapshots) else []
        found += _of_borrowing(fact, snapshots)
    if not found:
        return None
    reasons = tuple(dict.fromkeys(reason for each in found for reason in each.reasons))
    return Novelty(max(each.score for each in found), reasons, "; ".join(each.summary for each in found))


def _is_first_glimpse(call: Relation, case: Case, snapshots: Snapshots) -> bool:
    """A workload's first traces show all that it always did. Only the control plane is worth a look then."""
    alarming = case.ends[1].attributes.get("role") == "control-plane" and snapshots.before(call.from_)
    return not alarming and call.basis not in snapshots.had_called(call.from_)


def _of_call(before: Relation | None, call: Relation, case: Case, snapshots: Snapshots) -> Novelty | None:
    role, summary = case.ends[1].attributes.get("role"), describe(case)
    fresh = [each for each in call.operations if before is None or each not in before.operations]
    shown = f" ({', '.join(map(str, fresh[:3]))}{', …' * (len(fresh) > 3)})" if fresh else ""
    if before is None:
        established = bool(snapshots.had_called(call.from_))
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
    """Another page under a path that was already read is not."""
    is_another_kind = all(each.name.split("/")[:2] != new.name.split("/")[:2] for each in known)
    return is_write(new) or new.outcome == "denied" or is_another_kind


def _of_arrival(new: Resource) -> Iterator[Novelty]:
    if new.public and new.exposure and new.kind != "service":
        yield Novelty(
            HIGH, ("new_public_exposure",), f"{named(new)} is public through {', '.join(new.exposure)}"
        )
    if new.kind in _SENSITIVE or (new.kind == WORKLOAD and new.privileges):
        yield Novelty(
            MEDIUM, ("sensitive_resource_added",), f"{named(new)} is new: {_some(set(new.privileges))}"
        )


def _of_borrowing(new: Resource, snapshots: Snapshots) -> Iterator[Novelty]:
    """A new workload that runs under an account which already had permissions."""
    if (account := new.attributes.get("identity", "default")) != "default":
        identity = resource_id(account, new.namespace, "serviceaccount")
        if snapshots.before(identity) and any(
            each.kind == "grants" for each in snapshots.after.touching([identity])
        ):
            yield Novelty(
                MEDIUM, ("shared_identity",), f"{named(new)} is new, and runs as the existing {account}"
            )


def _empowers_known(new: Resource, snapshots: Snapshots) -> bool:
    granted = (
        [each.to for each in snapshots.after.leaving([new.id]) if each.kind == "grants"]
        if new.kind == "binding"
        else []
    )
    return any(map(snapshots.before, granted))


def _of_removal(old: Resource, snapshots: Snapshots) -> Iterator[Novelty]:
    """A policy that leaves along with its workloads, or is only renamed, takes no protection away."""
    if old.policy is None:
        return
    changes = snapshots.changes.values()
    renamed = any(
        not c.before
        and isinstance(c.after, Resource)
        and (c.after.policy, c.after.privileges) == (old.policy, old.privileges)
        for c in changes
    )
    if (left := set(snapshots.bereft_of(old.id))) and not renamed:
        yield Novelty(
            HIGH, ("security_semantics_removed",), f"{named(old)} is gone, which governed {_some(left)}"
        )


def _of_alteration(old: Resource, new: Resource) -> Iterator[Novelty]:
    name, changed = named(new), ("security_semantics_changed",)
    if (ways := set(new.exposure) - set(old.exposure)) and new.kind != "service":
        if not old.public:
            yield Novelty(HIGH, ("new_public_exposure",), f"{name} is now public through {_some(ways)}")
        else:
            yield Novelty(MEDIUM, changed, f"{name} has another way in: {_some(ways)}")
    if lost := set(old.isolation) - set(new.isolation):
        yield Novelty(
            HIGH,
            ("lost_governance",),
            f"no policy restricts the {' or '.join(sorted(lost))} of {name} any more",
        )
    if lost := set(old.protections) - set(new.protections):
        yield Novelty(HIGH, ("security_semantics_removed",), f"{name} lost a protection: {_some(lost)}")
    if gained := set(new.protections) - set(old.protections):
        yield Novelty(MEDIUM, changed, f"{name} gained a protection: {_some(gained)}")
    if gained := set(new.privileges) - set(old.privileges):
        yield Novelty(MEDIUM, changed, f"{name} gained: {_some(gained)}")
    elif old.privileges != new.privileges or old.policy != new.policy:
        yield Novelty(MEDIUM, changed, f"what {name} allows has changed")
    was, now = old.attributes.get("identity"), new.attributes.get("identity")
    if was and now and was != now:
        yield Novelty(MEDIUM, ("workload_identity_changed",), f"{name} now runs as {now}, not {was}")


def _some(things: set[str]) -> str:
    return ", ".join(sorted(things)[:4]) + ", …" * (len(things) > 4)

"""Words what the system does as one sentence, which a model can compare with a decision.

A small model is poor at seeing whether two odd names are the same. So code finds the two ends in the
decision, gives them fixed names, and calls an end that is not there "another".
"""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

ROLES = ("Alpha", "Beta")
"""The fixed names of a fact's subject and of its callee."""
LATER = " Later: "
"""The text that joins a decision to a later one, which may grant an exception."""
_BROKERS = frozenset({"kafka", "rabbitmq", "nats", "pulsar", "activemq", "mqtt"})
_VERBS = {
    "reads from": r"select|[hm]?get\w*|find\w*|search|scan|query|count|aggregate|exists|[lz]range|read",
    "inserts into": r"insert\w*|copy|index|[lr]push|[szx]add|put\w*",
    "updates": r"update\w*|upsert|merge|replace\w*|alter",
    "deletes from": r"h?del\w*|drop|truncate|remove|flush\w*|unlink|[lsz]rem",
    "writes to": r"[hm]?set\w*|h?incr\w*|decr\w*|expire|create|write",
    "publishes to": r"publish|send|produce",
    "consumes from": r"receive|process|consume|subscribe|poll",
}
_METHODS = {"GET": "reading", "HEAD": "reading", "DELETE": "deleting"} | dict.fromkeys(
    ("POST", "PUT", "PATCH"), "writing"
)


class Party(NamedTuple):
    """A resource at one end of a fact. `technology` is empty unless it is a store."""

    name: str
    technology: str = ""
    public: bool = False
    outside: bool = False

    def worded(self, role: str, passage: str, *, public: bool = False) -> str:
        """Return the words for this party: its role if the passage holds that, or else "another …"."""
        kind = "outside host" if self.outside else "service"
        if self.technology:
            noun = "broker" if self.technology in _BROKERS else "database"
            kind = noun if self.technology == noun else f"{self.technology} {noun}"
        kind = f"public {kind}" if public else kind
        if role not in passage:
            return f"another {kind} ({self.name})"
        return role if kind == "service" else f"{role} ({kind})"


class Conduct(NamedTuple):
    """Something that the system does: the subject calls the callee, or, with no callee, is public."""

    subject: Party
    callee: Party | None = None
    operation: str = ""
    new: bool = True

    def against(self, passage: str) -> tuple[str, str]:
        """Return the pair that the model reads: the passage, and this conduct as a sentence.

        The passage must have been through `with_roles`.
        """
        if self.callee is None:
            return passage, f"{self.subject.worded(ROLES[0], passage)} is public on the internet."
        first, is_store = self.operation.partition(" ")[0], bool(self.callee.technology)
        verbs = (verb for verb, words in _VERBS.items() if re.fullmatch(words, first.lower()))
        verb = next(verbs, "connects to") if is_store else "calls"
        how = f", {_METHODS[first]}: {self.operation}" if first in _METHODS and not is_store else ""
        subject = self.subject._replace(technology="").worded(ROLES[0], passage, public=self.subject.public)
        callee = self.callee.worded(ROLES[1], passage)
        return passage, f"{subject} {'newly' if self.new else 'already'} {verb} {callee}{how}."


def with_roles(text: str, names: Iterable[tuple[int, int, Collection[str]]], ends: Sequence[str]) -> str:
    """Return the text with each mention of an end replaced by that end's fixed name.

    `names` are the mentions as (start, end, resources), in order, and `ends` the resources' ids.
    """
    for role in ROLES:
        text = text.replace(role, role.lower())
    for start, end, resources in reversed(list(names)):
        if roles := [role for role, each in zip(ROLES, ends, strict=False) if each in resources]:
            text = text[:start] + " and ".join(roles) + text[end:]
    return " ".join(text.replace("`", "").split())

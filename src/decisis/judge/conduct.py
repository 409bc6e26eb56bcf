"""What the system does, as the one sentence that the judge sets against a decision."""

import re
from typing import NamedTuple

LATER = " Later: "
"""Joins a decision to a later one, which may grant an exception."""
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
    """`technology` is empty unless it is a store."""

    name: str
    technology: str = ""
    public: bool = False
    outside: bool = False

    def __str__(self) -> str:
        if self.technology:
            kind = "broker" if self.technology in _BROKERS else "database"
            return f"the {self.technology} {kind} {self.name}".replace("database database", "database")
        return f"the outside host {self.name}" if self.outside else self.name


def call(caller: Party, callee: Party, operation: str, *, new: bool) -> str:
    first = operation.partition(" ")[0]
    verbs = (verb for verb, words in _VERBS.items() if re.fullmatch(words, first.lower()))
    verb = next(verbs, "connects to") if callee.technology else "calls"
    how = f" ({_METHODS[first]}: {operation})" if first in _METHODS and not callee.technology else ""
    subject = f"The public service {caller.name}" if caller.public else caller.name
    return f"{subject} {'newly' if new else 'already'} {verb} {callee}{how}."


def exposure(party: Party) -> str:
    return f"{party} is public on the internet."

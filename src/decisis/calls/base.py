"""Defines what a call is, and how one is parsed, authorized and run."""

from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeVar

import msgspec
from msgspec import Struct

from decisis.records.access import Role, ServerToken
from decisis.records.errors import InputError
from decisis.records.results import Written

# `decisis mcp` lists its tools before the ledger is loaded, so no call imports it at module level.
if TYPE_CHECKING:
    from decisis.ledger.ledger import Ledger

Lane = Literal["reading", "writing", "judging"]
"""The group of threads that runs a call. With its own, quick work never queues behind a long check."""


class Call(Struct, kw_only=True, forbid_unknown_fields=True):
    """One operation on a ledger, with its arguments as fields.

    A subclass's docstring is shown to programs and agents as the operation's summary, so it is one line.
    No call takes the path of a file to read, since its caller may be on another machine.
    """

    result: ClassVar[type]
    """The type that `run` returns, from which the result's schema is made."""
    role: ClassVar[Role] = "reader"
    """The lowest role that may run the call, through the API, the pages or MCP."""
    lane: ClassVar[Lane] = "reading"

    @classmethod
    def allows(cls, caller: ServerToken) -> bool:
        """Return whether the caller may run this call."""
        return caller.may(cls.role)

    @classmethod
    def authorize(cls, caller: ServerToken) -> None:
        """Raise Forbidden unless the caller may run this call."""
        caller.require(cls.role)

    def run_as(self, caller: ServerToken, ledger: "Ledger") -> Any:
        """Run the call for a caller, and return its result. Raises Forbidden, and what `run` raises."""
        self.authorize(caller)
        return self.run(ledger)

    def run(self, ledger: "Ledger") -> Any:
        """Do the work, with no check of the role. Each subclass defines it; servers use `run_as`."""
        raise NotImplementedError


class WriterCall(Call, kw_only=True):
    """A call that changes the ledger. Unless it says otherwise, it runs the judge and returns a Written."""

    result: ClassVar[type] = Written
    role: ClassVar[Role] = "writer"
    lane: ClassVar[Lane] = "judging"


class ReviewerCall(WriterCall, kw_only=True):
    """A change that only a reviewer may make, such as a ruling."""

    role, lane = "reviewer", "writing"


C = TypeVar("C", bound=Call)


def parse(call_type: type[C], arguments: object, *, strict: bool = True) -> C:
    """Return the call with these arguments, validated. Raises InputError.

    Without `strict`, strings are converted to numbers and booleans, as a URL's query needs.
    """
    try:
        return msgspec.convert(arguments, call_type, strict=strict)
    except (msgspec.ValidationError, UnicodeError) as error:
        known = ", ".join(call_type.__struct_fields__) or "none"
        raise InputError(f"{str(error).replace('`$.', '`')}. The arguments are: {known}.") from error

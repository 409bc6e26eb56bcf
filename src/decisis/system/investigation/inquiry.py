"""Holds one analysis in progress, and the interface that an analyzer must have."""

from collections.abc import Sequence
from typing import Protocol

import msgspec

from decisis.records.system.analyses import Retrieval, ToolUse
from decisis.records.system.graph import canonical
from decisis.records.system.signals import InvestigationRequest
from decisis.store.state.state import State
from decisis.system.investigation import packet
from decisis.system.investigation.tools import Refusal, ToolProvider
from decisis.system.investigation.visible_graph import Viewer
from decisis.system.watch.decisions import Decisions
from decisis.text.secrets import mask

ARGUMENT_BYTES, RESULT_BYTES, TOTAL_BYTES = 16 << 10, 256 << 10, 1 << 20


class Inquiry:
    """One analysis in progress: its packet, its tool calls, and so all that the analyzer may cite.

    `signals`, `resources`, `facts` and `decisions` hold what it has been shown so far, by id.
    """

    def __init__(
        self, state: State, decisions: Decisions, request: InvestigationRequest, max_calls: int
    ) -> None:
        """Build the request's packet. `state` must be pinned, so that all answers come from one snapshot."""
        self.viewer, self._max_calls, self._spent = Viewer(), max_calls, 0
        self.packet = packet.build(request, state.seen, decisions, self.viewer)
        self.token = packet.token_of(self.packet)
        self.provider = ToolProvider(state, decisions, request, self.viewer, self.token)
        self.calls: list[ToolUse] = []
        self.signals = {each.id: each for each in self.packet.signals}
        self.resources = {each.id: each for each in self.packet.resources}
        self.facts = {each.id: each for each in self.packet.facts}
        self.decisions = {each.id: each for each in self.packet.decisions}

    def call(self, tool: str, arguments: str) -> Retrieval:
        """Run a tool with arguments in JSON, record the call, and return its result.

        The analysis's token is added here, so an analyzer never handles it. Raises Refusal for a bad call,
        which is recorded too; the analysis may go on after it.
        """
        try:
            result = self._retrieve(tool, arguments)
        except Refusal as refusal:
            reason = _for_record(str(refusal))
            self._record(ToolUse(_for_record(tool), _for_record(arguments), refusal=reason))
            raise Refusal(reason) from refusal
        self._record(ToolUse(_for_record(tool), _for_record(arguments), result=result))
        return result

    def ask(self, tool: str, anchors: Sequence[str], **options: object) -> Retrieval:
        """Run a tool with Python arguments, or reuse the result of the same call. Raises Refusal."""
        arguments = canonical({"anchorIds": anchors, **options}).decode()
        for each in self.calls:
            if each.result and (each.tool, each.arguments) == (tool, arguments):
                return each.result
        return self.call(tool, arguments)

    def _record(self, use: ToolUse) -> None:
        """Add a call to the record. Of the calls past the limit, only the first is kept."""
        if len(self.calls) <= self._max_calls:
            self.calls.append(use)

    def _retrieve(self, tool: str, arguments: str) -> Retrieval:
        """Run a tool within the limits on calls and bytes, and note what it showed. Raises Refusal."""
        if len(self.calls) >= self._max_calls:
            raise Refusal(f"all {self._max_calls} calls are used; answer now")
        if len(raw := arguments.encode(errors="replace")) > ARGUMENT_BYTES:
            raise Refusal("the arguments are too long")
        try:
            result = self.provider.retrieve(self.token, tool, msgspec.json.decode(raw))
        except (msgspec.DecodeError, RecursionError) as error:
            raise Refusal("the arguments are not JSON") from error
        if (size := len(canonical(result))) > RESULT_BYTES or self._spent + size > TOTAL_BYTES:
            raise Refusal("the result is too large; ask about fewer anchors, or answer now")
        self._spent += size
        self.resources |= {each.id: each for each in result.resources}
        self.facts |= {each.id: each for each in result.facts}
        self.decisions = {each.id: each for each in result.decisions} | self.decisions
        return result

    @property
    def truncated(self) -> bool:
        """Whether any tool's result was cut short, which rules out a finding."""
        return any(each.result.closure == "truncated" for each in self.calls if each.result)

    @property
    def citable(self) -> set[str]:
        """The ids that may support a claim: signals, facts and evidence handles.

        Resources and decisions may be named in an answer, but support no claim.
        """
        return {
            *self.signals,
            *self.facts,
            *(handle for fact in self.facts.values() for handle in fact.evidence),
        }


def _for_record(text: str) -> str:
    """Return an analyzer's text as it may be stored: shortened, valid Unicode, and with secrets masked."""
    return mask(text[:500].encode(errors="replace").decode())


class Analyzer(Protocol):
    """What assesses an inquiry's signals. `name` is recorded, and `max_calls` limits its tool calls."""

    name: str
    max_calls: int

    def analyze(self, inquiry: Inquiry) -> object:
        """Return an assessment of the inquiry as JSON values. Raises DecisisError if it cannot."""

    def repair(self, inquiry: Inquiry, answer: object, error: str) -> object:
        """Return a corrected answer after a malformed one, using no tools.

        Raises DecisisError if it cannot.
        """

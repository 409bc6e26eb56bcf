"""Sorts what an entry binds the team to into tools, bans, values, boundaries and other rules."""

import re
from collections.abc import Iterator

from decisis.catalogue.catalogue import Catalogue
from decisis.commitments.reading import Reading
from decisis.commitments.stances import stances
from decisis.records.commitments import Commitment, CommitmentKind
from decisis.records.documents import Claim
from decisis.records.states import EntryState
from decisis.text.tokens import tokenise

_SHORT = 5
_BANS = re.compile(
    r"^(?:no|never|avoid|banned)\b|\b(?:never|no longer|forbidden|prohibited|not allowed|cannot"
    r"|(?:must|shall|should|may|will|do|does) not|\w+n['’]t)\b",
    re.I,
)
_CROSSES = re.compile(r"\b(?:import|depend|call|access|talk|reach|referenc|communicat)\w*", re.I)
_CONFINES = re.compile(r"\b(?:only|directly|through|via)\b", re.I)
_FIXES = re.compile(r"\b(?:at (?:most|least)|max\w*|min\w*|limit\w*|default\w*|version|port|up to)\b", re.I)


def commitments_of(state: EntryState, catalogue: Catalogue) -> list[Commitment]:
    """Return what an entry binds the team to, tools first. One that has ended binds to nothing."""
    if not state.binding or not (state.stands or state.entry.status == "proposed"):
        return []
    reading = Reading(state)
    claims = reading.commitments if state.entry.kind == "adr" else state.binding
    found = list(_tools(reading, claims, catalogue))
    about_tools = {each.claim for each in found}
    found += [
        Commitment(_kind(claim.text), claim.text, claim.text, state.source_of(claim))
        for claim in claims
        if claim.role != "option" and (claim.text not in about_tools or _says_more(claim.text))
    ]
    for fork in reading.forks:
        tool = next(iter(stances(catalogue, fork).taken), None)
        found.append(Commitment("turned_down", fork, reading.main.text, state.source_of(reading.main), tool))
    return found


def _tools(reading: Reading, claims: list[Claim], catalogue: Catalogue) -> Iterator[Commitment]:
    """Yield each tool that the entry chooses or ends, where it first does."""
    turned_down = {tool for fork in reading.state.entry.forks for tool in catalogue.tools_in(fork)}
    subject = catalogue.tools_in(f"{reading.title}. {reading.main.text}")
    seen = turned_down - {*stances(catalogue, reading.main.text).taken}
    for claim in sorted(
        (each for each in claims if each.role != "option"), key=lambda each: each != reading.main
    ):
        taken, ended = stances(catalogue, claim.text)
        spoken_of = catalogue.jobs_in(claim.text) | catalogue.jobs_in(reading.title)
        source = reading.state.source_of(claim)
        for tool in (each for each in (*taken, *ended) if each not in seen):
            job = next((each for each in catalogue.jobs_of(tool) if each in spoken_of), None)
            if tool in ended and (tool in subject or _BANS.search(claim.text)):
                yield Commitment("ban", tool, claim.text, source, tool, job)
            # A tool that is named in passing, as GitHub often is, was not chosen here.
            elif tool in taken and (tool in subject or job):
                yield Commitment("tool", f"{tool} for {job}" if job else tool, claim.text, source, tool, job)
            else:
                continue
            seen.add(tool)


def _says_more(sentence: str) -> bool:
    """Return whether a sentence on a tool lays down more than that the tool is chosen or banned."""
    return _kind(sentence) != "rule" and len(sentence.split()) > _SHORT


def _kind(sentence: str) -> CommitmentKind:
    bans = _BANS.search(sentence)
    if _CROSSES.search(sentence) and (bans or _CONFINES.search(sentence)):
        return "boundary"
    amounts = [token for token in tokenise(sentence) if token.kind == "amount"]
    if any(token.unit for token in amounts) or (amounts and _FIXES.search(sentence)):
        return "value"
    return "ban" if bans else "rule"

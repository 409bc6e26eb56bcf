"""Tells whether a file holds a decision when neither its format nor its name says so."""

import re
from collections.abc import Sequence

from decisis.readers.adr.metadata import read_status, split_fields
from decisis.readers.adr.sections import place_blocks, split_title
from decisis.readers.decoding import NotARecord, Refused
from decisis.readers.file_names import is_records_folder, parse_name
from decisis.readers.markup.blocks import Block, ScannedFile
from decisis.readers.small_talk import is_small_talk

_LONGEST_NOTE = 1500
_EDITORS = re.compile(r"word|office|confluence|writer", re.I)
_RECORD_TITLE = re.compile(r"\W?adr[-_ #]{0,2}\d", re.I)
# The marks of code, data and logs.
_NOT_PROSE = re.compile(
    r"[{};\t]$|^[{\[<]|^\S+ ?=|\t|(?:[,;|]\S[^,;|]*+){2}|^\S{0,12} ?\d\d:\d\d|^\S+:$", re.M
)
_STATES_A_RULE = re.compile(
    r"\b(?:we(?: will|['’]ll| shall| use| keep| do not| don['’]t|(?: have|['’]ve)? (?:chose|adopt|switch|mov"
    r"|standardi[sz])\w*)|agreed|decided|decision|policy|must|shall|should|never|always|only|from now on"
    r"|(?:is|are|will be) (?:not )?(?:\w+ed|kept|built|sent|run|written|done|forbidden)|uses?|requires?"
    r"|expires?|times? out|stays?|(?:go|goes|runs?|lives?) (?:through|on|in))\b"
    r"|(?:^|(?<=\. ))(?:adopt|prefer|avoid|keep|store|drop|deploy|move|switch|migrate|do not|don['’]t) ",
    re.I | re.M,
)
_SAYS_SO = re.compile(
    r"\b(?:we(?: will|['’]ll| shall| use| do not| don['’]t|(?: have|['’]ve)? (?:chose|adopt)\w*)|agreed"
    r"|decided|decisions?|policy|conventions?|rules|must|shall|never|always|from now on)\b",
    re.I,
)
_PARTS_OF_A_RECORD = {"decision", "proposal", "option", "consequence", "status"}


def states_a_rule(text: str) -> bool:
    """Return whether a text has the wording of a rule or a choice."""
    return bool(_STATES_A_RULE.search(text))


def require_sign_of_a_decision(scanned: ScannedFile, ref: str, folder: str) -> None:
    """Raise Refused unless a file's name, folder, sections or wording show that it decides something."""
    name = parse_name(ref)
    if name.number is not None or name.day or is_records_folder(folder) or _is_laid_out_as_record(scanned):
        return
    fields, placed = split_fields(place_blocks(split_title(scanned.blocks)[1]))
    if read_status([*scanned.fields, *fields]).value or _PARTS_OF_A_RECORD & {item.part for item in placed}:
        return
    text = "\n".join(block.text for block in scanned.blocks if block.kind != "code")
    # Any long text has an "is used" or an "only" somewhere.
    if not (_SAYS_SO.search(text) or (len(text) <= _LONGEST_NOTE and _STATES_A_RULE.search(text))):
        raise Refused(ref, "it has no status or decision section, and states no rule")


def require_decision(scanned: ScannedFile, ref: str, folder: str, *, named: bool) -> None:
    """Raise NotARecord unless the file is a record, or a short note of a decision that the user `named`."""
    made_by = [field.value.text for field in scanned.fields if field.name == "generator"]
    if not named and made_by and not _EDITORS.search(made_by[0]):
        raise NotARecord(ref, "it is a page that was generated from another file")
    if (parse_name(ref).formal and is_records_folder(folder)) or _is_laid_out_as_record(scanned):
        return
    if not named:
        raise NotARecord(ref, "it has no record number, status or decision section")
    if not _is_note_of_a_decision(scanned.blocks):
        raise Refused(ref, "it has no status or decision section, and is no short note of a decision")


def _is_laid_out_as_record(scanned: ScannedFile) -> bool:
    _, blocks = split_title(scanned.blocks)
    fields, placed = split_fields(place_blocks(blocks))
    if any(item.part == "decision" for item in placed):
        return True
    if scanned.blocks and _RECORD_TITLE.match(scanned.blocks[0].text):
        return True
    # A status alone is as likely a key in a file of settings.
    has_sentence = any(item.block.text.endswith(".") or item.block.kind == "heading" for item in placed)
    return bool(read_status([*scanned.fields, *fields]).value) and has_sentence


def _is_note_of_a_decision(blocks: Sequence[Block]) -> bool:
    text = "\n".join(block.text for block in blocks)
    if len(text) > _LONGEST_NOTE or any(block.kind in ("row", "code") for block in blocks):
        return False
    if _NOT_PROSE.search(text) or "?" in text or is_small_talk(text):
        return False
    return any(
        _STATES_A_RULE.search(block.text) for block in blocks if block.kind != "heading" or len(blocks) == 1
    )

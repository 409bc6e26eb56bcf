"""Tells a decision record from a template, an index or any other document."""

import posixpath
import re
from collections.abc import Sequence

from decisis.readers.adr.foreign_names import translations
from decisis.readers.adr.metadata import Status
from decisis.readers.adr.section_names import part_named
from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.adr.titles import UNFILLED
from decisis.readers.file_names import (
    SERIES,
    FileName,
    is_index,
    is_records_folder,
    parse_name,
    without_extension,
    words_of,
)
from decisis.readers.markup.blocks import Block, Field
from decisis.readers.status_words import is_template_status
from decisis.records.documents import RecordLink

_LANGUAGE = r"(?:en|zh|cn|tw|ja|jp|ko|kr|fr|de|es|pt|br|it|nl|ru|uk|pl|tr|sv|cs|vi)"
_TEMPLATE = re.compile(rf"templates?|{translations('template')}")
# In French, Spanish, Portuguese and Italian the word is also that for a model, which a record may be about.
_TEMPLATE_OR_MODEL = re.compile(rf"{_TEMPLATE.pattern}|mod[eè]le|modell?o")
_TEMPLATE_WORDS = re.compile(
    r"(?:m?adrs?)?(?:x+|n+)?|y{4}(?:mmdd)?|mm|dd|architectur(?:e|al)|decisions?|records?|\d+|bare|minimal"
    rf"|short|long|full|new|blank|[kp]ep|eip|rfc|{_LANGUAGE}|han[st]|us|gb|{translations('decision')}"
)
_INDEX_OR_GUIDE = re.compile(
    r"(?:(?:adrs?[-_ ])?(?:index|readme|intro(?:duction)?|toc|summary|contents|overview|log|list)"
    r"|contributing"
    r"|changelog|licen[cs]e|code[-_]of[-_]conduct|decision[-_]log|(?:\w+[-_])?glossary|_sidebar|_footer)"
    rf"(?:[._-]{_LANGUAGE}(?:[-_][a-z]{{2,4}})?)?",
    re.I,
)
_PROPOSALS_FOLDER = re.compile(rf"(?:{SERIES}|eip|bip|proposal|enhancement)s?", re.I)
_OTHER_FOLDER = re.compile(r"(?:plan|roadmap|spec|report|changelog|blog|post|content)s?", re.I)
_ONE_TOPIC_OF_MANY = re.compile(r"\b(?:d[eé]cisions|key|design)\b|^(?:outcome|resolution)$")
_A_FEW_SENTENCES = 6


def is_template(name: FileName, title: str | None, status: Status) -> bool:
    """Return whether a file is an unfilled template, by its name, or by its title and its status."""
    subject = name.slug or title or ""
    is_about_templates = name.number and "templates" in subject.lower()
    if not is_about_templates and _names_a_template(
        subject, _TEMPLATE if name.number else _TEMPLATE_OR_MODEL
    ):
        return True
    # Real records are left with the list of statuses too, but they have a number or a date.
    stated = [field.value.flat for field in status.fields]
    unfilled = not status.value and any(is_template_status(s) or UNFILLED.fullmatch(s) for s in stated)
    if not unfilled or name.number or name.day:
        return False
    return not title or bool(_TEMPLATE.search(f"{name.slug} {title}".lower()))


def _names_a_template(text: str, template: re.Pattern[str]) -> bool:
    """Return True for "0000-adr-template-de", but not for "0002-use-pull-request-templates"."""
    rest, count = template.subn(" ", text.lower())
    return bool(count) and all(_TEMPLATE_WORDS.fullmatch(word) for word in words_of(rest))


def why_not_a_record(ref: str, folder: str, links: Sequence[RecordLink], *, named: bool) -> str | None:
    """Return why a file among records is not one, as a README is not, or None if it may be one.

    A file that the user named may be refused too, because a shell's `*.md` names every file.
    """
    name = parse_name(ref)
    if name.day or (name.number is not None and not (name.number == 0 and is_index(name.slug))):
        return None
    if not named and _TEMPLATE.fullmatch(posixpath.basename(folder).lower().strip("_.")):
        return "it is a template"
    if _INDEX_OR_GUIDE.fullmatch(name.slug) and (not named or is_records_folder(folder) or len(links) > 1):
        return "it is a README" if "readme" in name.stem.lower() else "it is an index or a guide"
    return None


def is_record(
    ref: str,
    folder: str,
    heading: Block | None,
    fields: Sequence[Field],
    placed: Sequence[PlacedBlock],
    status: Status,
    length: int,
) -> bool:
    """Return whether a file looks like a record, by its name, its folder, its status and its sections.

    Plans and specifications have statuses and the usual sections too, so those count only among records.
    """
    name, parts = parse_name(ref), {item.part for item in placed}
    folders = [*ref.split("/")[:-1], posixpath.basename(folder)]
    is_at_home = any(is_records_folder(each) or _PROPOSALS_FOLDER.fullmatch(each) for each in folders)
    labelled = name.number is not None or name.day is not None
    structured = bool(parts & {"context", "consequence", "option", "proposal"})
    brief = length <= _A_FEW_SENTENCES
    if is_index(without_extension(posixpath.basename(ref))):
        if not is_at_home and name.number is None:
            return _has_decision_section(placed)
        titled = any(field.name == "title" for field in fields) or (name.formal and bool(name.slug))
        return bool(status.value) or "decision" in parts or structured or (titled and brief)
    if (
        name.formal
        or is_records_folder(folder)
        or (heading and re.match(r"(?i)\W?adr\b|\W?adr\d", heading.text))
    ):
        return True
    if any(field.name in ("attendees", "present") for field in fields) and not status.value:
        return False  # Minutes have a "Decisions" section too.
    if _has_decision_section(placed) or ("decision" in parts and "adr" in words_of(name.stem)):
        return True
    if is_at_home:
        is_laid_out = "decision" in parts or (bool(status.value) and (labelled or structured))
        return is_laid_out or (brief and (labelled or bool(status.value)))
    is_a_note = brief and not any(map(_OTHER_FOLDER.fullmatch, folders[:-1]))
    return is_a_note and (bool(status.value) or (labelled and "decision" not in parts))


def _has_decision_section(placed: Sequence[PlacedBlock]) -> bool:
    """Return whether a file is built around one decision, and does not only list some among other things."""
    headings = [item.block for item in placed if item.block.kind == "heading" and item.block.text]
    top = min((each.level for each in headings), default=0)
    parts = {part_named(each.text) for each in headings if each.level == top}
    is_laid_out = "context" in parts and bool(parts & {"consequence", "option"})
    return any(
        each.level == top
        and part_named(each.text) == "decision"
        and ((is_laid_out and _has_context(headings)) or not _ONE_TOPIC_OF_MANY.search(each.flat.lower()))
        for each in headings
    )


def _has_context(headings: Sequence[Block]) -> bool:
    return any(words_of(each.text[:200])[:1] == ["context"] for each in headings)

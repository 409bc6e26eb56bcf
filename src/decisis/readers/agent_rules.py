"""Reads the rules of an agent file, such as AGENTS.md or a Cursor rule."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, zip_longest

from decisis.readers.adr.find_references import find_references
from decisis.readers.adr.prose import Sentence, is_bare_heading, plain_line
from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.agent_files import governed_folder
from decisis.readers.chats.cues import DIRECTIVE
from decisis.readers.decoding import NotARecord, Unreadable
from decisis.readers.file_names import without_extension
from decisis.readers.frames.apply import framed_sentences, scoped
from decisis.readers.frames.labels import stance_of
from decisis.readers.frames.lead_ins import with_lead_ins
from decisis.readers.markup.blocks import Block, Field, ScannedFile
from decisis.readers.markup.unread import Unread, described, holds_prose
from decisis.records.documents import Claim, Document
from decisis.records.limits import MAX_LABEL_CHARS
from decisis.text.display import shorten

_NOT_A_RULE = re.compile(
    r"you(?: are|['’]re) (?:an?|the|my|our)\b|(?:act|acting|behave) as\b|your (?:role|name) is\b|@\S+$"
    r"|this (?:file|document|guide) (?:provides|helps|contains|describes|gives|explains|is)\b"
    r"|(?:see|read|refer to) @?\S+(?: for .*)?$|here (?:is|are)\b|(?:for )?example\b"
    r"|version: \S+ \| ratified:",
    re.I,
)
_LISTED_FILE = re.compile(
    r"(?![A-Z][a-z]+/[A-Z][a-z]+\b|[A-Z]+/[A-Z]+\b(?!\.))"
    r"(?:[\w.*-]*/[\w./*-]*|[\w*-]*\.\w{1,5})(?: [-–—]|:) "
    # What goes on to say when, where or by whom is more than a description.
    r"(?!(?i:when|if|before|after)\b|.*\b(?i:(?:lives?|go|goes|belongs?) here|(?:can|may) (?:modify|edit))\b)"
)
_RATIONALE = re.compile(r"rationale:", re.I)
_KIRO_FILE = re.compile(r"^#\[\[file:[^\[\]]*\]\]$|#\[\[file:([^\[\]]*)\]\]", re.M)
_SETTING = re.compile(r"[^\W\d_]{2,30}: \S+")
_RULE_WORD = re.compile(r"\b(?:must|never|always|should|only|do not|don['’]t|avoid|use)\b", re.I)
_BINDS = re.compile(r"\b(?:must|never|always|do not|don['’]t)\b", re.I)
_IMPORT = re.compile(r"^@[\w./~-]+$", re.M)
_CODE_LINE = re.compile(r"^[\w.]+ ?= ?(?:[\[{(]|\"\"\")")
_STRING_LINE = re.compile(r"""^\s*["'](.+)["'],?$""")
_STRING = re.compile(r'"([^"]*+)"')
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,\s])+")
_STATES_A_RULE = re.compile(r"[\W\d]*+(?:never|always|do not|don['’]t|avoid):? (?!forget\W*$)\S", re.I)
_LOWEST_HEADING = 9
_EVERYTHING = ("*", "**", "**/*")


def read_rules(scanned: ScannedFile, ref: str, imported_by: str | None = None) -> list[Document]:
    """Return one document for each distinct rule of the file. Each names what could not be read of the file.

    The rules of an imported file apply where those of the file that it is `imported_by` do.
    Raises NotARecord if it holds no rules, and Unreadable if they may all be in a part that cannot be read.
    """
    paths, unread = _paths(scanned.fields, imported_by or ref), described(scanned.unread)
    rules: dict[str, Document] = {}
    placed = list(_placed([_without_file_marks(block) for block in scanned.blocks]))
    occasion = _occasion(scanned.fields, ref)
    for group in _sentences_by_rule(with_lead_ins(framed_sentences(placed))):
        rule = _rule([scoped(s, occasion, is_first=not at) for at, s in enumerate(group)], ref, paths)
        rules.setdefault(rule.key, replace(rule, unread=unread, imported_by=imported_by))
    if rules:
        return list(rules.values())
    if hidden := unread or described(_rules_in_code(scanned.blocks)):
        raise Unreadable(ref, hidden[0])
    raise NotARecord(ref, "it holds no rules")


def _without_file_marks(block: Block) -> Block:
    """Return a block with each of Kiro's `#[[file:…]]` as a path, or without it if it is a whole line."""
    # Padded, so that the block's links keep their places.
    text = _KIRO_FILE.sub(lambda mark: (mark[1] or "").rjust(len(mark.group())), block.text)
    return block if text == block.text else replace(block, text=text).cut(0)


def _occasion(fields: Sequence[Field], ref: str) -> str:
    """Return the words that limit a file which an agent is given only on request, or none for any other."""
    is_manual = any(field.name == "inclusion" and field.value.text == "manual" for field in fields)
    return f"Only when #{without_extension(posixpath.basename(ref))} is asked for" if is_manual else ""


def _rules_in_code(blocks: Sequence[Block]) -> Iterator[Unread]:
    """Yield the code blocks that hold rules, as when a whole file was pasted with its fence or indented."""
    for block in blocks:
        if block.kind == "code" and holds_prose(block.text) and _RULE_WORD.search(block.text):
            yield Unread(block.line, "the rules are inside a code block; remove its fence or its indent")


def _paths(fields: Sequence[Field], ref: str) -> tuple[str, ...]:
    """Return the globs of the files that the rules apply to, or none if they apply everywhere.

    The file's own globs are relative to the folder that it governs.
    """
    folder = governed_folder(ref)
    values = {
        name: " ".join(field.value.text for field in fields if field.name == name)
        for name in ("globs", "apply to", "paths", "file match pattern", "always apply")
    }
    stated = values["globs"] or values["apply to"] or values["paths"] or values["file match pattern"]
    globs = [glob.strip("\"'") for glob in _GLOB.findall(stated)]
    if not globs or values["always apply"] == "true" or any(glob in _EVERYTHING for glob in globs):
        return (f"{folder}/**",) if folder else ()
    return tuple(posixpath.join(folder, glob.removeprefix("./").lstrip("/")) for glob in globs)


def _placed(blocks: Sequence[Block]) -> Iterator[PlacedBlock]:
    """Yield the blocks, split into possible rules, each with the heading above it."""
    heading = None
    for block, following in zip_longest(blocks, blocks[1:]):
        if is_bare_heading(block, following) and _is_order(block.text) and not stance_of(block.flat):
            block = replace(block, kind="paragraph", level=0)
        elif block.kind == "heading" or _acts_as_heading(block):
            heading = block = replace(block, kind="heading", level=block.level or _LOWEST_HEADING)
            if _STATES_A_RULE.match(plain_line(block.text)) and not stance_of(block.flat):
                yield PlacedBlock(replace(block, kind="paragraph", level=0), "body", heading)
        for part in _parts(block):
            yield PlacedBlock(part, "body", heading)


def _is_order(text: str) -> bool:
    """Return whether a few words give an order, as "Prefer uv" does and the title "Build Steps" does not."""
    words = text.split()
    if len(words) < 2:
        return False
    opens = bool(DIRECTIVE.match(text)) and (words[0].lower() in ("prefer", "use") or words[-1].islower())
    return opens or (len(words) > 2 and bool(_BINDS.search(text)))


def _acts_as_heading(block: Block) -> bool:
    """Return whether a paragraph is a few capitalised words that serve as a heading."""
    words = block.text.split()
    titled = all(word[0].isupper() or len(word) < 4 for word in words) and block.text[:1].isupper()
    return (
        block.kind == "paragraph"
        and len(words) <= 5
        and titled
        and block.text[-1].isalpha()
        and not ("\n" in block.text or _RULE_WORD.search(block.text) or _is_order(block.text))
    )


def _parts(block: Block) -> list[Block]:
    """Split a block into the parts that may each hold a rule.

    Rule files are often plain text with one rule to a line, or a list of strings in a program's syntax.
    """
    if block.kind != "paragraph":
        return [replace(block, text=block.text.removesuffix('"""'))]
    lines = block.split("\n")
    if code := _CODE_LINE.match(block.text):
        if code.group().endswith('"""'):
            return block.cut(code.end(), len(block.text.removesuffix('"""'))).split("\n")
        return [replace(string, kind="item", level=1) for line in lines for string in _strings(line)]
    lines = [line for line in lines if line.text]
    if all(not line.text[0].islower() for line in lines) and not any(
        _is_cut_off(line) for line in lines[:-1]
    ):
        return lines
    return [replace(block, text=_IMPORT.sub(lambda match: " " * len(match.group()), block.text))]


def _strings(line: Block) -> list[Block]:
    """Return the quoted strings in a line of code."""
    whole = _STRING_LINE.match(line.text)
    return [line.cut(*match.span(1)) for match in ([whole] if whole else _STRING.finditer(line.text))]


def _is_cut_off(line: Block) -> bool:
    """Return whether a line seems to be wrapped, so that its sentence goes on in the next."""
    return not line.text.endswith((".", "!", ":")) and (
        len(line.text) > 65
        or bool(re.search(r"(?:,|\b(?:the|an?|with|to|in|of|and|or|use|for|on))$", line.text))
    )


def _sentences_by_rule(sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    """Yield the sentences of each rule.

    A bullet is one rule, however many sentences it has. In a paragraph, each sentence is one.
    """
    for _, together in groupby(sentences, key=lambda sentence: id(sentence.placed)):
        group = [sentence for sentence in together if not sentence.is_aside]
        if group and _RATIONALE.match(group[0].written):
            group = [sentence for sentence in group if re.search(r"\b(?:MUST|SHALL)\b", sentence.text)]
        if not group:
            continue
        if group[0].placed.block.kind != "item":
            yield from ([sentence] for sentence in group if _is_rule(sentence))
        elif any(map(_is_rule, group)) or _SETTING.fullmatch(group[0].unframed or group[0].text):
            # "Max 3." is no rule by itself, but it completes the sentence before it.
            yield [
                each for each in group if _is_rule(each) or (each.text and not _NOT_A_RULE.match(each.text))
            ]


def _is_rule(sentence: Sentence) -> bool:
    # In "src/: Can modify? Yes", the question is a column's name.
    is_answered = ": " in sentence.text and not sentence.placed.block.text.endswith("?")
    if not sentence.text or (sentence.text.endswith("?") and not is_answered):
        return False
    if sentence.is_ban:
        return True
    text = sentence.unframed or sentence.text
    if _NOT_A_RULE.match(text) and not _BINDS.search(text):
        return bool(find_references(sentence.source)) and bool(re.search(r"(?i)adr|decision", text))
    if _RULE_WORD.search(text):
        return len(text.split()) > 1
    words = len(text.split()) if text.isascii() else len(text) // 2
    return (
        words > (1 if sentence.unframed or text.startswith("No ") or _is_order(text) else 2)
        and not (text.endswith(":") and text.count(":") < 3)
        and not _LISTED_FILE.match(text)
    )


def _rule(group: list[Sentence], ref: str, paths: tuple[str, ...]) -> Document:
    heading, block = group[0].placed.heading, group[0].placed.block
    sources = [block] if block.kind == "item" else [group[0].source]
    first, *others = group
    unframed = [each.text if each.unframed is None else each.unframed for each in group]
    return Document(
        kind="rule",
        ref=ref,
        line=group[0].source.line,
        text=" ".join(filter(None, [first.text, *(sentence.written for sentence in others)])),
        claims=tuple(Claim(each.text, each.source.line, unframed=each.unframed) for each in group),
        unframed=" ".join(filter(None, unframed)) if first.unframed else None,
        title=shorten(plain_line(heading.text[: 2 * MAX_LABEL_CHARS]), MAX_LABEL_CHARS) if heading else None,
        links=tuple(
            found.link("mentions", source) for source in sources for found in find_references(source)
        ),
        paths=paths,
    )

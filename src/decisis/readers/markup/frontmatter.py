"""Reads the front matter of a file, valid or not: YAML, TOML, or headers like a mail's, as PEPs have."""

import re
from typing import NamedTuple

import yaml

from decisis.readers.markup.blocks import Field, bounded_parts, field_name, make_block, marked_link
from decisis.records.limits import MAX_TEXT_CHARS, MAX_YAML_DEPTH

_FENCE = re.compile(r"\s*+(---|\+\+\+)[ \t]*\n")
_ENTRY = re.compile(r"([\w-][\w -]{0,40}?)[ \t]{0,20}[:=](?!//)(.*)")
_PARAGRAPH = re.compile(r"\n\n(?:[-*] )?\w[^\s:=]*+ [^\s:=]++[^\n:=]*+$", re.M)
_LINK = re.compile(r"\[([^\[\]]{1,300})\]\(([^()\s]{1,500})\)")
# BIPs put their headers in a block of code.
_MAIL_HEADERS = re.compile(
    r"\s*?(?:(?:```\w*+|<pre>)\n)?(?P<headers>(?P<indent> {0,4})[A-Za-z][\w-]{0,40}:.*+\n"
    r"(?:(?P=indent)(?:[A-Za-z][\w -]{0,40}:|[ \t]++\S).*+\n)++)(?:```|</pre>|[ \t]*+$)",
    re.M,
)


class _Entry(NamedTuple):
    key: str
    line: int  # Counted from 0 at the header's first line.
    value: str


def split_front_matter(text: str) -> tuple[list[Field], str]:
    """Return the front matter's fields and the rest of the text, whose lines keep their numbers."""
    opening = _FENCE.match(text)
    closing = opening and re.compile(r"^(?:---|\.\.\.|\+\+\+)[ \t]*$", re.M).search(text, opening.end())
    if not opening or not closing:
        return _split_mail_headers(text)
    header = text[opening.end() : closing.start()]
    first = next((line for line in header.split("\n") if line.strip() and line[0] != "#"), "")
    if not _ENTRY.match(first.strip()) or (re.search(r"(?m)^#+ .*\n\n", header) and "\n## " in header):
        return [], text  # Two horizontal rules with prose between them.
    entries = _yaml_entries(header)
    if not entries and _PARAGRAPH.search(header):
        return [], text  # The header was never closed, and a horizontal rule comes later.
    fields = _fields(entries or _line_entries(header), text.count("\n", 0, opening.end()) + 1)
    return fields, "\n" * text.count("\n", 0, closing.end()) + text[closing.end() :]


def _split_mail_headers(text: str) -> tuple[list[Field], str]:
    """Return the headers that open a text, if they give its title and status, and the rest of it."""
    found = _MAIL_HEADERS.match(text[:MAX_TEXT_CHARS])
    if not found:
        return [], text
    fields, line = [], text.count("\n", 0, found.start("headers")) + 1
    for header in re.split(rf"\n(?={found['indent']}\S)", found["headers"]):
        name, _, value = header.partition(":")
        block = make_block("paragraph", line, _with_marked_links(" ".join(value.split())))
        fields.append(Field(field_name(name), block, "line"))
        line += header.count("\n") + 1
    names = {field.name for field in fields}
    # With "Decision:" among them, the lines are the whole record.
    if not {"title", "status"} <= names or names & {"decision", "decision outcome", "context"}:
        return [], text
    return fields, "\n" * text.count("\n", 0, found.end()) + text[found.end() :]


def fields_of_yaml(text: str) -> list[Field]:
    """Return the fields of a YAML file that holds a record's metadata, as `kep.yaml` does."""
    return _fields(_yaml_entries(text) or _line_entries(text), 1)


def _fields(entries: list[_Entry], first_line: int) -> list[Field]:
    return [
        Field(field_name(key), make_block("paragraph", first_line + line, _with_marked_links(part)), "front")
        for key, line, value in entries
        for _, part in bounded_parts(line, value)
    ]


def _with_marked_links(value: str) -> str:
    return _LINK.sub(lambda match: marked_link(match[1], match[2]), value.replace("`", ""))


def _yaml_entries(header: str) -> list[_Entry] | None:
    """Return the entries of a YAML mapping, or None if the header is not one or is unsafe to parse.

    It reads nodes and not values, because nodes have lines, and `0010` stays ten instead of turning octal.
    """
    if len(header) > MAX_TEXT_CHARS or header.count("[") + header.count("{") > 5 * MAX_YAML_DEPTH:
        return None  # The scanner is slow, and its time grows with the square of the nesting.
    try:
        root = yaml.compose(header, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return None  # The last two are for an escape that names no character.
    if not isinstance(root, yaml.MappingNode):
        return None
    entries, room = [], 2 * MAX_TEXT_CHARS  # Aliases could repeat a value without end.
    for key, value in root.value:
        items = value.value if isinstance(value, yaml.SequenceNode) else [value]
        texts = [item.value for item in items if isinstance(item, yaml.ScalarNode)]
        if (room := room - len(items) - sum(map(len, texts))) < 0:
            return None
        if isinstance(key, yaml.ScalarNode):
            text = _storable(", ".join(texts))
            entries.append(_Entry(key.value, value.start_mark.line, text))
    return entries


def _storable(text: str) -> str:
    """Join surrogate pairs, and replace a lone half, so that the text can be encoded.

    JSON writes an emoji as two escapes, which YAML leaves as two halves.
    """
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _line_entries(header: str) -> list[_Entry]:
    """Read a header line by line, for one that is not YAML, such as Cursor's `globs: **/*.py`."""
    found: list[tuple[str, int, list[str]]] = []
    for number, line in enumerate(header.split("\n")):
        if entry := _ENTRY.match(line):
            found.append((entry[1], number, [_unquoted(entry[2])]))
        elif found and line.startswith((" ", "\t", "- ")):
            _, _, pieces = found[-1]
            pieces += [", " if line.lstrip().startswith("- ") else " ", _unquoted(line.lstrip(" \t-"))]
    return [_Entry(key, number, "".join(pieces).lstrip(", ")) for key, number, pieces in found]


def _unquoted(value: str) -> str:
    """Return a value without its comment, its quotes and the brackets of a list."""
    value = value.partition(" #")[0].strip()
    if value.startswith("[") and value.endswith("]"):
        return ", ".join(item.strip(" \"'") for item in value[1:-1].split(","))
    return "" if value in ("|", ">", "|-", ">-") else value.strip("\"'")

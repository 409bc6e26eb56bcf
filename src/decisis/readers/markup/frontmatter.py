"""The YAML or TOML header of a file, valid or not."""

import re

import yaml

from decisis.readers.markup.blocks import Field, field_name, link, make_block
from decisis.records.limits import MAX_TEXT_CHARS, MAX_YAML_DEPTH

_FENCE = re.compile(r"\s*+(---|\+\+\+)[ \t]*\n")
_ENTRY = re.compile(r"([\w-][\w -]{0,40}?)[ \t]{0,20}[:=](?!//)(.*)")
_LINK = re.compile(r"\[([^\[\]]{1,300})\]\(([^()\s]{1,500})\)")


def split_front_matter(text: str) -> tuple[list[Field], str]:
    """The header's fields, and the text with the header blanked so that lines keep their numbers."""
    opening = _FENCE.match(text)
    closing = opening and re.compile(r"^(?:---|\.\.\.|\+\+\+)[ \t]*$", re.M).search(text, opening.end())
    if not opening or not closing:
        return [], text
    header = text[opening.end() : closing.start()]
    first = next((line for line in header.split("\n") if line.strip() and line[0] != "#"), "")
    if not _ENTRY.match(first.strip()) or (re.search(r"(?m)^#+ .*\n\n", header) and "\n## " in header):
        return [], text  # Two horizontal rules with prose between them.
    header = header[:MAX_TEXT_CHARS]
    offset = text.count("\n", 0, opening.end()) + 1
    fields = [
        Field(field_name(key), make_block("paragraph", offset + line, _linked(value)), "front")
        for key, line, value in _yaml_entries(header) or _line_entries(header)
    ]
    return fields, "\n" * text.count("\n", 0, closing.end()) + text[closing.end() :]


def _linked(value: str) -> str:
    return _LINK.sub(lambda match: link(match[1], match[2]), value.replace("`", ""))


def _yaml_entries(header: str) -> list[tuple[str, int, str]] | None:
    """Nodes, not values: they have lines, and `0010` stays ten instead of turning octal."""
    if header.count("[") + header.count("{") > 5 * MAX_YAML_DEPTH:
        return None  # The scanner's time grows with the square of the nesting.
    try:
        root = yaml.compose(header, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return None  # The last two are for an escape that names no character.
    if not isinstance(root, yaml.MappingNode):
        return None
    entries, room = [], 2 * MAX_TEXT_CHARS  # Aliases could repeat a value without end.
    for key, value in root.value:
        items = value.value if isinstance(value, yaml.SequenceNode) else [value]
        texts = [item.value for item in items[:200] if isinstance(item, yaml.ScalarNode)]
        if (room := room - sum(map(len, texts))) < 0:
            return None
        if isinstance(key, yaml.ScalarNode):
            entries.append((key.value, value.start_mark.line, _storable(", ".join(texts)[:MAX_TEXT_CHARS])))
    return entries


def _storable(text: str) -> str:
    """JSON writes an emoji as two escapes, which YAML leaves as halves that cannot be encoded."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _line_entries(header: str) -> list[tuple[str, int, str]]:
    """What a person sees in a header that is not YAML, such as Cursor's `globs: **/*.py`."""
    entries: list[tuple[str, int, str]] = []
    for number, line in enumerate(header.split("\n")):
        if entry := _ENTRY.match(line):
            entries.append((entry[1], number, _unquoted(entry[2])))
        elif entries and line.startswith((" ", "\t", "- ")):
            key, start, value = entries.pop()
            joint = ", " if line.lstrip().startswith("- ") else " "
            entries.append((key, start, (value + joint + _unquoted(line.lstrip(" \t-"))).lstrip(", ")))
    return entries


def _unquoted(value: str) -> str:
    value = value.partition(" #")[0].strip()
    if value.startswith("[") and value.endswith("]"):
        return ", ".join(item.strip(" \"'") for item in value[1:-1].split(","))
    return "" if value in ("|", ">", "|-", ">-") else value.strip("\"'")

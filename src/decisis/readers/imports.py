"""Finds the files that an agent file takes in with `@path`."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from decisis.readers.agent_files import is_agent_file
from decisis.readers.decoding import Unreadable, read_text
from decisis.readers.file_names import is_index, markup_of, without_extension
from decisis.readers.find_files import is_meant_as_record

_IMPORT = re.compile(r"(?<![^\s(*_])@((?:[\w.~/-]|\\ )+)")
_CODE = re.compile(r"^ *(```+|~~~+).*?(?:^ *\1|\Z)|`[^`\n]*`|<!--.*?(?:-->|\Z)", re.S | re.M)
_SPAN = re.compile(r"`[^`]")
# Claude Code follows imports for as many steps.
_MOST_STEPS = 5


class Imports(NamedTuple):
    """What some agent files import, directly or through each other."""

    files: dict[str, str]
    """The agent file that imports each file, by that file's path."""
    refused: dict[str, str]
    """Why each other import was not followed, by the path that it names."""
    missing: list[str]
    """Those of them that do not exist."""

    def of_rules(self, ref: str) -> str | None:
        """Return the agent file for which a file holds rules, or None if it is read for what it is."""
        return None if is_meant_as_record(ref) else self.files.get(ref)


def find_imports(
    root: Path, refs: Iterable[str], boundary: Path, is_private: Callable[[str], bool]
) -> Imports:
    """Return the imports of the agent files among `refs`, but none that is private or outside `boundary`."""
    found, boundary = Imports({}, {}, []), boundary.resolve()
    importers = sorted(filter(is_agent_file, refs), key=lambda ref: (ref.count("/"), ref))
    pending = [(ref, ref, 1) for ref in importers]
    for ref, importer, step in pending:
        for target, ban in _targets(root, ref):
            path = root / target
            real = Path(os.path.realpath(path))
            if target in found.files or target == importer:
                continue
            if target.startswith(("~", "/")) or not real.is_relative_to(boundary):
                found.refused[target] = f"{ref} imports it, but it is outside the repository"
            elif ".git" in (part.lower() for part in real.relative_to(boundary).parts):
                found.refused[target] = f"{ref} imports it, but it is one of git's own files"
            elif not os.path.isfile(path):  # noqa: PTH113 (unlike the method, it never raises)
                found.refused[target] = f"{ref} imports it, but it does not exist"
                found.missing.append(target)
            elif not (markup_of(target) or is_agent_file(target)):
                found.refused[target] = f"{ref} imports it, but rules are not read from plain text"
            elif is_private(target):
                found.refused[target] = f"{ref} imports it, but git ignores it"
            elif ban and not (is_meant_as_record(target) or _opens_with(ban, root, target)):
                found.refused[target] = (
                    f'{ref} imports it under "{ban}", without which its rules would read as orders; '
                    "open the file with that heading"
                )
            else:
                found.refused.pop(target, None)
                found.files[target] = importer
                pending += [(target, importer, step + 1)] if step < _MOST_STEPS else []
    return found


def _text_of(root: Path, ref: str) -> str:
    """Return a file's text without code and comments. One that cannot be read is reported elsewhere."""
    with suppress(Unreadable):
        # A span leaves a word behind, or "Never use `any`" would look like a label.
        return _CODE.sub(lambda code: " code " if _SPAN.match(code[0]) else " ", read_text(root / ref, ref))
    return ""


def _lines(text: str) -> Iterator[tuple[str, str | None]]:
    """Yield each line with the ban above it. Most agent files import nothing, so its patterns load late."""
    from decisis.readers.import_labels import lines_with_bans

    return lines_with_bans(text)


def _opens_with(ban: str, root: Path, ref: str) -> bool:
    """Return whether a file repeats a ban in its first line, as a heading or a label."""
    return any(own and own.lower() == ban.lower() for _, own in islice(_lines(_text_of(root, ref)), 1))


def _targets(root: Path, ref: str) -> Iterator[tuple[str, str | None]]:
    """Yield the path of each document that a file imports, with the ban that the import stands under."""
    text, folder = _text_of(root, ref), posixpath.dirname(ref)
    lines = _lines(text) if _IMPORT.search(text) else ()
    for written, ban in ((each, ban) for line, ban in lines for each in _IMPORT.findall(line)):
        path = written.replace("\\ ", " ").rstrip("._")
        target = path if path.startswith("~") else posixpath.normpath(posixpath.join(folder, path))
        # The project's README describes it to people, and is no list of rules.
        is_readme = is_index(without_extension(posixpath.basename(target))) and "/" not in target
        if (markup_of(path) or is_agent_file(path) or path.lower().endswith(".txt")) and not is_readme:
            yield target, ban

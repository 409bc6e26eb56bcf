"""Works out the number, the file name and the numbered title of a folder's next record."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path

from decisis.decisions.export.adr.samples import RECENT, Sample, children, commonest
from decisis.readers.agent_files import is_agent_file
from decisis.readers.file_names import SERIES, is_index, numbering_folder, parse_name, words_of
from decisis.records.errors import InputError

_DAY = re.compile(r"(?:19|20)\d\d([-_.]?)\d\d\1\d\d(T?\d{4,6}(?!\d))?")
_NUMBERED = re.compile(
    rf"(\[?(?:(?:\w+-)?(?:{SERIES}|(?:architectur\w+ )?decision(?: record)?)(?:-[a-z]+)?)?[-_ #]{{0,2}})"
    r"(\d{1,6})(?!\w)([\s:.)\]|–—-]*)",
    re.I,
)
_LONGEST_SLUG = 60


@dataclass(frozen=True)
class Numbering:
    """A way of writing a record's number, such as `ADR ` + `007` + `: `."""

    before: str = ""
    width: int = 0
    after: str = ""

    def of(self, number: int) -> str:
        """Return the number, padded and with the text before and after it."""
        return f"{self.before}{str(number).zfill(self.width)}{self.after}"


def numbering_in(text: str, number: int | None) -> Numbering | None:
    """Return how a text writes the record's own number at its start, or None if it does not."""
    match = _NUMBERED.match(text)
    if not match or int(match[2]) != number:
        return None
    return Numbering(match[1], len(match[2]) if match[2][0] == "0" else 0, match[3])


def next_number(folder: Path, samples: Sequence[Sample]) -> int:
    """Return one above the highest number in use.

    Gaps are not filled, since a gap may be a record that was withdrawn, or is still on a branch.
    """
    series = commonest((sample.name.series for sample in samples[:RECENT]), "")
    names = (parse_name(path.name) for path in _sharing_numbers(folder, series))
    # `9999-template.md` is numbered to sort last.
    taken = [
        name.number
        for name in names
        if name.number and name.series == series and not re.fullmatch("9{3,}", str(name.number))
    ]
    return max([0, *taken, *(sample.document.number or 0 for sample in samples)]) + 1


def _sharing_numbers(folder: Path, series: str) -> Iterator[Path]:
    """Yield the files and folders whose numbers the new record must not repeat.

    Subfolders such as `deprecated/` share a folder's numbers, and a named series spans sibling folders.
    """
    yield from children(folder)
    real = Path(os.path.realpath(folder))
    home = Path(numbering_folder(real.as_posix()) or "/")
    with suppress(InputError):
        near = [path for path in children(home) if Path(numbering_folder(path.as_posix())) == home]
        # A parent with a folder for each kind of record may have `archived/` among them.
        siblings = children(home if home != real else real.parent) if series else []
        for other in [home, *near, *siblings]:
            with suppress(InputError):
                yield from children(other)


def file_name(folder: Path, samples: Sequence[Sample], number: int, day: date, title: str) -> Path:
    """Return an unused path in the folder for the new record, named as the samples are."""
    recent = samples[:RECENT]
    head = commonest(map(_head, recent), "{number}-").format(
        number=str(number).zfill(commonest(filter(None, map(_width, recent)), 0 if recent else 4)), day=day
    )
    ending = commonest((sample.ref[len(sample.name.stem) :] for sample in recent), ".md")
    separator, slug = _slug(title, [sample.name.slug for sample in recent])
    if not commonest((bool(sample.name.slug) for sample in recent), True):
        head, slug = head.rstrip("-_. "), ""
    elif head[-1:].isdigit():
        head += separator
    elif not head and (is_index(slug) or is_agent_file(slug + ending)):
        slug += f"{separator}decision"
    stems = (head + slug + (f"{separator}{copy}" if copy > 1 else "") for copy in count(1))
    return next(folder / (stem + ending) for stem in stems if not os.path.lexists(folder / (stem + ending)))


def _head(sample: Sample) -> str:
    """Return what stands before the slug in a sample's name, as a format with `{number}` and `{day}`."""
    name = sample.name
    head = name.stem.removesuffix(name.slug)
    day = _DAY.search(head) if name.day else None
    if not day:
        return re.sub(r"\d+", "{number}", head)
    # The hour of a decision is not known, so a name that has one gets midnight.
    hour = re.sub(r"\d", "0", day[2] or "")
    rest = re.sub(r"\d+", "{number}", head[day.end() :])
    return f"{head[: day.start()]}{{day:%Y{day[1]}%m{day[1]}%d}}{hour}{rest}"


def _width(sample: Sample) -> int:
    """Return the width that a sample's number is padded to: 1 if it is not padded, and 0 if it has none."""
    digits = re.findall(r"\d+", sample.name.stem.removesuffix(sample.name.slug))
    if sample.name.number is None or not digits:
        return 0
    return len(digits[-1]) if digits[-1][0] == "0" else 1


def _slug(title: str, slugs: Sequence[str]) -> tuple[str, str]:
    """Return the folder's word separator, and the title as a slug in the folder's style.

    The words hold only letters and digits, so that no title can lead the path out of the folder.
    """
    separator = commonest((commonest(marks, "-") for s in slugs if (marks := re.findall("[-_ ]", s))), "-")
    unaccented = re.sub("(?<=[A-Za-z])[\u0300-\u036f]+|['’]", "", unicodedata.normalize("NFKD", title))
    words = words_of(unicodedata.normalize("NFC", unaccented)) or ["decision"]
    while len(words) > 1 and len(separator.join(words)) > _LONGEST_SLUG:
        words.pop()
    slug = separator.join(words)[:_LONGEST_SLUG]
    case = commonest(map(_case, filter(None, slugs)), "lower")
    return separator, {"title": slug.title(), "sentence": slug.capitalize()}.get(case, slug)


def _case(slug: str) -> str:
    words = re.findall(r"[^\W\d_]{4,}", slug)
    if not slug[0].isupper():
        return "lower"
    return "title" if len(words) > 1 and all(word[0].isupper() for word in words) else "sentence"

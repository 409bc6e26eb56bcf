"""Works out which record a link means, when its path, its number or both may be out of date."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from decisis.readers.adr.find_references import CITATION
from decisis.readers.file_names import (
    FileName,
    is_index,
    markup_of,
    numbering_folder,
    parse_name,
    without_extension,
    words_of,
)
from decisis.readers.markup.blocks import LABEL_SCHEME
from decisis.records.documents import Document, RecordLink

_COMMON_WORDS = frozenset(
    {"adr", "use", "using", "the", "for", "and", "with", "from", "decision", "record", "this"}
)
_MOST_CANDIDATES = 200


@dataclass(frozen=True, slots=True)
class LinkTarget:
    """A record that a link may lead to, with the parts of its file name."""

    document: Document
    name: FileName

    @property
    def words(self) -> set[str]:
        """The distinctive words of the record's file name and title."""
        return _distinctive_words(f"{self.name.slug} {self.document.title or ''}")


class LinkTargets:
    """An index of records by everything that a link may call one: path, name, title, number or label."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.records = {d.place: LinkTarget(d, _name_of(d)) for d in documents if d.kind == "adr"}
        self.folders = {record.name.folder for record in self.records.values()}
        self.series = {record.name.series for record in self.records.values()}
        self._index: dict[tuple[object, ...], list[LinkTarget]] = defaultdict(list)
        for record in self.records.values():
            for key in dict.fromkeys(_record_keys(record)):
                self._index[key].append(record)
                self._index[(numbering_folder(record.name.folder), *key)].append(record)
                for outer in _enclosing(record.name.folder):
                    self._index[(outer, *key)].append(record)

    def at_path(self, source: Document, link: RecordLink) -> LinkTarget | None:
        """Return the record at the link's path, from the linking file or the repository's root, if any."""
        if not link.target or not is_path(link.target):
            return None
        paths = (target_path(source.ref, link.target), posixpath.normpath(link.target.lstrip("/")))
        found = next(filter(None, (self._index.get(("path", _site_path(path))) for path in paths)), [])
        # A link to a log leads to the record whose number or title it shows.
        return next(
            (
                record
                for record in found
                if not record.document.anchor
                or (link.number is not None and record.document.number == link.number)
                or words_of(link.label) == words_of(record.document.title or "")
            ),
            None,
        )

    def candidates(self, source: Document, link: RecordLink) -> list[LinkTarget]:
        """Return the records that fit the link best: none, one, or several that fit equally well."""
        if exact := self.at_path(source, link):
            return [exact]
        home = numbering_folder(_name_of(source).folder)
        for key in _link_keys(link):
            if found := self._nearest(key, source, home):
                return self._narrowed(found, source, link)
        return self._narrowed(self._numbered(source, link, home), source, link)

    def _nearest(self, key: tuple[object, ...], source: Document, home: str) -> list[LinkTarget]:
        """Return the other records under an index key whose folders are closest to `home`.

        Of very many that are equally close, it returns enough to show that the link is ambiguous.
        """
        for scope in ((home, *key), *((outer, *key) for outer in _enclosing(home)), key):
            records = self._index.get(scope, ())[: _MOST_CANDIDATES + 2]
            if found := [record for record in records if record.document.place != source.place]:
                closeness = [_shared_depth(home, record.name.folder) for record in found]
                closest = max(closeness)
                return [record for record, depth in zip(found, closeness, strict=True) if depth == closest]
        return []

    def _numbered(self, source: Document, link: RecordLink, home: str) -> list[LinkTarget]:
        """Return the records that have the link's number and could be meant by it."""
        target = parse_name(link.target or "")
        number = target.number if target.number is not None and is_path(link.target or "") else link.number
        if number is None or "://" in (link.target or ""):
            return []  # An address that matches no file here belongs to another repository.
        series = series_of(link)
        if link.target and "/" in link.target and not link.target.startswith("/"):
            home = numbering_folder(parse_name(target_path(source.ref, link.target)).folder)
        own = _name_of(source).series
        is_own_series = source.anchor and link.label.lower().startswith(own)
        found = self._nearest(("number", own if is_own_series and own else series, number), source, home)
        found = found or ([] if series else self._nearest(("number", own, number), source, home))
        if source.kind == "adr" and not series:
            found = [record for record in found if _is_nested(home, numbering_folder(record.name.folder))]
        # A path whose words all differ from the numbered record's was written for another one.
        described = (
            _distinctive_words(f"{target.slug} {link.label}")
            if _distinctive_words(target.slug) and is_path(link.target or "")
            else None
        )
        return [
            r
            for r in found
            if not described or not r.words or described & r.words or link.relation == "superseded_by"
        ]

    def _narrowed(self, found: list[LinkTarget], source: Document, link: RecordLink) -> list[LinkTarget]:
        """Return those of several records with one number or name that the other evidence favours."""
        if not 1 < len(found) <= _MOST_CANDIDATES:
            return found
        subject = "".join(words_of(source.title or ""))

        def evidence(record: LinkTarget) -> tuple[int, ...]:
            back = (b for b in record.document.links if b.relation != "mentions")
            links_back = any(
                b.number == source.number is not None or parse_name(b.target or "").stem == stem for b in back
            )
            # A shared word is enough to find a retired record's successor, but never to retire a record.
            alike = link.relation == "superseded_by" and any(
                len(w) > 5 and w in subject for w in record.words
            )
            return (
                record.document.number == link.number,
                len(record.words & _distinctive_words(link.label)),
                links_back,
                alike,
            )

        stem = parse_name(source.ref).stem
        scores = [evidence(record) for record in found]
        return [record for record, score in zip(found, scores, strict=True) if score == max(scores)]


def _name_of(document: Document) -> FileName:
    """Return the parts of a record's name. A log serves as the folder of the records in it."""
    if not document.anchor:
        return parse_name(document.ref)
    slug = "-".join(words_of(document.title or ""))
    return FileName(document.ref, document.anchor, slug, document.series, document.number)


def is_path(target: str) -> bool:
    """Return whether a link's target is a file's path, and not a URL or a Sphinx label."""
    return bool(target) and "://" not in target and not target.startswith(LABEL_SCHEME)


def target_path(ref: str, target: str) -> str:
    """Return the path that a relative target leads to from the file at `ref`."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(ref), target.replace("\\", "/")))


def series_of(link: RecordLink) -> str:
    """Return the series that a link cites: `oep` for "OEP-11", and an empty text for a plain ADR."""
    cited = CITATION.search(link.label)
    series = cited["series"].lower() if cited else parse_name(link.target or "").series
    return "" if series.startswith(("adr", "madr", "decision")) else series


def _record_keys(record: LinkTarget) -> Iterator[tuple[object, ...]]:
    """Yield the index keys of a record. Each starts with its kind."""
    document, name = record.document, record.name
    yield "path", _site_path(document.ref)
    yield "stem", name.stem.lower()
    yield "title", *words_of(document.title or "")
    if name.slug:
        yield "slug", *words_of(name.slug)
    if document.number is not None:
        yield "number", name.series, document.number
    for label in document.labels:
        yield "label", label


def _link_keys(link: RecordLink) -> Iterator[tuple[object, ...]]:
    """Yield the index keys for what the link calls the record, the most reliable first."""
    target = link.target or ""
    if target.startswith(LABEL_SCHEME):
        yield "label", target.removeprefix(LABEL_SCHEME).lower()
        yield "title", *words_of(target.removeprefix(LABEL_SCHEME))
    elif target:
        name = parse_name(target.rpartition(":")[2])
        # `adr-15.md` is a name that every repository has.
        if (name.slug or is_path(target)) and (name.number is not None or name.day):
            yield "stem", name.stem.lower()
        if name.slug and (name.number is not None or name.day or not markup_of(target)):
            yield "slug", *words_of(name.slug)
    elif link.number is None:
        yield "title", *words_of(link.label)
        yield "slug", *words_of(link.label)


def _site_path(path: str) -> str:
    """Return a path as a site would serve it, so that `0004-x.html` and `0004-x/` both find `0004-x.md`."""
    folder, file = posixpath.split(without_extension(path).lower())
    return folder if is_index(file) else posixpath.join(folder, file)


def _distinctive_words(text: str) -> set[str]:
    return {word for word in words_of(text) if len(word) > 2 and not re.search(r"\d\d", word)} - _COMMON_WORDS


def _enclosing(folder: str) -> list[tuple[str, ...]]:
    """Return the parts of a folder's path, and of each folder around it, the innermost first."""
    parts = tuple(folder.split("/"))
    return [parts[:length] for length in range(len(parts), 0, -1)]


def _shared_depth(first: str, second: str) -> int:
    pairs = zip(first.split("/"), second.split("/"), strict=False)
    return next(
        (depth for depth, (a, b) in enumerate(pairs) if a != b), min(first.count("/"), second.count("/")) + 1
    )


def _is_nested(first: str, second: str) -> bool:
    outer, inner = sorted((first, second), key=len)
    return not outer or f"{inner}/".startswith(f"{outer}/")

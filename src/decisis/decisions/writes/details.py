"""Turns a request to correct an entry's date, group, driver or paths into its event."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec

from decisis.core import Core
from decisis.decisions.sentry.groups import same_name
from decisis.records.errors import InputError
from decisis.records.events import Ask, Detail, Ruling, SetDetails
from decisis.records.states import EntryState, by_decision_date
from decisis.text.display import shorten
from decisis.text.ids import digest, short_id

REORDERED = "reordered"
"""The key that closes a question whose entries have changed places. It has no effect on them."""
_FIELDS: dict[str, Detail] = {"date": "decided_on", "group": "group", "driver": "driver", "paths": "paths"}


@dataclass(frozen=True, kw_only=True)
class Details:
    """The details that an edit sets, and the names of those that it clears. None leaves one as it is."""

    date: datetime.date | None
    group: str | None
    driver: str | None
    paths: Sequence[str] | None
    clear: Sequence[str]

    def __post_init__(self) -> None:
        for name in self.clear:
            if name not in _FIELDS:
                raise InputError(
                    f"{shorten(str(name), 40)!r} cannot be cleared",
                    remedy=f"choose from: {', '.join(_FIELDS)}.",
                )
            if getattr(self, name):
                raise InputError(f"The {name} cannot be both set and cleared.")

    @property
    def is_empty(self) -> bool:
        """Whether no detail is set or cleared."""
        return not any(map(self._touches, _FIELDS))

    def correction(self, core: Core, state: EntryState) -> SetDetails | None:
        """Return the event that changes the entry's details, or None if they are already as asked.

        Raises InputError for a date or globs that the entry's file gives.
        """
        entry, document = state.entry, core.index.tracked_files.about([state.id]).documents.get(state.id)
        from_file = list(document.paths) if document else []
        paths = [each for each in _globs(core, state, self.paths or ()) if each not in from_file]
        # An entry that is alone in its group may respell the name.
        groups = [name for name, size in core.index.groups().items() if name != entry.group or size > 1]
        group = self.group and (same_name(self.group, groups) or self.group)
        differs = {
            "date": self.date != entry.decided_on,
            "group": group != entry.group,
            "driver": self.driver != entry.driver,
            "paths": [*from_file, *paths] != entry.paths,
        }
        changed = tuple(field for name, field in _FIELDS.items() if self._touches(name) and differs[name])
        if document and document.decided_on and "decided_on" in changed:
            raise _set_by_file(state, "date")
        if from_file and "paths" in self.clear and "paths" not in changed:
            raise _set_by_file(state, "paths")
        if not changed:
            return None
        return SetDetails(
            entry=state.id,
            changed=changed,
            decided_on=self.date if "decided_on" in changed else None,
            group=group if "group" in changed else None,
            driver=self.driver if "driver" in changed else None,
            paths=tuple(paths) if "paths" in changed else (),
        )

    def _touches(self, name: str) -> bool:
        return name in self.clear or getattr(self, name) is not None


def reordered(core: Core, state: EntryState, correction: SetDetails) -> Iterator[Ask | Ruling]:
    """Yield the events that ask a waiting question the other way round, if a new date has swapped its sides.

    Otherwise the answer `supersede` would replace the later decision with the earlier.
    """
    if "decided_on" not in correction.changed:
        return
    redated = replace(state, entry=replace(state.entry, decided_on=correction.decided_on))
    for question in core.index.questions_about([state.id]):
        ask = question.ask
        if ask.kind != "supersession" or not question.waits:
            continue
        [other] = core.index.get({*ask.entries} - {state.id}).values()
        if by_decision_date(redated, other)[0].id == ask.entries[0]:
            continue
        yield Ruling(
            question=question.id, key=REORDERED, entries=ask.entries, claims=ask.claims, saw=question.rulings
        )
        swapped = [
            msgspec.structs.replace(pair, claims=pair.claims[::-1], texts=pair.texts[::-1])
            for pair in ask.pairs
        ]
        yield msgspec.structs.replace(
            ask,
            question=digest(REORDERED, question.id),
            entries=ask.entries[::-1],
            claims=swapped[0].claims,
            texts=swapped[0].texts,
            more=tuple(swapped[1:]),
        )


def _globs(core: Core, state: EntryState, paths: Sequence[str]) -> list[str]:
    """Return the globs as the ledger stores them. In a shared ledger, a file's globs name its repository."""
    globs = [core.working_tree.relative(path) for path in paths]
    if state.ref and not core.store.has_branches:
        from decisis.repository.shared_tree import split

        key = state.ref.removesuffix(split(state.ref)[1])
        globs = [glob if glob in state.entry.paths else key + _bare(glob, key) for glob in globs]
    return list(dict.fromkeys(globs))


def _bare(glob: str, key: str) -> str:
    return glob.removeprefix(key).removeprefix("./")


def _set_by_file(state: EntryState, name: str) -> InputError:
    return InputError(
        f"Entry {short_id(state.id)} takes its {name} from {state.ref}", remedy="edit that file instead."
    )

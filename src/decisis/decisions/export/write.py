"""Exports the standing entries as text, or one entry as a new ADR file."""

from collections import Counter
from pathlib import Path, PurePosixPath

from decisis.core import Core
from decisis.decisions.export import listings
from decisis.records.errors import InputError, StoreError, cause
from decisis.text.ids import short_id


def export_standing(core: Core, form: str) -> str:
    """Return the standing entries in the form `jsonl` or `digest`. Raises InputError for another form."""
    writers = {"jsonl": listings.json_lines, "digest": listings.digest}
    if form not in writers:
        raise InputError(f"The format must be jsonl or digest, not {form!r}.")
    return writers[form]([state.entry for state in core.index.entries(standing=True)])


def write_adr(core: Core, prefix: str, folder: Path | None) -> Path:
    """Write the entry whose id starts with `prefix` as a new ADR, and return the file's path.

    Without a `folder`, it goes where most of the tracked ADRs are. Raises InputError if the entry is unknown
    or has no text, or if no folder is known, and StoreError if the file cannot be written.
    """
    from decisis.decisions.export.adr.new_record import new_adr

    state, root = core.entry(prefix), core.working_tree.root
    adrs = {ref: adr for adr in core.index.of_kind("adr") if (ref := core.working_tree.own(adr.ref or ""))}
    if not state.claims:
        raise InputError(f"Entry {short_id(state.id)} has no text any more.")
    if folder is None:
        folders = Counter(PurePosixPath(ref).parent for ref, adr in adrs.items() if adr.claims)
        if not folders:
            raise InputError("The ledger follows no ADR folder", remedy="name one with --into.")
        folder = root / folders.most_common(1)[0][0]
    replaced = [root / ref for ref, adr in adrs.items() if state.id in adr.entry.superseded_by]
    made = new_adr(state.entry, folder, core.store.today(), replaced)
    try:
        made.path.parent.mkdir(parents=True, exist_ok=True)
        with made.path.open("x", encoding="utf-8", newline="") as file:
            file.write(made.text)
    except OSError as error:
        raise StoreError(f"Cannot write {made.path}: {cause(error)}.") from error
    return made.path

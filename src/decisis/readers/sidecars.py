"""Reads the file of metadata that lies beside a proposal's README, as `kep.yaml` does."""

import posixpath
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from decisis.readers.decoding import Unreadable, read_text
from decisis.readers.file_names import is_index, parse_name, without_extension

if TYPE_CHECKING:
    from decisis.readers.markup.blocks import ScannedFile

NAMES = tuple(
    f"{stem}.{extension}"
    for stem in ("kep", "metadata", "meta", "proposal", "adr")
    for extension in ("yaml", "yml")
)


def sidecars_of(ref: str) -> list[str]:
    """Return the paths at which a record may have its metadata, if it has a numbered folder to itself."""
    folder, file = posixpath.split(ref)
    has_folder = is_index(without_extension(file)) and parse_name(ref).number is not None
    return [posixpath.join(folder, name) for name in NAMES] if has_folder else []


def is_sidecar(ref: str) -> bool:
    """Return whether a file is named as a record's metadata is."""
    return posixpath.basename(ref) in NAMES


def with_sidecar(scanned: "ScannedFile", path: Path, ref: str) -> "ScannedFile":
    """Return a scanned record with the fields of its sidecar, if it has one. Raises Unreadable."""
    from decisis.readers.markup.frontmatter import fields_of_yaml

    names = map(posixpath.basename, sidecars_of(ref))
    sidecar = next((file for name in names if (file := path.with_name(name)).is_file()), None)
    if sidecar is None or sidecar.is_symlink():
        return scanned
    try:
        fields = fields_of_yaml(read_text(sidecar, sidecar.name))
    except Unreadable as error:
        raise Unreadable(ref, f"{sidecar.name} cannot be read, since {error.reason}") from error
    # Their lines are those of another file.
    placed = (replace(field, value=replace(field.value, line=1)) for field in fields)
    return replace(scanned, fields=(*scanned.fields, *placed))

"""Chooses the files of a folder that may describe the system."""

import os
import re
from pathlib import Path

from decisis.records.errors import InputError, cause
from decisis.records.limits import MAX_FILES
from decisis.records.system.shares import DEFAULT_NAMESPACE
from decisis.system.readers.nodes import Node

SUFFIXES = (".yaml", ".yml", ".json", ".jsonl", ".ndjson", ".pb", ".binpb", ".gz")
_COMPOSE = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
_OVERRIDES = tuple(name.replace(".y", ".override.y") for name in _COMPOSE)
_NOT_SEARCHED = {"node_modules", "vendor", "site-packages", "venv", "__pycache__"}
_TRANSFORMS = re.compile(
    r"patches\w*|name(?:Prefix|Suffix)|configMapGenerator|replacements|helmCharts|components"
)


def files_in(folder: Path) -> list[Path]:
    """Return the files under the folder that have one of the `SUFFIXES`, in a fixed order.

    Hidden files and folders, folders of dependencies and pipes are left out. Raises InputError if a folder
    cannot be read, or there are too many files.
    """

    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {cause(error)}.") from error

    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(
            name for name in folders if name not in _NOT_SEARCHED and not name.startswith(".")
        )
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        found += [path for path in paths if path.suffix.lower() in SUFFIXES and not path.is_fifo()]
        if len(found) > MAX_FILES:
            raise InputError(
                f"{folder} holds more than {MAX_FILES:,} files", remedy="name the folder with the manifests."
            )
    return found


def default_compose_files(folder: Path) -> list[Path]:
    """Return the files that `docker compose` reads when it is given none: the main one and its override."""
    present = {path.name.lower(): path for path in folder.iterdir()}
    chosen = (next(filter(None, map(present.get, names)), None) for names in (_COMPOSE, _OVERRIDES))
    return list(filter(None, chosen))


def refuse_transforms(kustomization: Node, namespace: str | None) -> None:
    """Raise Broken if the kustomization would deploy anything but the folder's files as they are."""
    advice = "render it first, as in `kubectl kustomize FOLDER | decisis observe - --source NAME`"
    if key := next(filter(_TRANSFORMS.fullmatch, kustomization.pairs), None):
        raise kustomization[key].broken(f"it changes the manifests with {key}; {advice}")
    for each in (*kustomization["resources"].items, *kustomization["bases"].items):
        if each.text.startswith("..") or re.search(r"://|^[\w.]+\.\w+/", each.text):
            raise each.broken(f"it takes manifests from elsewhere; {advice}")
    if (own := kustomization["namespace"]) and own.text != (namespace or DEFAULT_NAMESPACE):
        raise own.broken(f"it sets a namespace; add --namespace {own.text}, or {advice}")

"""Builds a model's graph on first use, and keeps it in the cache folder."""

import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from decisis.models.runtime import Floats, open_session
from decisis.records.errors import ModelError, cause
from decisis.text.ids import digest


def adapters_id(path: Path) -> str:
    """Return a short name that changes with a file of adapters. It goes by the checksums inside it."""
    with zipfile.ZipFile(path) as archive:
        return digest(*(f"{each.filename} {each.CRC}" for each in archive.infolist()))[:12]


def read_adapters(path: Path) -> dict[str, Floats]:
    """Return the arrays in a file of adapters, in single precision."""
    with np.load(path) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}


def open_built(graph: Path, write: Callable[[Path], None]) -> Any:
    """Return a session that gives each run one thread. Raises ModelError.

    `write` makes the graph if it is missing or damaged.
    """
    try:
        return open_session(graph, threads=1)
    except ModelError:  # Not built yet, or damaged since. Either way it has to be built.
        _build(graph, write)
        return open_session(graph, threads=1)


def _build(graph: Path, write: Callable[[Path], None]) -> None:
    from filelock import FileLock

    part = graph.with_suffix(".part")
    try:
        graph.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(graph.with_name("build.lock")):
            write(part)
            part.replace(graph)
    except OSError as error:
        raise ModelError(f"the judge's model cannot be prepared in {graph.parent}: {cause(error)}") from error

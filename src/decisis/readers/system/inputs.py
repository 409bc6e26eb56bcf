"""Tells what each path holds, and reads it all or nothing."""

import codecs
import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from decisis.readers.decoding import decode, read_bytes
from decisis.readers.system.compose import read_project
from decisis.readers.system.kubernetes import read_cluster
from decisis.readers.system.layers import Layers, is_compose
from decisis.readers.system.lines import read_lines
from decisis.readers.system.nodes import Broken, Node, parse
from decisis.readers.system.objects import is_object
from decisis.readers.system.spans import json_batches, protobuf_batches
from decisis.readers.system.traffic import Traffic
from decisis.readers.system.variables import Variables
from decisis.records.documents import Skipped
from decisis.records.errors import InputError, cause
from decisis.records.limits import MAX_FILES, MAX_MANIFEST_BYTES, MAX_TRACE_MESSAGE_BYTES
from decisis.records.shares import Hop, Options, Share
from decisis.records.text import counted

STDIN = "-"
SUFFIXES = (".yaml", ".yml", ".json", ".jsonl", ".ndjson", ".pb", ".binpb", ".gz")
_HEAD = 65_536
_TRACES = re.compile(rb'"(?:resource(?:Spans|Metrics|Logs)|batches)"\s*:\s*\[|"(?:traceID|processes)"\s*:')
_COMPOSE_NAMES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
_NOT_SEARCHED = {"node_modules", "vendor", "site-packages", "venv", "__pycache__"}
_TRANSFORMS = re.compile(
    r"patches\w*|name(?:Prefix|Suffix)|configMapGenerator|replacements|helmCharts|components"
)


@dataclass
class Reading:
    """`declared` is None if only traces were read, and `traffic` if none were."""

    declared: Share | None = None
    traffic: Traffic | None = None
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Reader:
    def __init__(
        self, root: Path, ref: Callable[[Path], str], options: Options, remembered: Sequence[Hop]
    ) -> None:
        self._root, self._ref, self._options, self._remembered = root, ref, options, remembered
        self._reading = Reading()
        self._objects: list[Node] = []
        self._projects: dict[Path | None, list[tuple[Path, Node]]] = {}

    def read(self, paths: Sequence[Path]) -> Reading:
        """Raises InputError if anything is broken, since what is missing would count as deleted."""
        for path in dict.fromkeys(paths):
            if str(path) != STDIN and not os.path.exists(path):  # noqa: PTH110 (it never raises)
                raise InputError(f"{path} does not exist.")
            if not path.is_dir():
                self._file(path, named=True)
            elif not [file for file in _files_in(path) if self._file(file, named=False)]:
                raise InputError(f"{path} holds no Kubernetes objects, Compose files, traces or graph lines.")
        reading = self._reading
        if self._objects:
            self._declare(read_cluster(self._objects, self._options.namespace, reading.warnings.append))
        for layers in self._projects.values():
            self._declare(self._compose(layers))
        if reading.declared is not None and reading.declared == Share():
            raise InputError(
                "Nothing in these files is part of a system. To remove a source, use `decisis forget`."
            )
        if reading.traffic and (invalid := reading.traffic.invalid):
            reading.warnings.append(f"{counted(invalid, 'span')} had an invalid id, and could not be used.")
        return reading

    def _declare(self, share: Share) -> None:
        self._reading.declared = self._reading.declared or Share()
        self._reading.declared.extend(share)

    def _file(self, path: Path, *, named: bool) -> bool:
        """Whether it held anything."""
        ref = "standard input" if str(path) == STDIN else self._ref(path)
        with _opened(path, ref) as (stream, head):
            is_json = head.lstrip().startswith(b"{")
            binary = head[:1] <= b"\n" and re.search(rb"[\x00-\x08\x12]", head[:200])
            if binary or (is_json and _TRACES.search(head) and b'"apiVersion"' not in head[:200]):
                self._reading.traffic = self._reading.traffic or Traffic(
                    self._remembered, self._options.namespace or ""
                )
                for batch in (protobuf_batches if binary else json_batches)(stream, ref):
                    self._reading.traffic.take(batch, ref)
                return True
            if not named and (
                path.suffix.lower() == ".gz"
                or (is_json and not re.search(rb'"(?:apiVersion|resource|from)"', head))
            ):
                return False
            if len(raw := stream.read(MAX_MANIFEST_BYTES + 1)) > MAX_MANIFEST_BYTES:
                raise Broken(ref, 0, f"it is larger than {MAX_MANIFEST_BYTES >> 20} MB")
        text = decode(raw, ref)
        if is_json and re.match(r'\s*\{(?!.*"apiVersion").*"(?:resource|from|to)"\s*:', text[:_HEAD]):
            self._declare(read_lines(text, ref, self._options.namespace or ""))
            return True
        return self._documents(parse(text, ref), path, ref, named=named)

    def _documents(self, documents: list[Node], path: Path, ref: str, *, named: bool) -> bool:
        documents = [each for d in documents for each in (d.value if isinstance(d.value, list) else [d])]
        if not named and path.stem.lower() == "kustomization":
            _refuse_transforms(documents)
            return False
        if any(map(is_object, documents)):
            for stray in (each for each in documents if not is_object(each)):
                raise stray.broken("this document has no apiVersion or no kind; is it cut short?")
            self._objects += documents
        elif documents and all(map(is_compose, documents)):
            if not named and path not in _default_layers(path.parent):
                return self._skip(
                    ref, "Compose does not read it by default; name it after the file that it extends"
                )
            self._projects.setdefault(None if named else path.parent, []).extend((path, d) for d in documents)
        elif named or path.name.lower() in _COMPOSE_NAMES:
            what = "it holds no Kubernetes objects, Compose services, traces or graph lines"
            raise Broken(ref, 0, what if documents else "it is empty")
        else:
            return self._skip(ref, "it is not a manifest" if documents else "it is empty")
        return True

    def _skip(self, ref: str, reason: str) -> bool:
        self._reading.skipped.append(Skipped(ref, reason))
        return False

    def _compose(self, layers: list[tuple[Path, Node]]) -> Share:
        layers = (
            sorted(layers, key=lambda layer: ".override." in layer[0].name) if len(layers) == 2 else layers
        )
        folder, unset = layers[0][0].parent, set[str]()
        variables = Variables(unset.add)
        for path in self._options.env_files or filter(Path.is_file, [folder / ".env"]):
            variables.load(*self._text(path))
        project = Layers(self._text, [self._root, folder]).project(
            [node for _, node in layers], folder, variables
        )
        chosen = variables.values.get("COMPOSE_PROFILES")
        profiles = self._options.profiles or (chosen.text.split(",") if chosen else ())
        if unset:
            names = ", ".join(sorted(unset)[:8]) + ", …" * (len(unset) > 8)
            self._reading.warnings.append(f"These variables are not set, and were read as empty: {names}.")
        return read_project(project, self._options.namespace or "", profiles)

    def _text(self, path: Path) -> tuple[str, str]:
        ref = self._ref(path)
        return decode(read_bytes(path, ref, MAX_MANIFEST_BYTES), ref), ref


def _files_in(folder: Path) -> list[Path]:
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
                f"{folder} holds more than {MAX_FILES:,} files; name the folder with the manifests."
            )
    return found


def _default_layers(folder: Path) -> list[Path]:
    """What `docker compose` reads when it is given no file."""
    present = {path.name.lower(): path for path in folder.iterdir()}
    overrides = [name.replace(".y", ".override.y") for name in _COMPOSE_NAMES]
    chosen = (
        next((present[n] for n in names if n in present), None) for names in (_COMPOSE_NAMES, overrides)
    )
    return list(filter(None, chosen))


def _refuse_transforms(documents: list[Node]) -> None:
    for document in documents:
        if key := next(filter(_TRANSFORMS.fullmatch, document.pairs), None):
            advice = "render it first, as in `kubectl kustomize FOLDER | decisis observe - --source NAME`"
            raise document[key].broken(f"it changes the manifests with {key}; {advice}")


class _Rejoined(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes] | gzip.GzipFile) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "bytearray | memoryview") -> int:  # type: ignore[override]
        chunk = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(chunk)] = chunk
        return len(chunk)


@contextmanager
def _opened(path: Path, ref: str) -> Iterator[tuple[IO[bytes], bytes]]:
    """The file, unzipped and in UTF-8, and its first bytes."""
    try:
        with ExitStack() as stack:
            rest: IO[bytes] | gzip.GzipFile
            rest = sys.stdin.buffer if str(path) == STDIN else stack.enter_context(path.open("rb"))
            head = rest.read(_HEAD)
            if head.startswith(b"\x1f\x8b"):
                rest = gzip.GzipFile(fileobj=io.BufferedReader(_Rejoined(head, rest)))
                head = rest.read(_HEAD)
            if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or head[1:8:2] == b"\0\0\0\0":
                rest = io.BytesIO(decode(head + rest.read(MAX_TRACE_MESSAGE_BYTES), ref).encode())
                head = rest.read(_HEAD)
            head = head.removeprefix(codecs.BOM_UTF8)
            yield io.BufferedReader(_Rejoined(head, rest), 1 << 18), head
    except (OSError, EOFError, zlib.error) as error:
        raise Broken(
            ref, 0, cause(error) if isinstance(error, OSError) else "its gzip data is damaged"
        ) from error

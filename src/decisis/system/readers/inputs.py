"""Tells which format each input has, and passes it to its reader. If any input is broken, all are refused."""

import io
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from decisis.readers.decoding import decode, read_bytes
from decisis.records.documents import Skipped
from decisis.records.errors import InputError
from decisis.records.limits import MAX_MANIFEST_BYTES
from decisis.records.system.shares import Options, RememberedSpan, Share
from decisis.system.readers.compose.project import ProjectLoader, is_compose
from decisis.system.readers.compose.services import read_project
from decisis.system.readers.compose.variables import Variables
from decisis.system.readers.folders import default_compose_files, files_in, refuse_transforms
from decisis.system.readers.graph_lines import read_graph_lines
from decisis.system.readers.kubernetes.manifests import read_cluster
from decisis.system.readers.kubernetes.objects import is_object
from decisis.system.readers.nodes import BrokenInput, Node, parse
from decisis.system.readers.streams import HEAD_BYTES, STDIN, open_unzipped
from decisis.system.readers.traces.spans import Batch, json_batches, protobuf_batches, request_batches
from decisis.system.readers.traces.traffic import Traffic
from decisis.text.display import counted

_REQUEST_REF = "the request"
_TRACES = re.compile(rb'"(?:resource(?:Spans|Metrics|Logs)|batches)"\s*:\s*\[|"(?:traceID|processes)"\s*:')


@dataclass
class SourceReading:
    """All that was read for one source in one observation."""

    declared: Share | None = None
    """What manifests, Compose files and graph lines declare, or None if only traces were read."""
    traffic: Traffic | None = None
    """The calls that traces show, or None if no traces were read."""
    skipped: list[Skipped] = field(default_factory=list)
    """The files in a folder that were not used, and that the user is told of."""
    passed_over: set[str] = field(default_factory=set)
    """The refs of the skipped files, and of the archives and other JSON that were left out silently."""
    warnings: list[str] = field(default_factory=list)


def read_posted_text(text: str, namespace: str | None) -> SourceReading:
    """Read Kubernetes objects or graph lines from a text that was sent. Raises InputError for any other.

    Compose is refused because it names other files to be read, and a sender must not choose those.
    """
    reading = SourceReading()
    text = decode(text.encode(errors="replace"), _REQUEST_REF)
    if _is_graph_lines(text):
        reading.declared = read_graph_lines(text, _REQUEST_REF, namespace or "")
    elif (documents := _flattened(parse(text, _REQUEST_REF))) and all(map(is_object, documents)):
        reading.declared = read_cluster(documents, namespace, reading.warnings.append)
    if not reading.declared or reading.declared == Share():
        raise InputError("The text must be Kubernetes objects or graph lines that describe a system.")
    return reading


def read_request(request: bytes, protobuf: bool) -> list[Batch]:
    """Return the batches of one OTLP request. Raises BrokenInput.

    Every span is decoded at once, so that a broken request is refused before anything is stored.
    """
    batches = request_batches(request, _REQUEST_REF, protobuf=protobuf)
    return [batch._replace(spans=list(batch.spans)) for batch in batches]


def traffic_of(batches: Sequence[Batch], remembered: Sequence[RememberedSpan]) -> SourceReading:
    """Return the calls that a request's batches show, alone or paired with the `remembered` spans."""
    traffic = Traffic(remembered, "")
    for batch in batches:
        traffic.add_batch(batch, _REQUEST_REF)
    return SourceReading(traffic=traffic)


def _is_protobuf(head: bytes) -> bool:
    """Return whether the bytes start as OTLP protobuf does: with its first field's tag, or with a length."""
    return head[:1] <= b"\n" and bool(re.search(rb"[\x00-\x08\x12]", head[:200]))


def _is_json_traces(head: bytes) -> bool:
    return head.lstrip().startswith(b"{") and bool(_TRACES.search(head)) and b'"apiVersion"' not in head[:200]


def _ascii_made_visible(head: bytes) -> bytes:
    """Return the bytes without zeros or a byte order mark, so that JSON keys show in UTF-16 and UTF-32 too.

    That tells a file's format without decoding it, which would fail for an archive.
    """
    return head.replace(b"\0", b"").lstrip(b"\xff\xfe")


def _is_other_data(path: Path, head: bytes) -> bool:
    """Return whether a file met in a folder is an archive, or JSON that describes no system."""
    if path.suffix.lower() == ".gz":
        return True
    return head.lstrip().startswith(b"{") and not re.search(rb'"(?:apiVersion|resource|from)"', head)


def _is_graph_lines(text: str) -> bool:
    return bool(re.match(r'\s*\{(?!.*"apiVersion").*"(?:resource|from|to)"\s*:', text[:HEAD_BYTES]))


def _flattened(documents: list[Node]) -> list[Node]:
    """Return the documents, with each one that is a list replaced by its items."""
    return [each for d in documents for each in (d.value if isinstance(d.value, list) else [d])]


class Reader:
    """A reader of the files and folders of one observation. Use each instance once.

    A Compose file may name files under `root` or under its own folder. `ref` gives the name by which a path
    is shown, and `remembered` are the spans kept from the source's earlier traces.
    """

    def __init__(
        self, root: Path, ref: Callable[[Path], str], options: Options, remembered: Sequence[RememberedSpan]
    ) -> None:
        self._root, self._ref, self._options, self._remembered = root, ref, options, remembered
        self._reading = SourceReading()
        self._objects: list[Node] = []
        self._projects: dict[Path | None, list[tuple[Path, Node]]] = {}

    def read(self, paths: Sequence[Path]) -> SourceReading:
        """Read the files and folders, of which `-` is standard input, and return what they describe.

        Raises InputError if anything is broken, since whatever was left out would count as deleted.
        """
        for path in dict.fromkeys(paths):
            if str(path) != STDIN and not os.path.exists(path):  # noqa: PTH110 (it never raises)
                raise InputError(f"{path} does not exist.")
            if not path.is_dir():
                self._read_file(path, named=True)
            elif not [file for file in files_in(path) if self._read_file(file, named=False)]:
                raise InputError(f"{path} holds no Kubernetes objects, Compose files, traces or graph lines.")
        reading = self._reading
        if self._objects:
            self._add_declared(read_cluster(self._objects, self._options.namespace, reading.warnings.append))
        for layers in self._projects.values():
            share = self._read_compose(layers)
            known = {part.resource.id for part in reading.declared.parts} if reading.declared else set()
            if twice := sorted(known.intersection(part.resource.id for part in share.parts)):
                where = f"{', '.join(twice[:5])} in {layers[0][1].ref}"
                reading.warnings.append(f"{where} and elsewhere were taken for the same; see --namespace.")
            self._add_declared(share)
        if reading.declared is not None and reading.declared == Share():
            raise InputError(
                "Nothing in these files is part of a system. To remove a source, use `decisis forget`."
            )
        if reading.traffic and (invalid := reading.traffic.invalid):
            reading.warnings.append(f"{counted(invalid, 'span')} had an invalid id, and could not be used.")
        return reading

    def _add_declared(self, share: Share) -> None:
        self._reading.declared = self._reading.declared or Share()
        self._reading.declared.extend(share)

    def _read_file(self, path: Path, *, named: bool) -> bool:
        """Read one file, and return whether it held anything of use.

        A file that the user `named` is refused if it does not. One met in a folder may be passed over.
        """
        ref = "standard input" if str(path) == STDIN else self._ref(path)
        with open_unzipped(path, ref) as (stream, head):
            if _is_protobuf(head):
                return self._add_traces(protobuf_batches(stream, ref), ref)
            if _is_json_traces(head):
                return self._add_traces(json_batches(stream, ref), ref)
            head = _ascii_made_visible(head)
            holds_traces = _is_json_traces(head)
            if not named and not holds_traces and _is_other_data(path, head):
                self._reading.passed_over.add(ref)
                return False
            if len(raw := stream.read(MAX_MANIFEST_BYTES + 1)) > MAX_MANIFEST_BYTES:
                raise BrokenInput(ref, 0, f"it is larger than {MAX_MANIFEST_BYTES >> 20} MB")
        text = decode(raw, ref)
        if holds_traces:  # Only UTF-8 can be streamed, so these had to be decoded whole.
            return self._add_traces(json_batches(io.BytesIO(text.encode()), ref), ref)
        # The suffix counts too, or else a fault in the first line would be reported as bad YAML.
        by_name = named and path.suffix.lower() in (".jsonl", ".ndjson") and "apiVersion" not in text
        if _is_graph_lines(text) or (by_name and text.strip()):
            self._add_declared(read_graph_lines(text, ref, self._options.namespace or ""))
            return True
        return self._collect_documents(parse(text, ref), path, ref, named=named)

    def _add_traces(self, batches: Iterable[Batch], ref: str) -> bool:
        traffic = self._reading.traffic or Traffic(self._remembered, self._options.namespace or "")
        self._reading.traffic = traffic
        for batch in batches:
            traffic.add_batch(batch, ref)
        return True

    def _collect_documents(self, documents: list[Node], path: Path, ref: str, *, named: bool) -> bool:
        """Keep a file's Kubernetes objects or Compose layers for later, and return whether it had any."""
        documents = _flattened(documents)
        if not named and path.stem.lower() == "kustomization":
            for document in documents:
                refuse_transforms(document, self._options.namespace)
            return False
        if any(map(is_object, documents)):
            for stray in (each for each in documents if not is_object(each)):
                raise stray.broken("this document has no apiVersion or no kind; it may be cut short")
            self._objects += documents
        elif documents and all(map(is_compose, documents)):
            if not named and path not in default_compose_files(path.parent):
                return self._skip(
                    ref, "Compose does not read it by default; name it after the file that it extends"
                )
            self._projects.setdefault(None if named else path.parent, []).extend((path, d) for d in documents)
        elif named or path in default_compose_files(path.parent):
            what = "it holds no Kubernetes objects, Compose services, traces or graph lines"
            raise BrokenInput(ref, 0, what if documents else "it is empty")
        else:
            return self._skip(ref, "it is not a manifest" if documents else "it is empty")
        return True

    def _skip(self, ref: str, reason: str) -> bool:
        """Note that the file was skipped, and return False."""
        self._reading.passed_over.add(ref)
        self._reading.skipped.append(Skipped(ref, reason))
        return False

    def _read_compose(self, layers: list[tuple[Path, Node]]) -> Share:
        layers = (
            sorted(layers, key=lambda layer: ".override." in layer[0].name) if len(layers) == 2 else layers
        )
        folder, unset = layers[0][0].parent, set[str]()
        variables = Variables(unset.add)
        for path in self._options.env_files or filter(Path.is_file, [folder / ".env"]):
            variables.load(*self._read_text(path))
        project = ProjectLoader(self._read_text, [self._root, folder]).load(
            [node for _, node in layers], folder, variables
        )
        chosen = variables.values.get("COMPOSE_PROFILES")
        profiles = self._options.profiles or (chosen.text.split(",") if chosen else ())
        if unset:
            names = ", ".join(sorted(unset)[:8]) + (", …" if len(unset) > 8 else "")
            self._reading.warnings.append(f"These variables are not set, and were read as empty: {names}.")
        return read_project(project, self._options.namespace or "", profiles)

    def _read_text(self, path: Path) -> tuple[str, str]:
        ref = self._ref(path)
        return decode(read_bytes(path, ref, MAX_MANIFEST_BYTES), ref), ref

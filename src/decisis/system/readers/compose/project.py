"""Combines Compose files into one project, by interpolation, `include`, `extends` and merging."""

from collections.abc import Callable, Sequence
from pathlib import Path

from decisis.records.errors import cause
from decisis.records.limits import MAX_ALIASED_NODES
from decisis.system.readers.compose.variables import Variables
from decisis.system.readers.nodes import Node, parse

_NEVER_MERGED = frozenset({"command", "entrypoint", "test"})
_NOT_INHERITED = ("depends_on", "links", "volumes_from")
_MAX_FILES_OPENED = 1000

ReadFile = Callable[[Path], tuple[str, str]]
"""A function that returns a file's text and its ref."""


def is_compose(node: Node) -> bool:
    """Return whether a document looks like a Compose file: it has `services` or `include`."""
    if not isinstance(node.value, dict) or "apiVersion" in node.value:
        return False
    return isinstance(node["services"].value, dict) or isinstance(node["include"].value, list)


class ProjectLoader:
    """A loader of one Compose project and the files that it names, which must lie under one of `roots`."""

    def __init__(self, read: ReadFile, roots: Sequence[Path]) -> None:
        self._read, self._roots = read, [root.resolve() for root in roots]
        self._opened = self._inherited = 0

    def load(
        self, layers: Sequence[Node], folder: Path, variables: Variables, ancestors: tuple[Path, ...] = ()
    ) -> Node:
        """Return the services and networks of the layers, merged in order. Raises Broken.

        `folder` is that of the first layer, and the paths in all layers are relative to it. `ancestors` are
        the files that are being included, by which a circle is noticed.
        """
        merged = Node({}, layers[0].ref, 1)
        for layer in map(variables.interpolated, layers):
            for included in layer["include"].items:
                merged = merge(merged, self._included(included, folder, variables, ancestors))
            services = {
                name: self._service(layer, name, folder, variables, ()) for name in layer["services"].pairs
            }
            own = {
                "services": Node(services, layer.ref, tag=layer["services"].tag),
                "networks": layer["networks"],
            }
            merged = merge(merged, Node(own, layer.ref))
        return merged

    def _included(self, node: Node, folder: Path, outer: Variables, ancestors: tuple[Path, ...]) -> Node:
        """Load the project that one item of `include` names. The outer variables win over its own."""
        long_form = isinstance(node.value, dict)
        paths = [self._path(node, folder, name) for name in (node["path"] if long_form else node).texts]
        if not paths or set(paths) & set(ancestors):
            raise node.broken("its include leads back to itself" if paths else "its include has no path")
        project_folder = (
            self._path(node, folder, node["project_directory"].text)
            if long_form and node["project_directory"]
            else None
        )
        project_folder = project_folder or paths[0].parent
        named = [self._path(node, folder, name) for name in (node["env_file"].texts if long_form else ())]
        variables = outer.copy()
        for path in named or filter(Path.is_file, [self._path(node, project_folder, ".env")]):
            variables.load(*self._open(node, path))
        variables.values |= outer.values
        return self.load(
            [self._document(node, path) for path in paths], project_folder, variables, (*ancestors, *paths)
        )

    def _service(
        self,
        layer: Node,
        name: str,
        folder: Path,
        variables: Variables,
        ancestors: tuple[tuple[str, str], ...],
    ) -> Node:
        """Return a service merged with the one that it extends, if any."""
        service = self._normalised(layer["services"][name], folder, variables)
        if not (extends := service.pairs.pop("extends", None)):
            return service
        long_form = isinstance(extends.value, dict)
        wanted, ancestors = (
            (extends["service"] if long_form else extends).text,
            (*ancestors, (layer.ref, name)),
        )
        if long_form and extends["file"]:
            path = self._path(extends, folder, extends["file"].text)
            layer, folder = variables.interpolated(self._document(extends, path)), path.parent
        if (layer.ref, wanted) in ancestors or len(ancestors) > 50:
            raise extends.broken(f"service {name} extends itself")
        if wanted not in layer["services"].pairs:
            raise extends.broken(f"service {name} extends {wanted}, which is not in {layer.ref}")
        base = self._service(layer, wanted, folder, variables, ancestors)
        self._inherited += sum(1 for _ in base.walk())
        if self._inherited > MAX_ALIASED_NODES:
            raise extends.broken(f"its services extend more than {MAX_ALIASED_NODES:,} values")
        kept = {key: node for key, node in base.pairs.items() if key not in _NOT_INHERITED}
        return merge(Node(kept, service.ref, service.line), service)

    def _normalised(self, service: Node, folder: Path, variables: Variables) -> Node:
        """Return the service with mappings for its lists of names, and with its `env_file` read.

        That lets layers merge by key, whichever form each of them uses.
        """
        pairs = dict(service.pairs)
        for key in ("environment", "labels", "depends_on", "networks"):
            if isinstance((node := service[key]).value, list):
                split = [(each, *each.text.partition("=")) for each in node.items]
                mapping = {
                    name: Node(value if sign else None, n.ref, n.line) for n, name, sign, value in split
                }
                pairs[key] = Node(mapping, node.ref, node.line, node.tag)
        if environment := pairs.get("environment"):
            filled = {
                key: Node(variables.values[key].value, node.ref, node.line)
                if node.value is None and not node.tag and key in variables.values
                else node
                for key, node in environment.pairs.items()
            }
            pairs["environment"] = Node(filled, environment.ref, environment.line, environment.tag)
        if files := service["env_file"]:
            pairs["env_file"] = Node(
                self._env_files(files, folder, variables.copy()), files.ref, tag=files.tag
            )
        return Node(pairs, service.ref, service.line, service.tag)

    def _env_files(self, files: Node, folder: Path, variables: Variables) -> dict[str, Node]:
        found: dict[str, Node] = {}
        for each in files.items if isinstance(files.value, list) else [files]:
            long_form = isinstance(each.value, dict)
            path = self._path(each, folder, (each["path"] if long_form else each).text)
            if path.exists() or not (long_form and each["required"].flag is False):
                found |= variables.load(*self._open(each, path))
        return found

    def _path(self, node: Node, folder: Path, name: str) -> Path:
        """Resolve a path that the node names. Raises Broken if it is unreachable or outside the roots."""
        try:
            path = (folder / name.replace("\\", "/").replace("\0", "")).resolve()
            path.exists()  # Raises for a name that is too long, or in a folder that may not be read.
        except (OSError, RuntimeError) as error:
            reason = cause(error) if isinstance(error, OSError) else "its links form a loop"
            raise node.broken(f"it names a file that cannot be opened ({reason})") from error
        if not any(map(path.is_relative_to, self._roots)):
            raise node.broken(f"it names {name}, which is outside the project")
        return path

    def _open(self, node: Node, path: Path) -> tuple[str, str]:
        self._opened += 1
        if self._opened > _MAX_FILES_OPENED:
            raise node.broken(f"the project names other files more than {_MAX_FILES_OPENED:,} times")
        if not path.exists():
            raise node.broken(f"it names {path.name}, which does not exist")
        return self._read(path)

    def _document(self, node: Node, path: Path) -> Node:
        documents = parse(*self._open(node, path))
        if len(documents) != 1 or not is_compose(documents[0]):
            raise node.broken(f"it names {path.name}, which is not a Compose file")
        return documents[0]


def merge(base: Node, layer: Node) -> Node:
    """Return `base` with `layer` laid over it, honouring `!override` and `!reset`.

    Mappings merge and lists append, so a layer that adds a port on 127.0.0.1 leaves the public one.
    """
    if layer.tag == "!override":
        return layer
    if isinstance(layer.value, dict):
        pairs = dict(base.value) if isinstance(base.value, dict) else {}
        for key, node in layer.value.items():
            if node.tag == "!reset":
                pairs.pop(key, None)
            else:
                pairs[key] = merge(pairs[key], node) if key in pairs and key not in _NEVER_MERGED else node
        return Node(pairs, base.ref, base.line)
    if isinstance(layer.value, list) and isinstance(base.value, list):
        return Node(base.value + layer.value, base.ref, base.line)
    return base if layer.value is None and not isinstance(base.value, str) else layer

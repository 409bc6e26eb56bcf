"""Compose files made into one project: interpolation, `include`, `extends` and merging."""

from collections.abc import Callable, Sequence
from pathlib import Path

from decisis.records.errors import cause
from decisis.records.limits import MAX_ALIASED_NODES
from decisis.system.readers.compose.variables import Variables
from decisis.system.readers.nodes import Node, parse

_REPLACED = frozenset({"command", "entrypoint", "test"})
_DEPENDENCIES = ("depends_on", "links", "volumes_from")
_MOST_FILES = 1000

Read = Callable[[Path], tuple[str, str]]
"""A file's text and its ref."""


def is_compose(node: Node) -> bool:
    if not isinstance(node.value, dict) or "apiVersion" in node.value:
        return False
    return isinstance(node["services"].value, dict) or isinstance(node["include"].value, list)


class Layers:
    def __init__(self, read: Read, roots: Sequence[Path]) -> None:
        """A Compose file may name other files, but none outside the roots."""
        self._read, self._roots = read, [root.resolve() for root in roots]
        self._opened = self._inherited = 0

    def project(
        self, layers: Sequence[Node], folder: Path, variables: Variables, trail: tuple[Path, ...] = ()
    ) -> Node:
        """`folder` is that of the first layer, from which all of them name other files."""
        merged = Node({}, layers[0].ref, 1)
        for layer in map(variables.interpolated, layers):
            for included in layer["include"].items:
                merged = merge(merged, self._included(included, folder, variables, trail))
            services = {
                name: self._service(layer, name, folder, variables, ()) for name in layer["services"].pairs
            }
            own = {
                "services": Node(services, layer.ref, tag=layer["services"].tag),
                "networks": layer["networks"],
            }
            merged = merge(merged, Node(own, layer.ref))
        return merged

    def _included(self, node: Node, folder: Path, outer: Variables, trail: tuple[Path, ...]) -> Node:
        long = isinstance(node.value, dict)
        paths = [self._path(node, folder, name) for name in (node["path"] if long else node).texts]
        if not paths or set(paths) & set(trail):
            raise node.broken("its include leads back to itself" if paths else "its include has no path")
        home = (
            self._path(node, folder, node["project_directory"].text)
            if long and node["project_directory"]
            else None
        )
        home = home or paths[0].parent
        named = [self._path(node, folder, name) for name in (node["env_file"].texts if long else ())]
        variables = outer.copy()
        for path in named or filter(Path.is_file, [self._path(node, home, ".env")]):
            variables.load(*self._open(node, path))
        variables.values |= outer.values
        return self.project([self._document(node, path) for path in paths], home, variables, (*trail, *paths))

    def _service(
        self, layer: Node, name: str, folder: Path, variables: Variables, trail: tuple[tuple[str, str], ...]
    ) -> Node:
        service = self._normalised(layer["services"][name], folder, variables)
        if not (extends := service.pairs.pop("extends", None)):
            return service
        long = isinstance(extends.value, dict)
        wanted, trail = (extends["service"] if long else extends).text, (*trail, (layer.ref, name))
        if long and extends["file"]:
            path = self._path(extends, folder, extends["file"].text)
            layer, folder = variables.interpolated(self._document(extends, path)), path.parent
        if (layer.ref, wanted) in trail or len(trail) > 50:
            raise extends.broken(f"service {name} extends itself")
        if wanted not in layer["services"].pairs:
            raise extends.broken(f"service {name} extends {wanted}, which is not in {layer.ref}")
        base = self._service(layer, wanted, folder, variables, trail)
        self._inherited += sum(1 for _ in base.walk())
        if self._inherited > MAX_ALIASED_NODES:
            raise extends.broken(f"its services extend more than {MAX_ALIASED_NODES:,} values")
        kept = {key: node for key, node in base.pairs.items() if key not in _DEPENDENCIES}
        return merge(Node(kept, service.ref, service.line), service)

    def _normalised(self, service: Node, folder: Path, variables: Variables) -> Node:
        """What may be a list or a mapping becomes a mapping, so that layers merge by key."""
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
            long = isinstance(each.value, dict)
            path = self._path(each, folder, (each["path"] if long else each).text)
            if path.exists() or not (long and each["required"].flag is False):
                found |= variables.load(*self._open(each, path))
        return found

    def _path(self, node: Node, folder: Path, name: str) -> Path:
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
        if self._opened > _MOST_FILES:
            raise node.broken(f"the project names other files more than {_MOST_FILES:,} times")
        if not path.exists():
            raise node.broken(f"it names {path.name}, which does not exist")
        return self._read(path)

    def _document(self, node: Node, path: Path) -> Node:
        documents = parse(*self._open(node, path))
        if len(documents) != 1 or not is_compose(documents[0]):
            raise node.broken(f"it names {path.name}, which is not a Compose file")
        return documents[0]


def merge(base: Node, layer: Node) -> Node:
    """Mappings merge and lists append, so a layer that adds a port on 127.0.0.1 leaves the public one."""
    if layer.tag == "!override":
        return layer
    if isinstance(layer.value, dict):
        pairs = dict(base.value) if isinstance(base.value, dict) else {}
        for key, node in layer.value.items():
            if node.tag == "!reset":
                pairs.pop(key, None)
            else:
                pairs[key] = merge(pairs[key], node) if key in pairs and key not in _REPLACED else node
        return Node(pairs, base.ref, base.line)
    if isinstance(layer.value, list) and isinstance(base.value, list):
        return Node(base.value + layer.value, base.ref, base.line)
    return base if layer.value is None and not isinstance(base.value, str) else layer

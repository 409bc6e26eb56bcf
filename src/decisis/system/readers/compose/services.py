"""Reads a Compose project's services as workloads, with the calls and start order between them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from decisis.records.system.graph import WORKLOAD, Evidence, Resource
from decisis.records.system.shares import Link, Name, Part, Share, resource_id
from decisis.records.system.technology import store_kind
from decisis.system.readers.container_settings import Setting, declared_calls, image_of, telemetry_names
from decisis.system.readers.nodes import RENDER_FIRST, Node
from decisis.text.secrets import mask, without_secrets

_PORT = re.compile(r"(?:(?:\[?(?P<ip>[\w.:]*?)\]?:)?(?P<published>[\d-]*):)?(?P<target>\d[\d-]*)(?:/\w+)?")
# Labels that configure a scheduler or a proxy may hold passwords, so only values of one short word are kept.
_PLAIN_LABEL = re.compile(r"[\w.-]{0,40}")
_TRAEFIK_ROUTER = re.compile(r"traefik\.\w+\.routers\.([\w-]{1,63})\.rule")


@dataclass(frozen=True)
class _Service:
    id: str
    name: str
    node: Node
    networks: frozenset[str]

    @property
    def hosts(self) -> set[str]:
        """The host names and fixed addresses by which other services reach this one."""
        node = self.node
        networks = node["networks"].pairs.values()
        aliases = [alias for network in networks for alias in network["aliases"].texts]
        addresses = [network[key].text for network in networks for key in ("ipv4_address", "ipv6_address")]
        names = (self.name, node["container_name"].text, node["hostname"].text, *aliases, *addresses)
        return {mask(name).lower() for name in names if name}

    @property
    def settings(self) -> list[Setting]:
        """The service's environment variables. `environment` wins over `env_file`."""
        given = {key: node for key, node in self.node["environment"].pairs.items() if node.value is not None}
        return [Setting(key, node.text, node) for key, node in (self.node["env_file"].pairs | given).items()]


def read_project(project: Node, namespace: str, profiles: Collection[str]) -> Share:
    """Return the share of a merged project, leaving out services of other profiles. Raises Broken."""
    nodes = project["services"].pairs
    services = {
        name: _Service(resource_id(mask(name), namespace), mask(name), node, _networks(node, nodes))
        for name, node in nodes.items()
        if not node["profiles"] or "*" in profiles or set(node["profiles"].texts).intersection(profiles)
    }
    internal_networks = {
        name for name, network in project["networks"].pairs.items() if network["internal"].flag
    }
    by_host: dict[str, list[_Service]] = {}
    for service in services.values():
        for host in service.hosts:
            by_host.setdefault(host, []).append(service)
    share = Share()
    for service in services.values():
        share.parts.append(_part(service, namespace, internal_only=service.networks <= internal_networks))
        share.links += _calls(service, namespace, by_host)
        share.links += [
            Link(
                Name(service.id), "depends_on", Name(services[name].id), node.evidence(f"starts after {name}")
            )
            for name, node in service.node["depends_on"].pairs.items()
            if name in services
        ]
    return share


def _networks(node: Node, others: dict[str, Node]) -> frozenset[str]:
    if (mode := node["network_mode"].text).startswith("service:"):
        node = others.get(mode.removeprefix("service:"), node)
    return frozenset() if mode == "none" else frozenset(node["networks"].pairs or ["default"])


def _part(service: _Service, namespace: str, *, internal_only: bool) -> Part:
    node, image = service.node, image_of(service.node)
    if "{{" in image or "{{" in service.name:
        raise node.broken(RENDER_FIRST)
    if not image and node["build"].value is None and not node["provider"]:
        raise node.broken(
            f"service {service.name} has no image or build; a layer under this one may be missing"
        )
    technology, exposure = store_kind(service.name, image), [] if internal_only else list(_exposure(node))
    attributes = {"type": "Compose service", "image": image, "technology": technology}
    aliases = {*telemetry_names(service.settings), *service.hosts} - {service.name.lower()}
    resource = Resource(
        id=service.id,
        kind=WORKLOAD,
        name=service.name,
        namespace=namespace,
        public=bool(exposure),
        store=bool(technology),
        aliases=tuple(sorted(aliases)),
        exposure=tuple(sorted({each.says for each in exposure})),
        isolation=("egress",) if internal_only else (),
        protections=tuple(sorted(_protections(node))),
        privileges=tuple(sorted(set(map(mask, _privileges(node))))),
        attributes={key: value for key, value in attributes.items() if value},
        labels=without_secrets(
            {key: text for key, text in _labels(node).items() if _PLAIN_LABEL.fullmatch(text)}
        ),
        evidence=(node.evidence(f"service {service.name}"), *exposure),
    )
    return Part(resource, hosts=tuple(sorted(service.hosts)))


def _labels(node: Node) -> dict[str, str]:
    return {key: each.text for key, each in node["labels"].pairs.items()}


def _exposure(node: Node) -> Iterator[Evidence]:
    """Yield evidence for each way in which the service can be reached from outside.

    A port with no host address is published on every interface, and a bare one on a random port.
    """
    if node["network_mode"].text == "host":
        yield node["network_mode"].evidence("the host's network")
    for key, label in node["labels"].pairs.items():
        if (router := _TRAEFIK_ROUTER.fullmatch(key)) and node["labels"]["traefik.enable"].flag is not False:
            yield label.evidence(f"Traefik router {router[1]}")
    for port in node["ports"].items:
        if isinstance(port.value, dict):
            address, target = port["host_ip"].text, port["target"].text
        elif found := _PORT.fullmatch(port.text):
            address, target = found["ip"] or "", found["target"]
        else:
            raise port.broken(
                "this is not a port; if a variable should fill it, set that in .env or --env-file"
            )
        if not address.startswith(("127.", "::1", "localhost")):
            yield port.evidence(f"published port {target}")


def _protections(node: Node) -> list[str]:
    options = " ".join(node["security_opt"].texts)
    holds = {
        "non-root": node["user"].text.partition(":")[0] not in ("", "0", "root"),
        "read-only root": node["read_only"].flag,
        "no privilege escalation": re.search(r"no-new-privileges(?![:=]false)", options),
        "no capabilities": "ALL" in map(str.upper, node["cap_drop"].texts),
    }
    return [name for name, held in holds.items() if held]


def _privileges(node: Node) -> Iterator[str]:
    if node["privileged"].flag:
        yield "privileged"
    shared = {"network_mode": "hostNetwork", "pid": "hostPID", "ipc": "hostIPC"}
    yield from (name for key, name in shared.items() if node[key].text == "host")
    yield from (f"capability {each.upper()}" for each in node["cap_add"].texts)
    for volume in node["volumes"].items:
        path = volume["source"].text if isinstance(volume.value, dict) else volume.text.partition(":")[0]
        if path == "/" or path.endswith(".sock"):
            yield f"mounts {path}"


def _calls(service: _Service, namespace: str, by_host: dict[str, list[_Service]]) -> Iterator[Link]:
    """Yield the service's declared calls. A call to another service of the project needs a shared network."""
    node = service.node
    linked = {
        alias.lower(): name.lower()
        for name, _, alias in (each.partition(":") for each in node["links"].texts)
    }
    for link in declared_calls(
        service.id, namespace, service.settings, (node["entrypoint"], node["command"])
    ):
        if (named := by_host.get(linked.get(link.to.text, link.to.text))) is None:
            yield link
        else:
            yield from (replace(link, to=Name(each.id)) for each in named if each.networks & service.networks)

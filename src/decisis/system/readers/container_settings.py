"""Reads what a container's environment and command line say about the rest of the system."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from decisis.records.limits import MAX_LABEL_CHARS
from decisis.records.system.graph import CALLS
from decisis.records.system.shares import Link, Name
from decisis.system.readers.addresses import addresses_in_arguments, addresses_in_setting
from decisis.system.readers.nodes import Node
from decisis.text.secrets import mask

_NAME = re.compile(r"[\w.-]{1,120}")


class Setting(NamedTuple):
    """One environment variable of a container, with the node that gives its line."""

    key: str
    value: str
    node: Node


def declared_calls(
    caller: str, namespace: str, settings: Iterable[Setting], commands: Iterable[Node]
) -> list[Link]:
    """Return a declared call from `caller` to each address in its settings and command lines.

    Such a call says that the caller could make it, and not that it does.
    """
    found = [
        (key, address, node) for key, value, node in settings for address in addresses_in_setting(key, value)
    ]
    found += [
        (flag, address, node) for node in commands for flag, address in addresses_in_arguments(node.texts)
    ]
    return [
        Link(
            Name(caller),
            CALLS,
            Name(address.host, "host" if address.sure else "guess", namespace),
            node.evidence(mask(f"{key} names {address.host}")),
            technology=address.technology,
        )
        for key, address, node in found
    ]


def image_of(container: Node) -> str:
    """Return the container's image, with secrets masked. Raises Broken if the name is too long to be real."""
    if len(container["image"].text) > MAX_LABEL_CHARS:
        raise container["image"].broken(f"an image's name has more than {MAX_LABEL_CHARS} characters")
    return mask(container["image"].text)


def telemetry_names(settings: Sequence[Setting]) -> tuple[str, ...]:
    """Return the service names that the settings give the workload in OpenTelemetry or Datadog traces."""
    values = {each.key: each.value for each in settings}
    listed = re.search(r"(?:^|,)service\.name=([^,]*)", values.get("OTEL_RESOURCE_ATTRIBUTES", ""))
    names = (values.get("OTEL_SERVICE_NAME") or (listed[1] if listed else ""), values.get("DD_SERVICE", ""))
    return tuple(sorted({mask(name) for name in names if _NAME.fullmatch(name)}))

"""Draws the system as a Mermaid flowchart, with the decisions that govern each part."""

import re
from collections.abc import Mapping

from decisis.records.entries import Entry
from decisis.records.system.graph import CALLS, EXTERNAL, Resource
from decisis.records.system.signals import SystemGraph
from decisis.text.display import shorten
from decisis.text.ids import short_id


def mermaid(graph: SystemGraph, entries: Mapping[str, Entry]) -> str:
    """Return the graph as a Mermaid flowchart. `entries` must hold each entry that governs a part.

    An observed relation is a solid arrow, a declared one is dotted, and a blocked call ends in a cross.
    """
    parts = graph.parts.values()
    nodes = {each.id: f"r{number}" for number, each in enumerate(parts)}
    lines = [f"{nodes[each.id]}{_shape(each)}" for each in parts]
    if public := [nodes[each.id] for each in parts if each.public]:
        lines += ["outside((outside))", *(f"outside ==> {node}" for node in public)]
    for each in graph.relations:
        if each.from_ in nodes and each.to in nodes:
            arrow = "--x" if each.id in graph.blocked else "-->" if each.basis == "observed" else "-.->"
            label = "" if each.kind == CALLS else f"|{_quoted(each.kind.replace('_', ' '))}|"
            lines.append(f"{nodes[each.from_]} {arrow}{label} {nodes[each.to]}")
    governed: dict[str, list[str]] = {}
    for resource, keys in graph.governing.items():
        if resource in nodes:
            for key in keys:
                governed.setdefault(key, []).append(nodes[resource])
    for number, (key, governed_nodes) in enumerate(governed.items()):
        lines.append(
            f"d{number}>{_quoted(f'{short_id(key)}: {shorten(entries[key].label, 80)}')}]:::decision"
        )
        lines += [f"d{number} -.- {node}" for node in governed_nodes]
    if governed:
        lines.append("classDef decision fill:#fff8dc,stroke:#b8a24a,color:#333")
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)


def _shape(resource: Resource) -> str:
    label = _quoted(resource.label)
    return f"[({label})]" if resource.store else f"([{label}])" if resource.kind == EXTERNAL else f"[{label}]"


def _quoted(text: str) -> str:
    """Return the text as a quoted label, with an entity for each character that could be markup."""
    return '"' + re.sub(r"[^\w ,./-]", lambda found: f"#{ord(found[0])};", text) + '"'

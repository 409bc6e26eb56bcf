"""Lays boxes and arrows out in columns from left to right, for a template to draw as SVG.

Each box goes right of all that point at it, and near the middle of its neighbours. In a small diagram a long
arrow gets a slot of its own in each column that it crosses, so that it passes between the boxes. A large one
has no room for slots, so its columns wrap, and the page shows a box's arrows when it is pointed at.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from decisis.text.display import shorten

_LARGE = 45
"""A diagram with more boxes than this is large."""
_ROWS, _TIERS = 44, 6
"""In a large diagram, the most boxes in a column, and the most columns before the stores and any wrapping."""
_LETTER_WIDTH, _MARGIN, _SLOT_HEIGHT = 7.2, 12, 12


@dataclass
class Box:
    """A labelled box that links to a page. `lay_out` fills in `text`, which is shown, and the geometry."""

    key: str
    label: str
    link: str
    note: str = ""
    classes: tuple[str, ...] = ()
    text: str = ""
    x: int = 0
    y: int = 0
    width: int = 0
    height: int = 0


@dataclass
class Arrow:
    """An arrow between the keys of two boxes. `lay_out` fills in `path`, which is SVG path data."""

    tail: str
    head: str
    verb: str
    classes: tuple[str, ...] = ()
    path: str = ""


@dataclass(frozen=True)
class Diagram:
    """Boxes by key and arrows, laid out. `left_out` counts the boxes that there was no room for."""

    boxes: dict[str, Box]
    arrows: list[Arrow]
    width: int
    height: int
    is_large: bool
    left_out: int


def css_classes(**conditions: bool) -> tuple[str, ...]:
    """Return the names of the conditions that hold, as the `classes` of a box or an arrow."""
    return tuple(name for name, holds in conditions.items() if holds)


def lay_out(boxes: Sequence[Box], arrows: Sequence[Arrow], letters: int, left_out: int = 0) -> Diagram:
    """Give the boxes and arrows their places, changing them, and return the diagram.

    `letters` is the most that a box shows of its label. An arrow that does not join two boxes is dropped.
    """
    by_key, large = {box.key: box for box in boxes}, len(boxes) > _LARGE
    arrows = [
        each for each in arrows if each.tail in by_key and each.head in by_key and each.tail != each.head
    ]
    depth = _tiers(boxes, arrows) if large else _depths(list(by_key), arrows)
    routes = [_route(number, each, depth, with_slots=not large) for number, each in enumerate(arrows)]
    columns = _ordered(depth, routes)
    if large:
        columns = [part for column in columns for part in _wrapped(column)]
    for box in boxes:
        box.text = shorten(box.label, 18 if large else letters)
        box.height = 20 if large else 48 if box.note else 30
    column_gap, row_gap = (26, 4) if large else (56, 14)
    spots, width, height = _place(columns, by_key, column_gap, row_gap)
    for arrow, route in zip(arrows, routes, strict=True):
        arrow.path = _path([spots[key] for key in route])
    return Diagram(by_key, arrows, width, height, large, left_out)


def _depths(keys: list[str], arrows: Sequence[Arrow]) -> dict[str, int]:
    """Return each box's column: the length of the longest path to it, once every cycle has been broken."""
    before: dict[str, list[str]] = {key: [] for key in keys}
    for arrow in arrows:
        before[arrow.head].append(arrow.tail)
    while True:
        try:
            order = list(TopologicalSorter(before).static_order())
            break
        except CycleError as error:
            tail, head = error.args[1][-2:]
            before[head].remove(tail)
    depth: dict[str, int] = {}
    for key in order:
        depth[key] = max((depth[each] + 1 for each in before[key]), default=0)
    # A box that nothing points at moves up to its nearest target, and one with no arrows goes last.
    last = max(depth.values(), default=0)
    for key in (key for key in keys[1:] if not before[key]):
        depth[key] = min(
            (depth[head] - 1 for head in keys if key in before[head]), default=last + 1 if arrows else last
        )
    ranks = sorted(set(depth.values()))
    return {key: ranks.index(depth[key]) for key in keys}


def _tiers(boxes: Sequence[Box], arrows: Sequence[Arrow]) -> dict[str, int]:
    """Return each box's column in a large diagram: the length of the shortest path to it.

    The longest path would grow with the system. Stores and outside hosts come last.
    """
    heads, pointed = defaultdict(set), {arrow.head for arrow in arrows}
    for arrow in arrows:
        heads[arrow.tail].add(arrow.head)
    tier: dict[str, int] = {}
    for start in sorted((box.key for box in boxes), key=pointed.__contains__):
        fresh, number = {start} - tier.keys(), 1 if tier else 0
        while fresh:
            tier |= dict.fromkeys(sorted(fresh), min(number, _TIERS - 1))
            fresh, number = {head for key in fresh for head in heads[key]} - tier.keys(), number + 1
    tier |= {box.key: _TIERS for box in boxes if {"store", "external"}.intersection(box.classes)}
    ranks = sorted(set(tier.values()))
    return {box.key: ranks.index(tier[box.key]) for box in boxes}


def _route(number: int, arrow: Arrow, depth: dict[str, int], with_slots: bool) -> list[str]:
    """Return the keys of the arrow's ends with those of its slots between, and add the slots to `depth`."""
    start, end = depth[arrow.tail], depth[arrow.head]
    step = 1 if end > start else -1
    crossed = (
        {f"\0{number} {column}": column for column in range(start + step, end, step)} if with_slots else {}
    )
    depth |= crossed
    return [arrow.tail, *crossed, arrow.head]


def _ordered(depth: dict[str, int], routes: list[list[str]]) -> list[list[str]]:
    """Return the keys in each column from top to bottom, sorted so that few arrows cross."""
    columns: list[list[str]] = [[] for _ in range(max(depth.values(), default=-1) + 1)]
    for key, number in depth.items():
        columns[number].append(key)
    neighbours = defaultdict(list)
    for one, other in (pair for route in routes for pair in pairwise(route)):
        neighbours[one].append(other)
        neighbours[other].append(one)
    place = {key: (row + 0.5) / len(column) for column in columns for row, key in enumerate(column)}
    for sweep in range(9):
        for column in columns[:: -1 if sweep % 2 else 1]:
            for key in column:
                passed = [each for each in neighbours[key] if (depth[each] > depth[key]) == bool(sweep % 2)]
                place[key] = fmean(place[each] for each in passed or [key])
            column.sort(key=place.__getitem__)
            place |= {key: (row + 0.5) / len(column) for row, key in enumerate(column)}
    return columns


def _wrapped(column: list[str]) -> list[list[str]]:
    """Deal a column's keys out into as few columns as hold them."""
    count = math.ceil(len(column) / _ROWS)
    return [column[start::count] for start in range(count)]


class _Spot(NamedTuple):
    """Where arrows meet a box or a slot: at its left or right edge, at the height `y`."""

    left: int
    right: int
    y: int


def _place(
    columns: list[list[str]], boxes: dict[str, Box], column_gap: int, row_gap: int
) -> tuple[dict[str, _Spot], int, int]:
    """Position the boxes, and return the spot of each box and slot, and the diagram's width and height."""

    def height(key: str) -> int:
        return boxes[key].height + row_gap if key in boxes else _SLOT_HEIGHT

    tallest = max((sum(map(height, column)) for column in columns), default=0)
    spots, x = {}, _MARGIN
    for column in columns:
        own = [boxes[key] for key in column if key in boxes]
        width = (
            int(
                _LETTER_WIDTH
                * max((max(_text_width(box.text), len(box.note) * 0.85) for box in own), default=0)
            )
            + 22
        )
        # A short column spreads out a little, which straightens the arrows into it.
        spare = min(2 * row_gap, (tallest - sum(map(height, column))) // max(1, len(column)))
        y = _MARGIN + (tallest - sum(height(key) + spare for key in column)) // 2
        for key in column:
            middle = y + (height(key) + spare) // 2
            spots[key], y = _Spot(x, x + width, middle), y + height(key) + spare
            if box := boxes.get(key):
                box.x, box.y, box.width = x, middle - box.height // 2, width
        x += width + column_gap
    return spots, x - column_gap + 2 * _MARGIN, tallest + 2 * _MARGIN


def _text_width(text: str) -> float:
    """Return a text's width in letters. Capitals and East Asian characters count for more."""
    return sum(2 if each >= "\u2e80" else 1.2 if each.isupper() else 1 for each in text)


def _path(spots: list[_Spot]) -> str:
    """Return the SVG path data of an arrow that runs through the spots."""
    first, last = spots[0], spots[-1]
    if first.left == last.left:
        bulge = first.right + 22
        return f"M{first.right} {first.y}C{bulge} {first.y} {bulge} {last.y} {first.right} {last.y}"
    if first.left > last.left:
        # An arrow that goes back leaves by the left edges. It runs a little lower, clear of one going forth.
        spots = [_Spot(each.right, each.left, each.y + 5) for each in spots]
    steps = [f"M{spots[0].right} {spots[0].y}"]
    for one, other in pairwise(spots):
        middle = (one.right + other.left) // 2
        steps.append(f"C{middle} {one.y} {middle} {other.y} {other.left} {other.y}")
        if other is not spots[-1]:
            steps.append(f"H{other.right}")
    return "".join(steps)

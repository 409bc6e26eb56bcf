"""Boxes and arrows, laid out in columns from left to right, for a template to draw as SVG.

Each box goes right of all that point at it, and near the middle of its neighbours. In a small diagram a long
arrow gets a lane in each column that it crosses. A large one has no room for lanes, so its columns wrap, and
the page shows a box's arrows when it is pointed at.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from statistics import fmean

from decisis.text.sentences import shorten

_LARGE, _ROWS, _TIERS = 45, 44, 6
_LETTER, _MARGIN, _LANE = 7.2, 12, 12


@dataclass
class Box:
    key: str
    label: str
    link: str
    note: str = ""
    marks: tuple[str, ...] = ()
    text: str = ""
    x: int = 0
    y: int = 0
    width: int = 0
    height: int = 0


@dataclass
class Arrow:
    tail: str
    head: str
    verb: str
    marks: tuple[str, ...] = ()
    path: str = ""


@dataclass(frozen=True)
class Diagram:
    boxes: dict[str, Box]
    arrows: list[Arrow]
    width: int
    height: int
    is_large: bool
    left_out: int


def lay_out(boxes: Sequence[Box], arrows: Sequence[Arrow], letters: int, left_out: int = 0) -> Diagram:
    """`letters` is the most that a box shows of its label."""
    by_key, large = {box.key: box for box in boxes}, len(boxes) > _LARGE
    arrows = [
        each for each in arrows if each.tail in by_key and each.head in by_key and each.tail != each.head
    ]
    depth = _tiers(boxes, arrows) if large else _depths(list(by_key), arrows)
    routes = [_route(number, each, depth, lanes=not large) for number, each in enumerate(arrows)]
    columns = _ordered(depth, routes)
    if large:
        columns = [
            column[at::parts]
            for column in columns
            for parts in [-(-len(column) // _ROWS)]
            for at in range(parts)
        ]
    for box in boxes:
        box.text = shorten(box.label, 18 if large else letters)
        box.height = 20 if large else 48 if box.note else 30
    spots, width, height = _place(columns, by_key, gap=(26, 4) if large else (56, 14))
    for arrow, route in zip(arrows, routes, strict=True):
        arrow.path = _path([spots[key] for key in route])
    return Diagram(by_key, arrows, width, height, large, left_out)


def _depths(keys: list[str], arrows: Sequence[Arrow]) -> dict[str, int]:
    """The longest way to each, once every cycle has been opened."""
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
    # What nothing points at moves up to its nearest target, and what has no arrows goes last.
    last = max(depth.values(), default=0)
    for key in (key for key in keys[1:] if not before[key]):
        depth[key] = min(
            (depth[head] - 1 for head in keys if key in before[head]), default=last + bool(arrows)
        )
    ranks = sorted(set(depth.values()))
    return {key: ranks.index(depth[key]) for key in keys}


def _tiers(boxes: Sequence[Box], arrows: Sequence[Arrow]) -> dict[str, int]:
    """The shortest way to each, since the longest is as long as the system is large. Stores come last."""
    heads, pointed = defaultdict(set), {arrow.head for arrow in arrows}
    for arrow in arrows:
        heads[arrow.tail].add(arrow.head)
    tier: dict[str, int] = {}
    for start in sorted((box.key for box in boxes), key=pointed.__contains__):
        fresh, number = {start} - tier.keys(), int(bool(tier))
        while fresh:
            tier |= dict.fromkeys(sorted(fresh), min(number, _TIERS - 1))
            fresh, number = {head for key in fresh for head in heads[key]} - tier.keys(), number + 1
    tier |= {box.key: _TIERS for box in boxes if {"store", "external"}.intersection(box.marks)}
    ranks = sorted(set(tier.values()))
    return {box.key: ranks.index(tier[box.key]) for box in boxes}


def _route(number: int, arrow: Arrow, depth: dict[str, int], lanes: bool) -> list[str]:
    """The arrow's ends, with its lanes between them. It enters each lane in `depth`."""
    start, end = depth[arrow.tail], depth[arrow.head]
    step = 1 if end > start else -1
    crossed = {f"\0{number} {column}": column for column in range(start + step, end, step)} if lanes else {}
    depth |= crossed
    return [arrow.tail, *crossed, arrow.head]


def _ordered(depth: dict[str, int], routes: list[list[str]]) -> list[list[str]]:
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


Spot = tuple[int, int, int]
"""Where an arrow meets a box or a lane: its left, its right and its middle height."""


def _place(
    columns: list[list[str]], boxes: dict[str, Box], gap: tuple[int, int]
) -> tuple[dict[str, Spot], int, int]:
    def height(key: str) -> int:
        return boxes[key].height + gap[1] if key in boxes else _LANE

    tallest = max((sum(map(height, column)) for column in columns), default=0)
    spots, x = {}, _MARGIN
    for column in columns:
        own = [boxes[key] for key in column if key in boxes]
        width = (
            int(_LETTER * max((max(_breadth(box.text), len(box.note) * 0.85) for box in own), default=0)) + 22
        )
        # A short column spreads out a little, which straightens the arrows into it.
        spare = min(2 * gap[1], (tallest - sum(map(height, column))) // max(1, len(column)))
        y = _MARGIN + (tallest - sum(height(key) + spare for key in column)) // 2
        for key in column:
            middle = y + (height(key) + spare) // 2
            spots[key], y = (x, x + width, middle), y + height(key) + spare
            if box := boxes.get(key):
                box.x, box.y, box.width = x, middle - box.height // 2, width
        x += width + gap[0]
    return spots, x - gap[0] + 2 * _MARGIN, tallest + 2 * _MARGIN


def _breadth(text: str) -> float:
    return sum(2 if each >= "\u2e80" else 1.2 if each.isupper() else 1 for each in text)


def _path(spots: list[Spot]) -> str:
    (left, right, y), (last_left, _, last_y) = spots[0], spots[-1]
    if left == last_left:
        return f"M{right} {y}C{right + 22} {y} {right + 22} {last_y} {right} {last_y}"
    leave, enter = (1, 0) if left < last_left else (0, 1)
    shift = 5 * enter  # An arrow that goes back runs a little lower, clear of one that goes forth.
    steps = [f"M{spots[0][leave]} {y + shift}"]
    for one, other in pairwise(spots):
        middle, start, end = (one[leave] + other[enter]) // 2, one[2] + shift, other[2] + shift
        steps.append(f"C{middle} {start} {middle} {end} {other[enter]} {end}")
        steps += [f"H{other[leave]}"] if other is not spots[-1] else []
    return "".join(steps)

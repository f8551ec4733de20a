"""The shapes of boards: what their spaces are called, which lie next to which, and where each is drawn.

A space is its position in `names`. Pictures count from the top left, and a space is `PITCH` wide.
"""

from __future__ import annotations

import itertools
import math
import string
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

Point = tuple[int, int]

PITCH = 14
COMPASS = ("north", "north_east", "east", "south_east", "south", "south_west", "west", "north_west")
ON_SQUARES: Mapping[str, Point] = dict(
    zip(COMPASS, [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)], strict=True)
)
"""How a step changes the column and the row. Row 1 is at the bottom."""
ON_HEXAGONS: Mapping[str, Point] = {
    "north_east": (1, -1),
    "east": (1, 0),
    "south_east": (0, 1),
    "south_west": (-1, 1),
    "west": (-1, 0),
    "north_west": (0, -1),
}
"""Row 1 is at the top, and each row begins half a hexagon further to the right."""


@dataclass(frozen=True)
class Geometry:
    look: Literal["squares", "dark squares", "points", "hexagons", "track", "map"]
    names: tuple[str, ...]
    centres: tuple[Point, ...]
    neighbours: tuple[tuple[int, ...], ...]
    """The spaces that one step from each leads to, lowest first."""
    cells: tuple[Point, ...] = ()
    """The column and row of each. On a track, its number, and the seat whose lane it is in or else 0."""
    size: Point = (0, 0)
    """Columns and rows, or the length of a track and of a lane."""
    steps: Mapping[str, Point] = field(default_factory=dict)
    """For each of its directions, clockwise from north."""
    loops: bool = False
    routes: tuple[tuple[int, ...], ...] = ()
    """On a track, for each seat."""

    @cached_property
    def at(self) -> Mapping[Point, int]:
        return {cell: space for space, cell in enumerate(self.cells)}

    def moved(self, space: int, by: Point) -> int | None:
        column, row = (own + more for own, more in zip(self.cells[space], by, strict=True))
        if self.loops:
            column, row = (column - 1) % self.size[0] + 1, (row - 1) % self.size[1] + 1
        return self.at.get((column, row))

    def step(self, space: int | None, direction: str, times: int = 1) -> int | None:
        for _ in range(times):
            if space is None or direction not in self.steps:
                return None
            space = self.moved(space, self.steps[direction])
        return space

    def ray(self, start: int, direction: str) -> Iterator[int]:
        """Up to an edge or, where the board loops, up to the space before `start`."""
        space = self.step(start, direction)
        while space is not None and space != start:
            yield space
            space = self.step(space, direction)

    def leaps(self, space: int, along: int, across: int) -> set[int]:
        """So many steps one way, and then so many at the smallest angle that the sides of a space make."""
        sides = [step for name, step in ON_SQUARES.items() if "_" not in name]
        sides = list(ON_HEXAGONS.values()) if self.look == "hexagons" else sides
        pairs = ((side, sides[(at + turn) % len(sides)]) for at, side in enumerate(sides) for turn in (-1, 1))
        found = (self.moved(space, (along * a[0] + across * b[0], along * a[1] + across * b[1])) for a, b in pairs)
        return {each for each in found if each is not None}

    def lines(self, length: int) -> set[tuple[int, ...]]:
        found = set()
        for space in range(len(self.names)):
            for direction in self.steps:
                if len(line := [space, *self.ray(space, direction)][:length]) == length:
                    found.add(tuple(sorted(line)))
        return found

    def edge(self, direction: str) -> list[int]:
        """The spaces with no neighbour that way or, for a way that no step leads, those that lie farthest in it."""
        spaces = range(len(self.names))
        if direction in self.steps:
            return [space for space in spaces if self.step(space, direction) is None]
        right, up = ON_SQUARES[direction]
        reach = [right * x - up * y for x, y in self.centres]
        farthest = max(reach)
        return [space for space in spaces if reach[space] == farthest]

    def row_towards(self, space: int, direction: str) -> int:
        """The row of a space, counted from 1 by someone who faces that way."""
        across, along = (ON_HEXAGONS if self.look == "hexagons" else ON_SQUARES).get(
            direction, (0, -1 if direction == "north" else 1)
        )
        axis, sign = (1, along) if along else (0, across)
        return self.cells[space][axis] if sign > 0 else self.size[axis] + 1 - self.cells[space][axis]

    def distances(self, start: int) -> dict[int, int]:
        found, waiting = {start: 0}, [start]
        for space in waiting:
            for other in self.neighbours[space]:
                if other not in found:
                    found[other] = found[space] + 1
                    waiting.append(other)
        return found


def within_45_degrees(direction: str, steps: Mapping[str, Point]) -> list[str]:
    """Those of a board's directions. On hexagons, the next direction is 60 degrees away."""
    if steps == ON_HEXAGONS and direction in steps:
        return [direction]
    return [each for each in steps if (COMPASS.index(each) - COMPASS.index(direction)) % 8 in (0, 1, 7)]


def opposite(direction: str) -> str:
    return COMPASS[(COMPASS.index(direction) + 4) % 8]


def letters(column: int) -> str:
    """`a` to `z`, and then `aa`."""
    before, last = divmod(column - 1, 26)
    return (letters(before) if before else "") + string.ascii_lowercase[last]


def name_of(cell: Point) -> str:
    return f"{letters(cell[0])}{cell[1]}"


def centre_of(cell: Point, rows: int, hexagons: bool) -> Point:
    column, row = cell
    if hexagons:
        return PITCH * column + PITCH // 2 * row, round(PITCH * math.sqrt(3) / 2) * row
    return PITCH * column, PITCH * (rows + 1 - row)


def lattice(
    look: Literal["squares", "dark squares", "points", "hexagons"],
    size: Point,
    steps: Mapping[str, Point],
    loops: bool,
    cells: Sequence[Point],
) -> Geometry:
    """A grid or a board of hexagons."""
    centres = tuple(centre_of(cell, size[1], look == "hexagons") for cell in cells)
    bare = Geometry(look, tuple(map(name_of, cells)), centres, (), tuple(cells), size, steps, loops)
    around = ({bare.step(space, way) for way in steps} - {space} for space in range(len(cells)))
    neighbours = tuple(tuple(sorted(space for space in each if space is not None)) for each in around)
    return Geometry(look, bare.names, centres, neighbours, bare.cells, size, steps, loops)


def track(
    length: int, loops: bool, lane: int, starts: Sequence[int], opposite_ways: bool, without: Container[str]
) -> Geometry:
    """`starts` has the number of each seat's first space. The track closes up where a space is left out."""
    named = {str(number): (number, 0) for number in range(1, length + 1)}
    named |= {f"lane{seat}_{n}": (n, seat) for seat in range(1, len(starts) + 1) for n in range(1, lane + 1)}
    cells = [cell for name, cell in named.items() if name not in without]
    at = {cell: space for space, cell in enumerate(cells)}
    main = [space for space, (_, seat) in enumerate(cells) if not seat]
    pairs = set(zip(main, main[1:] + main[:1] if loops else main[1:], strict=False))
    routes = []
    for seat, start in enumerate(starts, 1):
        way = -1 if opposite_ways and seat % 2 == 0 else 1
        numbers = [start + way * n for n in range(length)]
        own = [((n - 1) % length + 1 if loops else n, 0) for n in numbers] + [(n, seat) for n in range(1, lane + 1)]
        routes.append(route := tuple(at[cell] for cell in own if cell in at))
        pairs |= set(itertools.pairwise(route))
    centres = _round_a_rectangle(len(main)) if loops else _in_rows(len(main))
    centres += _lanes(centres, [[space for space in route if space >= len(main)] for route in routes], routes)
    names = tuple(name for name in named if name not in without)
    neighbours = _joined(len(cells), pairs, both_ways=True)
    return Geometry("track", names, tuple(centres), neighbours, tuple(cells), (length, lane), {}, loops, tuple(routes))


def map_of(names: Sequence[str], roads: Sequence[Sequence[int]], both_ways: bool) -> Geometry:
    """Drawn in a circle, so that no road passes over a third space."""
    radius, turn = max(3 * PITCH, PITCH * len(names) / 2), 2 * math.pi / len(names)
    centres = [(round(radius * math.sin(at * turn)), round(-radius * math.cos(at * turn))) for at in range(len(names))]
    pairs = {(space, other) for space, others in enumerate(roads) for other in others}
    return Geometry("map", tuple(names), tuple(centres), _joined(len(names), pairs, both_ways))


def _joined(count: int, pairs: set[Point], both_ways: bool) -> tuple[tuple[int, ...], ...]:
    found: list[set[int]] = [set() for _ in range(count)]
    for a, b in pairs | {(b, a) for a, b in pairs if both_ways}:
        found[a] |= {b} - {a}
    return tuple(tuple(sorted(each)) for each in found)


def _in_rows(count: int) -> list[Point]:
    """To and fro from the bottom left, with a gap between the rows."""
    width = next((n for n in (10, 12, 8, 9) if count % n == 0 and count > 14), 10 if count > 14 else count)
    width *= math.ceil(math.sqrt(count) / width / 2)
    places = (divmod(at, width) for at in range(count))
    return [(PITCH * (width - 1 - at if row % 2 else at), -(PITCH + 4) * row) for row, at in places]


def _round_a_rectangle(count: int) -> list[Point]:
    """Clockwise, with the last space in the middle of the left side."""
    half = max(math.ceil(count / 2), 2)
    width, height = half - half // 2, half // 2
    ring = [(x, 0) for x in range(width)] + [(width, y) for y in range(height)]
    ring += [(width - x, height - y) for x, y in ring]
    first = -(height // 2) + 1
    return [
        (PITCH * ring[(first + at) % len(ring)][0], PITCH * ring[(first + at) % len(ring)][1]) for at in range(count)
    ]


def _lanes(main: Sequence[Point], lanes: Sequence[Sequence[int]], routes: Sequence[Sequence[int]]) -> list[Point]:
    """Each from where its route leaves the track towards the middle or, if there is no room, in a row below."""
    (left, right), (top, bottom) = ((min(each), max(each)) for each in zip(*main, strict=True))
    inwards: list[Point] = []
    for lane, route in zip(lanes, routes, strict=True):
        x, y = main[route[-len(lane) - 1]] if len(route) > len(lane) else main[0]
        across, down = (x == left) - (x == right), (y == top) - (y == bottom)
        inwards += [(x + PITCH * across * n, y + PITCH * down * n) for n in range(1, len(lane) + 1)]
    overlaps = any(abs(x - a) < PITCH and abs(y - b) < PITCH for x, y in inwards for a, b in main)
    is_inside = all(left < x < right and top < y < bottom for x, y in inwards)
    if is_inside and not overlaps and len(set(inwards)) == len(inwards):
        return inwards
    return [
        (left + PITCH * n, bottom + (PITCH + 4) * row) for row, lane in enumerate(lanes, 1) for n in range(len(lane))
    ]

"""The geometry of a board as constant functions, which compiled code holds as tables. Each is made when first used."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial

from verifier import limits
from verifier.model import effects, ir, shorthand
from verifier.model import types as ty
from verifier.model.boards import geometry
from verifier.model.boards.board import Board
from verifier.model.names import Lazy, Meaning
from verifier.model.snippets import Snippets
from verifier.model.values import NONE, Value, all_values
from verifier.syntax import tree as t

MOST_PAIRED = 130
"""A board with at most so many spaces gets a table for each pair of them."""


class Lookups:
    def __init__(self, board: Board, direction: Callable[[], ty.NamesType]) -> None:
        self.board, self._direction, self._span = board, direction, board.node.span
        self.steps, self.leaps = cache(self._steps), cache(self._leaps)

    @property
    def direction(self) -> ty.NamesType:
        return self._direction()

    @property
    def spaces(self) -> ty.CollectionType:
        return ty.CollectionType("set", self.board.space)

    @cached_property
    def declared(self) -> dict[str, Lazy[Meaning]]:
        """What the formulas of the built-ins can use. Each is a method below."""
        names = ["adjacent", "step", "stepped", "bearing", "clockwise", "ways", "most"]
        if not self.board.grows:
            names += ["entering", "lower", "ray_list", "ray_set", "ray_onward", "longest_ray", "steps_between"]
            names += ["place", "nth", "place_for", "nth_for", "route_of", "lane_of", "length", "longest_route"]
        work: dict[str, Callable[[], Meaning]] = {name: getattr(self, f"_{name}") for name in names}
        work["Space"] = lambda: self.board.space
        work["Search"] = lambda: ty.RecordType("Search", (("reached", self.spaces), ("steps", self._up_to_most)))
        work["Walk"] = lambda: ty.RecordType(
            "Walk", (("at", self.board.space), ("used", ty.CollectionType("set", self.link())))
        )
        return {name: Lazy(t.Name(self._span, name), each, may_be_called=True) for name, each in work.items()}

    def link(self) -> ty.CollectionType:
        return ty.CollectionType("set", self.board.space, 2, exact=True)

    # ---- Making a function

    def table(self, name: str, types: Sequence[ty.Type], result: ty.Type, entry: Callable[..., object]) -> ir.Function:
        """`entry` is given spaces and directions as their positions, and None for `none`. It gives the same."""
        code, parameters = Snippets(self._span), tuple(ir.Local(f"index{at}", own) for at, own in enumerate(types))

        def cells(given: tuple[Value, ...]) -> ir.Expr:
            if len(given) == len(parameters):
                return code.const(_as_value(entry(*given), result), result)
            index: ir.Expr = code.get(parameters[len(given)])
            own = ty.certain(index.type)
            values = all_values(own)
            row = index if own == index.type else ir.Check(code.span, own, index, "a space")
            row = code.number(ir.Op.SUBTRACT, row, code.const(values[0])) if isinstance(own, ty.IntType) else row
            picked = ir.Pick(code.span, result, row, tuple(cells((*given, value)) for value in values))
            if own == index.type:
                return picked
            is_none = code.test(ir.Op.EQUAL, index, code.const(NONE, index.type))
            return ir.If(code.span, result, is_none, cells((*given, None)), picked)

        return self._function(name, parameters, cells(()))

    def _function(self, name: str, parameters: tuple[ir.Local, ...], body: ir.Expr) -> ir.Function:
        function = ir.Function(
            f"{self.board.name}.{name}", self._span, parameters, body, effects.reads(body), ir.Notes()
        )
        self.board.scope.names.code_sizes.add(function)
        return function

    def _formula(self, name: str, formula: str, **types: ty.Type) -> ir.Function:
        parameters = tuple(ir.Local(*each) for each in types.items())
        arguments = {local.name: Snippets(self._span).get(local) for local in parameters}
        return self._function(
            name, parameters, shorthand.expand(self.board.scope, self._span, formula, arguments, self.declared)
        )

    def _by_direction(self, name: str, space: ty.Type, result: ty.Type, entry: Callable[..., object]) -> ir.Function:
        """`entry` is given the name of the direction."""
        names = self.direction.members
        return self.table(name, [space, self.direction], result, lambda at, way: entry(at, names[way]))

    def _number(self, value: int) -> ir.Const:
        return ir.Const(self._span, ty.INT, value)

    def column(self, name: str, at: int) -> ir.Function:
        shape = self.board.geometry
        own = ty.IntType((1, shape.size[at] if self.board.is_lattice else max(shape.size)))
        return self.table(name, [self.board.space], own, lambda space: shape.cells[space][at])

    # ---- Every board

    def _most(self) -> ir.Const:
        """The most steps that a way needs."""
        return self._number(limits.VALUES if self.board.grows else len(self.board.geometry.names))

    @property
    def _up_to_most(self) -> ty.IntType:
        return ty.IntType((0, self._most().value))

    def _adjacent(self) -> ir.Function:
        if self.board.grows:
            around = ", ".join(f"Space(s.x + {x}, s.y + {y})" for x, y in self.board.steps.values())
            return self._formula("neighbours", f"{{{around}}}", s=self.board.space)
        return self.table("neighbours", [self.board.space], self.spaces, self.board.geometry.neighbours.__getitem__)

    def _entering(self) -> ir.Function:
        """The spaces from which a step leads to one."""
        if not self.board.node.clause("one way"):
            adjacent = self.declared["adjacent"].get()
            assert isinstance(adjacent, ir.Function)
            return adjacent
        found: list[list[int]] = [[] for _ in self.board.geometry.names]
        for space, others in enumerate(self.board.geometry.neighbours):
            for other in others:
                found[other].append(space)
        return self.table("entering", [self.board.space], self.spaces, found.__getitem__)

    def _lower(self) -> ir.Function:
        """The neighbours that come earlier, and lead back. A group has a space with none of them in it."""
        around = self.board.geometry.neighbours
        return self.table(
            "lower", [self.board.space], self.spaces, lambda at: [n for n in around[at] if n < at and at in around[n]]
        )

    def _steps_between(self) -> ir.Function:
        space, distances = self.board.space, cache(self.board.geometry.distances)
        return self.table("distance", [space, space], ty.maybe(self._up_to_most), lambda a, b: distances(a).get(b))

    # ---- Boards with directions

    def _ways(self) -> ir.Const:
        return self._number(len(self.board.steps))

    def _bearing(self) -> ir.Function:
        own, names = list(self.board.steps), self.direction.members
        result = ty.maybe(ty.IntType((0, len(own) - 1)))
        return self.table(
            "bearing", [self.direction], result, lambda d: own.index(names[d]) if names[d] in own else None
        )

    def _clockwise(self) -> ir.Function:
        own = [self.direction.positions[name] for name in self.board.steps]
        return self.table("clockwise", [ty.IntType((0, len(own) - 1))], self.direction, own.__getitem__)

    def _step(self) -> ir.Function:
        if not self.board.grows:
            return self.steps(1)
        code, space, way = Snippets(self._span), ir.Local("s", self.board.space), ir.Local("d", self.direction)
        moves = [self.board.steps.get(name) for name in self.direction.members]
        formulas = [f"Space(s.x + {move[0]}, s.y + {move[1]})" if move else "none" for move in moves]
        result = self.board.space if all(moves) else ty.maybe(self.board.space)
        cells = [
            shorthand.expand(self.board.scope, code.span, f, {"s": code.get(space)}, self.declared) for f in formulas
        ]
        return self._function("neighbour", (space, way), ir.Pick(code.span, result, code.get(way), tuple(cells)))

    def _steps(self, times: int) -> ir.Function:
        space = ty.maybe(self.board.space)
        return self._by_direction("neighbour", space, space, partial(self.board.geometry.step, times=times))

    def _stepped(self) -> ir.Function:
        """The neighbour as a set, which is empty at an edge."""
        if self.board.grows:
            return self._formula("stepped", "{step(s, d)}", s=self.board.space, d=self.direction)
        step = self.board.geometry.step
        return self._by_direction("stepped", self.board.space, self.spaces, lambda at, way: {step(at, way)} - {None})

    def _ray_list(self) -> ir.Function:
        result = ty.CollectionType("list", self.board.space)
        return self._by_direction("ray", self.board.space, result, self.board.geometry.ray)

    def _ray_set(self) -> ir.Function:
        return self._by_direction("ray", self.board.space, self.spaces, self.board.geometry.ray)

    def _ray_onward(self) -> ir.Function:
        """A space and its ray. Of `none`, nothing."""
        ray = self.board.geometry.ray
        return self._by_direction(
            "onward", ty.maybe(self.board.space), self.spaces, lambda at, way: [] if at is None else [at, *ray(at, way)]
        )

    def _longest_ray(self) -> ir.Const:
        return self._number(max(self.board.geometry.size) - 1)

    def _leaps(self, along: int, across: int) -> ir.Function:
        leaps = self.board.geometry.leaps
        return self.table("leaps", [self.board.space], self.spaces, lambda at: leaps(at, along, across))

    @cached_property
    def edges(self) -> dict[int, tuple[int, ...]]:
        """For every point of the compass."""
        return {at: tuple(self.board.geometry.edge(name)) for name, at in self.direction.positions.items()}

    @cached_property
    def opposite(self) -> ir.Function:
        names, positions = self.direction.members, self.direction.positions
        return self.table(
            "opposite", [self.direction], self.direction, lambda d: positions[geometry.opposite(names[d])]
        )

    def facing(self, ways: Sequence[str], fanned: bool) -> ir.Function:
        """From a seat to its way or, if `fanned`, to the set of the board's directions round that."""
        positions, player = self.direction.positions, self.board.scope.names.player
        if fanned:
            fans = [[positions[each] for each in geometry.within_45_degrees(way, self.board.steps)] for way in ways]
            return self.table("forwards", [player], ty.CollectionType("set", self.direction), lambda p: fans[p - 1])
        result = replace(self.direction, loose=not set(ways) <= set(self.direction.members))
        return self.table("forward", [player], result, lambda p: positions[ways[p - 1]])

    def rows_for(self, ways: Sequence[str]) -> ir.Function:
        shape, types = self.board.geometry, (self.board.scope.names.player, self.board.space)
        return self.table(
            "row_for", types, ty.IntType((1, max(shape.size))), lambda p, at: shape.row_towards(at, ways[p - 1])
        )

    @cached_property
    def space_at(self) -> ir.Function:
        shape, result = self.board.geometry, ty.maybe(self.board.space)
        if self.board.is_lattice:
            return self.table("at", [ty.IntType((1, n)) for n in shape.size], result, lambda *cell: shape.at.get(cell))
        return self.table("at", [ty.IntType((1, shape.size[0]))], result, lambda number: shape.at.get((number, 0)))

    # ---- Tracks. A place is counted from 1 along the track or along a route, and `none` stands at place 0.

    def _length(self) -> ir.Const:
        return self._number(sum(not seat for _, seat in self.board.geometry.cells))

    def _longest_route(self) -> ir.Const:
        return self._number(max(1, *map(len, self.board.geometry.routes)))

    def _place(self) -> ir.Function:
        length = self._length().value
        result = (
            ty.maybe(ty.IntType((0, length))) if length < len(self.board.geometry.names) else ty.IntType((0, length))
        )
        return self.table(
            "place",
            [ty.maybe(self.board.space)],
            result,
            lambda at: 0 if at is None else at + 1 if at < length else None,
        )

    def _nth(self) -> ir.Function:
        return self.table("nth", [ty.IntType((1, self._length().value))], self.board.space, lambda place: place - 1)

    def _place_for(self) -> ir.Function:
        shape, types = self.board.geometry, (self.board.scope.names.player, ty.maybe(self.board.space))
        places = [{None: 0} | {space: at for at, space in enumerate(route, 1)} for route in shape.routes]
        result: ty.Type = ty.IntType((0, self._longest_route().value))
        result = result if all(len(route) == len(shape.names) for route in shape.routes) else ty.maybe(result)
        return self.table("place_for", types, result, lambda p, space: places[p - 1].get(space))

    def _nth_for(self) -> ir.Function:
        places = [dict(enumerate(route, 1)) for route in self.board.geometry.routes]
        types: list[ty.Type] = [self.board.scope.names.player, ty.IntType((1, self._longest_route().value))]
        return self.table("nth_for", types, ty.maybe(self.board.space), lambda p, place: places[p - 1].get(place))

    def _route_of(self) -> ir.Function:
        routes, result = self.board.geometry.routes, ty.CollectionType("list", self.board.space)
        return self.table("route", [self.board.scope.names.player], result, lambda p: routes[p - 1])

    def _lane_of(self) -> ir.Function:
        cells, player = self.board.geometry.cells, self.board.scope.names.player
        return self.table(
            "lane", [player], self.spaces, lambda p: [at for at, cell in enumerate(cells) if cell[1] == p]
        )


def _as_value(entry: object, type_: ty.Type) -> Value:
    if not isinstance(type_, ty.CollectionType):
        return NONE if entry is None else entry
    assert isinstance(entry, Iterable)
    return tuple(entry if type_.kind == "list" else sorted(entry))

"""What things have in common: the fields of a record, and whatever the rules work out from a thing alone.

A card's traits are thus its suit and rank, and also its cost if there is a `def cost(c: Card)` or such a column.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from verifier.guide import formulas
from verifier.interpreter.operations import Fault
from verifier.kernel.constants import Constants, is_simple
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.game import Game
from verifier.model.values import Value, all_values, count_values

_MOST_THINGS = 2_000
_MOST_TRAITS = 8


class Trait(NamedTuple):
    """`of` works it out for a thing. It has one of the `values`, which are of the `type`."""

    number: int
    of: Callable[[ir.Expr], ir.Expr]
    type: ty.Type
    values: tuple[Value, ...]


def is_amount(type_: ty.Type) -> bool:
    """Whether it makes sense to add up its values, unlike names or seats."""
    return isinstance(type_, ty.IntType) and type_.name != "Player"


def code_of(game: Game) -> Iterator[object]:
    for phase in game.phases:
        for step in phase.steps:
            yield *(parameter.source for parameter in step.parameters), step.when, step.by, step.weight, step.body
    yield from (claim.condition for claim in game.properties)


def functions_in(game: Game) -> list[ir.Function]:
    """Those that the steps and the properties use."""
    found: dict[ir.Function | ir.Action, None] = {}
    waiting = list(code_of(game))
    while waiting:
        for node in ir.walk(waiting.pop()):
            callee = node.function if isinstance(node, ir.Call) else node.action if isinstance(node, ir.Do) else None
            if callee and callee not in found:
                found[callee] = None
                waiting.append(callee.body)
    return sorted((each for each in found if isinstance(each, ir.Function)), key=lambda function: function.name)


class Traits:
    def __init__(self, game: Game, constants: Constants) -> None:
        self._constants, self._span = constants, game.span
        self._functions: defaultdict[ty.Type, list[ir.Function]] = defaultdict(list)
        for function in functions_in(game):
            if not function.reads and len(function.parameters) == 1 and is_simple(function.body.type):
                self._functions[function.parameters[0].type].append(function)
        self._known: dict[ty.Type, list[Trait]] = {}
        self._numbers = itertools.count()

    def of(self, type_: ty.Type) -> list[Trait]:
        """The first is the thing itself. Of traits that group things alike, only one is kept."""
        if type_ not in self._known:
            found: dict[tuple[int, ...], Trait] = {}
            thing = ir.Local("thing", type_)
            for way in self._ways(type_) if is_simple(type_) and count_values(type_) <= _MOST_THINGS else ():
                expr = way(formulas.get(self._span, thing))
                table: Sequence[Value] = self._constants.table(expr, {thing: all_values(type_)}) or ()
                if not any(isinstance(entry, Fault) for entry in table) and len(set(table)) > 1:
                    ranks = {value: rank for rank, value in enumerate(sorted(set(table)))}
                    trait = Trait(next(self._numbers), way, expr.type, tuple(ranks))
                    found.setdefault(tuple(ranks[entry] for entry in table), trait)
            self._known[type_] = list(found.values())[:_MOST_TRAITS]
        return self._known[type_]

    def _ways(self, type_: ty.Type) -> Iterator[Callable[[ir.Expr], ir.Expr]]:
        yield lambda thing: thing
        for function in self._functions[type_]:
            yield partial(_call, function)
        for at, (_, field) in enumerate(type_.fields) if isinstance(type_, ty.RecordType) else ():
            for way in self._ways(field):
                yield partial(_of_field, at, field, way)


def _call(function: ir.Function, thing: ir.Expr) -> ir.Expr:
    return ir.Call(thing.span, function.body.type, function, (thing,))


def _of_field(at: int, type_: ty.Type, way: Callable[[ir.Expr], ir.Expr], thing: ir.Expr) -> ir.Expr:
    return way(ir.Apply(thing.span, type_, ir.Op.FIELD, (thing, formulas.number(thing.span, at))))

"""The numbers that guided play reads off each position. It keeps a play for each value that it has seen of each.

Most only describe: what a place holds, how large a collection is, how many of its items share a trait, and what the
game's own `def`s say. Others are aims, which play pushes up or down: a number toward the end of its range, or the
distance to a broken claim toward 0.
"""

from __future__ import annotations

import enum
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from verifier.guide import formulas
from verifier.guide.distances import Distances
from verifier.guide.traits import Traits, functions_in, is_amount
from verifier.kernel import Unsupported
from verifier.kernel.bounds import Bounds
from verifier.kernel.constants import Constants, is_simple
from verifier.kernel.sizes import Sizes
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.bounds import holding
from verifier.model.game import Game, Phase, Property, PropertyKind, Step, StepKind
from verifier.model.values import NONE, Value, all_values, count_values

_MOST_MEASURES = 600
_MOST_PLACES = 130
"""Of a variable with more, only totals are measured."""
_MOST_KINDS = 16
_MOST_CASES = 32
_LARGEST_FORMULA = 20_000


class Aim(enum.IntFlag):
    NONE = 0
    LOW = 1
    HIGH = 2


@dataclass(frozen=True, eq=False)
class Measure:
    """One number for each of the `cases` of some `locals`. With a `phase`, it is read only there."""

    expr: ir.Expr
    locals: tuple[ir.Local, ...] = ()
    cases: Sequence[tuple[Value, ...]] = ((),)
    aim: Aim = Aim.NONE
    phase: ir.PhaseHead | None = None
    is_distance: bool = False
    """Then nothing is gained once it has been 0."""

    @property
    def is_ordered(self) -> bool:
        return is_amount(ty.certain(self.expr.type))


def measures_of(game: Game, constants: Constants, traits: Traits) -> list[Measure]:
    """Aims come first, and then the others in turns, for as long as there is room."""
    finder = _Finder(game, constants, traits)
    groups = [finder.of_variable(variable) for variable in game.variables if variable.keys]
    groups += [finder.of_functions(), finder.of_arguments(), finder.of_pairs()]
    described = [measure for turn in itertools.zip_longest(*groups) for measure in turn if measure]
    kept, room = [], _MOST_MEASURES
    for measure in sorted(
        [*finder.distances(), *finder.of_pieces_held_back(), *described], key=lambda each: not each.aim
    ):
        if len(measure.cases) <= room and finder.is_quick(measure):
            kept.append(measure)
            room -= len(measure.cases)
    return kept


def _every(locals_: Sequence[ir.Local]) -> list[tuple[Value, ...]]:
    return list(itertools.product(*(all_values(local.type) for local in locals_)))


def _read(variable: ir.Variable, indexes: Sequence[ir.Local] | None = None) -> ir.Expr:
    own = variable.indexes if indexes is None else indexes
    return ir.Read(variable.span, variable.type, variable, tuple(formulas.get(variable.span, each) for each in own))


def _lies_before_each_player(variable: ir.Variable) -> bool:
    is_a_bag = isinstance(variable.type, ty.CollectionType) and variable.type.kind == "bag"
    return is_a_bag and not variable.secret and any(ty.is_seat(index.type) for index in variable.indexes)


def _takes_from(step: Step, places: Sequence[ir.Variable]) -> bool:
    return not effects.reads(tuple(each.source for each in step.parameters)).isdisjoint(places)


class _Finder:
    def __init__(self, game: Game, constants: Constants, traits: Traits) -> None:
        self._game, self._traits, self._distances = game, traits, Distances()
        self._bounds, self._sizes = Bounds(constants), Sizes(constants)

    def is_quick(self, measure: Measure) -> bool:
        """And can be compiled."""
        try:
            for at, local in enumerate(measure.locals):
                self._bounds.bind(local, holding([case[at] for case in measure.cases], local.type))
            self._bounds.of(measure.expr)
        except Unsupported:
            return False
        return len(measure.cases) * self._sizes.of(measure.expr) <= _LARGEST_FORMULA

    # ---- What describes a position

    def of_variable(self, variable: ir.Variable) -> Iterator[Measure]:
        aim, indexes = self._aim_of(variable), variable.indexes
        for measure in self._of_value(_read(variable), aim):
            if len(variable.keys) <= _MOST_PLACES:
                cases = [(*key, *case) for key in variable.keys for case in measure.cases]
                yield replace(measure, locals=(*indexes, *measure.locals), cases=cases)
            # Totals over all places, and over those of each first index, which is often a player.
            for kept in {0, 1} if len(indexes) > 1 and count_values(indexes[0].type) <= _MOST_KINDS else {0}:
                if indexes[kept:]:
                    yield from self._totals(measure, indexes[:kept], indexes[kept:])

    def _of_value(self, value: ir.Expr, aim: Aim) -> Iterator[Measure]:
        whole, span = formulas.certain(value), value.span
        if is_simple(value.type):
            parts = [trait.of(whole) for trait in self._traits.of(whole.type)[1:] if len(trait.values) <= _MOST_KINDS]
            yield from (Measure(part) for part in parts)
            if not parts or count_values(value.type) <= _MOST_KINDS:
                yield Measure(value, aim=aim)
        elif isinstance(whole.type, ty.CollectionType):
            yield Measure(formulas.size(whole), aim=aim)
            item = ir.Local("item", whole.type.item)
            over = ir.Over(span, item, formulas.items(whole))
            for trait in self._traits.of(item.type):
                own, kind = trait.of(formulas.get(span, item)), ir.Local("kind", trait.type)
                if len(trait.values) <= _MOST_KINDS:
                    alike = formulas.count([over, formulas.equal(own, formulas.get(span, kind))])
                    yield Measure(alike, (kind,), [(each,) for each in trait.values])
                if is_amount(trait.type):
                    yield Measure(formulas.total([over], own))

    def _totals(self, measure: Measure, kept: Sequence[ir.Local], summed: Sequence[ir.Local]) -> Iterator[Measure]:
        value, span = measure.expr, measure.expr.span
        clauses = [formulas.over_type(span, local) for local in summed]
        locals_, cases = (*kept, *measure.locals), [(*key, *case) for key in _every(kept) for case in measure.cases]
        if any(isinstance(node, ir.Check) for node in ir.walk(value)):
            return
        if is_amount(value.type):
            yield Measure(formulas.total(clauses, value), locals_, cases)
        elif count_values(value.type) <= _MOST_KINDS:
            kind = ir.Local("kind", value.type)
            alike = formulas.count([*clauses, formulas.equal(value, formulas.get(span, kind))])
            yield Measure(alike, (*locals_, kind), [(*case, each) for case in cases for each in all_values(kind.type)])

    def of_pairs(self) -> Iterator[Measure]:
        """Where one variable says what lies on each place and another how many, the total of each kind."""
        for kinds, amounts in itertools.permutations(self._game.variables, 2):
            alike = kinds.indexes and [each.type for each in kinds.indexes] == [each.type for each in amounts.indexes]
            if alike and is_amount(amounts.type) and isinstance(ty.certain(kinds.type), ty.NamesType):
                kind, span = ir.Local("kind", kinds.type), kinds.span
                clauses = [formulas.over_type(span, local) for local in kinds.indexes]
                clauses_ = [*clauses, formulas.equal(_read(kinds), formulas.get(span, kind))]
                cases = [(each,) for each in all_values(kind.type)[:_MOST_KINDS] if each is not NONE]
                yield Measure(formulas.total(clauses_, _read(amounts, kinds.indexes)), (kind,), cases)

    def of_functions(self) -> Iterator[Measure]:
        for function in functions_in(self._game):
            parameters = function.parameters
            if function.reads and math.prod(count_values(local.type) for local in parameters) <= _MOST_CASES:
                arguments = tuple(formulas.get(function.span, local) for local in parameters)
                call: ir.Expr = ir.Call(function.span, function.body.type, function, arguments)
                call = formulas.size(call) if isinstance(call.type, ty.CollectionType) else call
                if is_simple(call.type) and not any(ty.has_pile(local.type) for local in parameters):
                    yield Measure(call, parameters, _every(parameters))

    def of_arguments(self) -> Iterator[Measure]:
        for phase in self._game.phases:
            for local in phase.head.parameters:
                own = self._of_value(formulas.get(phase.head.span, local), Aim.NONE)
                yield from (replace(measure, phase=phase.head) for measure in own)

    # ---- What play aims at

    def _aim_of(self, variable: ir.Variable) -> Aim:
        """Toward the ends of its type that, going by the types alone, some step could pass."""
        aim = Aim.NONE
        bodies = tuple(statement for phase in self._game.phases for step in phase.steps for statement in step.body)
        for node in effects.with_actions(bodies):
            if isinstance(node, ir.Store) and node.place.variable is variable and isinstance(node.value, ir.Check):
                is_number = is_amount(ty.certain(variable.type))
                aim |= {"+=": Aim.HIGH, "-=": Aim.LOW, None: Aim.LOW | Aim.HIGH if is_number else Aim.NONE}[node.change]
        return aim

    def of_pieces_held_back(self) -> Iterator[Measure]:
        """How many pieces of a kind the players have laid out when more are drawn. If all, none is ever drawn again."""
        for box in self._game.components:
            kinds = [(each,) for each in dict.fromkeys(box.pieces)]
            laid_out = [each for each in box.places if _lies_before_each_player(each)] * (len(kinds) <= _MOST_KINDS)
            for phase, variable in itertools.product(self._game.phases, laid_out):
                if any(step.kind is StepKind.CHANCE and _takes_from(step, box.places) for step in phase.steps):
                    span, item, kind = variable.span, ir.Local("item", box.type), ir.Local("kind", box.type)
                    clauses = [formulas.over_type(span, local) for local in variable.indexes]
                    clauses.append(ir.Over(span, item, formulas.items(_read(variable))))
                    alike = formulas.equal(formulas.get(span, item), formulas.get(span, kind))
                    yield Measure(formulas.count([*clauses, alike]), (kind,), kinds, Aim.HIGH, phase.head)

    def distances(self) -> Iterator[Measure]:
        for claim in self._game.properties:
            yield from self._to_claim(claim)
        for phase in self._game.phases:
            yield from self._to_rules(phase)

    def _to_claim(self, claim: Property) -> Iterator[Measure]:
        if claim.kind is PropertyKind.ALWAYS_POSSIBLE or len(claim.cases) > _MOST_CASES:
            return
        distance = self._distances.of(claim.condition, claim.kind is not PropertyKind.ALWAYS)
        if not effects.locals_read(claim.condition) & set(claim.seen):
            yield Measure(distance, claim.parameters, claim.cases, Aim.LOW, is_distance=True)
            return
        for scope in (scope for scope in claim.scopes if max(scope.positions) < len(scope.phase.parameters)):
            own = distance
            for local, at in zip(claim.seen, scope.positions, strict=True):
                own = ir.Let(own.span, ty.INT, local, formulas.get(own.span, scope.phase.parameters[at]), own)
            yield Measure(own, claim.parameters, claim.cases, Aim.LOW, scope.phase, True)

    def _to_rules(self, phase: Phase) -> Iterator[Measure]:
        """To each `when` that needs only the state, wherever play stands: to see its step happen, or two at once."""
        whens = [step.when for step in phase.steps if step.when and not step.parameters and not step.each]
        whens = [when for when in whens if not effects.locals_read(when) & set(phase.head.parameters)]
        duties = [
            step.when for step in phase.steps if step.when in whens and step.kind in (StepKind.RULE, StepKind.MUST_MOVE)
        ]
        pairs = [ir.Logic(a.span, ty.BOOL, "and", (a, b)) for a, b in itertools.combinations(duties[:4], 2) if a and b]
        for condition in (*whens, *pairs):
            yield Measure(self._distances.of(condition), aim=Aim.LOW, is_distance=True)

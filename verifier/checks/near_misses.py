"""At a gap: which steps came nearest to being allowed, and what each of them lacks."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from verifier.interpreter import reasons, words
from verifier.interpreter.frame import PHASE, Moment
from verifier.interpreter.machine import Machine, bindings_of
from verifier.interpreter.menu import Instance
from verifier.interpreter.operations import Fault
from verifier.model import effects, ir
from verifier.model.game import Phase, Step, StepKind
from verifier.model.values import Value
from verifier.results import narration
from verifier.results.facts import Gap, NearMiss

_MOST_INSTANCES = 2_000
"""That are tried of one step."""
_MOST_OF_ONE_STEP = 2

Bound = Mapping[ir.Local, Value]


class _Distance(NamedTuple):
    """The least is the nearest: few conditions that fail, a move before any other step, and many that hold."""

    failing: int
    is_no_move: bool
    holding_negated: int


def gap(machine: Machine, moment: Moment) -> Gap:
    phase: Phase = machine.game.phases[moment[PHASE]]
    steps = sorted(phase.steps, key=lambda step: (step.span.file, step.span.start))
    found = sorted((miss for step in steps for miss in _nearest(machine, moment, step)), key=lambda each: each[0])
    moves = [(distance, miss.way.player) for distance, miss in found if miss.way.player]
    stuck = {player for distance, player in moves if distance == moves[0][0]}
    return Gap(phase.head.name, tuple(sorted(stuck)), tuple(miss for _, miss in found))


def _nearest(machine: Machine, moment: Moment, step: Step) -> Iterator[tuple[_Distance, NearMiss]]:
    """Of the instances with the fewest failing conditions, one for each such set of conditions."""
    is_no_move = step.kind in (StepKind.RULE, StepKind.CHANCE)
    by_cause: dict[tuple[ir.Expr, ...], list[tuple[int, Instance]]] = {}
    with contextlib.suppress(Fault):
        for instance in itertools.islice(_instances(machine, moment, step), _MOST_INSTANCES):
            conditions = list(_conditions(machine, moment, step.when, bindings_of(instance))) if step.when else []
            failing = tuple(condition for condition, holds in conditions if not holds)
            by_cause.setdefault(failing, []).append((len(conditions) - len(failing), instance))
    fewest = min(map(len, by_cause), default=0)
    if not fewest:  # It has no instances, or something other than its `when` keeps it from happening.
        instance = Instance(replace(step, notes=ir.Notes()), (), _player(machine, moment, step, {}))
        way = narration.way(machine, moment, instance)._replace(label=step.name)
        sentence = words.sentence(machine, _without_arguments(step), moment, {})
        yield _Distance(1, is_no_move, 0), NearMiss(way, sentence, reasons.why_never(machine, moment, step))
        return
    for own in [own for failing, own in by_cause.items() if len(failing) == fewest][:_MOST_OF_ONE_STEP]:
        (holding, instance), bound = own[0], bindings_of(own[0][1])
        assert step.when
        reason = reasons.why_false(machine, step.when, moment, bound)
        sentence = words.sentence(machine, step.notes, moment, bound)
        miss = NearMiss(narration.way(machine, moment, instance), sentence, reason, len(own) - 1)
        yield _Distance(fewest, is_no_move, -holding), miss


def _without_arguments(step: Step) -> ir.Notes:
    """Its sentences, with the name of each parameter where its value would stand."""

    def piece(part: str | ir.Expr) -> str | ir.Expr:
        return part if isinstance(part, str) or effects.locals_read(part).isdisjoint(step.locals) else part.span.text

    return replace(step.notes, sentences=tuple(tuple(map(piece, text)) for text in step.notes.sentences))


def _instances(machine: Machine, moment: Moment, step: Step) -> Iterator[Instance]:
    """With all the arguments that its parameters offer, whatever its `when` says."""

    def extend(bound: Bound, arguments: tuple[Value, ...]) -> Iterator[Instance]:
        if len(arguments) == len(step.parameters):
            yield Instance(step, arguments, bound[step.each] if step.each else _player(machine, moment, step, bound))
            return
        parameter = step.parameters[len(arguments)]
        for value in dict.fromkeys(machine.evaluate(parameter.source, moment, bound)):
            yield from extend({**bound, parameter.local: value}, (*arguments, value))

    seats = [{step.each: seat} for seat in range(1, machine.game.players + 1)] if step.each else [{}]
    for bound in seats:
        yield from extend(bound, ())


def _player(machine: Machine, moment: Moment, step: Step, bound: Bound) -> int:
    """Whose move it would be, or 0 if nobody's or if that is not known."""
    unbound = {parameter.local for parameter in step.parameters} - bound.keys()
    with contextlib.suppress(Fault):
        if step.by and not effects.locals_read(step.by) & unbound:
            return int(machine.evaluate(step.by, moment, bound))
    return 0


def _conditions(machine: Machine, moment: Moment, expr: ir.Expr, bound: Bound) -> Iterator[tuple[ir.Expr, bool]]:
    """The parts that must all hold, also inside `def`s, each with whether it does. One with an error does not."""
    try:
        match expr:
            case ir.Logic(op="and" | "every"):
                for operand in expr.operands:
                    yield from _conditions(machine, moment, operand, bound)
            case ir.Call(function=function) if not isinstance(function.body, ir.Pick):
                values = [machine.evaluate(argument, moment, bound) for argument in expr.arguments]
                inner = dict(zip(function.parameters, values, strict=True))
                yield from _conditions(machine, moment, function.body, inner)
            case _:
                yield expr, bool(machine.evaluate(expr, moment, bound))
    except Fault:
        yield expr, False

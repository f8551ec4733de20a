"""The author's own `def`s and conditions as things to measure: an invariant is often about one of those."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from verifier.kernel import Unsupported
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import StepKind
from verifier.model.values import Value, all_values, count_values, show
from verifier.smt.lower import Program
from verifier.smt.terms import T, Term, is_exact, low
from verifier.smt.unknowns import free_locals, is_bounded, most_items

_MOST_CASES = 8
"""Choices of arguments for one `def`."""
_MOST_WORK = 1_500
"""Nodes in all those cases, with loops written out."""
_MOST_ARGUMENTS = 64
_MOST = 12
"""Of `def`s, and of conditions."""


class FixedNumbers(NamedTuple):
    """A number for each value of an `argument`, which no state has a part in."""

    name: str
    argument: ir.Local
    numbers: dict[Value, int]


def rule_conditions(program: Program) -> Iterator[tuple[T, str, ty.Type]]:
    """The term, words and type of each that is short."""
    steps = [step for phase in program.game.phases for step in phase.steps]
    conditions = dict.fromkeys(step.when for step in steps if step.kind is StepKind.RULE and step.when)
    for when in [each for each in conditions if not effects.locals_read(each) and _is_plain(each, 1)][:_MOST]:
        yield from _written_out(program, when, {}, f"({when.span.text})")


def defined(program: Program) -> Iterator[tuple[T, str, ty.Type]]:
    """The same of each short `def`, for each choice of its arguments."""
    for function in [each for each in _called(program) if _is_usable(each)][:_MOST]:
        for case in itertools.product(*(all_values(local.type) for local in function.parameters)):
            bound = dict(zip(function.parameters, case, strict=True))
            arguments = ", ".join(show(value, local.type) for local, value in bound.items())
            yield from _written_out(program, function.body, bound, function.name + f"({arguments})" * bool(case))


def fixed_numbers(program: Program) -> Iterator[FixedNumbers]:
    """The `def`s and columns that give a number for one argument and read no state, such as a column's height."""
    for function in _called(program):
        if len(function.parameters) == 1 and isinstance(function.body.type, ty.IntType):
            yield from _for_each_value(program, function.name, function.parameters[0], function.body)


def summed_numbers(program: Program) -> Iterator[FixedNumbers]:
    """What else the rules may count: what a `sum` adds up for each item, and the columns that are true or false."""
    claims = tuple(claim.condition for claim in program.game.properties)
    for node in (*_code(program), *effects.with_callees(claims)):
        match node:
            case ir.Fold(kind="sum", clauses=(ir.Over(local=item),), body=body) if free_locals(body) == [item]:
                yield from _for_each_value(program, "sum" if isinstance(body, ir.Get) else body.span.text, item, body)
    for function in _called(program):
        if len(function.parameters) == 1 and function.body.type == ty.BOOL and isinstance(function.body, ir.Pick):
            yield from _for_each_value(program, function.name, function.parameters[0], function.body)


def _for_each_value(program: Program, name: str, argument: ir.Local, body: ir.Expr) -> Iterator[FixedNumbers]:
    if not effects.reads(body) and is_bounded(argument.type) and count_values(argument.type) <= _MOST_ARGUMENTS:
        with contextlib.suppress(Unsupported):
            readings = {value: program.read(body, {argument: value}) for value in all_values(argument.type)}
            yield FixedNumbers(name, argument, {value: low(each.value) for value, each in readings.items()})


def _code(program: Program) -> Iterator[ir.Node]:
    steps = (step for phase in program.game.phases for step in phase.steps)
    return effects.with_callees(tuple(part for step in steps for part in (step.when, step.body)))


def _called(program: Program) -> list[ir.Function]:
    calls = (node.function for node in _code(program) if isinstance(node, ir.Call))
    return sorted(dict.fromkeys(calls), key=lambda each: each.name)


def _written_out(
    program: Program, expr: ir.Expr, bound: Mapping[ir.Local, Value], words: str
) -> Iterator[tuple[T, str, ty.Type]]:
    with contextlib.suppress(Unsupported):
        term = program.read(expr, bound).value
        if isinstance(term, Term) and is_exact(term):
            yield term, " ".join(words.split()), expr.type


def _is_usable(function: ir.Function) -> bool:
    return (
        function.span.text == function.name
        and (function.body.type == ty.BOOL or isinstance(function.body.type, ty.IntType))
        and all(is_bounded(local.type) for local in function.parameters)
        and (cases := math.prod(count_values(local.type) for local in function.parameters)) <= _MOST_CASES
        and _is_plain(function.body, cases)
    )


def _is_plain(expr: ir.Expr, cases: int) -> bool:
    """Whether it is short, and reads only what lies on the table."""
    reads = effects.reads(expr)
    is_on_the_table = all(isinstance(read, ir.Variable) and not read.internal for read in reads)
    return bool(reads) and is_on_the_table and cases * _length(expr) <= _MOST_WORK


def _length(root: ir.Node) -> float:
    """About how many nodes it has once its loops and calls are written out."""

    @cache
    def of(node: ir.Node) -> float:
        own = 1 + sum(map(of, ir.children(node)))
        match node:
            case ir.Call():
                return own + of(node.function.body)
            case ir.Fold():
                return own * math.prod(most_items(each.source) for each in node.clauses if isinstance(each, ir.Over))
            case ir.Repeat():
                return math.inf
        return own

    return of(root)

"""Typing `roll`. A handful of dice is a bag, and each different bag is one outcome, weighed by its ways to fall."""

from __future__ import annotations

import itertools
import math
from collections import Counter

from verifier import limits
from verifier.errors import Code, mistake
from verifier.model import ir, secrecy, waiting
from verifier.model import types as ty
from verifier.model.bounds import holding, is_bounded, item_of, range_of
from verifier.model.drawing import bounded, not_negative
from verifier.model.game import Parameter
from verifier.model.scope import Scope, convert
from verifier.model.snippets import Snippets
from verifier.model.values import Value
from verifier.syntax import tree as t

Op = ir.Op


def roll(scope: Scope, node: t.Roll) -> ir.Statement:
    viewers = secrecy.players_in(scope, node.seen_by) if node.seen_by else None
    in_secret = ", seen only by {viewers}" if viewers else ""
    arguments = {"viewers": viewers} if viewers else {}
    if isinstance(node.dice, t.Choose):
        number, (faces, type_) = scope.number(node.dice.count), scope.collection(node.dice.source)
        thrown, weight = _handful(scope, node, number, faces, type_.item)
        checks, english = not_negative(number), "roll {number} dice, each with {faces}"
        arguments["number"] = number
    else:
        faces, type_ = scope.collection(node.dice)
        face = bounded(scope, faces)
        has_faces = Snippets(node.span).size_is(Op.EQUAL, faces, 0)
        blank = Snippets(node.span).branch(has_faces, [waiting.fail(node.span, "this die has no faces")])
        thrown, weight = (
            Parameter(scope.declare(node.name, _like(type_.item, item_of(face))), convert(faces, "bag")),
            None,
        )
        checks, english = (blank,), "roll a die with {faces}"
    wait = waiting.chance(node.span, "roll", [thrown], weight=weight, seen_by=viewers)
    origin = ir.Origin(arguments | {"faces": faces}, english + in_secret, None)
    return waiting.as_written(node.span, (*checks, wait), origin, [thrown.local])


def _like(written: ty.Type, with_bounds: ty.Type) -> ty.Type:
    """A type without bounds gets them, and any other stays as it is."""
    return written if is_bounded(written) else with_bounds


def _handful(scope: Scope, node: t.Roll, number: ir.Expr, faces: ir.Expr, face: ty.Type) -> tuple[Parameter, ir.Expr]:
    code, sides = Snippets(node.span), Counter[Value](scope.value_of(convert(faces, "bag")))
    if not sides:
        raise mistake(Code.TYPE, "these dice have no faces", faces.span, "Write a range, a type or a collection.")
    fewest, most = (max(end, 0) for end in range_of(bounded(scope, number)))
    if most > limits.DICE or math.comb(most + len(sides), most) > limits.THROWS:
        message = f"up to {most} dice with {len(sides)} different faces are too many to roll at once"
        hint = (
            f"At most {limits.DICE} dice and {limits.THROWS:,} different throws are allowed. Roll fewer at a time, or "
        )
        raise mistake(Code.LIMIT, message, node.dice.span, hint + "give the number a type: `let n: 0..5 = ...`.")
    handful = ty.CollectionType("bag", holding(list(sides), face), most)
    throws = ty.CollectionType("bag", handful)
    by_number = [tuple(itertools.combinations_with_replacement(sorted(sides), n)) for n in range(fewest, most + 1)]
    scope.names.count_items(most * sum(map(len, by_number)), node.span)
    source: ir.Expr = code.const(by_number[-1], throws)
    for at in reversed(range(most - fewest)):
        is_that_many = code.test(Op.EQUAL, number, code.const(fewest + at))
        source = ir.If(node.span, throws, is_that_many, code.const(by_number[at], throws), source)
    dice = scope.declare(node.name, handful)
    return Parameter(dice, source), _ways(code, code.get(dice), sides, most)


def _ways(code: Snippets, dice: ir.Get, sides: Counter[Value], most: int) -> ir.Expr:
    """The multinomial coefficient, times the ways in which each die can show its face."""

    def looked_up(values: list[int], number: ir.Expr) -> ir.Expr:
        table = code.const(tuple(values), ty.CollectionType("list", ty.INT))
        return code.item(table, code.number(Op.ADD, number, code.const(1)))

    factorials = [math.factorial(n) for n in range(most + 1)]
    ways = looked_up(factorials, code.number(Op.SIZE, dice))
    for value, repeats in sides.items():
        copies = code.number(Op.COPIES, code.const(value, item_of(dice.type)), dice)
        ways = code.number(Op.DIVIDE, ways, looked_up(factorials, copies))
        if repeats > 1:
            ways = code.number(Op.MULTIPLY, ways, looked_up([repeats**n for n in range(most + 1)], copies))
    return ways

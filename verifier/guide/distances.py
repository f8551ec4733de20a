"""How far a condition is from having a wanted truth: 0 if it has, and the more the further.

This is the branch distance of search-based testing. `score >= 25` is 7 away at a score of 18, an `and` is as far as its
parts together, and an `or` as far as the nearest. A distance only guides play, so it need not be exact.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from verifier.guide import formulas
from verifier.guide.formulas import arithmetic, either, number
from verifier.guide.traits import is_amount
from verifier.model import ir
from verifier.model import types as ty

Op = ir.Op
_OUT_OF_SIGHT = 20
"""The distance of a part that cannot be worked out until an earlier one holds."""
_OPPOSITES = {Op.LESS: Op.AT_LEAST, Op.AT_MOST: Op.MORE, Op.EQUAL: Op.UNEQUAL}
_OPPOSITES |= {opposite: op for op, opposite in _OPPOSITES.items()}


class Distances:
    def __init__(self) -> None:
        self._function = cache(self._distance_function)
        self._has_check = cache(self._can_fail)

    def of(self, node: ir.Expr, wanted: bool = True) -> ir.Expr:
        match node:
            case ir.Apply(op=Op.NOT, operands=(inner,)):
                return self.of(inner, not wanted)
            case ir.Apply(operands=(a, b)) if node.op in _OPPOSITES and is_amount(a.type) and is_amount(b.type):
                return _between(node.op if wanted else _OPPOSITES[node.op], a, b)
            case ir.Logic() if (node.op == "or") == wanted:
                return self._nearest(node.operands, wanted)
            case ir.Logic():
                return self._together(node.operands, wanted)
            case ir.If():
                return either(node.condition, self.of(node.then, wanted), self.of(node.otherwise, wanted))
            case ir.Let():
                return ir.Let(node.span, ty.INT, node.local, node.value, self.of(node.body, wanted))
            case ir.Call() if node.function.reads:
                return ir.Call(node.span, ty.INT, self._function(node.function, wanted), node.arguments)
            case ir.Fold(kind="all" | "any") if (node.kind == "all") == wanted:
                return formulas.total(node.clauses, self.of(node.body, wanted))
            case ir.Fold(kind="all" | "any"):
                each = ir.Fold(node.span, _NUMBERS, "collect", node.clauses, self.of(node.body, wanted))
                return formulas.least(each, _OUT_OF_SIGHT**2)
        return either(node, int(not wanted), int(wanted))

    def _distance_function(self, function: ir.Function, wanted: bool) -> ir.Function:
        body = self.of(function.body, wanted)
        return ir.Function(function.name, function.span, function.parameters, body, function.reads, ir.Notes())

    def _can_fail(self, node: ir.Node) -> bool:
        if isinstance(node, ir.Check) or (isinstance(node, ir.Call) and self._has_check(node.function.body)):
            return True
        return any(map(self._has_check, ir.children(node)))

    def _together(self, operands: Sequence[ir.Expr], wanted: bool) -> ir.Expr:
        """A later part that could fail is looked at only once the earlier ones are as wanted."""
        first, rest = self.of(operands[0], wanted), operands[1:]
        if not rest:
            return first
        if not any(map(self._has_check, rest)):
            return arithmetic(Op.ADD, first, self._together(rest, wanted))
        own, span = ir.Local("distance", ty.INT), first.span
        further = arithmetic(Op.ADD, formulas.get(span, own), number(span, _OUT_OF_SIGHT * len(rest)))
        is_met = formulas.equal(formulas.get(span, own), number(span, 0))
        return ir.Let(span, ty.INT, own, first, either(is_met, self._together(rest, wanted), further))

    def _nearest(self, operands: Sequence[ir.Expr], wanted: bool) -> ir.Expr:
        first = self.of(operands[0], wanted)
        if not operands[1:]:
            return first
        own, span = ir.Local("distance", ty.INT), first.span
        is_met = formulas.equal(formulas.get(span, own), number(span, 0))
        lower = formulas.lower(formulas.get(span, own), self._nearest(operands[1:], wanted))
        return ir.Let(span, ty.INT, own, first, either(is_met, 0, lower))


_NUMBERS = ty.CollectionType("list", ty.INT)


def _between(op: ir.Op, a: ir.Expr, b: ir.Expr) -> ir.Expr:
    """Of a comparison of numbers from being true."""
    if op is Op.UNEQUAL:
        return either(formulas.equal(a, b), 1, 0)
    if op is Op.EQUAL:
        return arithmetic(Op.ABS, arithmetic(Op.SUBTRACT, a, b))
    low, high = (a, b) if op in (Op.LESS, Op.AT_MOST) else (b, a)
    excess = arithmetic(Op.ADD, arithmetic(Op.SUBTRACT, low, high), number(a.span, int(op in (Op.LESS, Op.MORE))))
    return arithmetic(Op.NEGATE, formulas.lower(arithmetic(Op.NEGATE, excess), number(a.span, 0)))

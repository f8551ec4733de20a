"""What stands in for an expression that is too costly to write out: any value of its type.

That only adds behaviour, so what is proved with it holds for the real expression too.
"""

from __future__ import annotations

from collections.abc import Iterator

from verifier import limits
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.values import count_values
from verifier.smt.layout import Form
from verifier.smt.maker import Terms
from verifier.smt.shapes import Shape
from verifier.smt.terms import T


def is_bounded(type_: ty.Type) -> bool:
    """Whether the type says all that a value of it can be, as that of a state does."""
    match type_:
        case ty.IntType():
            return type_.bounds is not None
        case ty.NamesType():
            return not type_.loose
        case ty.MaybeType():
            return is_bounded(type_.inner)
        case ty.RecordType():
            return all(is_bounded(field) for _, field in type_.fields)
        case ty.CollectionType():
            return type_.kind != "pile" and (type_.kind == "set" or type_.limit is not None) and is_bounded(type_.item)
    return type_ == ty.BOOL


def any_value(terms: Terms, type_: ty.Type, inputs: T) -> Shape:
    """A value that follows from `inputs` in a way of which nothing is known."""
    form = Form(type_, ())
    return form.read(terms, [terms.unknown([inputs], slot.low, slot.high) for slot in form.slots("")])


def free_locals(root: ir.Expr) -> list[ir.Local]:
    """Those that get their values outside it."""
    nodes = list(ir.walk(root))
    bound = {local for node in nodes for local in ir.locals_bound(node)}
    return list({node.local: None for node in nodes if isinstance(node, ir.Get) and node.local not in bound})


def ways_to_fail(root: ir.Expr) -> list[bool]:
    """Going by its form alone: False if working it out might be an error, and True if it might pass a limit."""
    nodes = [node for node in _with_calls(root) if not isinstance(node, ir.Const)]
    return [False] * any(map(effects.may_be_an_error, nodes)) + [True] * any(map(_may_pass_a_limit, nodes))


def _with_calls(root: ir.Expr) -> Iterator[ir.Node]:
    waiting, seen = [root], set()
    while waiting:
        for node in ir.walk(waiting.pop()):
            yield node
            if isinstance(node, ir.Call) and node.function not in seen:
                seen.add(node.function)
                waiting.append(node.function.body)


def _may_pass_a_limit(node: ir.Node) -> bool:
    match node:
        case ir.Check():
            return ty.is_open(node.type)
        case ir.Repeat() | ir.Apply(op=ir.Op.MULTIPLY | ir.Op.RANGE | ir.Op.SUBSETS | ir.Op.PLUS | ir.Op.UNDER):
            return True
        case ir.Fold() if node.kind not in ("any", "all"):
            rounds = 1
            for source in (clause.source for clause in node.clauses if isinstance(clause, ir.Over)):
                rounds *= most_items(source)
            return rounds > limits.VALUES
    return False


def most_items(source: ir.Expr) -> int:
    assert isinstance(source.type, ty.CollectionType)
    if isinstance(source, ir.Const):
        return len(source.value)
    if source.type.limit is not None:
        return source.type.limit
    return (
        count_values(source.type.item) if source.type.kind == "set" and is_bounded(source.type) else 2 * limits.VALUES
    )

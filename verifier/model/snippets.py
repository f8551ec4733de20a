"""Small pieces of typed code, for the modules that expand a statement into others."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from verifier.errors import Span
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.game import Parameter, Step
from verifier.model.values import Value

T = TypeVar("T")


class Snippets:
    """All that it makes has one span."""

    def __init__(self, span: Span) -> None:
        self.span = span

    def get(self, local: ir.Local) -> ir.Get:
        return ir.Get(self.span, local.type, local)

    def const(self, value: Value, type_: ty.Type = ty.INT) -> ir.Const:
        return ir.Const(self.span, type_, value)

    def truth(self, value: bool) -> ir.Const:
        return self.const(value, ty.BOOL)

    def test(self, op: ir.Op, *operands: ir.Expr) -> ir.Expr:
        return ir.Apply(self.span, ty.BOOL, op, operands)

    def number(self, op: ir.Op, *operands: ir.Expr) -> ir.Expr:
        return ir.Apply(self.span, ty.INT, op, operands)

    def negation(self, condition: ir.Expr) -> ir.Expr:
        return self.test(ir.Op.NOT, condition)

    def all_of(self, conditions: Iterable[ir.Expr | None]) -> ir.Expr:
        parts = tuple(filter(None, conditions))
        return ir.Logic(self.span, ty.BOOL, "and", parts) if parts[1:] else parts[0] if parts else self.truth(True)

    def any_of(self, conditions: Iterable[ir.Expr]) -> ir.Expr:
        parts = tuple(conditions)
        return ir.Logic(self.span, ty.BOOL, "or", parts) if parts[1:] else parts[0] if parts else self.truth(False)

    def size_is(self, op: ir.Op, collection: ir.Expr, size: int) -> ir.Expr:
        return self.test(op, self.number(ir.Op.SIZE, collection), self.const(size))

    def listed(self, item: ir.Expr, kind: ty.Kind = "list") -> ir.Expr:
        return ir.Apply(self.span, ty.CollectionType(kind, item.type), ir.Op.COLLECT, (item,))

    def range(self, low: ir.Expr, high: ir.Expr) -> ir.Expr:
        return ir.Apply(self.span, ty.CollectionType("set", ty.INT), ir.Op.RANGE, (low, high))

    def item(self, listed: ir.Expr, position: ir.Expr) -> ir.Expr:
        assert isinstance(listed.type, ty.CollectionType)
        return ir.Apply(self.span, listed.type.item, ir.Op.ITEM, (listed, position))

    def failure(self, message: str, beyond: bool = False) -> ir.Expr:
        """A number that cannot be worked out, which a finding says in these words."""
        only_zero = ty.IntType((0, 0), open=beyond)
        return ir.Check(self.span, only_zero, self.const(1), message, origin=ir.Origin({}, message, message))

    def with_item(self, op: ir.Op, collection: ir.Expr, item: ir.Expr) -> ir.Expr:
        """`collection + item` or `collection - item`, checked against the collection's own type."""
        whole = collection.type
        assert isinstance(whole, ty.CollectionType)
        changed = ir.Apply(self.span, ty.CollectionType(whole.kind, whole.item), op, (collection, self.listed(item)))
        return ir.Check(self.span, whole, changed, f"`{self.span.text}`")

    def those(self, kind: ty.Kind, local: ir.Local, source: ir.Expr, *conditions: ir.Expr) -> ir.Expr:
        """`{local for local in source if ...}`."""
        clauses = (ir.Over(self.span, local, source), *conditions)
        return ir.Fold(self.span, ty.CollectionType(kind, local.type), "collect", clauses, self.get(local))

    def the(self, collection: ir.Expr) -> ir.Expr:
        assert isinstance(collection.type, ty.CollectionType)
        item = ir.Local("item", collection.type.item)
        return ir.Fold(self.span, item.type, "the", (ir.Over(self.span, item, collection),), self.get(item))

    def everyone(self, player: ty.IntType) -> ir.Const:
        assert player.bounds
        return self.const(tuple(range(1, player.bounds[1] + 1)), ty.CollectionType("set", player))

    def branch(self, condition: ir.Expr, then: Sequence[ir.Statement], otherwise: ir.Block = ()) -> ir.Branch:
        return ir.Branch(self.span, condition, tuple(then), otherwise)

    def read(self, variable: ir.Variable, *indexes: ir.Expr) -> ir.Read:
        return ir.Read(self.span, variable.type, variable, indexes)

    def arguments_of(self, step: Step, bounded: Callable[[ir.Local], ty.Type]) -> ir.Expr:
        """The arguments of an instance as one value of a bounded type. Without any, it is `true`."""
        own = [each.local for each in step.parameters]
        parts = tuple(ir.Check(self.span, bounded(local), self.get(local), f"`{local.name}`") for local in own)
        if len(parts) < 2:
            return parts[0] if parts else self.truth(True)
        fields = tuple((local.name, part.type) for local, part in zip(own, parts, strict=True))
        return ir.Apply(self.span, ty.RecordType(step.name, fields), ir.Op.RECORD, parts)


def rewritten(root: T, value_of: Callable[[ir.Get], ir.Expr], local_for: Callable[[ir.Local], ir.Local]) -> T:
    """Some code with another value for each use of a local, and another local wherever one is declared.

    What does not change is not copied, and a node that stands in two places still does.
    """
    done: dict[object, Any] = {}

    def visit(item: Any) -> Any:
        if isinstance(item, tuple):
            parts = tuple(map(visit, item))
            return item if all(a is b for a, b in zip(parts, item, strict=True)) else parts
        if isinstance(item, ir.Local):
            return local_for(item)
        if isinstance(item, ir.Const) or not isinstance(item, ir.Node | ir.Origin | ir.Notes | Step | Parameter):
            return item
        if item not in done:
            done[item] = value_of(item) if isinstance(item, ir.Get) else copied(item)
        return done[item]

    def copied(item: Any) -> Any:
        if isinstance(item, ir.Origin):
            return replace(item, arguments={name: visit(argument) for name, argument in item.arguments.items()})
        changed = {name: new for name, old in vars(item).items() if (new := visit(old)) is not old}
        return replace(item, **changed) if changed else item

    result: T = visit(root)
    return result


def with_reads(root: ir.Expr, variable: ir.Variable, value_of: Callable[[ir.Read], ir.Expr]) -> ir.Expr:
    """An expression with another value for each reading of a variable, but for those in the functions that it calls."""

    def visit(item: Any) -> Any:
        if isinstance(item, tuple):
            return tuple(map(visit, item))
        if not isinstance(item, ir.Node) or isinstance(item, ir.Const):
            return item
        copy = replace(item, **{name: visit(part) for name, part in vars(item).items()})
        return value_of(copy) if isinstance(copy, ir.Read) and copy.variable is variable else copy

    result: ir.Expr = visit(root)
    return result


def renamed(root: T, copies: Mapping[ir.Local, ir.Local]) -> T:
    return rewritten(
        root, lambda use: replace(use, local=copies.get(use.local, use.local)), lambda own: copies.get(own, own)
    )


def with_values(locals_: Sequence[ir.Local], values: Sequence[ir.Expr], condition: ir.Expr) -> ir.Expr:
    """A condition, for these values of its locals. Those are copied, as one of the values may use the same function."""
    copies = {local: ir.Local(local.name, local.type) for local in locals_}
    inner = renamed(condition, copies)
    for local, value in zip(locals_, values, strict=True):
        inner = ir.Let(condition.span, ty.BOOL, copies[local], value, inner)
    return inner


def free_locals(root: object) -> dict[ir.Local, None]:
    """The locals that some plain code reads and does not bind itself, in the order of their first use."""
    nodes = list(ir.walk(root))
    bound = {local for node in nodes for local in ir.locals_bound(node)}
    return {node.local: None for node in nodes if isinstance(node, ir.Get) and node.local not in bound}

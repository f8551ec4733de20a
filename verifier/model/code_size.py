"""Limits on the size of code and of types. With all that it uses written out, a short declaration can be vast."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from verifier import limits
from verifier.errors import Code, Span, mistake
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.values import count_values


class CodeSize(NamedTuple):
    parts: int
    depth: int
    work: int
    """The parts, each counted once for every round of the loops of known length around it."""


_ONE_PART = CodeSize(1, 1, 1)
_CODE = (ir.Node, tuple, ir.Function, ir.Action)


class CodeSizes:
    """Measures the declarations of one game, each after those that it uses."""

    def __init__(self) -> None:
        self._known: dict[ir.Function | ir.Action, CodeSize] = {}
        self._narrowings: dict[ir.Expr, CodeSize] = {}

    def check(self, root: object, name: str, span: Span) -> CodeSize:
        """Refuses code that is too large."""
        size = self._measure(root)
        if size.parts > limits.UNFOLDED:
            message = f"`{name}` is too large, with all that it uses written out"
            hint = f"It may have {limits.UNFOLDED:,} parts. Where it uses one thing twice, name the result with `let`."
        elif size.depth > limits.UNFOLDED_DEPTH:
            message = f"`{name}` builds on too long a chain of `def`s and actions"
            hint = f"Written out, it may be {limits.UNFOLDED_DEPTH:,} levels deep. For many like steps, use `repeat`."
        elif size.work > limits.LOOP_ROUNDS:
            message = f"`{name}` has too many loops inside each other"
            hint = f"Together they may have {limits.LOOP_ROUNDS:,} rounds. Run through fewer or smaller types."
        else:
            return size
        raise mistake(Code.LIMIT, message, span, hint)

    def add(self, callee: ir.Function | ir.Action) -> CodeSize:
        """The same, and keeps its size for those that call it."""
        size = self.check(callee.body, callee.name, callee.span)
        # A function's results are remembered, so one with few possible arguments is not worked out again and again.
        few = math.prod(count_values(local.type) for local in callee.parameters) <= limits.VALUES
        self._known[callee] = size._replace(work=1) if few and isinstance(callee, ir.Function) else size
        return size

    def _measure(self, item: object) -> CodeSize:
        if isinstance(item, (ir.Const, ir.Get)):
            return _ONE_PART
        if isinstance(item, tuple):
            return self._inside(item)
        if isinstance(item, (ir.Function, ir.Action)):
            return self._known[item]
        if isinstance(item, ir.Pick):
            # Plain cells are data, however many they are.
            return self._inside([cell for cell in item.cells if not isinstance(cell, ir.Const)])
        if narrowings := ir.narrowings_in(item):
            self._narrowings |= {each: self._measure(each) for each in narrowings if each not in self._narrowings}
            parts, depth, work = _together(map(self._narrowings.__getitem__, narrowings))
            return CodeSize(parts + 1, depth + 1, work + 1)
        if not isinstance(item, ir.Node):
            return CodeSize(0, 0, 0)
        parts, depth, work = self._inside(vars(item).values())
        return CodeSize(parts + 1, depth + 1, (work + 1) * _rounds(item))

    def _inside(self, items: Iterable[object]) -> CodeSize:
        return _together([self._measure(item) for item in items if isinstance(item, _CODE)])


def _together(sizes: Iterable[CodeSize]) -> CodeSize:
    parts = depth = work = 0
    for size in sizes:
        parts, depth, work = parts + size.parts, max(depth, size.depth), work + size.work
    return CodeSize(parts, depth, work)


def _rounds(node: ir.Node) -> int:
    match node:
        case ir.Fold():
            return math.prod(known_length(over.source) for over in node.clauses if isinstance(over, ir.Over))
        case ir.Loop():
            return known_length(node.source)
        case ir.Repeat(times=ir.Const(value=times)):
            return int(max(times, 1))
    return 1


def known_length(source: ir.Expr) -> int:
    """The number of items in a collection if that shows in how it is written, and otherwise 1."""
    match source:
        case ir.Const(value=items):
            return max(len(items), 1)
        case ir.Apply(op=ir.Op.RANGE, operands=(ir.Const(value=low), ir.Const(value=high))):
            return int(max(high - low + 1, 1))
        case ir.Apply(op=ir.Op.SUBSETS, operands=(ir.Const(value=count), whole)):
            items = known_length(whole)
            return math.comb(items, min(count, items - count, 30)) if 0 <= count <= items else 1
    return 1


def within_limits(type_: ty.Type, span: Span) -> ty.Type:
    """A new record or collection type, unless it is put together from too many others."""
    parts, depth = _fields_and_depth(type_)
    if depth > limits.TYPE_DEPTH:
        hint = f"At most {limits.TYPE_DEPTH} levels are allowed."
        raise mistake(Code.LIMIT, "collections and records stand inside each other too deeply", span, hint)
    if parts > limits.TYPE_PARTS:
        hint = f"It may have {limits.TYPE_PARTS:,}, counting those of the records in it."
        raise mistake(Code.LIMIT, "this record has too many fields", span, hint)
    return type_


def _fields_and_depth(type_: ty.Type) -> tuple[int, int]:
    match ty.certain(type_):
        case ty.CollectionType(item=item):
            inner = [_fields_and_depth(item)]
        case ty.RecordType(fields=fields):
            inner = [_fields_and_depth(field) for _, field in fields]
        case _:
            return 1, 0
    return sum(parts for parts, _ in inner), 1 + max(depth for _, depth in inner)

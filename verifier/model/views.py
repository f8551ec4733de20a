"""Typing a `view`."""

from __future__ import annotations

from dataclasses import replace
from typing import assert_never

from verifier.errors import Code, mistake
from verifier.model import ir, manual, sentences
from verifier.model import types as ty
from verifier.model.manual import COLOURS, ShapeKind
from verifier.model.names import one_of
from verifier.model.scope import Scope, type_error
from verifier.model.typeexprs import named_type
from verifier.syntax import tree as t


def read_view(scope: Scope, node: t.View) -> manual.View:
    scope = replace(scope, observing=True)
    row = None
    if node.row and node.table:
        rows = named_type(scope, node.table)
        if not isinstance(rows, ty.NamesType):
            tables = list(scope.names.columns)
            raise scope.names.unknown(node.table, "table", tables, "Name a table, or a type that is a list of names.")
        row = scope.declare(node.row, rows)
    if not node.body:
        raise mistake(Code.MISSING, "this view draws nothing", node.span, "Indent a shape under it: `cell at 0, 0`.")
    body = block(scope.having(row) if row else scope, node.body)
    scope.names.code_sizes.check(body, "view", node.span)
    return manual.View(node.span, row, body, sentences.notes(scope, node.notes))


def block(scope: Scope, nodes: tuple[t.Drawing, ...]) -> tuple[manual.Drawing, ...]:
    return scope.block(nodes, _drawings)


def _drawings(scope: Scope, node: t.Drawing) -> list[manual.Drawing]:
    match node:
        case t.Shape():
            return [_shape(scope, node)]
        case t.Let():
            return [ir.Bind(node.span, *scope.let(node))]
        case t.DrawIf():
            then, otherwise = block(scope, node.then), block(scope, node.otherwise)
            return [manual.Either(node.span, scope.condition(node.condition), then, otherwise)]
        case t.DrawFor():
            local, source = scope.loop(node)
            inner = scope.having(local)
            body = block(inner, node.body)
            if node.condition:
                body = (manual.Either(node.span, inner.condition(node.condition), body, ()),)
            return [manual.Each(node.span, local, source, body)]
        case t.DrawIn():
            heads = scope.names.distinct_phases(node.phases)
            pairs = zip(heads, scope.in_each_of(heads), strict=True)
            return [manual.During(node.span, head, block(inner, node.body)) for head, inner in pairs]
    assert_never(node)


def _shape(scope: Scope, node: t.Shape) -> manual.Shape:
    colour = _colour(scope, node.colour) if node.colour else None
    kind = ShapeKind(one_of(node.kind, list(ShapeKind), "shape"))
    if kind is ShapeKind.LINE and not node.to:
        raise mistake(Code.MISSING, "this line has no end", node.span, "Write `line at 0, 0 to 10, 0`.")
    if kind is not ShapeKind.LINE and node.to:
        raise mistake(Code.MISPLACED, "only a `line` runs `to` a place", node.to[0].span, "Give this shape a `size`.")
    if kind is ShapeKind.LINE and node.showing:
        raise mistake(Code.MISPLACED, "a `line` shows nothing", node.showing.span, "Put a `label` beside it.")
    if kind is ShapeKind.LABEL and not node.showing:
        raise mistake(Code.MISSING, "this label shows nothing", node.span, 'Add `showing "some words"`.')
    if kind not in (ShapeKind.CELL, ShapeKind.CARD) and len(node.size) > 1:
        raise mistake(Code.MISPLACED, f"a `{kind}` has only one size", node.size[1].span, "Remove the `by`.")
    showing: ir.Text = ()
    if isinstance(node.showing, t.Words):
        showing = sentences.text(scope, node.showing, secrets=True)
    elif node.showing:
        showing = (scope.shown(node.showing),)
    at, to, size = (tuple(map(scope.number, numbers)) for numbers in (node.at, node.to, node.size))
    return manual.Shape(node.span, kind, at, to, size, colour, showing)


def _colour(scope: Scope, node: t.Expr) -> ir.Expr | str:
    if isinstance(node, t.Name) and node.text not in scope.locals and node.text not in scope.names.values:
        if (word := node.text.replace("gray", "grey")) in COLOURS:
            scope.resolution.reach(node, scope)
            return word
        if node.text not in scope.names.members and node.text != "first_player":
            one_of(node, COLOURS, "colour")
    expr = scope.infer(node)
    if not isinstance(ty.certain(expr.type), ty.NamesType | ty.IntType):
        raise type_error(expr, "a colour, a player, a name or a number")
    return expr

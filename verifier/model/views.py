"""Typing a `view`, a `drawing` and a `piece`."""

from __future__ import annotations

import itertools
import math
import re
from dataclasses import replace
from typing import assert_never

from verifier import limits
from verifier.errors import Code, RulesError, mistake, suggest, ticked
from verifier.model import effects, ir, manual, sentences
from verifier.model import types as ty
from verifier.model.manual import COLOURS, ShapeKind
from verifier.model.scope import Scope, type_error
from verifier.model.typeexprs import named_type, typed_parameters, values_of
from verifier.syntax import tree as t

_WITH_TWO_SIZES = (ShapeKind.CELL, ShapeKind.CARD, ShapeKind.TEXT, ShapeKind.IMAGE)
_WITH_AN_END = (ShapeKind.LINE, ShapeKind.ARROW)


def image_file(name: str, file: t.Words) -> manual.NamedDrawing:
    """A drawing that is just one of the author's pictures."""
    zero = ir.Const(file.span, ty.INT, 0)
    shape = manual.Shape(file.span, ShapeKind.IMAGE, (zero, zero), (), (), None, (file.text,))
    return manual.NamedDrawing(name, file.span, (), (shape,))


def state_read(body: tuple[manual.Drawing, ...]) -> frozenset[ir.Variable | ir.ControlState]:
    """What some shapes depend on, also through the drawings that they place."""
    found = set(effects.reads(body))
    for node in ir.walk(body):
        if isinstance(node, manual.Placed):
            found |= node.drawing.reads
        elif isinstance(node, manual.During):
            found.add(ir.ControlState.CONTROL)
    return frozenset(found)


def read_view(scope: Scope, node: t.View) -> manual.View:
    scope, row = replace(scope, observing=True), None
    if node.row and node.table:
        rows = named_type(scope, node.table)
        if not isinstance(rows, ty.NamesType):
            tables = list(scope.names.columns)
            raise scope.names.unknown(node.table, "table", tables, "Name a table, or a type that is a list of names.")
        row = scope.declare(node.row, rows)
    if not node.body:
        raise _draws_nothing("view", node)
    body = block(scope.having(row) if row else scope, node.body)
    scope.names.code_sizes.check(body, "view", node.span)
    return manual.View(node.span, row, body, sentences.notes(scope, node.notes))


def read_drawing(scope: Scope, node: t.NamedDrawing) -> manual.NamedDrawing:
    if node.file:
        return image_file(node.name.text, node.file)
    if not node.body and (node.printed_as or not node.is_piece):
        raise _draws_nothing("piece" if node.is_piece else "drawing", node)
    parameters = typed_parameters(scope, node.parameters)
    front, back = (block(replace(scope, observing=True).having(*parameters), side) for side in (node.body, node.back))
    scope.names.code_sizes.check((front, back), node.name.text, node.span)
    notes = sentences.notes(scope, node.notes)
    return manual.NamedDrawing(node.name.text, node.span, parameters, front, back, state_read(front + back), notes)


def read_piece(scope: Scope, node: t.NamedDrawing) -> manual.Piece:
    drawing, kinds = scope.names.drawings[node.name.text].get(), [kind.value for kind in manual.PieceKind]
    if (name := node.printed_as) and name.text not in kinds:
        hint = suggest(name.text, kinds, f"Write {ticked(kinds, 'or')}.")
        raise mistake(Code.UNKNOWN_NAME, f"a piece cannot be printed as `{name.text}`", name.span, hint)
    copies = scope.having(*drawing.parameters).number(node.copies) if node.copies else None
    if drawing.reads or effects.reads(copies):
        hint = "A piece is made before play begins. Draw what changes in a `view` or a `drawing`."
        raise mistake(Code.CONSTANT, f"the piece `{drawing.name}` depends on the state of play", node.span, hint)
    values = [values_of(scope, local.type, node.span, limits.PIECES) for local in drawing.parameters]
    if math.prod(map(len, values)) > limits.PIECES:
        hint = f"Its parameters may have {limits.PIECES:,} combinations of values."
        raise mistake(Code.LIMIT, "this stands for too many pieces", node.span, hint)
    return manual.Piece(
        drawing, manual.PieceKind(name.text) if name else None, tuple(itertools.product(*values)), copies
    )


def block(scope: Scope, nodes: tuple[t.Drawing, ...]) -> tuple[manual.Drawing, ...]:
    return scope.block(nodes, _drawings)


def _drawings(scope: Scope, node: t.Drawing) -> list[manual.Drawing]:
    match node:
        case t.Shape() if node.kind.text in list(ShapeKind) and not node.arguments:
            return [_shape(scope, node)]
        case t.Shape():
            return [_placed(scope, node)]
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


def _placed(scope: Scope, node: t.Shape) -> manual.Placed:
    name, shapes, drawings = node.kind, [kind.value for kind in ShapeKind], scope.names.drawings
    if name.text not in drawings:
        if name.text in shapes:
            raise mistake(Code.TYPE, f"a `{name.text}` takes no arguments", node.span, "Use `showing`.")
        raise scope.names.unknown(name, "shape", [*shapes, *drawings], f"The shapes are {ticked(shapes)}.")
    drawing = scope.names.drawing(name)
    if node.to or node.size[1:] or node.colour or node.showing or node.letters or node.outline or node.dashed:
        hint = "Give it only `at` and one `size`, which is its width. Pass anything else as an argument."
        raise mistake(Code.MISPLACED, f"`{name.text}` is a drawing, and brings its own looks", node.span, hint)
    arguments = scope.arguments(t.Apply(node.span, name, node.arguments), drawing.parameters, drawing.span)
    width = scope.number(node.size[0]) if node.size else None
    return manual.Placed(node.span, drawing, arguments, tuple(map(scope.number, node.at)), width)


def _draws_nothing(what: str, node: t.Node) -> RulesError:
    return mistake(Code.MISSING, f"this {what} draws nothing", node.span, "Indent a shape under it: `cell at 0, 0`.")


def _shape(scope: Scope, node: t.Shape) -> manual.Shape:
    kind, colour = ShapeKind(node.kind.text), _colour(scope, node.colour)
    if kind in _WITH_AN_END and not node.to:
        raise mistake(Code.MISSING, f"this {kind} has no end", node.span, f"Write `{kind} at 0, 0 to 10, 0`.")
    if kind not in _WITH_AN_END and node.to:
        message = "only a `line` or an `arrow` runs `to` a place"
        raise mistake(Code.MISPLACED, message, node.to[0].span, "Give this shape a `size`.")
    if kind in _WITH_AN_END and node.showing:
        raise mistake(Code.MISPLACED, f"this {kind} can show nothing", node.showing.span, "Put a `label` beside it.")
    if kind in (ShapeKind.LABEL, ShapeKind.TEXT, ShapeKind.IMAGE) and not node.showing:
        example = "art/coin.svg" if kind is ShapeKind.IMAGE else "some words"
        raise mistake(Code.MISSING, f"this {kind} shows nothing", node.span, f'Add `showing "{example}"`.')
    if kind not in _WITH_TWO_SIZES and len(node.size) > 1:
        raise mistake(Code.MISPLACED, f"this {kind} has only one size", node.size[1].span, "Remove the `by`.")
    showing: ir.Text = ()
    if isinstance(node.showing, t.Words):
        showing = sentences.text(scope, node.showing, secrets=True)
    elif node.showing:
        showing = (scope.shown(node.showing),)
    at, to, size = (tuple(map(scope.number, numbers)) for numbers in (node.at, node.to, node.size))
    letters = scope.number(node.letters) if node.letters else None
    has_no_outline = isinstance(node.outline, t.Name) and node.outline.text == "none"
    outline = "none" if has_no_outline else _colour(scope, node.outline)
    return manual.Shape(node.span, kind, at, to, size, colour, showing, letters, outline, node.dashed)


def _colour(scope: Scope, node: t.Expr | None) -> ir.Expr | str | None:
    if node is None:
        return None
    if isinstance(node, t.Name) and node.text not in scope.locals and node.text not in scope.names.values:
        is_member = node.text in scope.names.members
        word = node.text.replace("gray", "grey")
        is_ours = word in manual.THEME_COLOURS or re.fullmatch(manual.HEX_COLOUR, word)
        if word in COLOURS or (is_ours and not is_member):
            scope.resolution.reach(node, scope)
            return word.lower()
        if not is_member and node.text != "first_player":
            hint = suggest(node.text, COLOURS, f'The colours are {ticked(COLOURS)}, or a code such as `"#3a7d44"`.')
            raise mistake(Code.UNKNOWN_NAME, f"there is no colour `{node.text}`", node.span, hint)
    expr = scope.shown(node)
    if not isinstance(ty.certain(expr.type), ty.TextType):
        expr = scope.infer(node)
    if not isinstance(ty.certain(expr.type), ty.NamesType | ty.IntType | ty.TextType):
        raise type_error(expr, "a colour, a player, a name or a number")
    return expr

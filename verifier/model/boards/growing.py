"""States on boards that grow. Such a state is kept as a bag of records, one for each space that has a value."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from verifier.errors import Code, Span, mistake
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.code_size import within_limits
from verifier.model.scope import Scope, fit
from verifier.model.snippets import Snippets
from verifier.model.values import NONE
from verifier.syntax import tree as t

if TYPE_CHECKING:
    from verifier.model.boards.board import Board

_ORIGIN = (0, 0)


@dataclass(frozen=True)
class Tiles:
    """A state as the author has declared it."""

    board: Board
    index: ir.Local
    record: ty.RecordType
    """A space, and its value."""
    look_up: ir.Function


class TileAt(ir.Origin):
    """Marks the reading of one space, so that an assignment to it can be understood."""

    tiles: ir.Read
    space: ir.Expr


def board_of(scope: Scope, types: Sequence[ty.Type]) -> Board | None:
    """The first board that grows among the types of some indexes."""
    boards = (scope.names.boards.of_type(type_) for type_ in types) if scope.names.boards else ()
    return next((board for board in boards if board and board.grows), None)


def lies_on(scope: Scope, variable: ir.Variable) -> Tiles | None:
    return scope.names.boards.tiles.get(variable) if scope.names.boards else None


def indexes_of(scope: Scope, variable: ir.Variable) -> Sequence[ir.Local]:
    """As they are written."""
    return [tiles.index] if (tiles := lies_on(scope, variable)) else variable.indexes


def variable(scope: Scope, node: t.State, indexes: Sequence[ir.Local], type_: ty.Type) -> ir.Variable:
    name, board, code = node.name.text, board_of(scope, [index.type for index in indexes]), Snippets(node.span)
    assert board and scope.names.boards
    if isinstance(node, t.Place):
        hint = "Declare it outside `components`. Lay a tile with `=`, and `put` the piece into a bag of used ones."
        raise mistake(Code.MISPLACED, "a board that grows is no place for components", node.name.span, hint)
    form = f"`state {name}[s: {board.name}]: {ty.certain(type_)}?`"
    if [index.type for index in indexes] != [board.space] or not isinstance(type_, ty.MaybeType) or node.secret:
        hint = f"It lies open, has no other index, and is `none` on most spaces: {form}."
        raise mistake(Code.TYPE, f"`{name}` cannot lie on a board that grows", node.name.span, hint)
    record = within_limits(ty.RecordType(name, (("space", board.space), ("value", type_.inner))), node.span)
    assert isinstance(record, ty.RecordType)
    first = _first_value(scope.having(indexes[0]), node, indexes[0], type_)
    whole = ty.CollectionType("bag", record, board.sizes[0])
    made = ir.Variable(name, node.span, (), whole, ((),), (() if first is NONE else ((_ORIGIN, first),),), False)
    space, entry = ir.Local("space", board.space), ir.Local("entry", record)
    over, is_here = ir.Over(code.span, entry, code.read(made)), _is_at(code, entry, code.get(space))
    found = ir.Fold(code.span, type_.inner, "the", (over, is_here), _field(code, entry, 1))
    is_taken = ir.Fold(code.span, ty.BOOL, "any", (over,), is_here)
    body = ir.If(code.span, type_, is_taken, found, code.const(NONE, type_))
    look_up = ir.Function(name, node.span, (space,), body, frozenset([made]), ir.Notes())
    scope.names.code_sizes.add(look_up)
    scope.names.boards.tiles[made] = Tiles(board, indexes[0], record, look_up)
    return made


def _first_value(scope: Scope, node: t.State, index: ir.Local, type_: ty.MaybeType) -> object:
    """That of `origin`. It is written `if s == origin then ... else none`, which shows that no other has one."""
    if node.first is None:
        return NONE
    match first := scope.infer(node.first, type_):
        case ir.Const(value=value) if value is NONE:
            return NONE
        case ir.If(
            condition=ir.Apply(op=ir.Op.EQUAL, operands=(ir.Get(local=local), ir.Const(value=space))),
            otherwise=ir.Const(value=value),
        ) if local is index and space == _ORIGIN and value is NONE:
            at_origin = ir.Const(first.span, index.type, _ORIGIN)
            own = fit(first.then, type_, f"the first value of `{node.name.text}`")
            return replace(scope, locals={}).value_of(ir.Let(first.span, type_, index, at_origin, own))
    hint = f"Write `= if {index.name} == origin then ... else none`, and lay any further tiles in `start:`."
    raise mistake(Code.CONSTANT, "on a board that grows, only `origin` can have a first value", first.span, hint)


def check_has_index(scope: Scope, node: t.Name, variable: ir.Variable) -> None:
    if tiles := lies_on(scope, variable):
        hint = f"Say which is meant: `{node.text}[{tiles.index.name}]`. Those that have one are `laid({node.text})`."
        message = f"`{node.text}` has one value for each `{tiles.board.name}`"
        raise mistake(Code.TYPE, message, node.span, hint, variable.span)


def read(scope: Scope, span: Span, variable: ir.Variable, index: t.Expr) -> ir.Expr:
    tiles = lies_on(scope, variable)
    assert tiles
    space = scope.expect(index, tiles.board.space, f"the index `{index.span.text}` of `{variable.name}`")
    english = f"the {variable.name.replace('_', ' ')} at {{space}}"
    origin = TileAt({"space": space}, english, None, Snippets(span).read(variable), space)
    return ir.Call(span, tiles.look_up.body.type, tiles.look_up, (space,), origin=origin)


def store(span: Span, place: TileAt, value: ir.Expr) -> ir.Store:
    """Takes out the record of that space and, unless the new value is `none`, puts in another."""
    code, whole = Snippets(span), place.tiles.type
    assert isinstance(whole, ty.CollectionType) and isinstance(whole.item, ty.RecordType)
    record = whole.item
    new, space, entry = ir.Local("value", value.type), ir.Local("space", place.space.type), ir.Local("entry", record)
    rest = code.those("bag", entry, place.tiles, code.negation(_is_at(code, entry, code.get(space))))
    changed = rest
    if not (isinstance(value, ir.Const) and value.value is NONE):
        added = ir.Apply(span, record, ir.Op.RECORD, (code.get(space), fit(code.get(new), record.fields[1][1])))
        changed = ir.Apply(span, rest.type, ir.Op.PLUS, (rest, code.listed(added)))
        if isinstance(value.type, ty.MaybeType):
            is_none = code.test(ir.Op.EQUAL, code.get(new), code.const(NONE, value.type))
            changed = ir.If(span, rest.type, is_none, rest, changed)
    name = place.tiles.variable.name
    checked = ir.Check(span, whole, changed, f"`{name}`, on a board that grows up to {whole.limit},")
    bound = ir.Let(span, whole, new, value, ir.Let(span, whole, space, place.space, checked))
    origin = ir.Origin({"space": place.space, "value": value}, f"{place.english} becomes {{value}}", None)
    return ir.Store(span, place.tiles, bound, None, origin=origin)


def laid(scope: Scope, span: Span, variable: ir.Variable) -> ir.Expr:
    """The set of the spaces that have a value."""
    tiles, code = lies_on(scope, variable), Snippets(span)
    assert tiles
    entry, spaces = ir.Local("entry", tiles.record), ty.CollectionType("set", tiles.board.space)
    return ir.Fold(span, spaces, "collect", (ir.Over(span, entry, code.read(variable)),), _field(code, entry, 0))


def each_tile(scope: Scope, span: Span, variable: ir.Variable) -> tuple[ir.Expr, ir.Local, ir.Expr]:
    """The spaces that have a value, a local for one of them, and the value there."""
    tiles = lies_on(scope, variable)
    assert tiles
    space = ir.Local("space", tiles.board.space)
    value = ir.Call(span, tiles.look_up.body.type, tiles.look_up, (Snippets(span).get(space),))
    return laid(scope, span, variable), space, fit(value, tiles.record.fields[1][1])


def _field(code: Snippets, entry: ir.Local, at: int) -> ir.Expr:
    assert isinstance(entry.type, ty.RecordType)
    return ir.Apply(code.span, entry.type.fields[at][1], ir.Op.FIELD, (code.get(entry), code.const(at)))


def _is_at(code: Snippets, entry: ir.Local, space: ir.Expr) -> ir.Expr:
    return code.test(ir.Op.EQUAL, _field(code, entry, 0), space)

"""Reading the call of a built-in that asks about a board: which board is meant, and the types of its arguments."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from verifier.errors import Code, Span, mistake, ticked
from verifier.model import ir, shorthand
from verifier.model import types as ty
from verifier.model.boards.board import Board
from verifier.model.boards.lookups import Lookups
from verifier.model.scope import Scope, convert, fit, type_error
from verifier.model.snippets import Snippets
from verifier.model.values import NONE, name_of
from verifier.syntax import tree as t

Needs = Literal["any", "an end", "directions", "rows", "a track"]

_FITS: dict[Needs, tuple[Callable[[Board], bool], str, str]] = {
    "any": (lambda _: True, "a board", "grid 8 by 8"),
    "an end": (lambda board: not board.grows, "a board that does not grow", "grid 8 by 8"),
    "directions": (lambda board: bool(board.steps), "a board of squares or hexagons", "grid 8 by 8"),
    "rows": (lambda board: board.is_lattice, "a `grid`, a `rhombus` or a `hexagon`", "grid 8 by 8"),
    "a track": (lambda board: board.node.shape == "track", "a `track`", "track 40"),
}
"""Which boards serve, how they are described, and one of them."""
_ONE_SPACE, _SPACE_OR_NONE = ("space", "other"), ("start",)
_SEVERAL_SPACES = ("spaces", "among", "these", "those")
_SHOW_THE_BOARD = (*_ONE_SPACE, *_SPACE_OR_NONE, *_SEVERAL_SPACES, "links")


@dataclass(frozen=True)
class Call:
    """One call, with its arguments checked."""

    scope: Scope
    span: Span
    lookups: Lookups
    arguments: dict[str, ir.Expr]

    @property
    def board(self) -> Board:
        return self.lookups.board

    def formula(self, formula: str) -> ir.Expr:
        return shorthand.expand(self.scope, self.span, " ".join(formula.split()), self.arguments, self.lookups.declared)

    def of(self, function: ir.Function | str, *names: str) -> ir.Expr:
        """A lookup, for the arguments of these names."""
        meant = self.lookups.declared[function].get() if isinstance(function, str) else function
        assert isinstance(meant, ir.Function)
        return ir.Call(self.span, meant.body.type, meant, tuple(self.arguments[name] for name in names))

    def constant(self, name: str, least: int) -> int:
        value: int = self.scope.value_of(self.arguments[name])
        if value < least:
            raise mistake(Code.TYPE, f"this cannot be {value}", self.arguments[name].span, f"Make it {least} or more.")
        return value


@dataclass(frozen=True)
class Form:
    """One way to write a built-in. The names of its parameters say what they take: see `_argument`."""

    written: str
    english: str
    """As that of any built-in. `{board:items}` says what the spaces are called, and `{board:item}` one of them."""
    means: str | Callable[[Call], ir.Expr]
    needs: Needs = "any"
    error: str | None = None

    @property
    def parameters(self) -> list[str]:
        return re.findall(r"\w+", self.written)[1:]


def expand(forms: Sequence[Form], scope: Scope, call: t.Apply, _: ty.Type | None) -> ir.Expr | None:
    nodes, boards = call.arguments, scope.names.boards
    last = nodes[-1] if nodes else None
    named = boards.by_name.get(last.text) if boards and type(last) is t.Name and last.text not in scope.locals else None
    for form in forms:
        shows_the_board = not set(form.parameters).isdisjoint(_SHOW_THE_BOARD)
        if named and not shows_the_board and len(nodes) == len(form.parameters) + 1:
            assert isinstance(last, t.Name)
            scope.find(last)
            return _expanded(form, scope, replace(call, arguments=nodes[:-1]), named)
        if len(nodes) == len(form.parameters):
            return _expanded(form, scope, call, None)
    return None


def _expanded(form: Form, scope: Scope, call: t.Apply, board: Board | None) -> ir.Expr:
    boards, (fits, described, example) = scope.names.boards, _FITS[form.needs]
    fitting = [each for each in boards.by_name.values() if fits(each)] if boards else []
    if boards is None or not fitting:
        hint = f"Declare one, as in `board Space: {example}`. For a `def` of your own, declare `def {call.name.text}`."
        raise mistake(Code.MISSING, f"`{call.name.text}` needs {described}, and this game has none", call.span, hint)
    board = board or (fitting[0] if len(boards.by_name) == 1 else None)
    written = dict(zip(form.parameters, call.arguments, strict=True))
    spaces: dict[str, ir.Expr] = {}
    for name in (name for name in written if name in _SHOW_THE_BOARD):
        likely = board or (fitting[0] if len(fitting) == 1 else None)
        spaces[name] = scope.infer(written[name], _hint(likely, name, written[name]), name == "links")
        board = board or next(filter(None, map(boards.of_type, ty.parts(spaces[name].type))), None)
    if board is None and fitting[1:]:
        if spaces:
            raise type_error(next(iter(spaces.values())), f"a space of {ticked((b.name for b in fitting), 'or')}")
        example = f"{call.name.text}({', '.join([*(node.span.text for node in call.arguments), fitting[0].name])})"
        raise mistake(Code.TYPE, "this game has several boards", call.span, f"Name the one meant last: `{example}`.")
    board = board or fitting[0]
    if not fits(board):
        hint = "Along a track, use `ahead`." if board.node.shape == "track" else "Use `neighbours` there."
        raise mistake(Code.TYPE, f"`{call.name.text}` needs {described}, and `{board.name}` is none", call.span, hint)
    lookups = boards.lookups[board]
    given = {name: spaces.get(name) or _argument(scope, lookups, name, node) for name, node in written.items()}
    arguments = {name: _as_spaces(board, name, expr) if name in spaces else expr for name, expr in given.items()}
    checked = Call(scope, call.span, lookups, arguments)
    expr = checked.formula(form.means) if isinstance(form.means, str) else form.means(checked)
    said = {**given, "board": ir.Const(call.span, lookups.spaces, ())}
    return replace(expr, origin=ir.Origin(said, form.english, form.error and f"`{call.span.text}` {form.error}"))


def _hint(board: Board | None, name: str, node: t.Expr) -> ty.Type | None:
    if board is None:
        return None
    if name == "links":
        return ty.CollectionType("set", ty.CollectionType("set", board.space))
    return ty.CollectionType("set", board.space) if isinstance(node, t.Collection) else board.space


def _argument(scope: Scope, lookups: Lookups, name: str, node: t.Expr) -> ir.Expr:
    """One that is no space."""
    match name:
        case "player":
            return scope.expect(node, scope.names.player)
        case "side":
            return scope.expect(node, replace(lookups.direction, loose=True))
        case "direction":
            return _direction(lookups, scope.infer(node, lookups.direction))
        case "directions":
            wanted = ty.CollectionType("set", lookups.direction)
            expr = scope.infer(node, wanted if isinstance(node, t.Collection) else wanted.item)
            if not isinstance(ty.certain(expr.type), ty.CollectionType):
                return Snippets(expr.span).listed(_direction(lookups, expr), "set")
            return fit(convert(scope.collection(node, wanted)[0], "set"), wanted)
    return scope.number(node)


def _direction(lookups: Lookups, expr: ir.Expr) -> ir.Expr:
    board, direction = lookups.board, lookups.direction
    is_named = isinstance(expr, ir.Const) and expr.value is not NONE and ty.join(expr.type, direction)
    name = name_of(expr.value, direction) if isinstance(expr, ir.Const) and is_named else None
    if name and name not in board.steps:
        hint = f"Its directions are {ticked(board.steps)}."
        if board.node.shape.endswith("grid") and not board.node.clause("on dark squares"):
            hint += " For all eight, add `with diagonals` to its line."
        raise mistake(Code.TYPE, f"no step on `{board.name}` leads `{name}`", expr.span, hint, board.node.span)
    if isinstance(expr, ir.Call) and expr.origin and expr.type == replace(direction, loose=True):
        hint = f"Its directions are {ticked(board.steps)}. `forwards(p)` and `backwards(p)` are sets of those."
        raise mistake(Code.TYPE, f"no step on `{board.name}` leads straight that way", expr.span, hint)
    return fit(expr, direction)


def _as_spaces(board: Board, name: str, expr: ir.Expr) -> ir.Expr:
    """One space, or a set. Where several are wanted, one will do, and whatever is `none` is left out."""
    space, code = board.space, Snippets(expr.span)
    if name in _ONE_SPACE:
        return fit(expr, space)
    if name in _SPACE_OR_NONE:
        return fit(expr, space if board.grows else ty.maybe(space))
    if name == "links":
        link = ty.CollectionType("set", space, 2, exact=True)
        is_several = isinstance(expr.type, ty.CollectionType)
        return fit(convert(expr, "set") if is_several else expr, ty.CollectionType("set", link))
    whole = ty.certain(expr.type)
    expr = convert(fit(expr, whole), "set") if isinstance(whole, ty.CollectionType) else code.listed(expr, "set")
    assert isinstance(expr.type, ty.CollectionType)
    if ty.join(expr.type.item, space) is None:
        shown = replace(expr, type=whole)
        raise type_error(shown, f"a space of `{space}`, or a collection of them")
    if expr.type.item == space:
        return expr
    item = ir.Local("item", expr.type.item)
    spaces = ty.CollectionType("set", space)
    if item.type in (ty.NOTHING, ty.MaybeType(ty.NOTHING)):
        return code.const((), spaces)
    if isinstance(space, ty.NamesType):
        every = code.const(tuple(range(len(space.members))), spaces)
        is_one = code.test(ir.Op.MEMBER, code.get(item), every)
    else:
        is_one = code.test(ir.Op.UNEQUAL, code.get(item), code.const(NONE, item.type))
    return ir.Fold(expr.span, spaces, "collect", (ir.Over(expr.span, item, expr), is_one), fit(code.get(item), space))

"""Every built-in name, each declared once: here, or in `boards/functions.py`. docs/architecture.md shows how."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from verifier.model import ir, loops, selecting, teams, turns
from verifier.model import types as ty
from verifier.model.boards import functions as on_boards
from verifier.model.boards import history
from verifier.model.builtin_kinds import BuiltIn, BuiltInForms, BuiltInFunction, BuiltInLoop, BuiltInValue
from verifier.model.operators import item_and_collection, ordered
from verifier.model.scope import Scope, convert, fit, mixing_with
from verifier.model.typeexprs import BUILT_IN_TYPES
from verifier.model.values import NONE, count_values
from verifier.syntax import tree as t

# ---- What a function can take


def _each(*checks: Callable[[Scope, t.Expr], ir.Expr]) -> Callable[..., Sequence[ir.Expr]]:
    """One check for each argument."""
    return lambda scope, *nodes: [check(scope, node) for check, node in zip(checks, nodes, strict=True)]


def _player(scope: Scope, node: t.Expr) -> ir.Expr:
    return scope.expect(node, scope.names.player)


def _collection(scope: Scope, node: t.Expr) -> ir.Expr:
    return scope.collection(node)[0]


def _bag(scope: Scope, node: t.Expr) -> ir.Expr:
    """Any collection, or `... for ...`, with all its copies."""
    if isinstance(node, t.Generator):
        node = t.Collection(node.span, False, node)
    return convert(_collection(scope, node), "bag")


def _bag_of_ordered(scope: Scope, node: t.Expr) -> ir.Expr:
    """The same, of numbers, names or rows."""
    bag = _bag(scope, node)
    assert isinstance(bag.type, ty.CollectionType)
    item = ir.Local("item", bag.type.item)
    return fit(bag, replace(bag.type, item=ordered(ir.Get(bag.span, item.type, item)).type))


def _two_of_one_kind(scope: Scope, first: t.Expr, second: t.Expr) -> Sequence[ir.Expr]:
    things, type_ = scope.collection(first)
    others, own = scope.collection(second, ty.CollectionType("set", type_.item))
    return things, mixing_with(others, ty.CollectionType(own.kind, type_.item))


# ---- Meanings that are one primitive


def _number(op: ir.Op) -> Callable[..., ir.Expr]:
    return lambda _, span, *operands: ir.Apply(span, ty.INT, op, operands)


def _seat(op: ir.Op) -> Callable[..., ir.Expr]:
    return lambda scope, span, player: ir.Apply(span, scope.names.player, op, (player,))


def _fold(kind: loops.FoldKind, inside: str, help_: str) -> BuiltInLoop:
    return BuiltInLoop(f"{kind}({inside})", help_, partial(loops.fold, kind))


def _set_of_players(scope: Scope) -> ty.Type:
    return ty.CollectionType("set", scope.names.player)


# ---- The declarations

_DECLARATIONS = (
    *(BuiltIn(name, text) for name, text in BUILT_IN_TYPES.items()),
    BuiltInValue("true", "Yes.", lambda _, span: ir.Const(span, ty.BOOL, True)),
    BuiltInValue("false", "No.", lambda _, span: ir.Const(span, ty.BOOL, False)),
    BuiltInValue(
        "none",
        "No value. Only a type with a question mark can hold it.",
        lambda _, span: ir.Const(span, ty.MaybeType(ty.NOTHING), NONE),
    ),
    BuiltInValue("nobody", "The empty set of players.", lambda scope, span: ir.Const(span, _set_of_players(scope), ())),
    BuiltInValue(
        "players",
        "The number of players.",
        lambda scope, span: ir.Const(span, ty.INT, count_values(scope.names.player)),
    ),
    BuiltInValue("first_player", "Player 1.", lambda scope, span: ir.Const(span, scope.names.player, 1)),
    BuiltInValue(
        "winners",
        "The set of players who have won. It is empty until the game is over.",
        lambda scope, span: ir.Winners(span, _set_of_players(scope)),
    ),
    BuiltInValue("game_over", "Whether the game has ended.", lambda _, span: ir.GameOver(span, ty.BOOL)),
    _fold("all", "condition for x in things", "Whether the condition holds for every item."),
    _fold("any", "condition for x in things", "Whether the condition holds for at least one item."),
    _fold("count", "x for x in things if condition", "How many items there are, or for how many a condition holds."),
    _fold("sum", "amount for x in things", "The total of the amounts."),
    _fold("min", "amount for x in things", "The lowest of the amounts."),
    _fold("max", "amount for x in things", "The highest of the amounts."),
    _fold(
        "the",
        "x for x in things if condition",
        "The only item that matches. With none or several, the step is impossible.",
    ),
    BuiltInLoop(
        "next(q after turn if condition)",
        "Goes round from a value, and gives the first that meets the condition, or none.",
        loops.next_,
    ),
    BuiltInLoop(
        "repeat(times, x = first, onward)",
        "Starts with a value, and works out the next from it so many times.",
        loops.repeat,
    ),
    BuiltInFunction(
        "size(collection)",
        "How many items a collection holds, counting every copy.",
        takes=_each(_collection),
        means=_number(ir.Op.SIZE),
        english="the number of {collection:items} in {collection}",
    ),
    BuiltInFunction(
        "copies(item, collection)",
        "How many times an item is in a collection.",
        takes=item_and_collection,
        means=_number(ir.Op.COPIES),
        english="the number of times that {item} is in {collection}",
    ),
    BuiltInFunction(
        "sorted(collection)",
        "The items as a list, the lowest first.",
        takes=_each(_bag),
        means=lambda _, span, bag: replace(convert(bag, "list"), span=span),
        english="{collection} in rising order",
    ),
    BuiltInFunction(
        "median(collection)",
        "The middle item in rising order. Of two in the middle, the lower.",
        takes=_each(_bag_of_ordered),
        means="sorted(collection)[(size(collection) + 1) / 2]",
        english="the median of {collection}",
        error="needs something to choose from, and finds none",
    ),
    BuiltInFunction(
        "preferring(things, wanted)",
        "The set of the things that are among the wanted ones, or of all the things if none is.",
        takes=_two_of_one_kind,
        means="let best = {x for x in things if x in wanted} in if size(best) > 0 then best else {x for x in things}",
        english="those of {things} that are among {wanted}, or all of them if none is",
    ),
    BuiltInFunction(
        "abs(number)",
        "The number without its sign.",
        takes=_each(Scope.number),
        means=_number(ir.Op.ABS),
        english="{number} without its sign",
    ),
    BuiltInFunction(
        "left_of(player)",
        "The next player clockwise.",
        takes=_each(_player),
        means=_seat(ir.Op.LEFT_OF),
        english="the player to the left of {player}",
    ),
    BuiltInFunction(
        "right_of(player)",
        "The next player anticlockwise.",
        takes=_each(_player),
        means=_seat(ir.Op.RIGHT_OF),
        english="the player to the right of {player}",
    ),
    BuiltInFunction(
        "next_player(player)",
        "The next player in the order of turns who is not skipped.",
        takes=_each(_player),
        means=lambda scope, span, player: turns.of(scope).after(player, span),
        english="the next player after {player}",
        error="finds nobody, as every player is skipped",
    ),
    BuiltInFunction(
        "previous_player(player)",
        "The player before in the order of turns who is not skipped.",
        takes=_each(_player),
        means=lambda scope, span, player: turns.of(scope).after(player, span, backwards=True),
        english="the player before {player}",
        error="finds nobody, as every player is skipped",
    ),
    BuiltInFunction(
        "others(player)",
        "The other players who are not skipped, as a list in the order of turns.",
        takes=_each(_player),
        means=lambda scope, span, player: turns.of(scope).others(player, span),
        english="the players other than {player}",
    ),
    BuiltInFunction(
        "everyone_from(player)",
        "The players who are not skipped, as a list in the order of turns that begins with this one.",
        takes=_each(_player),
        means=lambda scope, span, player: turns.of(scope).everyone_from(player, span),
        english="the players, beginning with {player}",
    ),
    BuiltInValue(
        "still_in",
        "The set of players whom the turns do not skip.",
        lambda scope, span: replace(
            turns.of(scope).still_in(span), origin=ir.Origin({}, "the players who are still in", None)
        ),
        in_table_files=False,
    ),
    BuiltInFunction(
        "team_of(player)",
        "The team of a player.",
        takes=_each(_player),
        means=teams.team_of,
        english="the team of {player}",
    ),
    BuiltInFunction(
        "members(team)",
        "The set of players in a team.",
        takes=_each(teams.team),
        means=teams.members,
        english="the players of the team {team}",
    ),
    BuiltInFunction(
        "partners(player)",
        "The set of the other players in a player's team.",
        takes=_each(_player),
        means=partial(teams.beside, on_their_side=True),
        english="the partners of {player}",
    ),
    BuiltInFunction(
        "opponents(player)",
        "The set of the players who are not in a player's team.",
        takes=_each(_player),
        means=partial(teams.beside, on_their_side=False),
        english="the opponents of {player}",
    ),
    BuiltInLoop(
        "having_most(amount for x in things)",
        "The set of the items whose amount is highest.",
        partial(loops.having, "max"),
    ),
    BuiltInLoop(
        "having_least(amount for x in things)",
        "The set of the items whose amount is lowest.",
        partial(loops.having, "min"),
    ),
    BuiltInForms(
        "holding(state, value)",
        "The set of the indexes at which a state has that value. `holding(board, owner = p)` tests a part of it.",
        selecting.holding,
    ),
    BuiltInFunction(
        "common(things, others)",
        "The items of the first collection that are in the second.",
        takes=selecting.two_collections,
        means=partial(selecting.among, wanted=True),
        english="those of {things} that are in {others}",
    ),
    BuiltInFunction(
        "apart(things, others)",
        "The items of the first collection that are not in the second.",
        takes=selecting.two_collections,
        means=partial(selecting.among, wanted=False),
        english="those of {things} that are not in {others}",
    ),
    *on_boards.DECLARATIONS,
    BuiltInForms("repeats(history)", "How often the present position has been remembered.", history.repeats),
)

ALL = {each.name: each for each in _DECLARATIONS}
VALUES = {each.name: each for each in _DECLARATIONS if isinstance(each, BuiltInValue)}
CALLED = {each.name: each for each in _DECLARATIONS if isinstance(each, BuiltInLoop | BuiltInFunction | BuiltInForms)}
_IN_TABLE_FILES = {"Player", *(name for name, each in VALUES.items() if each.in_table_files)}


def names_in(formula: t.Expr | None) -> set[t.Name]:
    """The names in a formula that could be built-ins where they stand.

    A function counts only with its brackets. So a new one leaves alone the tables that have its name as a word.
    """
    parts = list(t.walk(formula))
    called = {part.name for part in parts if isinstance(part, t.Apply) and part.name.text in CALLED}
    return called | {part for part in parts if isinstance(part, t.Name) and part.text in _IN_TABLE_FILES}

"""`components`: pieces that lie in named places. Only verbs may change a place, so no piece is ever lost or copied."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from verifier.errors import Code, RulesError, mistake
from verifier.model import game, ir, sentences
from verifier.model import types as ty
from verifier.model.code_size import within_limits
from verifier.model.names import Lazy
from verifier.model.scope import Scope, type_error
from verifier.model.snippets import Snippets
from verifier.model.typeexprs import capacity, read_type
from verifier.model.values import NONE, Value, items_of, show
from verifier.syntax import tree as t

ReadVariable = Callable[[t.State, ty.Type], ir.Variable]


@dataclass(frozen=True, eq=False)
class Box:
    """The pieces of one type: exactly those that its places start with."""

    name: str
    type: ty.Type
    pieces: tuple[Value, ...]
    variables: Mapping[t.Name, ir.Variable]
    """By the name that declares each place."""

    @property
    def has_copies(self) -> bool:
        return len(set(self.pieces)) < len(self.pieces)


@dataclass
class Holder:
    """What the verbs need to know of a state."""

    node: t.State
    box: Box | None = None
    audience: game.Audience | None = None
    refill: ir.Read | None = None
    """It reads the state's own indexes."""
    on_top: ir.Variable | None = None
    at_bottom: ir.Variable | None = None
    """Of a pile that is ever put onto or looked at: lists of the cards whose order is fixed. It holds them too."""


def pieces_in(value: Value, type_: ty.Type) -> tuple[Value, ...]:
    if isinstance(type_, ty.CollectionType):
        return items_of(value, type_.kind)
    return () if value is NONE else (value,)


# ---- Declaring


def declare_boxes(scope: Scope, read_variable: ReadVariable) -> None:
    """Several `components` of one type, as when a reading adds a place, are one box."""
    outline = scope.names.outline
    scope.names.boxes = dict(scope.names.boxes)
    for node in outline.all(t.Components)[::-1]:
        assert isinstance(node.type, t.Name)
        places = [each for each in outline.all(t.Place) if each.component == node.type.text]
        scope.names.boxes[node.type.text] = Lazy(node.type, partial(_box, scope, node.type, places, read_variable))


def _box(scope: Scope, name: t.Name, places: Sequence[t.Place], read_variable: ReadVariable) -> Box:
    piece = read_type(scope, name)
    if isinstance(piece, ty.CollectionType | ty.MaybeType):
        hint = "Name the type of one piece: a table, a list of names, a range or a record."
        raise mistake(Code.TYPE, f"`{name.text}` is not the type of a single piece", name.span, hint)
    found = scope.names.all(places, lambda node: read_variable(node, _type_of_place(scope, node, piece)))
    pieces = sorted(one for each in found for first in each.first for one in pieces_in(first, each.type))
    if not pieces:
        hint = f"Say where they start, as in `secret deck: pile = {name.text}`. The box holds exactly those."
        raise mistake(Code.MISSING, f"no place starts with any `{name.text}`", name.span, hint)
    variables = {}
    for node, variable in zip(places, found, strict=True):
        type_ = variable.type
        if isinstance(node.type, t.BareCollection) and node.type.kind == "set":
            scope.names.tried(node, partial(_check_no_copies, pieces=pieces, piece=piece))
        elif isinstance(type_, ty.CollectionType) and type_.kind != "set" and type_.limit is None:
            type_ = within_limits(replace(type_, limit=len(pieces)), node.type.span)
        variables[node.name] = replace(variable, type=type_)
    return Box(name.text, piece, tuple(pieces), variables)


def _type_of_place(scope: Scope, node: t.Place, piece: ty.Type) -> ty.Type:
    """Where it has room for all, it has no limit yet."""
    if isinstance(bare := node.type, t.BareCollection):
        limit = capacity(scope, bare.limit) if bare.limit else None
        return within_limits(ty.CollectionType(cast(ty.Kind, bare.kind), piece, limit, open=bare.open), bare.span)
    type_ = read_type(scope, node.type)
    if type_ != ty.MaybeType(piece) and not (
        isinstance(type_, ty.CollectionType) and type_.item == piece and not type_.exact
    ):
        hint = f"Write `pile`, `bag`, `set` or `list`, or `{node.component}?` for room for one."
        hint += " Any other state stands outside `components`."
        raise mistake(
            Code.TYPE, f"`{node.type.span.text}` is not a place for a `{node.component}`", node.type.span, hint
        )
    return type_


def _check_no_copies(node: t.Place, pieces: Sequence[Value], piece: ty.Type) -> None:
    ((value, copies),) = Counter(pieces).most_common(1)
    if copies > 1:
        message = f"the box has {copies} of {show(value, piece)}, and a set holds only one"
        hint = f"Write `bag`. If two can never meet there, write `set of {node.component}`, and `check` will see to it."
        raise mistake(Code.TYPE, message, node.type.span, hint)


def place(scope: Scope, node: t.Place) -> ir.Variable:
    box = scope.names.boxes[node.component].get(node.name.span)
    variable = box.variables[node.name]
    holder = scope.names.holders[variable] = Holder(node, box)
    if isinstance(variable.type, ty.CollectionType) and variable.type.kind == "pile":
        uses = _uses_of(scope, variable.name)
        if "onto" in uses:
            holder.on_top = _order_in(variable, "top")
            holder.at_bottom = _order_in(variable, "bottom") if "under" in uses else None
    return variable


def _uses_of(scope: Scope, name: str) -> set[str]:
    """Where cards are put in this pile, under any reading. To look at a pile fixes its top, as `onto` does."""
    uses: set[str] = set()
    for node in t.walk(tuple(entry.node for entry in scope.names.outline.every if not entry.home)):
        if isinstance(node, t.Put) and _state_named(node.target) == name:
            uses.add(node.where)
        elif isinstance(node, t.Look) and (node.source is None or _state_named(node.source) == name):
            uses.add("onto")
    return uses


def _state_named(node: t.Expr) -> str | None:
    return _state_named(node.subject) if isinstance(node, t.Index) else node.text if isinstance(node, t.Name) else None


def _order_in(pile: ir.Variable, part: str) -> ir.Variable:
    assert isinstance(pile.type, ty.CollectionType)
    cards, first = replace(pile.type, kind="list"), ((),) * len(pile.keys)
    return replace(pile, name=f"{part} of {pile.name}", type=cards, first=first, secret=True, internal=True)


def complete(scope: Scope, variables: Sequence[ir.Variable], audiences: Sequence[game.Audience]) -> list[ir.Variable]:
    """Call it once all states are known. It gives the states that keep the order of piles."""
    names = scope.names
    for node in names.outline.all(t.Components):
        assert isinstance(node.type, t.Name)
        scope.find(node.type)
        names.tried(names.boxes[node.type.text], Lazy.get)
    for audience in audiences:
        names.holders[audience.variable].audience = audience
    holders = [names.holders[variable] for variable in variables]
    for variable, holder in zip(variables, holders, strict=True):
        holder.refill = names.tried(holder.node.refill, partial(_refill, scope, variable))
    return [order for holder in holders for order in (holder.on_top, holder.at_bottom) if order]


def seen_by_nobody(scope: Scope, variable: ir.Variable) -> game.Audience:
    return game.Audience(variable, ir.Local("viewer", scope.names.player), Snippets(variable.span).truth(False))


def _refill(scope: Scope, pile: ir.Variable, node: t.Expr) -> ir.Read:
    if not (isinstance(pile.type, ty.CollectionType) and pile.type.kind == "pile"):
        hint = f"Make it a `pile`. Or, where it runs out, write `put {node.span.text} into {pile.name}`."
        raise mistake(Code.MISPLACED, f"only a pile is refilled, and `{pile.name}` is none", node.span, hint)
    source = scope.having(*pile.indexes).infer(node)
    if not (isinstance(source, ir.Read) and isinstance(source.type, ty.CollectionType)) or source.type.exact:
        raise type_error(source, "a state that holds cards")
    if source.variable is pile:
        raise mistake(Code.MISPLACED, f"`{pile.name}` cannot be refilled from itself", node.span, "Name another place.")
    check_same_box(scope, source, ir.Read(pile.span, pile.type, pile, ()))
    return source


def of_game(scope: Scope, variables: Sequence[ir.Variable]) -> tuple[game.Components, ...]:
    found: dict[str, game.Components] = {}
    for node in scope.names.outline.all(t.Components):
        with scope.names.attempt():
            box, notes = scope.names.boxes[node.type.span.text].get(), sentences.notes(scope, node.notes)
            places = tuple(each for each in variables if each in box.variables.values())
            found.setdefault(box.name, game.Components(box.name, node.span, box.type, box.pieces, places, notes))
    return tuple(found.values())


# ---- What keeps the pieces together


def box_of(scope: Scope, variable: ir.Variable) -> Box | None:
    holder = scope.names.holders.get(variable)
    return holder.box if holder else None


def check_may_change(scope: Scope, place_: ir.Read, verb: str) -> None:
    if box := box_of(scope, place_.variable):
        message = f"`{place_.variable.name}` is a place for components, so only a verb can change it"
        hint = f"Each `{box.name}` comes from one place and goes to another. Write {verb}."
        raise mistake(Code.MISPLACED, message, place_.span, hint, place_.variable.span)


def check_same_box(scope: Scope, source: ir.Read, target: ir.Read) -> None:
    boxes = box_of(scope, source.variable), box_of(scope, target.variable)
    if boxes[0] is not boxes[1]:
        raise _leaves_the_box(source, target, *boxes)
    if ty.join(piece_type(source), piece_type(target)) is None:
        message = f"`{source.variable.name}` and `{target.variable.name}` hold different things"
        hint = f"One holds {ty.described(piece_type(source))}, and the other {ty.described(piece_type(target))}."
        raise mistake(Code.TYPE, message, source.span, hint)


def _leaves_the_box(source: ir.Read, target: ir.Read, source_box: Box | None, target_box: Box | None) -> RulesError:
    box, outside = (source_box, target) if source_box else (target_box, source)
    assert box
    message = f"`{outside.variable.name}` is not one of the places for a `{box.name}`"
    hint = f"Declare it under `components {box.name}:`."
    if outside is source:
        hint += " If it only names a piece, say where that lies with `from`."
    return mistake(Code.TYPE, message, outside.span, hint, outside.variable.span)


def piece_type(place_: ir.Read) -> ty.Type:
    return place_.type.item if isinstance(place_.type, ty.CollectionType) else ty.certain(place_.type)

"""Keeping a value while play waits: the bounded type that holds it, and the state for one that not all may see."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from verifier.errors import Span
from verifier.model import ir, waiting
from verifier.model import types as ty
from verifier.model.bounds import BoundsByType, is_bounded, item_of
from verifier.model.game import Audience, Step
from verifier.model.snippets import Snippets, free_locals
from verifier.model.values import NONE, Value, collect


class Hideaway(NamedTuple):
    """Where a hidden value lies, and for each player whether they see it."""

    value: ir.Variable
    seen: ir.Variable


class Keeping:
    def __init__(self, player: ty.IntType) -> None:
        self.player = player
        self.variables: list[ir.Variable] = []
        self.audiences: list[Audience] = []
        self._bounds = BoundsByType()
        self._sources: dict[ir.Local, tuple[ir.Expr, bool]] = {}
        """What each local is bound to, and whether to one of its items."""
        self._types: dict[ir.Local, ty.Type] = {}
        self._hideaways: dict[ir.Local, Hideaway] = {}
        self._memories: dict[ir.Local, ir.Variable] = {}

    # ---- Types

    def learn(self, block: ir.Block, steps: Iterable[Step] = ()) -> None:
        """Notes where the locals of some statements and steps get their values."""
        for node in ir.walk(block):
            if isinstance(node, ir.Bind):
                self._sources.setdefault(node.local, (node.value, False))
            elif isinstance(node, ir.Loop):
                self._sources.setdefault(node.local, (node.source, True))
        for step in (*steps, *waiting.steps_in(block)):
            for each in step.parameters:
                self._sources.setdefault(each.local, (each.source, True))

    def type_of(self, local: ir.Local) -> ty.Type:
        if is_bounded(local.type):
            return local.type
        if local not in self._types:
            source, is_item = self._sources[local]
            whole = self.bounds_of(source)
            self._types[local] = _named_like(item_of(whole) if is_item else whole, local.type, self.player)
        return self._types[local]

    def bounds_of(self, expr: ir.Expr) -> ty.Type:
        if is_bounded(expr.type) and not isinstance(expr.type, ty.CollectionType):
            return expr.type
        for local in free_locals(expr):
            self._bounds.bind(local, self.type_of(local))
        return _named_like(self._bounds.of(expr), expr.type, self.player)

    # ---- States that the author has not declared

    def variable(self, name: str, span: Span, type_: ty.Type, secret: bool = False) -> ir.Variable:
        """It starts empty, false or `none`. If it is secret, nobody sees it, or how many items it has."""
        variable = self._add(name, span, (), type_, secret)
        if secret:
            nobody = Snippets(span).truth(False)
            self.audiences.append(Audience(variable, ir.Local("viewer", self.player), nobody, size_shows=False))
        return variable

    def for_each_player(self, name: str, span: Span, type_: ty.Type, secret: bool) -> ir.Variable:
        """If it is secret, each sees their own."""
        code, owner, viewer = Snippets(span), ir.Local("player", self.player), ir.Local("viewer", self.player)
        variable = self._add(name, span, (owner,), type_, secret)
        if secret:
            self.audiences.append(Audience(variable, viewer, code.test(ir.Op.EQUAL, code.get(owner), code.get(viewer))))
        return variable

    def hideaway(self, local: ir.Local, owner: str, span: Span) -> Hideaway:
        if local not in self._hideaways:
            code, viewer, type_ = Snippets(span), ir.Local("viewer", self.player), self.type_of(local)
            can_be_empty = isinstance(type_, ty.CollectionType) and not type_.exact
            value = self._add(f"{local.name} in {owner}", span, (), type_ if can_be_empty else ty.maybe(type_), True)
            seen = self.for_each_player(f"sees {value.name}", span, ty.BOOL, secret=True)
            self.audiences.append(Audience(value, viewer, code.read(seen, code.get(viewer))))
            self._hideaways[local] = Hideaway(value, seen)
        return self._hideaways[local]

    def memory(self, local: ir.Local, owner: str, span: Span) -> ir.Variable:
        """For a local of which nobody sees anything."""
        if local not in self._memories:
            self._memories[local] = self.variable(f"{local.name} in {owner}", span, local.type, secret=True)
        return self._memories[local]

    def _add(self, name: str, span: Span, indexes: tuple[ir.Local, ...], type_: ty.Type, secret: bool) -> ir.Variable:
        """Its name has a space in it, so no author's can be the same."""
        namesakes = sum(each.name.partition(" (")[0] == name for each in self.variables)
        keys = tuple((seat,) for seat in Snippets(span).everyone(self.player).value) if indexes else ((),)
        name = f"{name} ({namesakes + 1})" if namesakes else name
        variable = ir.Variable(name, span, indexes, type_, keys, (_blank(type_),) * len(keys), secret, internal=True)
        self.variables.append(variable)
        return variable


def _blank(type_: ty.Type) -> Value:
    return collect((), type_.kind) if isinstance(type_, ty.CollectionType) else False if type_ == ty.BOOL else NONE


def _named_like(bounded: ty.Type, written: ty.Type, player: ty.IntType) -> ty.Type:
    """Bounds go without the names of ranges, but a player must still be shown as one."""
    match bounded, ty.certain(written):
        case ty.MaybeType(inner=inner), _:
            return ty.MaybeType(_named_like(inner, written, player))
        case ty.CollectionType(item=item), ty.CollectionType(item=written_item):
            return replace(bounded, item=_named_like(item, written_item, player))
        case ty.IntType(), ty.IntType(name=name):
            return player if name == player.name and ty.within(bounded, player) else replace(bounded, name=name)
    return bounded

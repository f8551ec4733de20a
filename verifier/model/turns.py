"""The order of turns: whose turn it is, who comes next, and who is still in."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from verifier.errors import Code, Span, mistake
from verifier.model import effects, ir, shorthand
from verifier.model import types as ty
from verifier.model.names import Lazy
from verifier.model.scope import Scope, fit, type_error
from verifier.model.snippets import Snippets
from verifier.model.values import NONE
from verifier.syntax import tree as t

_NOBODY_LEFT = "the turn cannot go to anyone, as every player is skipped"
_ROUND_THE_TABLE = "[repeat(n, q = player, if leftwards then left_of(q) else right_of(q)) for n in 1..players]"
_ALONG_A_LIST = """
    let at = the(n for n in 1..size(order) if order[n] == player) in
    [order[(at - 1 + (if leftwards then n else -n)) % size(order) + 1] for n in 1..size(order)]
"""
"""Both list the players who come after `player`, ending with that player."""


class TurnOrder:
    """Without a `turns` line, it goes clockwise and skips nobody."""

    def __init__(self, scope: Scope, node: t.Turns | None) -> None:
        self._scope, self.node, self._player = scope, node, scope.names.player
        self._functions: dict[str, Lazy[ir.Function]] = {}

    # ---- State

    @cached_property
    def whose(self) -> ir.Variable:
        assert self.node
        return ir.Variable(self.node.name.text, self.node.span, (), self._player, ((),), (1,), False)

    @cached_property
    def reversed(self) -> ir.Variable | None:
        """Only a game in which the turns can be reversed has it, under any reading."""
        every = tuple(entry.node for entry in self._scope.names.outline.every if not entry.home) if self.node else ()
        if self.node and any(isinstance(node, t.ReverseTurns) for node in t.walk(every)):
            return ir.Variable("turns reversed", self.node.span, (), ty.BOOL, ((),), (False,), False)
        return None

    @property
    def variables(self) -> tuple[ir.Variable, ...]:
        return (self.whose, *filter(None, [self.reversed])) if self.node else ()

    def check(self) -> None:
        """Reports the mistakes in the `turns` line, even if nothing asks for the next player."""
        if self.node:
            self.after(Snippets(self.node.span).read(self.whose), self.node.span)

    # ---- Statements

    def passing(self, span: Span) -> ir.Statement:
        whose = Snippets(span).read(self._declared(span).whose)
        english = "the turn passes to the next player"
        return ir.Store(span, whose, self.after(whose, span), None, origin=ir.Origin({}, english, None))

    def reversing(self, span: Span) -> ir.Statement:
        variable, code = self._declared(span).reversed, Snippets(span)
        assert variable
        origin = ir.Origin({}, "the turns now go the other way", None)
        return ir.Store(span, code.read(variable), code.negation(code.read(variable)), None, origin=origin)

    def _declared(self, span: Span) -> TurnOrder:
        if self.node is None:
            hint = "Add the line `turns of player`. It declares the state `player`, whose turn it is."
            raise mistake(Code.MISSING, f"`{span.text}` needs to know whose turn it is", span, hint)
        return self

    # ---- Values

    def still_in(self, span: Span) -> ir.Expr:
        if not (self.node and self.node.condition):
            return Snippets(span).everyone(self._player)
        return self._call("still_in", span)

    def after(self, player: ir.Expr, span: Span, backwards: bool = False) -> ir.Expr:
        """The next player who is not skipped, or the one before. That can be the same player."""
        node, code = self.node, Snippets(span)
        if node and node.order:
            return self._formula(
                "[q for q in circle if q in still_in][1]",
                span,
                _NOBODY_LEFT,
                circle=self._circle(player, span, backwards),
            )
        leftwards = self._leftwards(span, backwards)

        def beside(seat: ir.Expr) -> ir.Expr:
            left, right = (ir.Apply(span, self._player, op, (seat,)) for op in (ir.Op.LEFT_OF, ir.Op.RIGHT_OF))
            if isinstance(leftwards, ir.Const):
                return left if leftwards.value else right
            return ir.If(span, self._player, leftwards, left, right)

        if not (node and node.condition):
            return beside(player)
        seat = ir.Local("seat", self._player)
        is_in = code.negation(self._call("skipped", span, code.get(seat)))
        found: ir.Expr = ir.Next(span, ty.maybe(self._player), seat, player, is_in)
        if not (isinstance(leftwards, ir.Const) and leftwards.value):
            onward = ir.If(span, self._player, is_in, code.get(seat), beside(code.get(seat)))
            last = ir.Repeat(
                span, self._player, code.const(len(code.everyone(self._player).value) - 1), seat, beside(player), onward
            )
            found = ir.Let(
                span,
                found.type,
                seat,
                last,
                ir.If(span, found.type, is_in, code.get(seat), code.const(NONE, found.type)),
            )
        return replace(
            fit(found, self._player), origin=ir.Origin({"player": player}, "the player after {player}", _NOBODY_LEFT)
        )

    def others(self, player: ir.Expr, span: Span) -> ir.Expr:
        return self._call("others", span, player)

    def everyone_from(self, player: ir.Expr, span: Span) -> ir.Expr:
        return self._call("everyone_from", span, player)

    def _leftwards(self, span: Span, backwards: bool) -> ir.Expr:
        code, at_first = Snippets(span), bool(self.node and self.node.anticlockwise) == backwards
        if self.reversed is None:
            return code.truth(at_first)
        return code.negation(code.read(self.reversed)) if at_first else code.read(self.reversed)

    def _circle(self, player: ir.Expr, span: Span, backwards: bool = False) -> ir.Expr:
        arguments = {"player": player, "leftwards": self._leftwards(span, backwards)}
        if not (self.node and self.node.order):
            return shorthand.expand(self._scope, span, _ROUND_THE_TABLE, arguments)
        circle = shorthand.expand(
            self._scope, span, " ".join(_ALONG_A_LIST.split()), arguments | {"order": self._call("order", span)}
        )
        error = f"`{self.node.order.span.text}` must hold the player whose turn it is, and only once"
        return replace(circle, origin=ir.Origin({}, "the order of turns", error))

    def _formula(self, formula: str, span: Span, error: str | None = None, **arguments: ir.Expr) -> ir.Expr:
        expr = shorthand.expand(self._scope, span, formula, arguments | {"still_in": self.still_in(span)})
        return replace(expr, origin=ir.Origin({}, "the next player", error)) if error else expr

    # ---- Each of these is one function, which the back ends can make a table of

    def _call(self, name: str, span: Span, *arguments: ir.Expr) -> ir.Expr:
        at = self.node.span if self.node else span
        lazy = self._functions.setdefault(name, Lazy(t.Name(at, "turns"), lambda: self._function(name, at)))
        function = lazy.get(span)
        return ir.Call(span, function.body.type, function, arguments)

    def _function(self, name: str, span: Span) -> ir.Function:
        node, scope, code = self.node, self._scope, Snippets(span)
        player = ir.Local("player", self._player)
        parameters: tuple[ir.Local, ...] = (player,)
        if name == "skipped":
            assert node and node.skipped and node.condition
            parameters = (scope.declare(node.skipped, self._player),)
            body = scope.having(*parameters).condition(node.condition)
        elif name == "order":
            assert node and node.order
            parameters, body = (), scope.certain(node.order, ty.CollectionType("list", self._player))
            if not (
                isinstance(body.type, ty.CollectionType)
                and body.type.kind == "list"
                and ty.join(body.type.item, self._player)
            ):
                raise type_error(
                    body, "a list of players", "Write a `list of Player`, such as `[1, 3, 2]` or a `state`."
                )
            body = fit(body, ty.CollectionType("list", self._player))
        elif name == "still_in":
            is_in = code.negation(self._call("skipped", span, code.get(player)))
            parameters, body = (), code.those("set", player, code.everyone(self._player), is_in)
        else:
            others = "[q for q in circle if q != player and q in still_in]"
            formula = others if name == "others" else f"[q for q in [player] if q in still_in] + {others}"
            body = self._formula(formula, span, player=code.get(player), circle=self._circle(code.get(player), span))
        function = ir.Function(name, span, parameters, body, effects.reads(body), ir.Notes())
        scope.names.code_sizes.add(function)
        return function


def of(scope: Scope) -> TurnOrder:
    """A built-in's own formula has no game, and so goes clockwise."""
    return scope.names.turns or TurnOrder(scope, None)

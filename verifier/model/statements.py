"""Typing statements. Nothing may follow a `go`, `resume` or `end`, and the order of a loop's rounds must not matter."""

from __future__ import annotations

import itertools
from dataclasses import replace
from functools import partial
from typing import assert_never

from verifier.errors import Code, Problem, RulesError, Span, mistake
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.expressions import index_values, place_parts
from verifier.model.operators import add_or_subtract, items_for
from verifier.model.scope import Scope, fit, type_error
from verifier.syntax import tree as t


def block(scope: Scope, nodes: tuple[t.Statement, ...]) -> ir.Block:
    ways_out: list[ir.Node] = []

    def read(inner: Scope, node: t.Statement) -> list[ir.Statement]:
        for way_out in ways_out[:1]:
            hint = "Move this before it. If it is meant only for the other case, put it under an `else:`."
            message = f"nothing may follow `{way_out.span.text}`"
            scope.names.problems.append(Problem(Code.MISPLACED, message, node.span, hint, (way_out.span,)))
        statement = _statement(inner, node)
        if found := first_exit(statement):
            ways_out.append(found)
        return [statement]

    return scope.block(nodes, read)


def extended(scope: Scope, extensions: tuple[t.Extension, ...], body: tuple[t.Statement, ...]) -> ir.Block:
    """The body of a step or action, after whatever readings put at its head."""
    heads = [(extension, block(scope, extension.body)) for extension in extensions]
    scope.names.tried(heads, _check_heads)
    return (*itertools.chain(*(head for _, head in heads)), *block(scope, body))


def _check_heads(heads: list[tuple[t.Extension, ir.Block]]) -> None:
    for _, head in heads:
        check_no_exit(
            head, "what a reading puts at the head of a step", "To change where play goes, `replace` the step."
        )
    for (first, a), (second, b) in itertools.combinations(heads, 2):
        if clash := effects.clash(effects.accesses(a), effects.accesses(b)):
            message = f"`{first.reading}` and `{second.reading}` both extend this, and their order would matter"
            hint = f"Both touch `{clash[0].variable.name}`. Put the statements into one reading."
            raise mistake(Code.ORDER, message, second.span, hint, first.span)


def first_exit(root: object) -> ir.Node | None:
    """A statement in there after which play has gone elsewhere."""
    for node in ir.walk(root):
        if isinstance(node, ir.Exit) or (isinstance(node, ir.Do) and node.action.leaves):
            return node
    return None


def check_no_exit(body: ir.Block, place: str, hint: str) -> None:
    if way_out := first_exit(body):
        raise mistake(Code.MISPLACED, f"`{way_out.span.text}` cannot stand in {place}", way_out.span, hint)


def target(scope: Scope, node: t.Apply) -> ir.Target:
    phase = scope.names.phase(node.name)
    return ir.Target(node.span, phase, scope.arguments(node, phase.parameters, phase.span))


def _statement(scope: Scope, node: t.Statement) -> ir.Statement:
    match node:
        case t.Assign():
            return _assign(scope, node)
        case t.Reset():
            variable, _, indexes = place_parts(scope, node.place)
            if variable is None or len(indexes) > len(variable.indexes):
                raise _not_a_place(scope.infer(node.place))
            return ir.Reset(node.span, variable, index_values(scope, variable, indexes))
        case t.Let():
            return ir.Bind(node.span, *scope.let(node))
        case t.If():
            then, otherwise = block(scope, node.then), block(scope, node.otherwise)
            return ir.Branch(node.span, scope.condition(node.condition), then, otherwise)
        case t.For():
            return _loop(scope, node)
        case t.Do():
            action = scope.names.action(node.action.name)
            return ir.Do(node.span, action, scope.arguments(node.action, action.parameters, action.span))
        case t.Go():
            targets = scope.names.all([call for call in (node.target, node.then) if call], partial(target, scope))
            return ir.Go(node.span, targets[0], targets[1] if node.then else None)
        case t.Resume():
            return ir.Resume(node.span)
        case t.End():
            players = ty.CollectionType("set", scope.names.player)
            if node.winners and node.shared:
                return ir.End(node.span, scope.expect(node.winners, players, "the winners"), True)
            word = node.winners.text if isinstance(node.winners, t.Name) else None
            if node.winners and word in ("none", "nobody") and word not in (*scope.locals, *scope.names.values):
                raise mistake(Code.TYPE, "a winner must be a player", node.winners.span, "Write `end with no winner`.")
            winner = (scope.expect(node.winners, scope.names.player, "the winner"),) if node.winners else ()
            return ir.End(node.span, ir.Apply(node.span, players, ir.Op.COLLECT, winner), False)
    assert_never(node)


def _loop(scope: Scope, node: t.For) -> ir.Loop:
    local, source = scope.loop(node)
    inner = scope.having(local)
    if node.condition:
        clauses = (ir.Over(node.span, local, source), inner.condition(node.condition))
        item = ir.Get(node.span, local.type, local)
        source = ir.Fold(node.span, ty.CollectionType("list", local.type), "collect", clauses, item)
    body = block(inner, node.body)
    check_no_exit(body, "a `for`", "Put it after the loop, or write a `rule` with a parameter instead.")
    scope.names.code_sizes.check(body, node.span.text, node.span)
    outer = [known for known in scope.locals.values() if isinstance(known, ir.Local)]
    touched = [] if node.in_order else effects.accesses(body, local, outer)
    if clash := effects.clash(touched, touched):
        name = clash[0].variable.name
        message = f"the order of this loop's rounds could matter: one changes `{name}` where another uses it"
        hint = f"Index `{name}` by `{local.name}`, or only add to it."
        hint += f" If the order is meant, write `{node.span.text} in order`."
        raise mistake(Code.ORDER, message, node.span, hint, *dict.fromkeys(access.span for access in clash))
    return ir.Loop(node.span, local, source, body)


def _assign(scope: Scope, node: t.Assign) -> ir.Store:
    place = scope.infer(node.place)
    _written(place)
    if node.op == "=":
        return store(node.span, place, scope.infer(node.value, place.type))
    old = fit(place, ty.certain(place.type), f"`{node.place.span.text}`")
    if node.op == "under":
        if not (isinstance(old.type, ty.CollectionType) and old.type.kind == "pile"):
            raise type_error(old, "a pile", "Only a `pile` has an underside. To add to anything else, write `+=`.")
        items, item_type = items_for(scope, old.type, node.value, in_order=True)
        pile = ty.CollectionType("pile", item_type)
        return store(node.span, place, ir.Apply(node.span, pile, ir.Op.UNDER, (old, items)))
    value = add_or_subtract(scope, node.span, old, node.op[0], node.value)
    written = store(node.span, place, value)
    appends = node.op == "+=" and isinstance(old.type, ty.CollectionType) and old.type.kind == "list"
    return replace(written, change=node.op) if written.place is place and not appends else written


def _written(place: ir.Expr) -> ir.Read:
    """The place in the state of which this is a part."""
    match place:
        case ir.Read():
            return place
        case ir.Check(value=whole) | ir.Apply(op=ir.Op.FIELD | ir.Op.ITEM, operands=(whole, _)):
            return _written(whole)
    raise _not_a_place(place)


def _not_a_place(expr: ir.Expr) -> RulesError:
    hint = "Only a `state` or a `secret` can."
    if isinstance(expr, ir.Get):
        hint += " For a `let`, write another. To give a phase's argument a new value, `go` to the phase again."
    return mistake(Code.TYPE, f"`{expr.span.text}` cannot be changed", expr.span, hint)


def store(span: Span, place: ir.Expr, value: ir.Expr) -> ir.Store:
    """Writing a field or a list's item writes the whole, with that part changed."""
    if isinstance(place, ir.Check):
        return store(span, place.value, value)
    value = fit(value, place.type, f"`{place.span.text}`")
    if isinstance(place, ir.Apply):
        whole, position = place.operands
        op = ir.Op.WITH_FIELD if place.op is ir.Op.FIELD else ir.Op.WITH_ITEM
        return store(span, whole, ir.Apply(span, whole.type, op, (whole, position, value)))
    return ir.Store(span, _written(place), value, None)

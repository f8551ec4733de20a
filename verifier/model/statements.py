"""Typing statements. Nothing may follow a `go`, `resume` or `end`, and the order of a loop's rounds must not matter.

In a body that waits, a way out that is only sometimes taken may have statements after it.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import assert_never

from verifier.errors import Code, Problem, RulesError, Span, mistake
from verifier.model import (
    choices,
    components,
    dice,
    drawing,
    effects,
    givens,
    ir,
    procedures,
    putting,
    scoring,
    teams,
    turns,
    waiting,
)
from verifier.model import types as ty
from verifier.model.boards import growing, history
from verifier.model.expressions import index_values, place_parts
from verifier.model.operators import add_or_subtract, items_for
from verifier.model.scope import Scope, fit, type_error
from verifier.model.snippets import Snippets
from verifier.model.typeexprs import read_type
from verifier.syntax import tree as t

ROUND = "round_number"
"""The local of a `repeat`, which the author cannot use."""


def block(scope: Scope, nodes: tuple[t.Statement, ...]) -> ir.Block:
    return scope.block(nodes, lambda inner, node: [_statement(inner, node)])


def body(scope: Scope, nodes: tuple[t.Statement, ...], waits: bool = False) -> ir.Block:
    """A whole body. If it `waits`, it is part of a larger one that does."""
    found = block(scope, nodes)
    scope.names.problems += _after_exits(found, waits or bool(scope.procedure or waiting.first_wait(found)))
    return found


def _after_exits(lines: ir.Block, waits: bool) -> Iterator[Problem]:
    way_out = None
    for line in lines:
        if way_out:
            hint = "Move this before it. If it is meant only for the other case, put it under an `else:`."
            message = f"nothing may follow `{way_out.span.text}`"
            yield Problem(Code.MISPLACED, message, line.span, hint, (way_out.span,))
        if isinstance(line, ir.Branch) and not line.origin:
            yield from (problem for side in (line.then, line.otherwise) for problem in _after_exits(side, waits))
        elif isinstance(line, ir.Loop | waiting.While):
            yield from _after_exits(line.body, waits)
        if not waits:
            way_out = way_out or first_exit(line)
        elif isinstance(line, ir.Exit | waiting.Return) or (line.origin and first_exit(line)):
            way_out = way_out or line


def extended(
    scope: Scope, extensions: tuple[t.Extension, ...], nodes: tuple[t.Statement, ...], waits: bool = False
) -> ir.Block:
    """The body of a step or action, after whatever readings put at its head."""
    heads = [(extension, body(scope, extension.body, waits)) for extension in extensions]
    scope.names.tried(heads, _check_heads)
    return (*itertools.chain(*(head for _, head in heads)), *body(scope, nodes, waits))


def _check_heads(heads: list[tuple[t.Extension, ir.Block]]) -> None:
    for _, head in heads:
        check_no_exit(
            head, "what a reading puts at the head of a step", "To change where play goes, `replace` the step."
        )
    for (first, a), (second, b) in itertools.combinations(heads, 2):
        message = f"`{first.reading}` and `{second.reading}` both extend this, and their order would matter"
        if waits := waiting.first_wait((a, b)):
            hint = f"`{waits.span.text}` can wait. Put the statements into one reading."
            raise mistake(Code.ORDER, message, second.span, hint, first.span)
        if clash := effects.clash(effects.accesses(a), effects.accesses(b)):
            hint = f"Both touch `{clash[0].variable.name}`. Put the statements into one reading."
            raise mistake(Code.ORDER, message, second.span, hint, first.span)


def first_exit(root: object) -> ir.Node | None:
    """A statement in there after which play has gone elsewhere."""
    for node in ir.walk(root):
        if isinstance(node, ir.Exit) or (isinstance(node, ir.Do) and node.action.leaves):
            return node
    return None


def check_no_exit(lines: ir.Block, place: str, hint: str) -> None:
    if way_out := first_exit(lines):
        raise mistake(Code.MISPLACED, f"`{way_out.span.text}` cannot stand in {place}", way_out.span, hint)


def check_no_wait(lines: ir.Block, place: str, hint: str) -> None:
    if found := waiting.first_wait(lines):
        raise mistake(
            Code.MISPLACED, f"`{found.span.text}` cannot stand in {place}, which happens at once", found.span, hint
        )


def target(scope: Scope, node: t.Apply) -> ir.Target:
    phase = scope.names.phase(node.name)
    return ir.Target(node.span, phase, scope.arguments(node, phase.parameters, phase.span))


def _statement(scope: Scope, node: t.Statement) -> ir.Statement:
    match node:
        case t.Assign():
            return _assign(scope, node)
        case t.Put() if putting.only_adds(scope, node):
            return _assign(scope, t.Assign(node.span, node.target, "under", node.things))
        case t.Put():
            return putting.put(scope, node)
        case t.Shuffle():
            return putting.shuffle(scope, node)
        case t.Draw():
            return drawing.draw(scope, node)
        case t.Deal():
            return drawing.deal(scope, node)
        case t.Fill():
            return drawing.fill(scope, node)
        case t.Look():
            return drawing.look(scope, node)
        case t.Roll():
            return dice.roll(scope, node)
        case t.Reset():
            variable, _, indexes = place_parts(scope, node.place)
            if variable is None or len(indexes) > len(variable.indexes):
                raise _not_a_place(scope.infer(node.place))
            whole = ir.Read(node.place.span, variable.type, variable, ())
            components.check_may_change(scope, whole, f"`put {node.place.span.text} into ...`")
            return ir.Reset(node.span, variable, index_values(scope, variable, indexes))
        case t.Let():
            return _let(scope, node)
        case t.If():
            then, otherwise = block(scope, node.then), block(scope, node.otherwise)
            return ir.Branch(node.span, procedures.condition(scope, node.condition), then, otherwise)
        case t.For():
            return _loop(scope, node)
        case t.Do():
            return procedures.do(scope, node)
        case t.Go():
            targets = scope.names.all([call for call in (node.target, node.then) if call], partial(target, scope))
            return ir.Go(node.span, targets[0], targets[1] if node.then else None)
        case t.Resume():
            return ir.Resume(node.span)
        case t.End():
            return _end(scope, node)
        case t.EndRanked():
            return scoring.end(scope, node)
        case t.ShortChoice():
            return choices.short(scope, node)
        case t.Choice():
            return choices.block(scope, node)
        case t.While():
            rounds = block(scope, node.body)
            return waiting.While(node.span, procedures.condition(scope, node.condition), rounds)
        case t.Repeat():
            return _repeat(scope, node)
        case t.Return():
            return procedures.return_(scope, node)
        case t.Remember():
            return history.remember(scope, node)
        case t.PassTurn():
            return turns.of(scope).passing(node.span)
        case t.ReverseTurns():
            return turns.of(scope).reversing(node.span)
    assert_never(node)


def _let(scope: Scope, node: t.Let) -> ir.Bind:
    if node.type is None:
        value = procedures.value(scope, node.value)
        return ir.Bind(node.span, scope.bind(node.name, value.type, value), value)
    type_ = read_type(scope, node.type)
    value = fit(procedures.value(scope, node.value, type_), type_, f"`{node.name.text}`")
    return ir.Bind(node.span, scope.declare(node.name, type_, changes=True), value)


def _end(scope: Scope, node: t.End) -> ir.End:
    player = scope.names.player
    players = ty.CollectionType("set", player)
    if node.winners is None:
        return ir.End(node.span, ir.Apply(node.span, players, ir.Op.COLLECT, ()), False)
    if node.shared:
        return ir.End(node.span, scope.expect(node.winners, players, "the winners"), True)
    word = node.winners.text if isinstance(node.winners, t.Name) else None
    if word in ("none", "nobody") and word not in (*scope.locals, *scope.names.values):
        raise mistake(Code.TYPE, "a winner must be a player", node.winners.span, "Write `end with no winner`.")
    team = teams.team_type(scope)
    winner = scope.infer(node.winners, team or player)
    if team and ty.join(winner.type, team):
        own = fit(winner, team, "the winner")
        origin = ir.Origin({"team": own}, "the team {team}", None)
        return ir.End(node.span, replace(teams.members(scope, node.winners.span, own), origin=origin), True)
    return ir.End(node.span, ir.Apply(node.span, players, ir.Op.COLLECT, (fit(winner, player, "the winner"),)), False)


def _repeat(scope: Scope, node: t.Repeat) -> ir.Loop:
    code, rounds = Snippets(node.span), block(scope, node.body)
    if not (scope.procedure or waiting.first_wait(rounds)):
        check_no_exit(rounds, "a `repeat`", "Put it after the loop.")
    numbers = code.range(code.const(1), scope.number(node.times))
    return ir.Loop(node.span, ir.Local(ROUND, ty.INT), numbers, rounds)


def _loop(scope: Scope, node: t.For) -> ir.Loop:
    local, source = scope.loop(node)
    inner = scope.having(local)
    is_range = isinstance(source, ir.Apply) and source.op is ir.Op.RANGE
    has_order = node.in_order or is_range or (isinstance(source.type, ty.CollectionType) and source.type.kind == "list")
    if node.condition:
        clauses = (ir.Over(node.span, local, source), inner.condition(node.condition))
        item = ir.Get(node.span, local.type, local)
        source = ir.Fold(node.span, ty.CollectionType("list", local.type), "collect", clauses, item)
    rounds = block(inner, node.body)
    scope.names.code_sizes.check(rounds, node.span.text, node.span)
    if cause := waiting.first_wait(rounds) or (first_exit(rounds) if scope.procedure else None):
        if not has_order:
            message = f"the order of this loop's rounds could matter, because of `{cause.span.text}`"
            hint = f"Write `{node.span.text} in order` for the lowest first, or go through a list such as `others(p)`."
            raise mistake(Code.ORDER, message, node.span, hint, cause.span)
        return ir.Loop(node.span, local, source, rounds)
    check_no_exit(rounds, "a `for`", "Put it after the loop, or write a `rule` with a parameter instead.")
    outer = [known for known in scope.locals.values() if isinstance(known, ir.Local)]
    touched = [] if node.in_order else effects.accesses(rounds, local, outer)
    if clash := effects.clash(touched, touched):
        name = clash[0].variable.name
        message = f"the order of this loop's rounds could matter: one changes `{name}` where another uses it"
        hint = f"Index `{name}` by `{local.name}`, or only add to it."
        hint += f" If the order is meant, write `{node.span.text} in order`."
        raise mistake(Code.ORDER, message, node.span, hint, *dict.fromkeys(access.span for access in clash))
    return ir.Loop(node.span, local, source, rounds)


def _assign(scope: Scope, node: t.Assign) -> ir.Statement:
    place = scope.infer(node.place)
    whole = _written(place)
    if not scope.observing and isinstance(whole, ir.Read):
        own, things = whole.span.text, node.value.span.text
        verb = f"put {things} from {own} into ..." if node.op == "-=" else f"put {things} from ... into {own}"
        components.check_may_change(scope, whole, f"`{verb}`")
    change = _change(scope, node, place)
    return givens.with_pieces(scope, change) if isinstance(change, ir.Store) else change


def _change(scope: Scope, node: t.Assign, place: ir.Expr) -> ir.Statement:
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
    return (
        replace(written, change=node.op)
        if isinstance(written, ir.Store) and written.place is place and not appends
        else written
    )


def _written(place: ir.Expr) -> ir.Read | ir.Get:
    """The place in the state, or the `let` with a type, of which this is a part."""
    match place:
        case ir.Node(origin=growing.TileAt(tiles=tiles)):
            return tiles
        case ir.Read() | ir.Get(local=ir.Local(changes=True)):
            return place
        case ir.Check(value=whole) | ir.Apply(op=ir.Op.FIELD | ir.Op.ITEM, operands=(whole, _)):
            return _written(whole)
    raise _not_a_place(place)


def _not_a_place(expr: ir.Expr) -> RulesError:
    hint = "Only a `state` or a `secret` can."
    if isinstance(expr, ir.Get):
        hint += " So can a `let` with a type, in a step or a procedure: `let total: 0..9 = 0`."
        hint += " To give a phase's argument a new value, `go` to the phase again."
    return mistake(Code.TYPE, f"`{expr.span.text}` cannot be changed", expr.span, hint)


def store(span: Span, place: ir.Expr, value: ir.Expr) -> ir.Store | waiting.Change:
    """Writing a field or a list's item writes the whole, with that part changed."""
    if isinstance(place, ir.Check):
        return store(span, place.value, value)
    value = fit(value, place.type, f"`{place.span.text}`")
    if isinstance(place.origin, growing.TileAt):
        return growing.store(span, place.origin, value)
    if isinstance(place, ir.Apply):
        whole, position = place.operands
        op = ir.Op.WITH_FIELD if place.op is ir.Op.FIELD else ir.Op.WITH_ITEM
        return store(span, whole, ir.Apply(span, whole.type, op, (whole, position, value)))
    whole = _written(place)
    return (
        ir.Store(span, whole, value, None) if isinstance(whole, ir.Read) else waiting.Change(span, whole.local, value)
    )

"""Typing one step, as it applies in one phase."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from verifier import limits
from verifier.errors import Code, RulesError, mistake
from verifier.model import components, effects, ir, secrecy, sentences, statements, turns, waiting
from verifier.model import types as ty
from verifier.model.code_size import known_length
from verifier.model.game import Parameter, Step, StepKind
from verifier.model.names import distinct
from verifier.model.outline import N
from verifier.model.scope import Scope, convert, list_of, type_error
from verifier.model.typeexprs import named_type, read_type, values_of
from verifier.syntax import tree as t

R = TypeVar("R")


def read_step(
    scope: Scope, node: t.Step, label: str, phase: ir.PhaseHead | None = None, mover: ir.Expr | None = None
) -> Step:
    """`scope` has those of the phase's arguments that the step sees. A part with a mistake is noted and left out.

    A step in a body, or for an event, has no `phase` yet. `mover` makes it, if it is a move and names nobody.
    """
    names, order = scope.names, turns.of(scope)
    if mover is None and order.node:
        mover = ir.Read(order.node.name.span, names.player, order.whose, ())
    names.tried(node, partial(_check_head, has_mover=mover is not None))
    names.tried(node, partial(_check_names, scope, phase=phase))
    is_inner, phase = phase is None, phase or waiting.place(scope, node.span)
    by_default = mover if node.kind in ("move", "must move") and not node.each else None

    each = scope.declare(node.each, names.player) if node.each else None
    scope = scope.having(each) if each else scope
    parameters: list[Parameter] = []
    draws: list[ir.Store] = []
    for written in node.parameters:
        parameters.append(_parameter_of_step(scope, written, phase, draws))
        scope = scope.having(parameters[-1].local)

    body = statements.extended(scope, node.extensions, node.body, waits=is_inner)
    step = Step(
        name=node.name.text,
        label=label,
        span=node.span,
        kind=StepKind(node.kind),
        phase=phase,
        parameters=tuple(parameters),
        by=names.tried(node.by, scope.mover) if node.by else by_default,
        each=each,
        when=_condition(scope, node, phase),
        weight=names.tried(node.weight, scope.number),
        seen_by=names.tried(node.seen_by, partial(secrecy.players_in, scope)),
        once=node.once,
        otherwise=node.otherwise,
        body=(*_as_offered(draws), *body),
        notes=sentences.notes(scope, node.notes),
    )
    with names.attempt():
        if math.prod(known_length(parameter.source) for parameter in parameters) > limits.VALUES:
            hint = f"A step has at most {limits.VALUES:,} instances. Split it into steps that follow each other."
            raise mistake(Code.LIMIT, f"`{node.name.text}` can happen in too many ways", node.span, hint)
        if each:
            hint = "Play goes on where the phase's `then` says, once all have picked."
            statements.check_no_exit(body, "a move `by each`", hint)
            statements.check_no_wait(body, "a move `by each`", hint)
        names.code_sizes.check((step.head, step.seen_by, body), step.name, node.span)
        # A body that waits is checked piece by piece, once it has been lowered.
        secrecy.check_nothing_shows(replace(step, body=tuple(draws)) if waiting.is_pending(body) else step, draws)
    return step


def check_order_of_picks(steps: Iterable[Step]) -> None:
    """Of moves `by each`."""
    touched = [access for step in steps if step.each for access in effects.accesses(step.body, step.each)]
    if clash := effects.clash(touched, touched):
        name = clash[0].variable.name
        message = f"the order of the players' moves could matter: one changes `{name}` where another uses it"
        hint = "Let each move write only its own player's place, or only add. Settle the rest in the next phase."
        raise mistake(Code.ORDER, message, clash[0].span, hint, *{clash[1].span} - {clash[0].span})


def _check_names(scope: Scope, node: t.Step, phase: ir.PhaseHead | None) -> None:
    own = [*([node.each] if node.each else []), *(parameter.name for parameter in node.parameters)]
    distinct(own)
    for name in own:
        if phase and name.text in scope.locals:
            message = f"the phase `{phase.name}` already has an argument `{name.text}`"
            raise mistake(Code.DUPLICATE, message, name.span, "Give this one another name.", phase.span)


def _check_head(node: t.Step, has_mover: bool) -> None:
    def misplaced(message: str, at: t.Node, hint: str) -> RulesError:
        return mistake(Code.MISPLACED, message, at.span, hint)

    player = node.by or node.each
    if node.kind in ("move", "must move") and not (player or has_mover):
        hint = f"Add `by` and the player: `{node.kind} {node.name.text} by turn`. If nobody chooses, make it a `rule`."
        hint += " With a line `turns of player`, a move without `by` is made by whoever's turn it is."
        raise mistake(Code.MISSING, "nobody is named to make this move", node.span, hint)
    if node.kind in ("chance", "rule") and player:
        hint = "Remove the `by`, or make it a `move` or `must move`."
        raise misplaced(f"no player chooses a `{node.kind}`", player, hint)
    if node.kind == "must move" and node.each:
        hint = "Write `move`: everyone who has one must pick one."
        raise misplaced("a `must move` cannot be `by each`", node.each, hint)
    if node.once and node.seen_by and node.parameters and node.kind != "rule" and not node.each:
        # What `once` remembers counts as seen by all, so a leak of these arguments would be missed.
        hint = "Keep what has been used in a `secret` set, and test that in the `when`."
        raise misplaced("a step that hides its arguments cannot be `once`", node.seen_by, hint)
    if node.kind != "chance":
        if node.weight:
            raise misplaced("only `chance` has a weight", node.weight, "Remove it, or make this step a `chance`.")
        for drawn in (parameter for parameter in node.parameters if parameter.how == "from"):
            raise misplaced("only `chance` can draw", drawn, "To choose an item write `in`, and take it out with `-=`.")


def _read_once(scope: Scope, phase: ir.PhaseHead, nodes: Sequence[N], read: Callable[[Scope, N], R]) -> list[R]:
    """Each node as it was read before in this phase and with the very same locals, or else anew.

    One with a mistake is noted and left out.
    """
    known: dict[N, R] = scope.names.parts_of_steps.setdefault((phase, *scope.locals.values()), {})
    known.update(scope.names.each([node for node in nodes if node not in known], lambda n: (n, read(scope, n))))
    return [known[node] for node in nodes if node in known]


def _condition(scope: Scope, node: t.Step, phase: ir.PhaseHead) -> ir.Expr | None:
    parts = scope.names.each([node.when] if node.when else [], scope.condition)
    added = tuple(_read_once(scope, phase, node.narrowings, Scope.condition))
    if added:
        parts.append(added[0] if len(added) == 1 else ir.Logic(added[0].span, ty.BOOL, "every", added))
    if len(parts) > 1:
        return ir.Logic(parts[0].span, ty.BOOL, "and", tuple(parts))
    return parts[0] if parts else None


def _parameter_of_step(scope: Scope, node: t.Parameter, phase: ir.PhaseHead, draws: list[ir.Store]) -> Parameter:
    if node.how == "from":
        found = scope.names.each([node], partial(_draw, scope, draws=draws))
    else:
        found = _read_once(scope, phase, [node], parameter)
    nothing = ir.Const(node.span, ty.CollectionType("set", ty.NOTHING), ())
    return found[0] if found else Parameter(scope.declare(node.name, None), nothing)


def parameter(scope: Scope, node: t.Parameter) -> Parameter:
    """One that ranges over a type or a collection. A range or `2 of ...` may depend on the position."""
    written = node.source
    if node.how == "in" or isinstance(written, t.Range | t.Choose):
        assert isinstance(written, t.Expr)
        source, collection = scope.collection(written)
        item = collection.item
        if isinstance(written, t.Range) and (bounds := _fixed_bounds(source)):
            item = ty.IntType(bounds)
        return Parameter(scope.bind(node.name, item, source, is_item=True), source)
    if isinstance(written, t.Name) and not named_type(scope, written) and written.text in scope.names.values:
        hint = f"To choose one of its items, write `{node.name.text} in {written.text}`."
        raise mistake(Code.TYPE, f"`{written.text}` is not a type", written.span, hint)
    item = read_type(scope, written)
    every = ir.Const(written.span, ty.CollectionType("set", item), values_of(scope, item, written.span))
    return Parameter(scope.declare(node.name, item), every)


def _fixed_bounds(source: ir.Expr) -> tuple[int, int] | None:
    match source:
        case ir.Apply(operands=(ir.Const(value=low), ir.Const(value=high))) if low <= high:
            return low, high
    return None


def _as_offered(draws: Sequence[ir.Store]) -> ir.Block:
    """Each item leaves the place from which it was offered, also if an earlier one has changed what an index reads."""
    binds: list[ir.Statement] = []
    stores: list[ir.Store] = []
    for draw in draws:
        changed, indexes = {each.place.variable for each in stores}, list(draw.place.indexes)
        for at, index in enumerate(indexes):
            if not changed.isdisjoint(effects.reads(index)):
                binds.append(ir.Bind(index.span, local := ir.Local("index", index.type), index))
                indexes[at] = ir.Get(index.span, index.type, local)
        assert isinstance(draw.value, ir.Apply)
        place = replace(draw.place, indexes=tuple(indexes))
        stores.append(replace(draw, place=place, value=replace(draw.value, operands=(place, draw.value.operands[1]))))
    return (*binds, *stores) if binds else tuple(draws)


def _draw(scope: Scope, node: t.Parameter, draws: list[ir.Store]) -> Parameter:
    """`c from deck`. Adds the statement that takes the card out to `draws`."""
    assert isinstance(node.source, t.Expr)
    place = scope.infer(node.source)
    if not (isinstance(place, ir.Read) and isinstance(place.type, ty.CollectionType) and place.type.kind != "list"):
        raise type_error(place, "a state that is a pile, a bag or a set", "To pick without taking out, write `in`.")
    components.check_may_change(scope, place, f"`draw from {place.span.text} to ... as {node.name.text}`")
    if place.type.exact:
        raise type_error(place, "a collection that can shrink")
    local = scope.declare(node.name, place.type.item)
    rest = place.type

    def without(whole: ir.Expr, drawn: ir.Expr) -> ir.Expr:
        return ir.Apply(node.span, rest, ir.Op.MINUS, (whole, drawn))

    left: ir.Expr = place
    for earlier in (draw for draw in draws if draw.place.variable is place.variable):
        if earlier.place.span.text != place.span.text:
            hint = "They might be the same pile. Draw from each in a step of its own."
            raise mistake(Code.MISPLACED, f"one step cannot draw from two of `{place.variable.name}`", node.span, hint)
        assert isinstance(earlier.value, ir.Apply)
        left = without(left, earlier.value.operands[1])
    card = list_of(ir.Get(node.span, local.type, local), node.span)
    draws.append(ir.Store(node.span, place, without(place, card), "-="))
    if place.type.kind == "pile":
        return Parameter(local, ir.Apply(node.source.span, ty.CollectionType("bag", local.type), ir.Op.TOP, (left,)))
    return Parameter(local, convert(left, "bag"))

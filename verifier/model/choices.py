"""Typing `choose` and `chance` as statements."""

from __future__ import annotations

from dataclasses import replace

from verifier.errors import Code, RulesError, mistake
from verifier.model import effects, ir, sentences, statements, steps, waiting
from verifier.model.game import Parameter, Step, StepKind
from verifier.model.names import distinct
from verifier.model.scope import Scope, convert, fit, type_error
from verifier.model.snippets import Snippets, renamed
from verifier.model.types import CollectionType, join
from verifier.model.values import collect
from verifier.syntax import tree as t

PASS, FIRST = "pass", "first"
"""The steps of a `choose by any`, as plays name them."""


def short(scope: Scope, node: t.ShortChoice) -> ir.Statement:
    written = scope.names.outline.in_force(node.step)
    if written is None:
        hint = "What follows needs its parameters. `replace` the step, or the procedure that holds it."
        raise mistake(Code.READING, "a reading has removed this step", node.span, hint)
    step = _step(scope, written, None)
    return waiting.wait(node.span, [step], binds=(parameter.local for parameter in step.parameters))


def block(scope: Scope, node: t.Choice) -> ir.Statement:
    names, several = scope.names, node.several
    if not any(isinstance(item, t.Step) for item in node.items):
        hint = "Indent the ways to go under it, each as a step: `move pass:`."
        raise mistake(Code.MISSING, "there is nothing to choose from", node.span, hint)
    written = [step for item in node.items if isinstance(item, t.Step) and (step := names.outline.in_force(item))]
    with names.attempt():
        distinct([step.name for step in written])
    with names.attempt():
        _check_steps(node, written)
    otherwise = None if node.otherwise is None else statements.body(scope, node.otherwise, waits=True)
    if several is None:
        mover = (names.tried(node.by, scope.mover) or ir.Const(node.span, names.player, 1)) if node.by else None
        own = [_step(scope, step, mover) for step in written]
        return waiting.wait(node.span, own, otherwise, notes=sentences.notes(scope, node.notes))

    code, player = Snippets(node.span), scope.declare(several.name, names.player)
    inner = scope.having(player)
    own, notes = [_step(inner, step, code.get(player)) for step in written], sentences.notes(inner, node.notes)
    source = _players(scope, several.source) if several.source else None
    condition = inner.condition(several.condition) if several.condition else None
    if several.how == "each":
        if not own:  # Readings have removed every move, so nobody has one and play goes on.
            return waiting.wait(node.span, (), (), notes=notes)
        is_asked = (source and code.test(ir.Op.MEMBER, code.get(player), source), condition)
        return waiting.wait(node.span, _at_once(own, player, is_asked), notes=notes)
    assert source
    players = convert(source, "list")
    if condition:
        seat = replace(player)
        players = code.those("list", seat, source, renamed(condition, {player: seat}))
    passing = waiting.implied(node.span, StepKind.MOVE, PASS, by=code.get(player))
    race = None if several.how == "any" else several.how
    first = None if race == "in order" else _first(code, player, players, by_chance=race is not None)
    moves = waiting.wait(node.span, own, otherwise, notes=notes)
    return waiting.Ask(node.span, player, players, race, moves, passing, first)


def _step(scope: Scope, node: t.Step, mover: ir.Expr | None) -> Step:
    with scope.names.attempt():
        _check_clauses(node)
    return steps.read_step(scope, node, node.name.text, mover=mover)


def _players(scope: Scope, node: t.Expr) -> ir.Expr:
    source, type_ = scope.collection(node)
    if join(type_.item, scope.names.player) is None:
        raise type_error(source, "a collection of players")
    return fit(source, CollectionType(type_.kind, scope.names.player))


def _first(code: Snippets, player: ir.Local, players: ir.Expr, by_chance: bool) -> Step:
    """Lowering narrows its parameter to those who want to move."""
    who = ir.Local(player.name, player.type)
    return waiting.implied(
        code.span,
        StepKind.CHANCE if by_chance else StepKind.MOVE,
        FIRST,
        [Parameter(who, players)],
        by=None if by_chance else code.get(who),
        shown_as=("Player ", code.get(who), " is first"),
    )


def _at_once(own: list[Step], player: ir.Local, is_asked: tuple[ir.Expr | None, ...]) -> list[Step]:
    for step in own:
        statements.check_no_wait(step.body, "a move `by each`", "Do that below the `choose`, once all have picked.")
        statements.check_no_exit(step.body, "a move `by each`", "Do that below the `choose`, once all have picked.")
    picks = [as_one_of_several(step, player, *is_asked) for step in own]
    steps.check_order_of_picks(picks)
    return picks


def as_one_of_several(step: Step, player: ir.Local, *conditions: ir.Expr | None) -> Step:
    """A move of `player`, as a move `by each` of those players for whom the conditions hold."""
    code, asked = Snippets(step.span), [part for part in conditions if part]
    parameters = tuple(only_if(code.all_of(asked), each) for each in step.parameters) if asked else step.parameters
    when = code.all_of((*asked, step.when)) if asked else step.when
    return replace(step, by=None, each=player, parameters=parameters, when=when)


def only_if(is_needed: ir.Expr, parameter: Parameter) -> Parameter:
    """Its options are worked out before the `when`, and must not fail where the step is out of the question."""
    source = parameter.source
    match source:
        case ir.Apply(op=ir.Op.SUBSETS, operands=(ir.Const(value=count), whole)) if count >= 0:
            parts = effects.with_callees(whole)
        case _:
            parts = effects.with_callees(source)
    if not any(map(effects.may_be_an_error, parts)):
        return parameter
    assert isinstance(source.type, CollectionType)
    nothing = Snippets(source.span).const(collect((), source.type.kind), source.type)
    return replace(parameter, source=ir.If(source.span, source.type, is_needed, source, nothing))


def _misplaced(message: str, at: t.Node, hint: str) -> RulesError:
    return mistake(Code.MISPLACED, message, at.span, hint)


def _check_clauses(node: t.Step) -> None:
    if node.phases:
        raise _misplaced("a step under `choose` applies only there", node.phases[0], "Remove the `in`.")
    if node.trigger:
        hint = "Move the rule out to the left margin."
        raise _misplaced("a step under `choose` cannot hook on to an event", node.trigger, hint)
    if node.each:
        hint = f"Write `choose by each {node.each.text}:`, and leave the `by` out here."
        raise _misplaced("`by each` belongs on the line of `choose`", node.each, hint)
    if node.once:
        raise _misplaced("only one step under a `choose` happens, and only once", node, "Remove the `once`.")


def _check_steps(node: t.Choice, written: list[t.Step]) -> None:
    several = node.several
    if several and several.how == "each" and node.otherwise is not None:
        raise _misplaced("`choose by each` has no `else`", node, "Play goes on below it, even if nobody had a move.")
    for step in written:
        if step.otherwise and node.otherwise is not None:
            raise _misplaced("this `choose` already has an `else`", step, "Keep `otherwise` or `else`.")
        if several is None:
            continue
        who = f"`{several.span.text}`"
        if step.kind != "move":
            hint = "Make it a `move`. What happens if nobody moves goes below the `choose`, or under its `else`."
            raise _misplaced(f"a `choose` {who} holds only moves", step, hint)
        if step.by:
            raise _misplaced(f"this move is made {who}", step.by, "Remove its own `by`.")
        if several.how != "each" and step.otherwise:
            raise _misplaced("a player who is asked can always pass", step, "Remove the `otherwise`.")
        if several.how != "each" and step.name.text == PASS:
            hint = "Remove it, or give it another name. What happens if all pass goes under `else:`."
            raise _misplaced("everyone who is asked has a move `pass` already", step, hint)

"""Why a step is not allowed, and why a condition is as it is."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeGuard

from verifier.errors import counted, listed, ticked
from verifier.interpreter import words
from verifier.interpreter.frame import SPENT, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Instance, overriding
from verifier.interpreter.operations import Fault
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Named, Step, StepKind
from verifier.model.values import Value, items_of, show

Bound = Mapping[ir.Local, Value]
_LONGEST_VALUE = 116


def values_in(machine: Machine, expr: ir.Expr, moment: Moment, bound: Bound, discreet: bool = False) -> str:
    """`total is 0 and score[turn] is 7`: the parts of a condition that can be worked out here.

    If `discreet`, those that depend on a secret are left out.
    """
    inner = _bound_in(expr)
    parts: dict[str, str] = {}
    for node in filter(_is_worth_showing, ir.walk(expr, as_written=True)):
        if node is expr and not isinstance(node, ir.Read | ir.Get):
            continue
        if effects.locals_read(node) & (inner - _bound_in(node)) or (discreet and effects.reads_secret(node)):
            continue
        try:
            parts.setdefault(node.span.text, _in_short(node, machine.evaluate(node, moment, bound)))
        except Fault:
            continue
    return listed([said for said in parts.values() if len(said) < _LONGEST_VALUE][:6])


def _in_short(node: ir.Expr, value: Value) -> str:
    """A collection that is too long to show is counted."""
    said, type_ = f"`{node.span.text}` is {show(value, node.type)}", ty.certain(node.type)
    if len(said) >= _LONGEST_VALUE and isinstance(type_, ty.CollectionType) and isinstance(value, tuple):
        return f"`{node.span.text}` holds {counted(len(items_of(value, type_.kind)), 'item')}"
    return said


def _bound_in(expr: ir.Expr) -> set[ir.Local]:
    return {local for node in ir.walk(expr) for local in ir.locals_bound(node)}


def _is_worth_showing(node: ir.Node) -> TypeGuard[ir.Expr]:
    """A name or a call. What a single operation such as `+` or `size` gives shows in the values of its operands."""
    is_expanded = node.origin is not None and not isinstance(node, ir.Apply)
    return is_expanded or isinstance(node, ir.Get | ir.Read | ir.Call | ir.Fold | ir.Winners | ir.GameOver)


def why_false(machine: Machine, expr: ir.Expr, moment: Moment, bound: Bound, discreet: bool = False) -> str:
    """The first part of a false condition that fails, with the values in it. It looks into `def`s."""
    try:
        if discreet and effects.reads_secret(expr):
            return f"it needs `{expr.span.text}`"
        match expr:
            case ir.Logic(op="and" | "every"):
                part = next(operand for operand in expr.operands if not machine.evaluate(operand, moment, bound))
                return why_false(machine, part, moment, bound, discreet)
            case ir.Call(function=function) if not isinstance(function.body, ir.Pick):
                values = [machine.evaluate(argument, moment, bound) for argument in expr.arguments]
                inner = dict(zip(function.parameters, values, strict=True))
                phrase = words.sentence(machine, function.notes, moment, inner).rstrip(".")
                reason = why_false(machine, function.body, moment, inner, discreet)
                return f"it is not so that {phrase}: {reason}" if phrase else reason
            case ir.Fold(kind="all", clauses=[ir.Over(local=local, source=source)]):
                for item in machine.evaluate(source, moment, bound):
                    if not machine.evaluate(expr.body, moment, inner := {**bound, local: item}):
                        return why_false(machine, expr.body, moment, inner, discreet)
            case ir.If(origin=None):
                holds = machine.evaluate(expr.condition, moment, bound)
                if not isinstance(branch := expr.then if holds else expr.otherwise, ir.Const):
                    reason = why_false(machine, branch, moment, bound, discreet)
                    return f"as `{expr.condition.span.text}` is {'true' if holds else 'false'}, {reason}"
            case ir.InPhase():
                over = machine.menu(moment).phase is None
                return "the game is over" if over else f"play stands in `{words.where_play_stands(machine, moment)}`"
    except Fault as fault:
        return fault.message
    values_ = values_in(machine, expr, moment, bound, discreet)
    return f"it needs `{expr.span.text}`" + (f", but {values_}" if values_ else "")


def why_not(machine: Machine, moment: Moment, named: Named, seat: int = 0, discreet: bool = False) -> str:
    """Why a step that is not in the menu is not. `seat` is the player whose pick is due, where all pick at once."""
    phase = machine.menu(moment).phase
    if phase is None:
        return "the game is over"
    step = next((step for step in phase.steps if step.name == named.name), None)
    if step is None:
        homes = [*{own.head.name: None for own in machine.game.phases if any(s.name == named.name for s in own.steps)}]
        if not homes:
            return "there is no such step under these readings"
        here = words.where_play_stands(machine, moment)
        return f"play stands in `{here}`, and `{named.name}` belongs to {ticked(homes)}"
    if step not in named.arguments:
        return f"here it is written `{step.name}({', '.join(p.local.name for p in step.parameters)})`"
    try:
        if discreet and _theirs_and_secret(machine, moment, step, seat):
            return "it is not for you to choose now"
        arguments = tuple(machine.evaluate(argument, moment) for argument in named.arguments[step])
        reason = on_its_own(machine, moment, step, arguments, seat, discreet)
        return reason or _beside_others(machine, moment, step, seat)
    except Fault as fault:
        return "its condition cannot be worked out" if discreet else fault.message


def _theirs_and_secret(machine: Machine, moment: Moment, step: Step, seat: int) -> bool:
    """Which of its conditions fails would tell the asker something of a hand or a pile that is not theirs."""
    if not effects.reads_secret((*(parameter.source for parameter in step.parameters), step.when, step.weight)):
        return False
    if step.by is None:
        return not step.each
    return not effects.locals_read(step.by) <= {*step.phase.parameters} or machine.evaluate(step.by, moment) != seat


def on_its_own(
    machine: Machine, moment: Moment, step: Step, arguments: tuple[Value, ...], seat: int = 0, discreet: bool = False
) -> str | None:
    """Why an instance is not allowed, whatever the other steps do. None if it would be."""
    bound: dict[ir.Local, Value] = {step.each: seat or 1} if step.each else {}
    for parameter, value in zip(step.parameters, arguments, strict=True):
        if value not in machine.evaluate(parameter.source, moment, bound):
            return f"`{parameter.local.name}` must be one of `{parameter.source.span.text}`"
        bound[parameter.local] = value
    if step.once and (step.name, arguments) in moment[SPENT]:
        return "it can happen only `once`, and already has"
    if step.when and not machine.evaluate(step.when, moment, bound):
        return why_false(machine, step.when, moment, bound, discreet)
    if step.weight and not machine.evaluate(step.weight, moment, bound):
        return f"its weight `{step.weight.span.text}` is 0"
    return None


def why_never(machine: Machine, moment: Moment, step: Step, seat: int = 0, discreet: bool = False) -> str:
    """Why no instance of a step is allowed: the reason for its first, which usually stands for all."""
    bound: dict[ir.Local, Value] = {step.each: seat or 1} if step.each else {}
    arguments: tuple[Value, ...] = ()
    try:
        if discreet and _theirs_and_secret(machine, moment, step, seat):
            return "it is not for you to choose now"
        for parameter in step.parameters:
            if not (values := machine.evaluate(parameter.source, moment, bound)):
                return f"there is nothing in `{parameter.source.span.text}`"
            bound[parameter.local] = values[0]
            arguments += (values[0],)
        reason = on_its_own(machine, moment, step, arguments, seat, discreet)
    except Fault as fault:
        return "its condition cannot be worked out" if discreet else fault.message
    if reason and arguments:
        return f"for `{words.call(Instance(step, arguments))}`, say, {reason}"
    return reason or _beside_others(machine, moment, step, seat)


def _beside_others(machine: Machine, moment: Moment, step: Step, seat: int) -> str:
    menu = machine.menu(moment)
    assert menu.phase
    holding = [item for item, offer in machine.offers(moment).items() if offer.holds]
    if winner := overriding(menu.phase, (step, seat if step.each else 0), holding):
        return f"`{winner[0].name}` overrides it here"
    applying = {i.step: None for i in menu.rules + menu.moves if not step.each or i.player in (0, seat)}
    others = ticked(other.name for other in applying)
    if any(other.kind in (StepKind.RULE, StepKind.MUST_MOVE) for other in applying) and not step.otherwise:
        return f"{others} must happen first"
    return f"it applies only `otherwise`, and here {others} can happen"

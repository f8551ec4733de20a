"""The findings that the form of the rules alone rules out, whatever the state is. It is trusted.

A phase with an `otherwise` that asks for nothing has no gap, however costly its other steps are to work out. Every
answer errs on one side only: "might" is said too often, never too seldom.
"""

from __future__ import annotations

import graphlib
import itertools
from collections.abc import Callable, Iterator

from verifier.kernel.selection import is_duty
from verifier.model import effects, ir
from verifier.model.game import FindingKind, Game, Phase, Step, StepKind


def rules_out(game: Game, kind: FindingKind) -> bool:
    if kind is FindingKind.ENDLESS:
        return not _rules_might_go_round(game)
    return not any(might_show(phase, kind) for phase in game.phases)


def might_show(phase: Phase, kind: FindingKind) -> bool:
    return kind not in _OF_A_PHASE or _OF_A_PHASE[kind](phase)


def _might_have_a_gap(phase: Phase) -> bool:
    overridden = {step for _, step in phase.overrides}
    return not phase.then and not any(_is_always_on_offer(step) and step not in overridden for step in phase.steps)


def _is_always_on_offer(step: Step) -> bool:
    return not (step.when or step.weight or step.once) and all(_has_items(each.source) for each in step.parameters)


def _has_items(source: ir.Expr) -> bool:
    match source:
        case ir.Apply(op=ir.Op.RANGE, operands=(ir.Const(value=first), ir.Const(value=last))):
            return bool(first <= last)
    return isinstance(source, ir.Const) and bool(source.value)


def _might_have_a_conflict(phase: Phase) -> bool:
    return any(is_duty(a) and not _end_alike(a, b) for a, b in _side_by_side(phase))


def _end_alike(a: Step, b: Step) -> bool:
    """Whether both are rules that do nothing but end the game, with the same winners."""
    match a.body:
        case [ir.End(winners=ir.Const() | ir.Apply(op=ir.Op.COLLECT, operands=()), shared=False)]:
            return a.kind is b.kind is StepKind.RULE and _say_the_same(a.body, b.body)
    return False


def _might_leave_a_choice_open(phase: Phase) -> bool:
    return any(step.kind is StepKind.RULE and step.parameters for step in phase.steps)


def _might_be_contested(phase: Phase) -> bool:
    if any(not effects.locals_read(step.by).isdisjoint(step.locals) for step in phase.steps):
        return True
    return any(not is_duty(a) and not _say_the_same(a.by, b.by) for a, b in _side_by_side(phase))


def _say_the_same(a: object, b: object) -> bool:
    """Whether two pieces of code differ in nothing but where they are written."""
    if isinstance(a, ir.Node) and type(a) is type(b):
        parts = (name for name in vars(a) if name not in ("span", "origin"))
        return a is b or all(_say_the_same(getattr(a, name), getattr(b, name)) for name in parts)
    if type(a) is tuple and type(b) is tuple:
        return len(a) == len(b) and all(map(_say_the_same, a, b))
    return a == b


def _side_by_side(phase: Phase) -> Iterator[tuple[Step, Step]]:
    """The pairs of steps that might both apply. Either both are duties, or neither is."""
    for a, b in itertools.combinations(phase.steps, 2):
        is_ordered = (a, b) in phase.overrides or (b, a) in phase.overrides
        if not (a.each or b.each or is_ordered) and a.otherwise == b.otherwise and is_duty(a) == is_duty(b):
            yield a, b


_OF_A_PHASE: dict[FindingKind, Callable[[Phase], bool]] = {
    FindingKind.GAP: _might_have_a_gap,
    FindingKind.CONFLICT: _might_have_a_conflict,
    FindingKind.OPEN_CHOICE: _might_leave_a_choice_open,
    FindingKind.CONTESTED: _might_be_contested,
}


def _rules_might_go_round(game: Game) -> bool:
    ways = [game.start, *(way for phase in game.phases for step in phase.steps for way in effects.exits(step.body))]
    ways += [phase.then for phase in game.phases if phase.then]
    remembered = {way.then.phase.number for way in ways if isinstance(way, ir.Go) and way.then}
    onward: dict[int, set[int]] = {}
    for phase in game.phases:
        own = onward[phase.head.number] = set()
        bodies = [step.body for step in phase.steps if step.kind is StepKind.RULE]
        for body in [*bodies, (phase.then,)] if phase.then else bodies:
            if not _always_leaves(body):
                return True
            for way in effects.exits(body):
                own |= {way.target.phase.number} if isinstance(way, ir.Go) else set()
                own |= remembered if isinstance(way, ir.Resume) else set()
    try:
        graphlib.TopologicalSorter(onward).prepare()
    except graphlib.CycleError:
        return True
    return False


def _always_leaves(block: ir.Block) -> bool:
    """Whether every way through it ends with `go`, `resume` or `end`."""
    match block[-1] if block else None:
        case ir.Branch(condition=ir.Const(value=True), then=then):
            return _always_leaves(then)
        case ir.Branch(then=then, otherwise=otherwise):
            return _always_leaves(then) and _always_leaves(otherwise)
        case ir.Do(action=action):
            return _always_leaves(action.body)
        case last:
            return isinstance(last, ir.Exit)

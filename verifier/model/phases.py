"""Gathering each phase's steps and overrides, and the checks that look at several steps at once."""

from __future__ import annotations

import graphlib
import itertools
from collections import defaultdict
from functools import partial

from verifier.errors import Code, mistake
from verifier.model import effects, ir, sentences, statements
from verifier.model.game import Phase, Step, StepKind
from verifier.model.names import distinct
from verifier.model.outline import Entry
from verifier.model.scope import Scope
from verifier.model.steps import read_step
from verifier.syntax import tree as t

Steps = dict[Entry, list[Step]]
"""For each step as it is written, what it has become in each of its phases."""


def read_phases(scope: Scope) -> tuple[tuple[Phase, ...], Steps]:
    names, outline = scope.names, scope.names.outline
    names.each([part.name for part in outline.all(t.PhasePart)], names.phase)
    steps = dict(names.each(outline.steps(), lambda entry: (entry, _in_each_phase(scope, entry))))
    overrides = _overrides(scope, steps)
    by_name = sorted(outline.all(t.Phase), key=lambda phase: phase.name.text)
    phases = names.each(by_name, lambda node: _phase(scope, node, steps, overrides))
    names.tried(phases, _no_recursion)
    return tuple(phases), steps


def _in_each_phase(scope: Scope, entry: Entry) -> list[Step]:
    node, names = entry.node, scope.names
    assert isinstance(node, t.Step)
    heads = names.distinct_phases(node.phases)
    if entry.home:
        if node.phases:
            hint = "Remove the `in`, or move the step out to the left margin."
            raise mistake(Code.MISPLACED, "a step inside a phase applies in that phase", node.phases[0].span, hint)
        heads = [names.phases[entry.home].get()] if entry.home in names.phases else []
    elif not node.phases:
        heads = [lazy.get() for lazy in names.phases.values()]
    pairs = zip(heads, scope.in_each_of(heads), strict=True)
    return [read_step(inner, node, entry.label, head) for head, inner in pairs]


def _overrides(scope: Scope, steps: Steps) -> list[tuple[Step, Step]]:
    outline = scope.names.outline
    pairs: dict[tuple[Step, Step], t.Overrides] = {}
    for entry in outline.entries:
        if not isinstance(node := entry.node, t.Overrides):
            continue
        for loser in node.losers:
            with scope.names.attempt():
                sides = scope.names.all((node.winner, loser), partial(outline.step, home=entry.home))
                # A step that a reading has removed, or not added, takes its overrides with it.
                above, below = (steps.get(side, []) if side else [] for side in sides)
                only_in = {entry.home, *(ref.phase.text for ref in (node.winner, loser) if ref.phase)} - {None}
                found = [(a, b) for a in above for b in below if a.phase is b.phase and only_in <= {a.phase.name}]
                if above and below and not found:
                    message = f"`{node.winner.text}` and `{loser.text}` are never in the same phase"
                    hint = "Only steps of one phase can override each other."
                    raise mistake(Code.MISPLACED, message, loser.span, hint)
                pairs |= dict.fromkeys(found, node)
    order: graphlib.TopologicalSorter[Step] = graphlib.TopologicalSorter()
    for winner, overridden in pairs:
        order.add(overridden, winner)
    try:
        order.prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        first, *others = (pairs[pair].span for pair in itertools.pairwise(cycle))
        message = f"steps override each other in a circle: {' overrides '.join(f'`{step.name}`' for step in cycle)}"
        scope.names.problems += mistake(Code.CYCLE, message, first, "Remove one of these.", *others).problems
    return list(pairs)


def _phase(scope: Scope, node: t.Phase, written: Steps, overrides: list[tuple[Step, Step]]) -> Phase:
    head = scope.names.phases[node.name.text].get()
    inner = scope.having(*head.parameters)
    entries = [entry for entry in scope.names.outline.steps() if entry.applies_in(head.name)]
    nodes = [entry.node for entry in entries if isinstance(entry.node, t.Step)]
    scope.names.tried([step.name for step in nodes], distinct)
    steps = sorted((s for entry in entries for s in written.get(entry, []) if s.phase is head), key=lambda s: s.name)
    then = ir.Go(node.then.span, statements.target(inner, node.then), None) if node.then else None
    if then or any(step.each for step in nodes):
        with scope.names.attempt():
            _check_simultaneous(node, steps)
    parts = [part.notes for part in scope.names.outline.all(t.PhasePart) if part.name.text == head.name]
    own = tuple(pair for pair in overrides if pair[0].phase is head)
    return Phase(head, tuple(steps), own, then, sentences.notes(inner, sum(parts, node.notes)))


def _check_simultaneous(node: t.Phase, steps: list[Step]) -> None:
    if node.then is None:
        hint = f"Say where play goes on when all have picked: `{node.span.text} then next_phase:`."
        raise mistake(Code.MISSING, "a phase with a move `by each` needs a `then`", node.span, hint)
    for step in steps:
        if step.kind is not StepKind.RULE and not step.each:
            message = f"in `{node.name.text}` all pick at once, so it can only have rules and moves `by each`"
            raise mistake(Code.MISPLACED, message, step.span, "Put this step in a phase of its own.", node.span)
    touched = [access for step in steps if step.each for access in effects.accesses(step.body, step.each)]
    if clash := effects.clash(touched, touched):
        name = clash[0].variable.name
        message = f"the order of the players' moves could matter: one changes `{name}` where another uses it"
        hint = "Let each move write only its own player's place, or only add. Settle the rest in the next phase."
        raise mistake(Code.ORDER, message, clash[0].span, hint, *{clash[1].span} - {clash[0].span})


def _no_recursion(phases: list[Phase]) -> None:
    """No phase that is entered with `then` may lead back to that `go` before it has resumed."""
    calls: defaultdict[ir.PhaseHead, list[tuple[ir.Go, ir.Target]]] = defaultdict(list)
    for phase in phases:
        for step in phase.steps:
            calls[phase.head] += [(go, go.then) for go in effects.exits(step.body) if isinstance(go, ir.Go) and go.then]
    for head, own in list(calls.items()):
        for go, _ in own:
            reached, waiting = {go.target.phase}, [go.target.phase]
            while waiting:
                for inner, then in calls[waiting.pop()]:
                    waiting += {inner.target.phase, then.phase} - reached
                    reached |= {inner.target.phase, then.phase}
            if head in reached:
                message = f"play can come back to `{head.name}` before this has resumed"
                message += ", and would remember more and more"
                raise mistake(Code.CYCLE, message, go.span, "Use a plain `go` for one of the steps on the way.")

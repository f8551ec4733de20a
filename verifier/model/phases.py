"""Gathering each phase's steps and overrides, and the checks that look at several steps at once."""

from __future__ import annotations

import graphlib
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from verifier.errors import Code, mistake
from verifier.model import effects, ir, sentences, statements
from verifier.model.game import Phase, Precedence, Step, StepKind
from verifier.model.names import distinct
from verifier.model.outline import Entry
from verifier.model.scope import Scope
from verifier.model.steps import check_order_of_picks, read_step
from verifier.syntax import tree as t

Steps = dict[Entry, list[Step]]
"""For each step as it is written, what it has become in each of its phases."""


class NamedPair(NamedTuple):
    """The two steps that an `overrides` or a `precedes` names."""

    entry: Entry
    node: t.Overrides
    sides: Sequence[Entry]
    loser: t.Reference


def read_phases(scope: Scope, named: Iterable[NamedPair]) -> tuple[tuple[Phase, ...], Steps]:
    names, outline = scope.names, scope.names.outline
    names.each([part.name for part in outline.all(t.PhasePart)], names.phase)
    steps = dict(names.each(outline.steps(), lambda entry: (entry, _in_each_phase(scope, entry))))
    overrides = _overrides(scope, named, steps)
    by_name = sorted(outline.all(t.Phase), key=lambda phase: phase.name.text)
    return tuple(names.each(by_name, lambda node: _phase(scope, node, steps, overrides))), steps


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


def _overrides(scope: Scope, named: Iterable[NamedPair], steps: Steps) -> list[tuple[Step, Step]]:
    pairs: dict[tuple[Step, Step], t.Overrides] = {}
    for entry, node, sides, loser in named:
        with scope.names.attempt():
            if any(map(is_in_a_body, sides)):
                continue
            if node.only_precedes:
                hint = "In a phase, write `overrides`: while the one applies, the other does not."
                raise mistake(Code.MISPLACED, "`precedes` is for the rules of an event", node.span, hint)
            above, below = (steps.get(side, []) for side in sides)
            only_in = {entry.home, *(ref.phase.text for ref in (node.winner, loser) if ref.phase)} - {None}
            found = [(a, b) for a in above for b in below if a.phase is b.phase and only_in <= {a.phase.name}]
            if above and below and not found:
                message = f"`{node.winner.text}` and `{loser.text}` are never in the same phase"
                hint = "Only steps of one phase can override each other."
                raise mistake(Code.MISPLACED, message, loser.span, hint)
            pairs |= dict.fromkeys(found, node)
    scope.names.tried(pairs, _no_circle)
    return list(pairs)


def read_precedences(scope: Scope, named: Iterable[NamedPair], steps: Iterable[Step]) -> tuple[Precedence, ...]:
    """Among these steps, which stand in bodies or hook on to events."""
    by_span = {step.span: step for step in steps}
    pairs: dict[tuple[Step, Step], t.Overrides] = {}
    for _, node, sides, loser in named:
        with scope.names.attempt():
            if not any(map(is_in_a_body, sides)):
                continue
            if _choice_of(sides[0]) != _choice_of(sides[1]):
                message = f"`{node.winner.text}` and `{loser.text}` never apply at the same time"
                hint = "Both must stand under one `choose`, or hook on to one event at the same time."
                raise mistake(Code.MISPLACED, message, loser.span, hint)
            if node.only_precedes and (sides[0].block or _choice_of(sides[0])[-1] == "instead of"):
                raise mistake(Code.MISPLACED, "only one of these two can happen", node.span, "Write `overrides`.")
            a, b = (by_span.get(side.node.span) for side in sides)
            if a and b and ((a, b) not in pairs or not node.only_precedes):
                pairs[a, b] = node
    scope.names.tried(pairs, _no_circle)
    return tuple(Precedence(a, b, node.only_precedes) for (a, b), node in pairs.items())


def named_pairs(scope: Scope) -> Iterator[NamedPair]:
    """A step that a reading has removed, or not added, takes its overrides with it."""
    outline = scope.names.outline
    for entry in outline.entries:
        if not isinstance(node := entry.node, t.Overrides):
            continue
        for loser in node.losers:
            find = partial(outline.step, home=entry.home, block=entry.block)
            sides = [side for side in scope.names.each((node.winner, loser), find) if side]
            if len(sides) == 2:
                yield NamedPair(entry, node, sides, loser)


def is_in_a_body(entry: Entry) -> bool:
    """Or hooks on to an event: it belongs to none of the author's phases."""
    return bool(entry.block or (isinstance(entry.node, t.Step) and entry.node.trigger))


def _choice_of(entry: Entry) -> tuple[object, ...]:
    """Equal for steps that could apply together."""
    trigger = entry.node.trigger if isinstance(entry.node, t.Step) else None
    return (trigger.event.text, trigger.time) if trigger else (entry.block,)


def _no_circle(pairs: Mapping[tuple[Step, Step], t.Overrides]) -> None:
    order: graphlib.TopologicalSorter[Step] = graphlib.TopologicalSorter()
    for winner, overridden in pairs:
        order.add(overridden, winner)
    try:
        order.prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        first, *others = (pairs[pair] for pair in itertools.pairwise(cycle))
        verb = "precede" if first.only_precedes else "override"
        message = f"steps {verb} each other in a circle: " + f" {verb}s ".join(f"`{step.name}`" for step in cycle)
        raise mistake(
            Code.CYCLE, message, first.span, "Remove one of these.", *(node.span for node in others)
        ) from None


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
    check_order_of_picks(steps)


def check_no_recursion(phases: Sequence[Phase]) -> None:
    """No phase that is entered with `then` may lead back to that `go` before it has resumed."""
    goes: dict[ir.PhaseHead, list[ir.Go]] = {}
    for phase in phases:
        ways = (*(way for step in phase.steps for way in effects.exits(step.body)), phase.then)
        goes[phase.head] = [go for go in ways if isinstance(go, ir.Go) and (go.then or go.keeps)]
    for head, own in goes.items():
        for go in (go for go in own if go.then):
            reached, waiting = {go.target.phase}, [go.target.phase]
            while waiting:
                onward = {to.phase for inner in goes.get(waiting.pop(), ()) for to in (inner.target, inner.then) if to}
                waiting += onward - reached
                reached |= onward
            if head in reached:
                message = f"play can come back to `{head.name}` before this has resumed"
                message += ", and would remember more and more"
                raise mistake(Code.CYCLE, message, go.span, "Use a plain `go` for one of the steps on the way.")

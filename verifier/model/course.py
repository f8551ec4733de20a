"""All that says how a game is played: its phases, procedures and start, with the bodies that wait lowered."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from verifier.errors import Code, Span, mistake
from verifier.model import ir, phases, procedures, statements, waiting
from verifier.model.game import Audience, Precedence, Procedure, Step
from verifier.model.lowering.bodies import START, Lowered, Opening, lower
from verifier.model.scope import Scope
from verifier.syntax import tree as t


class Course(NamedTuple):
    lowered: Lowered | None
    """None if there is a mistake."""
    procedures: tuple[Procedure, ...]
    precedences: tuple[Precedence, ...]
    steps: list[Step]
    """Every step that a play could name. After a mistake, those in bodies are still as they were written."""
    by_entry: phases.Steps


def read_course(scope: Scope, audiences: Sequence[Audience]) -> Course:
    names, outline = scope.names, scope.names.outline
    pairs = list(phases.named_pairs(scope))
    written, by_entry = phases.read_phases(scope, pairs)
    own_procedures = procedures.read_all(scope)
    starts = names.each(outline.all(t.Start), lambda node: _start(scope, node))

    of_phases = [step for steps in by_entry.values() for step in steps]
    hooks = [hook.rule for procedure in own_procedures for hook in procedure.hooks]
    bodies = [each.body for each in (*of_phases, *hooks, *own_procedures, *starts) if not isinstance(each, ir.Go)]
    inner = [*hooks, *waiting.steps_in(tuple(bodies))]
    precedences = phases.read_precedences(scope, pairs, inner)

    lowered = None
    if starts and not names.problems and not outline.damaged:
        order = {(each.first.span, each.second.span): each.only_precedes for each in precedences}
        lowered = names.tried(starts[0], lambda start: lower(names, written, start, own_procedures, order, audiences))
    names.tried(lowered.phases if lowered else written, phases.check_no_recursion)
    names.waiting_places = _waiting_places(own_procedures, lowered)

    steps = [step for phase in lowered.phases for step in phase.steps] if lowered else [*of_phases, *inner]
    by_span: defaultdict[Span, list[Step]] = defaultdict(list)
    for step in (step for step in steps if not step.implied):
        by_span[step.span].append(step)
    by_entry = {entry: by_span[entry.node.span] for entry in outline.entries if isinstance(entry.node, t.Step)}
    return Course(lowered, own_procedures, precedences, steps, by_entry)


def _start(scope: Scope, node: t.Start) -> ir.Go | Opening:
    if node.target:
        return ir.Go(node.span, statements.target(scope, node.target), None)
    for space in (scope.names.phases, scope.names.actions):
        if other := space.get(START):
            hint = "Give that one another name."
            raise mistake(
                Code.DUPLICATE,
                "with `start:`, no phase or procedure can be called `start`",
                node.span,
                hint,
                other.name.span,
            )
    return Opening(node.span, statements.body(scope, node.body, waits=True))


def _waiting_places(own: Sequence[Procedure], lowered: Lowered | None) -> dict[str, list[ir.PhaseHead]]:
    """After a mistake each procedure stands for its places, so that what is said of it can still be checked."""
    heads = [procedure.head for procedure in own]
    if lowered is None:
        return {head.name: [ir.PhaseHead(head.name, head.span, -1, head.parameters)] for head in heads}
    places: dict[str, list[ir.PhaseHead]] = {head.name: [] for head in heads}
    for head in (phase.head for phase in lowered.phases):
        if head.within and head.within.shown is not None and head.name in places:
            places[head.name].append(head)
    return places

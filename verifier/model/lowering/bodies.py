"""Lowers every step that waits, and `start:`. A game that has none stays as it is."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from verifier.errors import Code, Span, mistake
from verifier.model import ir, waiting
from verifier.model.game import Audience, Phase, Procedure, Step, StepKind
from verifier.model.lowering import reactions
from verifier.model.lowering.events import Order, memory_type, remembering
from verifier.model.lowering.graph import Act, Context, Graph, Owner, Point, unnamed_rule
from verifier.model.lowering.keeping import Keeping
from verifier.model.lowering.liveness import Liveness, reachable
from verifier.model.lowering.writer import Labels, Writer
from verifier.model.names import Names
from verifier.model.snippets import Snippets

START = "start"


class Lowered(NamedTuple):
    phases: tuple[Phase, ...]
    start: ir.Go
    variables: tuple[ir.Variable, ...] = ()
    audiences: tuple[Audience, ...] = ()


class Opening(NamedTuple):
    """`start:` with a block."""

    span: Span
    body: ir.Block


def lower(
    names: Names,
    phases: Sequence[Phase],
    start: ir.Go | Opening,
    procedures: Sequence[Procedure],
    order: Order,
    audiences: Iterable[Audience],
) -> Lowered:
    waits = {phase: [step for step in phase.steps if waiting.is_pending(step.body)] for phase in phases}
    if isinstance(start, ir.Go) and not procedures and not any(waits.values()):
        return Lowered(tuple(phases), start)
    keeping = Keeping(names.player)
    graph = Graph(procedures, order, keeping)
    roots: dict[Step, _Root] = {}
    for phase, own in waits.items():
        roots |= _roots(graph, keeping, phase, own) if own else {}
    if isinstance(start, Opening):
        head = ir.PhaseHead(START, start.span, len(phases), (), ir.Within(START, 0, None))
        rule = replace(unnamed_rule(start.span, start.body), phase=head, label=START)
        roots[rule] = _Root(rule, _opening(graph, start))
        phases = [*phases, Phase(head, (rule,), (), None, ir.Notes())]
        start = ir.Go(start.span, ir.Target(start.span, head, ()), None)
    _add_unused(graph, procedures)

    entries = [root.entry for root in roots.values()]
    liveness = Liveness(reachable([*entries, *graph.waits]), names.player, [*audiences, *keeping.audiences])
    writer = Writer(names, keeping, liveness, order, Labels(phases, procedures, graph.waits), len(phases))
    writer.prepare(entries, graph.waits)
    written = {step: writer.root(root.step, root.entry, step.body) for step, root in roots.items()}
    every = (*(_with_steps(phase, written) for phase in phases), *writer.phases(graph.waits))
    return Lowered(every, start, tuple(keeping.variables), tuple(keeping.audiences))


# ---- Where the graph begins


class _Root(NamedTuple):
    step: Step
    entry: Point


def _roots(graph: Graph, keeping: Keeping, phase: Phase, own: Sequence[Step]) -> dict[Step, _Root]:
    """Leaving a phase to wait would make it forget what has happened `once`, so there a state remembers that."""
    head, code = phase.head, Snippets(phase.head.span)
    keeping.learn((), phase.steps)
    memories = {
        step: keeping.variable(
            f"{step.name} in {head.name}", step.span, memory_type(step, keeping.type_of), step.kind is StepKind.RULE
        )
        for step in phase.steps
        if step.once and not step.each
    }
    if memories and phase.then:
        hint = "Keep what has happened in a `state`, or move the step that waits to a phase of its own."
        message = "where all pick at once, `once` cannot go with a step that waits"
        raise mistake(Code.MISPLACED, message, next(iter(memories)).span, hint, own[0].span)
    forgetting = tuple(ir.Reset(head.span, variable, ()) for variable in memories.values())
    again = ir.Go(head.span, ir.Target(head.span, head, tuple(map(code.get, head.parameters))), None, keeps=True)
    back = Act(head.span, Owner(head.name, head.name, head.parameters), [], (again,))
    roots = {}
    for written in phase.steps if memories else own:
        step = written
        if written in memories:
            memory = code.read(memories[step])
            has_happened, noted = remembering(step, memory, keeping.type_of)
            when = Snippets(step.span).all_of((Snippets(step.span).negation(has_happened), step.when))
            step = replace(step, once=False, when=when, body=(ir.Store(step.span, memory, noted, None), *step.body))
        owner = Owner(f"{head.name}.{step.name}", step.label.partition(".")[0], head.parameters)
        body = (*reactions.concealed(step), *step.body)
        roots[written] = _Root(step, graph.add(body, Context(owner, back, forgetting)))
    return roots


def _opening(graph: Graph, start: Opening) -> Point:
    owner = Owner(START, START, ())
    end = Act(start.span, owner)
    entry = graph.add(start.body, Context(owner, end))
    if end in reachable([entry]):
        hint = "End it with `go` and the phase in which play begins, or with `end with`."
        raise mistake(Code.MISSING, "`start:` does not say where play goes on", start.span, hint)
    return entry


def _add_unused(graph: Graph, procedures: Sequence[Procedure]) -> None:
    """The steps of a procedure that nothing does must still be in the game, to be found `unused`."""
    for procedure in procedures:
        head = procedure.head
        if head not in graph.done and (procedure.hooks or any(not s.implied for s in waiting.steps_in(procedure.body))):
            owner = Owner(head.name, head.name, ())
            run = waiting.Run(head.span, head, tuple(map(Snippets(head.span).get, head.parameters)))
            graph.add((run,), Context(owner, Act(head.span, owner)))


def _with_steps(phase: Phase, written: Mapping[Step, Step]) -> Phase:
    if written.keys().isdisjoint(phase.steps):
        return phase
    overrides = tuple((written.get(a, a), written.get(b, b)) for a, b in phase.overrides)
    return replace(phase, steps=tuple(written.get(step, step) for step in phase.steps), overrides=overrides)

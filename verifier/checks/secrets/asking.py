"""The moves that a player may be offered only because of a secret, and that may change nothing else.

This reads the rules alone, and errs on the side of naming a move. `declining` then looks for the plays.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verifier.checks.secrets.flows import written_by
from verifier.model import effects, ir
from verifier.model.game import Game, Phase, Step, StepKind


class _Way(NamedTuple):
    """Some statements, and the rules that can follow them."""

    phases: frozenset[ir.PhaseHead]
    """Where play may then stand."""
    surely_writes: frozenset[ir.Variable]
    may_write: frozenset[ir.Variable]


def moves_in_doubt(game: Game) -> Iterator[Step]:
    ways = _Ways(game)
    forks = {pair for phase in game.phases for fork in ways.forks(phase) for pair in itertools.permutations(fork, 2)}
    for step in (step for phase in game.phases for step in phase.steps if step.by and not step.parameters):
        declined = ways.of(step.body, step)
        if any(step.phase in asked.phases and _may_meet(asked, declined, other) for asked, other in forks):
            yield step


def _may_meet(asked: _Way, declined: _Way, not_asked: _Way) -> bool:
    """They cannot if they end in different phases, or if one writes a public state that neither of the others does."""
    parts = (asked, declined, not_asked)
    alone = (a.surely_writes - b.may_write - c.may_write for a, b, c in itertools.permutations(parts))
    return bool(declined.phases & not_asked.phases) and not any(alone)


class _Ways:
    def __init__(self, game: Game) -> None:
        self._game = game
        exits = (way for phase in game.phases for step in phase.steps for way in effects.exits(step.body))
        self._resumed = {way.then.phase for way in exits if isinstance(way, ir.Go) and way.then}

    def forks(self, phase: Phase) -> Iterator[list[_Way]]:
        """Each place at which a secret decides how play goes on, with the ways on from there."""
        rules = [step for step in phase.steps if step.kind is StepKind.RULE]
        if rules and any(map(_is_allowed_by_a_secret, phase.steps)):
            stay = _Way(frozenset({phase.head}), frozenset(), frozenset())
            yield [stay, *(self.of(rule.body, rule) for rule in rules)]
        for step in phase.steps:
            hidden = set(step.locals if step.seen_by else ())
            for node in effects.with_actions(step.body):
                match node:
                    case ir.Bind(value=value) | ir.Loop(source=value) if _depends(value, hidden):
                        hidden.add(node.local)
                    case ir.Do():
                        pairs = zip(node.action.parameters, node.arguments, strict=True)
                        hidden.update([local for local, argument in pairs if _depends(argument, hidden)])
                    case ir.Branch() if _depends(node.condition, hidden):
                        yield [self.of(node.then, step), self.of(node.otherwise, step)]
                    case ir.Target() if _depends(node.arguments, hidden):
                        yield [self._with_rules({node.phase}, ())] * 2

    def of(self, block: ir.Block, step: Step) -> _Way:
        """`block` is the body of the step, or a part of it."""
        targets = self._targets(block) if _always_leaves(block) else self._targets(step.body) | {step.phase}
        return self._with_rules(targets, block)

    def _targets(self, block: ir.Block) -> set[ir.PhaseHead]:
        exits = list(effects.exits(block))
        resumed = self._resumed if any(isinstance(way, ir.Resume) for way in exits) else set()
        return {way.target.phase for way in exits if isinstance(way, ir.Go)} | resumed

    def _with_rules(self, targets: set[ir.PhaseHead], block: ir.Block) -> _Way:
        phases, waiting, may_write = set(targets), list(targets), set(written_by(block))
        while waiting:
            phase = self._game.phases[waiting.pop().number]
            following = [step.body for step in phase.steps if step.kind is StepKind.RULE]
            for body in (*following, *([(phase.then,)] if phase.then else [])):
                may_write.update(written_by(body))
                waiting += self._targets(body) - phases
                phases.update(waiting)
        return _Way(frozenset(phases), frozenset(_surely_written(block)), frozenset(may_write))


def _always_leaves(block: ir.Block) -> bool:
    match block[-1] if block else None:
        case ir.Branch(then=then, otherwise=otherwise):
            return _always_leaves(then) and _always_leaves(otherwise)
        case ir.Do(action=action):
            return _always_leaves(action.body)
        case last:
            return isinstance(last, ir.Exit)


def _surely_written(block: ir.Block) -> Iterator[ir.Variable]:
    for statement in block:
        if isinstance(statement, ir.Do):
            yield from _surely_written(statement.action.body)
        elif isinstance(statement, ir.Store) and not statement.place.variable.secret:
            yield statement.place.variable


def _is_allowed_by_a_secret(step: Step) -> bool:
    """To choose from a whole secret, it only has to be not empty, which all can see."""
    sources = [] if step.kind is StepKind.CHANCE else [each.source for each in step.parameters]
    narrowed = tuple(source for source in sources if not isinstance(_bare(source), ir.Read))
    chosen = [each.local for each in step.parameters if _depends(each.source, ())]
    return _depends((step.when, step.weight), chosen) or _depends((step.by, narrowed), ())


def _depends(code: object, hidden: Iterable[ir.Local]) -> bool:
    """Whether it uses one of these locals, or more of a secret than its size."""
    if not effects.locals_read(code).isdisjoint(hidden):
        return True
    nodes = list(ir.walk(code)) if effects.reads_secret(code) else []
    sized = {_bare(node.operands[0]) for node in nodes if isinstance(node, ir.Apply) and node.op is ir.Op.SIZE}
    bodies = tuple({node.function.body for node in nodes if isinstance(node, ir.Call)})
    reads = (node for node in nodes if isinstance(node, ir.Read) and node not in sized)
    return any(read.variable.secret for read in reads) or (bool(bodies) and _depends(bodies, ()))


def _bare(expr: ir.Expr) -> ir.Expr:
    return _bare(expr.value) if isinstance(expr, ir.Check) else expr

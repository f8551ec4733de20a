"""Whether play might pass an `open` bound or one of ruleproof's limits, going by the types alone. It is trusted."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from verifier import limits
from verifier.errors import Span
from verifier.kernel import Unsupported
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.bounds import BoundsByType, item_of, most_items, range_of
from verifier.model.game import Game, Step


def might_pass_a_limit(game: Game) -> bool:
    """In a step, in a `seen by`, or in a claim."""
    walk = _Walk()
    others = (
        game.start,
        *(phase.then for phase in game.phases),
        *(audience.condition for audience in game.audiences),
        *(claim.condition for claim in game.properties),
        *(game.progress.amounts if game.progress else ()),
    )
    try:
        return any(walk.step(step) for phase in game.phases for step in phase.steps) or walk.any_of(others)
    except Unsupported:
        return True


def might_have_too_many_instances(step: Step) -> bool:
    """Or pass another limit while they are listed."""
    try:
        return _Walk().parameters(step)
    except Unsupported:
        return True


class _Walk(BoundsByType):
    """It goes through code in the order in which that is run, so each local has its bounds before it is used."""

    largest = 2**limits.NUMBER_BITS - 1
    """The next number has one bit more than play allows."""

    def __init__(self) -> None:
        super().__init__()
        self._entered: set[ir.Function | ir.Action] = set()

    def _refusal(self, reason: str, span: Span) -> Exception:
        return Unsupported(reason, span)

    def step(self, step: Step) -> bool:
        return self.parameters(step) or self.any_of((step.when, step.by, step.weight, step.seen_by, *step.body))

    def parameters(self, step: Step) -> bool:
        sizes = []
        for parameter in step.parameters:
            if self._might(parameter.source):
                return True
            self.bind(parameter.local, item_of(source := self.of(parameter.source)))
            sizes.append(max(most_items(source), 1))
        return math.prod(sizes) >= limits.VALUES

    def any_of(self, nodes: Iterable[ir.Node | None]) -> bool:
        return any(node and self._might(node) for node in nodes)

    def _might(self, node: ir.Node) -> bool:
        match node:
            case ir.Get():
                parts = ty.parts(self.of_local(node.local))
                return any(isinstance(part, ty.IntType) and part.bounds is None for part in parts)
            case ir.Let():
                return self._binding(node.local, node.value) or self._might(node.body)
            case ir.Bind():
                return self._might(node.value) if node.local.changes else self._binding(node.local, node.value)
            case ir.Loop():
                return self._over([ir.Over(node.span, node.local, node.source)]) or self.any_of(node.body)
            case ir.Fold():
                if self._over(node.clauses) or self._might(node.body):
                    return True
                return node.kind not in ("any", "all") and self.rounds(node.clauses) >= limits.VALUES
            case ir.Repeat():
                if self.any_of((node.times, node.first)) or range_of(self.of(node.times))[1] > limits.VALUES:
                    return True
                self.bind(node.local, self._repeat(node))
                return self._might(node.onward)
            case ir.Call() if node.function not in self._entered:
                self._entered.add(node.function)
                return self.any_of((*node.arguments, node.function.body))
            case ir.Do() if node.action not in self._entered:
                self._entered.add(node.action)
                return self.any_of((*node.arguments, *node.action.body))
        return self.any_of(ir.children(node)) or self._might_itself(node)

    def _binding(self, local: ir.Local, value: ir.Expr) -> bool:
        if self._might(value):
            return True
        self.bind(local, self.of(value))
        return False

    def _over(self, clauses: Sequence[ir.Over | ir.Expr]) -> bool:
        for clause in clauses:
            if self._might(clause.source if isinstance(clause, ir.Over) else clause):
                return True
            self.rounds([clause])
        return False

    def _might_itself(self, node: ir.Node) -> bool:
        match node:
            case ir.Check():
                return ty.is_open(node.type)
            case ir.Apply(op=ir.Op.MULTIPLY):
                self.of(node)  # It refuses a number that can grow too large.
            case ir.Apply(op=ir.Op.RANGE, operands=(first, last)):
                return range_of(self.of(last))[1] - range_of(self.of(first))[0] >= limits.VALUES
            case ir.Apply(op=ir.Op.PLUS | ir.Op.UNDER):
                return sum(most_items(self.of(operand)) for operand in node.operands) >= limits.VALUES
            case ir.Apply(op=ir.Op.SUBSETS):
                ways = most_items(picks := self.of(node))
                return ways >= limits.VALUES or ways * most_items(item_of(picks)) > 10 * limits.VALUES
        return False

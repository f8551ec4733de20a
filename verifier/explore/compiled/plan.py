"""What all parts of the generator share: the numbers of steps and faults, and when to write out each instance."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from verifier.core.faults import Faults, fails
from verifier.core.lower import Program
from verifier.core.menu import for_each_instance
from verifier.core.program import Effect, Phase, Step
from verifier.core.terms import T, Term, Unsupported, high, inside
from verifier.errors import Span
from verifier.explore.compiled.function import Function
from verifier.explore.compiled.packing import Packing
from verifier.explore.compiled.spelling import Speller
from verifier.explore.compiled.tidy import Tidier
from verifier.model.game import StepKind

_PHASE_STEPS = 64


class Item(NamedTuple):
    """A step as C numbers it. With no `step`, it is how a phase of simultaneous picks goes on."""

    number: int
    place: int
    """Among those of its phase."""
    phase: Phase
    step: Step | None

    @property
    def label(self) -> str:
        return self.step.source.label if self.step else f"{self.phase.source.head.name}.then"

    @property
    def kind(self) -> StepKind:
        return self.step.source.kind if self.step else StepKind.RULE

    @property
    def effect(self) -> Effect:
        effect = self.step.effect if self.step else self.phase.then
        assert effect
        return effect

    @property
    def bit(self) -> int:
        return 1 << self.place


def strides(step: Step) -> list[int]:
    """An instance's code is the sum of these times the indexes of its arguments."""
    counts = [len(parameter.values) for parameter in step.parameters]
    return [math.prod(counts[at + 1 :]) for at in range(len(counts))]


def size(roots: Sequence[T]) -> int:
    """Roughly how much code these terms make."""
    return sum(1 if term.data is True else len(term.args) for term in inside(roots))


class Plan:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.terms = program.terms
        self.packing = Packing(program.board)
        self.speller = Speller(program.terms, self.packing)
        self.tidy = Tidier(program.terms)
        self.items: list[Item] = []
        self.by_phase: list[list[Item]] = []
        for phase in program.phases:
            steps = [*phase.steps, *[None] * bool(phase.then)]
            if len(steps) > _PHASE_STEPS:
                raise Unsupported(f"one of its phases has more than {_PHASE_STEPS} steps, counting each seat")
            if sum(step.instances * high(step.weight) for step in phase.steps) >= 2**63:
                raise Unsupported("its weights can grow too large")
            self.by_phase.append([Item(len(self.items) + at, at, phase, step) for at, step in enumerate(steps)])
            self.items += self.by_phase[-1]
        if len(self.items) >= 2**15 or len(program.phases) >= 2**15 or program.game.players > 64:
            raise Unsupported("it has too many steps or players")
        self._sites: dict[Span, int] = {}

    def function(self, head: str) -> Function:
        return Function(self.speller, head)

    def fault(self, faults: Faults) -> tuple[T, T]:
        """Whether one of these happens, and if so its number."""
        number: T = 0
        for at, fault in enumerate(reversed(faults)):
            own = 2 * self._sites.setdefault(fault.span, len(self._sites) + 1) + fault.beyond
            number = self.terms.if_(fault.when, own, number) if at else own
        return fails(self.terms, faults), number

    def instances(self, step: Step, roots: Sequence[T], most: int) -> list[list[T]] | None:
        """The terms for each instance, if that is no more code than `most` and than a few times the terms' own."""
        whole = size(roots)
        if step.instances > 1 and (step.instances > 32 or step.instances * whole > 40 * most):
            return None
        rows = for_each_instance(self.terms, step, roots)
        return rows if len(rows) == 1 or sum(size(row) + 4 for row in rows) <= min(most, 4 * whole + 100) else None

    def code(self, step: Step) -> T:
        return self.terms.linear(zip(strides(step), (p.index for p in step.parameters), strict=True))

    def decode(self, function: Function, step: Step | None) -> None:
        """Declares the parameters of the instance `code`."""
        for at, (parameter, stride) in enumerate(zip(step.parameters, strides(step), strict=True) if step else ()):
            if isinstance(parameter.index, Term):
                function.line(
                    f"int64_t {{0}} = code / {stride}{f' % {len(parameter.values)}' * bool(at)};", parameter.index
                )

"""A game as guarded steps over integer slots. Every term in it reads the moment before the step."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from verifier.model import game
from verifier.model.values import Value
from verifier.smt.faults import Faults
from verifier.smt.terms import T, Term


@dataclass(frozen=True)
class Parameter:
    """`index` picks one of `values`, which are all that it could ever be, in order. With only one, it is 0."""

    index: T
    values: tuple[Value, ...]


@dataclass(frozen=True)
class Effect:
    """The slots that change, with their new contents. They mean nothing if a fault happens."""

    updates: Mapping[int, T]
    faults: Faults


@dataclass(frozen=True, eq=False)
class Step:
    """A step of one phase. A move `by each` is one for each `seat`; all others have seat 0.

    Its terms hold its parameters, and can be worked out for any values of them.
    """

    source: game.Step
    seat: int
    parameters: tuple[Parameter, ...]
    head_faults: Faults
    """In the sources of its parameters, its `when`, its weight or its `by`."""
    holds: T
    """Whether these arguments are on offer, not spent, and meet the `when`. Then it overrides, even at weight 0."""
    offered: T
    """Whether this instance would be in the menu, were the step alone."""
    weight: T
    """For chance, with the copies of what it draws counted in. Like the next two, it counts only where `offered`."""
    player: T
    effect: Effect

    @property
    def instances(self) -> int:
        return math.prod(len(parameter.values) for parameter in self.parameters)

    def indexes(self) -> Iterator[tuple[int, ...]]:
        return itertools.product(*(range(len(parameter.values)) for parameter in self.parameters))

    def binding(self, indexes: Sequence[T]) -> dict[Term, T]:
        """What to substitute for one instance."""
        return {p.index: at for p, at in zip(self.parameters, indexes, strict=True) if isinstance(p.index, Term)}

    def arguments(self, indexes: Sequence[int]) -> tuple[Value, ...]:
        return tuple(parameter.values[at] for parameter, at in zip(self.parameters, indexes, strict=True))


@dataclass(frozen=True, eq=False)
class Phase:
    source: game.Phase
    steps: tuple[Step, ...]
    """By name, and then by seat."""
    then: Effect | None
    """Where all pick at once: it follows the effects of their picks, which follow each other by seat."""
    fixed: Mapping[int, int]
    """Slots that always hold this in the phase. Its terms do not read them."""


@dataclass(frozen=True)
class Evaluation:
    """What an expression is worth, unless one of the faults happens."""

    value: T
    faults: Faults
